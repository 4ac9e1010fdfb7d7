// Finds the rows that make a table messy: blank ones, and repeats.

import type { Area } from "../address.ts";
import { valueText } from "../values.ts";
import { hasContent, type Row, type Sheet, usedHeight } from "../workbook.ts";

type RowTest = (row: Row | undefined) => boolean;

function isBlank(row: Row | undefined): boolean {
  if (!row || !hasContent(row)) return true;
  return !row.formulas?.some(Boolean) && row.values.every((value) => valueText(value).trim() === "");
}

/** Rows are compared in the area's columns. One with nothing there repeats no other. */
function repeats({ left, right }: Area): RowTest {
  const seen = new Set<string>();
  return (row) => {
    const cells = Array.from(row?.values.slice(left, right + 1) ?? []);
    const filled = cells.slice(0, cells.findLastIndex((value) => value !== undefined) + 1);
    if (filled.length === 0) return false;
    const key = JSON.stringify(filled);
    const isRepeat = seen.has(key);
    seen.add(key);
    return isRepeat;
  };
}

/** The rows that stay, down to `end`, past which nothing goes. */
export function rowsKept(sheet: Sheet, area: Area, unwanted: "blank" | "duplicate"): { kept: number[]; end: number } {
  const goes = unwanted === "blank" ? isBlank : repeats(area);
  const end = Math.min(area.bottom + 1, usedHeight(sheet));
  const rows = Array.from({ length: end }, (_, row) => row);
  return { kept: rows.filter((row) => row < area.top || !goes(sheet.rows[row])), end };
}
