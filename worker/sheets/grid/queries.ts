// What a grid asks about cells that are not on its screen.

import { type Area, WHOLE_SHEET } from "../address.ts";
import type { Input, Search } from "../edit/edits.ts";
import { inputOf } from "../edit/input.ts";
import { usedPart, writable } from "../edit/ranges.ts";
import { cellsMatching, shownText } from "../find.ts";
import { outlineOf } from "../outline.ts";
import { showsDate } from "../styles.ts";
import { compareValues, type Value, valueText } from "../values.ts";
import { type Sheet, usedHeight, type Workbook } from "../workbook.ts";

export interface Cell {
  readonly row: number;
  readonly column: number;
}

export interface Totals {
  readonly count: number;
  readonly numbers: number;
  readonly sum: number;
}

export interface Found {
  readonly cell?: Cell;
  /** From 1. */
  readonly number: number;
  readonly count: number;
}

export interface CopiedCell {
  readonly text: string;
  readonly isText: boolean;
  /** What gives exactly this result in another workbook. */
  readonly value: Input;
}

const MAX_CHOICES = 1000;

/** Where Ctrl and an arrow lead: the end of this block of cells, or else the start of the next. */
export function edgeFrom(sheet: Sheet, { row, column }: Cell, down: number, across: number): Cell {
  let room: number;
  if (down) room = down > 0 ? usedHeight(sheet) - 1 - row : row;
  else room = across > 0 ? sheet.width - 1 - column : column;
  const isFilled = (steps: number): boolean =>
    sheet.rows[row + down * steps]?.values[column + across * steps] !== undefined;
  let steps = Math.max(0, Math.min(1, room));
  if (isFilled(0) && isFilled(1)) while (steps < room && isFilled(steps + 1)) steps++;
  else while (steps < room && !isFilled(steps)) steps++;
  return { row: row + down * steps, column: column + across * steps };
}

export function totalsOf(sheet: Sheet, areas: readonly Area[]): Totals {
  let count = 0;
  let numbers = 0;
  let sum = 0;
  for (const { top, left, bottom, right } of areas.flatMap((area) => usedPart(sheet, area) ?? [])) {
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const value = sheet.rows[row]?.values[column];
        if (value !== undefined) count++;
        if (typeof value === "number") [numbers, sum] = [numbers + 1, sum + value];
      }
    }
  }
  return { count, numbers, sum };
}

/** The match after `from`, or before it, or at it with a step of 0. It goes round at the ends. */
export function nextMatch(book: Workbook, sheet: Sheet, search: Search, from: Cell, step: -1 | 0 | 1): Found {
  const all = [...cellsMatching(book, sheet, WHOLE_SHEET, search)];
  const order = ([row, column]: [number, number]): number => row - from.row || column - from.column;
  const at = step < 0 ? all.findLastIndex((each) => order(each) < 0) : all.findIndex((each) => order(each) >= step);
  const wrapped = step < 0 ? all.length - 1 : 0;
  const index = at >= 0 ? at : wrapped;
  const [row, column = 0] = all[index] ?? [];
  return { cell: row === undefined ? undefined : { row, column }, number: index + 1, count: all.length };
}

/** The different things that a column's rows of data show, sorted. */
export function choicesIn(book: Workbook, sheet: Sheet, column: number): string[] {
  const { first, last } = outlineOf(sheet);
  const found = new Map<string, Value>();
  for (let row = first; row <= last && found.size < MAX_CHOICES; row++)
    found.set(shownText(book, sheet, row, column), sheet.rows[row]?.values[column]);
  return [...found].sort((a, b) => compareValues(a[1], b[1])).map(([text]) => text);
}

function copiedCell(book: Workbook, sheet: Sheet, row: number, column: number): CopiedCell {
  const cells = sheet.rows[row];
  const held = cells?.values[column];
  const text = shownText(book, sheet, row, column);
  if (typeof held === "string") return { text, isText: true, value: `'${held}` };
  const isDate = !cells?.formulas?.[column] && showsDate(book.styles.at(cells?.styles?.[column]).format);
  if (isDate) return { text, isText: false, value: inputOf(book, sheet, row, column) ?? null };
  const value = typeof held === "object" ? valueText(held) : held;
  return { text, isText: false, value: value ?? null };
}

/** The areas lie one under another. */
export function copiedRows(book: Workbook, sheet: Sheet, areas: readonly Area[]): CopiedCell[][] {
  return areas
    .map(writable)
    .flatMap(({ top, left, bottom, right }) =>
      Array.from({ length: bottom - top + 1 }, (_, down) =>
        Array.from({ length: right - left + 1 }, (_, across) => copiedCell(book, sheet, top + down, left + across)),
      ),
    );
}
