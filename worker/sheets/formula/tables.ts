// Resolves a reference to part of a table, such as `Sales[Price]` or `Sales[[#This Row],[Price]]`.

import { parseStructRef } from "@borgar/fx/xlsx";
import { sameName } from "../address.ts";
import type { Workbook } from "../workbook.ts";
import type { Ref } from "./formula.ts";

export interface SheetRef {
  readonly sheet: number;
  readonly ref: Ref;
}

/** Undefined when there is no such table, column or section. */
export function tableRef({ sheets }: Workbook, text: string): SheetRef | undefined {
  const { table: name = text, columns = [], sections = [] } = parseStructRef(text) ?? {};
  const sheet = sheets.findIndex(({ tables }) => tables.some((table) => sameName(table.name, name)));
  const table = sheets[sheet]?.tables.find((each) => sameName(each.name, name));
  if (!table) return undefined;
  const { area, headerRows, totalsRows } = table;
  const places = columns.map((column) => table.columns.findIndex((each) => sameName(each, column)));
  const [first, last] = [area.top + headerRows, area.bottom - totalsRows];
  const has = (section: string): boolean => sections.includes(section);
  const hasData = has("data") || sections.length === 0;
  const top = has("all") || has("headers") ? area.top : hasData ? first : last + 1;
  const bottom = has("all") || has("totals") ? area.bottom : hasData ? last : first - 1;
  const isOwnRow = has("this row");
  if (places.includes(-1) || (top > bottom && !isOwnRow)) return undefined;
  const ref: Ref = {
    prefix: "",
    shape: isOwnRow && places.length === 1 ? "cell" : "area",
    top: isOwnRow ? 0 : top,
    left: area.left + (places.length > 0 ? Math.min(...places) : 0),
    bottom: isOwnRow ? 0 : bottom,
    right: places.length > 0 ? area.left + Math.max(...places) : area.right,
    fixesTop: !isOwnRow,
    fixesLeft: true,
    fixesBottom: !isOwnRow,
    fixesRight: true,
  };
  return { sheet, ref };
}
