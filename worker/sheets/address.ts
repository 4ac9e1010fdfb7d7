// Places on a sheet, and their A1 names. Rows and columns count from 0.

export const MAX_ROWS = 1_048_576;
export const MAX_COLUMNS = 16_384;

/** Its last row and column are part of it. */
export interface Area {
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
}

export const WHOLE_SHEET: Area = { top: 0, left: 0, bottom: MAX_ROWS - 1, right: MAX_COLUMNS - 1 };

const LETTERS = 26;
const LETTER_A = 65;
const columnNames: string[] = [];

export function columnName(column: number): string {
  const known = columnNames[column];
  if (known !== undefined) return known;
  const head = column < LETTERS ? "" : columnName(Math.floor(column / LETTERS) - 1);
  columnNames[column] = head + String.fromCharCode(LETTER_A + (column % LETTERS));
  return columnNames[column];
}

export function columnNumber(letters: string): number {
  let number = 0;
  for (let at = 0; at < letters.length; at++) number = number * LETTERS + (letters.charCodeAt(at) & 0x1f);
  return number - 1;
}

export function cellName(row: number, column: number): string {
  return columnName(column) + (row + 1);
}

/** One number for a cell, to key a map by. */
export function cellKey(row: number, column: number): number {
  return column * MAX_ROWS + row;
}

export function cellOfKey(key: number): [row: number, column: number] {
  return [key % MAX_ROWS, Math.floor(key / MAX_ROWS)];
}

export function cellArea(row: number, column: number): Area {
  return { top: row, left: column, bottom: row, right: column };
}

export function areaName({ top, left, bottom, right }: Area): string {
  return top === bottom && left === right ? cellName(top, left) : `${cellName(top, left)}:${cellName(bottom, right)}`;
}

/** Reads `B2`, `B2:D9`, `B:D` or `2:9`, in either case and with or without dollar signs. */
export function parseArea(text: string): Area | undefined {
  const match = /^([a-z]{0,3})(\d{0,7})(?::([a-z]{0,3})(\d{0,7}))?$/i.exec(text.replaceAll("$", "").trim());
  if (!match) return undefined;
  const [, left = "", top = "", right = left, bottom = top] = match;
  const isPair = match[3] !== undefined;
  if (!left !== !right || !top !== !bottom || (isPair ? !left && !top : !left || !top)) return undefined;
  const rows = top ? [Number(top) - 1, Number(bottom) - 1] : [0, MAX_ROWS - 1];
  const columns = left ? [columnNumber(left), columnNumber(right)] : [0, MAX_COLUMNS - 1];
  const area = {
    top: Math.min(...rows),
    left: Math.min(...columns),
    bottom: Math.max(...rows),
    right: Math.max(...columns),
  };
  return area.top >= 0 && area.bottom < MAX_ROWS && area.right < MAX_COLUMNS ? area : undefined;
}

export function contains({ top, left, bottom, right }: Area, row: number, column: number): boolean {
  return row >= top && row <= bottom && column >= left && column <= right;
}

export function overlap(a: Area, b: Area): Area | undefined {
  const top = Math.max(a.top, b.top);
  const left = Math.max(a.left, b.left);
  const bottom = Math.min(a.bottom, b.bottom);
  const right = Math.min(a.right, b.right);
  return top <= bottom && left <= right ? { top, left, bottom, right } : undefined;
}

export function enclosing(a: Area, b: Area): Area {
  return {
    top: Math.min(a.top, b.top),
    left: Math.min(a.left, b.left),
    bottom: Math.max(a.bottom, b.bottom),
    right: Math.max(a.right, b.right),
  };
}

export function cellCount({ top, left, bottom, right }: Area): number {
  return (bottom - top + 1) * (right - left + 1);
}

/** As a formula must spell it. A name that could pass for a cell needs quotes too. */
export function quotedSheet(name: string): string {
  const isBare = /^[\p{L}_][\p{L}\p{N}_.]*$/u.test(name) && !/^([a-z]{1,3}\d+|r\d*c?\d*|c\d*|true|false)$/i.test(name);
  return isBare ? name : `'${name.replaceAll("'", "''")}'`;
}

/** Splits `Costs!B2` or `'Q1 costs'!B2`. The quotes may be left out. */
export function splitSheet(text: string): [sheet: string | undefined, rest: string] {
  const at = text.lastIndexOf("!");
  if (at < 0) return [undefined, text];
  const sheet = text.slice(0, at);
  return [/^'.*'$/s.test(sheet) ? sheet.slice(1, -1).replaceAll("''", "'") : sheet, text.slice(at + 1)];
}

/** Names of sheets, tables and ranges ignore case. */
export function sameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}
