// All that a grid must know of a sheet before it asks for cells: its size, widths, hidden rows and what lies over it.

import { type Area, MAX_ROWS } from "../address.ts";
import { shownText } from "../find.ts";
import { type Outline, outlineOf } from "../outline.ts";
import { type ColumnLook, type Drawing, isRowHidden, type Sheet, usedHeight, type Workbook } from "../workbook.ts";

/** It hides rows from one person, and changes nothing in the file. */
export interface Filter {
  readonly column: number;
  /** A row stays if its cell holds `text`, in any case, and shows none of `excluded`. */
  readonly text: string;
  readonly excluded: readonly string[];
}

export type Run = readonly [first: number, last: number];

export interface SheetPlan {
  readonly height: number;
  readonly width: number;
  /** In order. */
  readonly hiddenRows: readonly Run[];
  readonly columns: readonly Pick<ColumnLook, "first" | "last" | "width" | "isHidden">[];
  readonly merges: readonly Area[];
  readonly frozen: Sheet["frozen"];
  readonly drawings: readonly Drawing[];
  readonly outline: Outline;
}

const FITTED = { least: 9, most: 60, sampledRows: 200 };

/** In characters, judged by the first rows. */
export function fittedWidth(book: Workbook, sheet: Sheet, column: number): number {
  let width = FITTED.least;
  for (let row = 0; row < Math.min(FITTED.sampledRows, sheet.rows.length); row++)
    width = Math.max(width, shownText(book, sheet, row, column).length + 2);
  return Math.min(width, FITTED.most);
}

function hiddenRows(book: Workbook, sheet: Sheet, { first, last }: Outline, filters: readonly Filter[]): Run[] {
  const tests = filters.map(({ column, text, excluded }) => {
    const wanted = text.toLowerCase();
    const unwanted = new Set(excluded);
    return (row: number): boolean => {
      const shown = shownText(book, sheet, row, column);
      return unwanted.has(shown) || !shown.toLowerCase().includes(wanted);
    };
  });
  const runs: [number, number][] = [];
  for (let row = 0; row < Math.min(sheet.rows.length, MAX_ROWS); row++) {
    if (!isRowHidden(sheet.rows[row]) && !(row >= first && row <= last && tests.some((hides) => hides(row)))) continue;
    const run = runs.at(-1);
    if (run?.[1] === row - 1) run[1] = row;
    else runs.push([row, row]);
  }
  return runs;
}

export function planOf(book: Workbook, sheet: Sheet, filters: readonly Filter[]): SheetPlan {
  const outline = outlineOf(sheet);
  const { width, merges, drawings } = sheet;
  const plan = { width, merges, drawings, outline, height: usedHeight(sheet) };
  const hidden = hiddenRows(book, sheet, outline, filters);
  if (book.file.kind === "xlsx") {
    const columns = sheet.columns.map(({ first, last, width, isHidden }) => ({ first, last, width, isHidden }));
    return { ...plan, hiddenRows: hidden, columns, frozen: sheet.frozen };
  }
  // A CSV file says nothing of its looks.
  const columns = Array.from({ length: width }, (_, at) => ({
    first: at,
    last: at,
    width: fittedWidth(book, sheet, at),
  }));
  return { ...plan, hiddenRows: hidden, columns, frozen: { rows: (outline.header ?? -1) + 1, columns: 0 } };
}
