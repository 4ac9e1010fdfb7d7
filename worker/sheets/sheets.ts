// Reading and editing a sheet in a workspace.
// Every edit is made on the version that its author saw, and merged from there.

import { BothyError } from "../errors.ts";
import type { ChangeOptions } from "../workspace/parted-view.ts";
import type { Landing, LandOptions } from "../workspace/view.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import { cellName, WHOLE_SHEET } from "./address.ts";
import { applyEdits } from "./edit/apply.ts";
import { Editor } from "./edit/editor.ts";
import type { SheetEdit } from "./edit/edits.ts";
import { exported } from "./export.ts";
import { ownFormula } from "./formula/formula.ts";
import { typedText } from "./formula/spelling.ts";
import type { SheetVersion } from "./merge/layout.ts";
import { CellError } from "./values.ts";
import { type Range, type Sheet, sheetIndex, type Workbook } from "./workbook.ts";

export interface CellData {
  /** A date is its serial number, and an error its text. */
  readonly value: number | string | boolean;
  readonly formula?: string;
  /** Why the value is the one that the file stored, or an error, and not one that Bothy calculated. */
  readonly notCalculated?: string;
}

export interface EditOptions extends ChangeOptions {
  /** The cells or the source that the new values came from, for the receipt. */
  readonly evidence?: string;
}

export interface SheetData {
  readonly name: string;
  readonly cells: Record<string, CellData>;
}

export function cellData(book: Workbook, sheet: number, row: number, column: number): CellData | undefined {
  const cells = book.sheets[sheet]?.rows[row];
  const held = cells?.values[column];
  const formula = ownFormula(cells?.formulas?.[column]);
  const value = held instanceof CellError ? held.text : held;
  if (!formula) return value === undefined ? undefined : { value };
  const notCalculated = Editor.calculatorOf(book).problemAt(sheet, row, column);
  return { value: value ?? 0, formula: typedText(formula, row, column), ...(notCalculated && { notCalculated }) };
}

/** Every cell of a range that holds anything, or only those with formulas, row by row. */
export function* cellsOf(
  book: Workbook,
  { sheet, area }: Range,
  onlyFormulas = false,
): Generator<[name: string, CellData]> {
  const { rows } = book.sheets[sheet] as Sheet;
  for (let row = area.top; row <= Math.min(area.bottom, rows.length - 1); row++) {
    const held = (onlyFormulas ? rows[row]?.formulas : rows[row]?.values) ?? [];
    for (let column = area.left; column <= Math.min(area.right, held.length - 1); column++) {
      const data = held[column] === undefined ? undefined : cellData(book, sheet, row, column);
      if (data) yield [cellName(row, column), data];
    }
  }
}

/** The sheets of a workbook or CSV file. A later edit through this view is based on what this gave. */
export function readSheets(view: WorkspaceView, path: string): Promise<SheetData[]> {
  return view.parted<SheetVersion>(path).read(({ document }) => {
    const cellsIn = (sheet: number): SheetData["cells"] =>
      Object.fromEntries(cellsOf(document, { sheet, area: WHOLE_SHEET }));
    return [document.sheets.map(({ name }, index) => ({ name, cells: cellsIn(index) })), () => true];
  });
}

/** The edits land whole or not at all. A file that does not exist is made. */
export async function editSheet(
  view: WorkspaceView,
  path: string,
  edits: readonly SheetEdit[],
  { evidence, ...options }: EditOptions,
): Promise<Landing> {
  return (
    await view
      .parted<SheetVersion>(path)
      .change((base) => ({ version: applyEdits(base, edits), evidence, steps: edits }), options)
  ).landing;
}

/** Writes a CSV file as a workbook, or one sheet as CSV, under a name that is free. */
export async function exportSheet(
  view: WorkspaceView,
  path: string,
  to: string,
  { sheet, ...options }: LandOptions & { readonly sheet?: string },
): Promise<Landing> {
  if (await view.stat(to)) throw new BothyError("path-taken", `${to} already exists.`);
  const { document } = (await view.parted<SheetVersion>(path).peek()).version;
  return view.land([{ op: "write", path: to, content: exported(document, sheetIndex(document, sheet), to) }], options);
}
