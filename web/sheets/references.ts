// The references in a formula that is still being typed, and so may not parse.

import { type Area, cellName, columnName, parseArea, sameName, splitSheet } from "../../worker/sheets/address.ts";
import { movedArea } from "../../worker/sheets/moves.ts";
import type { Move } from "./selection.ts";
import { isWholeColumns, isWholeRows } from "./snapshot.ts";

const QUOTED = String.raw`"[^"]*"?|\[[^\]]*\]?`;
const WORD = String.raw`[\p{L}\d_.]+`;
const SHEET = `(?:'(?:[^']|'')+'|${WORD})!`;
const COLUMN = String.raw`\$?[a-z]{1,3}`;
const ROW = String.raw`\$?\d+`;
const AREA = `${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW}`;
const ENDS_THERE = String.raw`(?![\p{L}\d_(!])`;
/** Quoted text and other words match too, so that no reference is found inside one. */
const TEXT_OR_REFERENCE = new RegExp(`${QUOTED}|(${SHEET})?(${AREA})${ENDS_THERE}|${WORD}`, "giu");

/** Calls `change` for each reference. `sheet` is undefined where the formula names none. */
function replaced(text: string, change: (area: Area, sheet: string | undefined, spelled: string) => string): string {
  if (!text.startsWith("=")) return text;
  return text.replace(TEXT_OR_REFERENCE, (whole, prefix = "", spelled?: string) => {
    const area = spelled && parseArea(spelled);
    return area ? prefix + change(area, splitSheet(prefix)[0], spelled) : whole;
  });
}

export function areasIn(text: string, sheetName: string): Area[] {
  const areas: Area[] = [];
  replaced(text, (area, sheet) => {
    if (sameName(sheet ?? sheetName, sheetName)) areas.push(area);
    return "";
  });
  return areas;
}

/** Each reference goes on meaning the same cells, and keeps its dollar signs. */
export function withMovedReferences(text: string, moveOf: (sheet: string | undefined) => Move | undefined): string {
  return replaced(text, (area, sheet, spelled) => {
    const move = moveOf(sheet);
    if (!move || (move.rows.isStill && move.columns.isStill)) return spelled;
    const moved = movedArea(area, move);
    if (!moved) return "#REF!";
    const { top, left, bottom, right } = moved;
    let ends: string[] | null;
    if (isWholeColumns(area)) ends = [columnName(left), columnName(right)];
    else if (isWholeRows(area)) ends = [String(top + 1), String(bottom + 1)];
    else ends = `${cellName(top, left)} ${cellName(bottom, right)}`.match(/\d+|[A-Z]+/g);
    return spelled.replace(/\d+|[a-z]+/gi, (old) => ends?.shift() ?? old);
  });
}

/** Whether a reference could come next, so that a click or an arrow points at a cell. */
export const awaitsReference = (before: string): boolean => /^=(.*[-+*/^&=<>(,:])?\s*$/s.test(before);

/** F4 goes from A1 to $A$1, A$1, $A1 and back. */
export function withNextAnchoring(before: string): string {
  return before.replace(/(?<![\w$])(\$?)([a-z]{1,3})(\$?)(\d+)$/i, (_, onColumn, column, onRow, row) => {
    if (onColumn) return onRow ? `${column}$${row}` : column + row;
    return onRow ? `$${column}${row}` : `$${column}$${row}`;
  });
}
