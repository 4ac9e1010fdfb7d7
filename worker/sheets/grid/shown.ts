// Cells as a grid draws them.

import { styleIndexAt } from "../edit/editor.ts";
import { inputOf } from "../edit/input.ts";
import { shownText } from "../find.ts";
import { cellData } from "../sheets.ts";
import { formattedColor, type Style } from "../styles.ts";
import { CellError, valueText } from "../values.ts";
import type { Sheet, Workbook } from "../workbook.ts";

export interface ShownCell {
  readonly column: number;
  readonly text: string;
  /** What to type to get it, where that is not `text`. */
  readonly input?: string;
  readonly kind?: "number" | "boolean" | "error";
  readonly style?: Style;
  readonly notCalculated?: string;
}

function shownCell(book: Workbook, index: number, row: number, column: number): ShownCell | undefined {
  const sheet = book.sheets[index] as Sheet;
  const value = sheet.rows[row]?.values[column];
  const styleIndex = styleIndexAt(sheet, row, column);
  const own = styleIndex ? book.styles.at(styleIndex) : undefined;
  const typed = inputOf(book, sheet, row, column);
  if (value === undefined && typed === undefined) return own && { column, text: "", style: own };
  const text = shownText(book, sheet, row, column);
  // Every digit, so that entering a cell again leaves it as it was.
  const input = typeof typed === "number" ? String(typed) : valueText(typed);
  const color = formattedColor(value, own?.format);
  const kind = typeof value;
  return {
    column,
    text,
    input: input === text ? undefined : input,
    kind: value instanceof CellError ? "error" : kind === "number" || kind === "boolean" ? kind : undefined,
    style: color ? { ...own, color } : own,
    notCalculated: input.startsWith("=") ? cellData(book, index, row, column)?.notCalculated : undefined,
  };
}

/** Those from `left` to `right` that hold or show anything. */
export function shownRow(book: Workbook, sheet: number, row: number, left: number, right: number): ShownCell[] {
  const cells: ShownCell[] = [];
  for (let column = left; column <= right; column++) {
    const cell = shownCell(book, sheet, row, column);
    if (cell) cells.push(cell);
  }
  return cells;
}
