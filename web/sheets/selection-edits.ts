// Turns what is done to the selection into edits of the sheet, passing over the rows that a filter hides.

import { type Area, columnName } from "../../worker/sheets/address.ts";
import type { SheetEdit } from "../../worker/sheets/edit/edits.ts";
import type { StyleChange } from "../../worker/sheets/styles.ts";
import { clipped } from "./clipboard.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { isOneCell } from "./selection.ts";
import { isWholeColumns } from "./snapshot.ts";
import { t } from "./strings.ts";

/** One edit for each stretch of the selection that shows, from the bottom up. */
export function onShown(
  sheet: OpenSheet,
  area: Area,
  edit: (range: string) => SheetEdit,
  reason: (range: string) => string,
): Promise<void> {
  const { snapshot } = sheet;
  const parts = snapshot.shownParts(area).toReversed();
  return sheet.edit(
    parts.map((part) => edit(snapshot.label(part))),
    reason(snapshot.label(area)),
  );
}

export function clear(sheet: OpenSheet): Promise<void> {
  return onShown(sheet, sheet.selection.area, (range) => ({ op: "clear", range }), t.cleared);
}

export function format(sheet: OpenSheet, style: StyleChange): Promise<void> {
  const { snapshot, selection } = sheet;
  const range = snapshot.label(selection.area);
  if (isWholeColumns(selection.area)) return sheet.edit([{ op: "format", range, style }], t.formatted(range));
  return onShown(sheet, selection.area, (part) => ({ op: "format", range: part, style }), t.formatted);
}

/** Repeats `from` over the rest of the area. Across hidden rows it can only be copied, and is no series. */
export function fill(sheet: OpenSheet, from: Area, area: Area, series: boolean): Promise<void> {
  const { snapshot } = sheet;
  const source = snapshot.label(from);
  const isDown = from.top !== area.top || from.bottom !== area.bottom;
  const edit = (range: string): SheetEdit => ({ op: "fill", range, from: source, series });
  if (snapshot.shownParts(area).length === 1) return onShown(sheet, area, edit, t.filled);
  const first = snapshot.label({ ...from, bottom: from.top });
  return onShown(
    sheet,
    area,
    (range) => (isDown ? { op: "copy", range: first, to: range } : { op: "fill", range }),
    t.filled,
  );
}

/** From the selection's first row or column, or from the one before it if it has no other. */
export function fillOn(sheet: OpenSheet, isDown: boolean): Promise<void> {
  const { rows, columns } = sheet.snapshot;
  const area = clipped(sheet.snapshot, sheet.selection.area);
  const top = isDown && area.top === area.bottom ? rows.step(area.top, -1) : area.top;
  const left = !isDown && area.left === area.right ? columns.step(area.left, -1) : area.left;
  const whole = { ...area, top, left };
  return fill(sheet, { ...whole, ...(isDown ? { bottom: top } : { right: left }) }, whole, false);
}

/** A range of several rows and columns is sorted alone. Otherwise the table's rows move whole. */
export function sort(sheet: OpenSheet, descending: boolean): Promise<void> {
  const { snapshot, selection } = sheet;
  const { area, cursor } = selection;
  const { first, last } = snapshot.sheet.outline;
  const isTable =
    isOneCell(snapshot, selection) || isWholeColumns(area) || area.left === area.right || area.top === area.bottom;
  const table = {
    top: first,
    bottom: Math.max(first, last),
    left: 0,
    right: Math.max(cursor.column, snapshot.sheet.width - 1),
  };
  const column = columnName(cursor.column);
  return sheet.edit(
    [{ op: "sort", range: snapshot.label(isTable ? table : area), by: [{ column, descending }] }],
    t.sorted(column),
  );
}
