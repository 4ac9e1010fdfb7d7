// Finds the table in a sheet: its header under any title, and its rows of data above any totals.

import { areaAt, ownFormula } from "./formula/formula.ts";
import { hasContent, type Row, type Sheet, usedHeight } from "./workbook.ts";

const MAX_TITLE_ROWS = 20;

export interface Outline {
  readonly header: number | undefined;
  readonly first: number;
  readonly last: number;
}

const filledIn = (row: Row | undefined): unknown[] => row?.values.filter((value) => value !== undefined) ?? [];

/** It adds up the cells above it in its own column. */
export function isTotal({ rows }: Sheet, row: number, column: number): boolean {
  const formula = ownFormula(rows[row]?.formulas?.[column]);
  const areas = formula?.refs.filter(({ prefix }) => prefix === "").map((ref) => areaAt(ref, row, column)) ?? [];
  const isOnce = rows[row - 1]?.formulas?.[column] !== formula;
  return isOnce && areas.some(({ top, left, bottom }) => left === column && top < bottom && bottom < row);
}

export function isTotalsRow(sheet: Sheet, row: number): boolean {
  const cells = sheet.rows[row];
  return (
    /^(grand |sub)?totals?\b/i.test(String(filledIn(cells)[0])) ||
    !!cells?.formulas?.some((_, column) => isTotal(sheet, row, column))
  );
}

export function outlineOf(sheet: Sheet): Outline {
  const [table] = sheet.tables;
  if (table && sheet.tables.length === 1) {
    const { area, headerRows, totalsRows } = table;
    return {
      header: headerRows > 0 ? area.top : undefined,
      first: area.top + headerRows,
      last: area.bottom - totalsRows,
    };
  }
  const opening = Array.from(sheet.rows.slice(0, MAX_TITLE_ROWS), filledIn);
  const widest = Math.max(0, ...opening.map(({ length }) => length));
  const top = Math.max(
    0,
    opening.findIndex(({ length }) => length > widest / 2),
  );
  const isHeader = opening[top]?.some((value) => typeof value === "string") && opening[top + 1] !== undefined;
  const texts = (row: number): number => opening[row]?.filter((value) => typeof value === "string").length ?? 0;
  const header =
    isHeader && (texts(top) === opening[top]?.length || texts(top) > texts(top + 1) || sheet.frozen.rows === top + 1)
      ? top
      : undefined;
  const first = header === undefined ? top : top + 1;
  let last = usedHeight(sheet) - 1;
  while (last > first && (isTotalsRow(sheet, last) || !hasContent(sheet.rows[last]))) last--;
  return { header, first, last };
}
