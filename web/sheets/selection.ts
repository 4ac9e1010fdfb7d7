// What is selected in a grid, and how keys and pointers change that.

import {
  type Area,
  cellArea,
  cellCount,
  enclosing,
  MAX_COLUMNS,
  MAX_ROWS,
  overlap,
} from "../../worker/sheets/address.ts";
import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { movedArea, type SheetMove } from "../../worker/sheets/moves.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Selection {
  /** Where typing goes. */
  readonly cursor: Cell;
  /** The corner that Shift and an arrow move. */
  readonly head: Cell;
  readonly area: Area;
}

export type Move = Pick<SheetMove, "rows" | "columns">;
export type Span = "cells" | "rows" | "columns" | "all";

export const HOME: Cell = { row: 0, column: 0 };
export const areaOf = ({ row, column }: Cell): Area => cellArea(row, column);
export const cornerOf = ({ top, left }: Area): Cell => ({ row: top, column: left });
export const isSameCell = (a: Cell, b: Cell): boolean => a.row === b.row && a.column === b.column;

export function widened(area: Area, span: Span): Area {
  return {
    ...area,
    ...((span === "rows" || span === "all") && { left: 0, right: MAX_COLUMNS - 1 }),
    ...((span === "columns" || span === "all") && { top: 0, bottom: MAX_ROWS - 1 }),
  };
}

/** It takes in the whole of any merged cell that it touches. */
export function selectionOf(snapshot: Snapshot, from: Cell, head = from, span: Span = "cells"): Selection {
  let area = widened(enclosing(areaOf(from), areaOf(head)), span);
  for (let count = 0; span === "cells" && count !== cellCount(area); ) {
    count = cellCount(area);
    for (const merge of snapshot.sheet.merges) if (overlap(area, merge)) area = enclosing(area, merge);
  }
  return { cursor: cornerOf(snapshot.areaAt(from)), head, area };
}

export function selectionOfArea(area: Area): Selection {
  return { cursor: cornerOf(area), head: cornerOf(area), area };
}

export const isOneCell = (snapshot: Snapshot, { cursor, area }: Selection): boolean =>
  cellCount(snapshot.areaAt(cursor)) === cellCount(area);

/** The neighbour that shows, beyond any merged cell. */
export function stepFrom(snapshot: Snapshot, cell: Cell, down: number, across: number): Cell {
  const { top, left, bottom, right } = snapshot.areaAt(cell);
  return {
    row: down ? snapshot.rows.step(down > 0 ? bottom : top, down) : cell.row,
    column: across ? snapshot.columns.step(across > 0 ? right : left, across) : cell.column,
  };
}

/** Enter and Tab go round inside a range. */
export function stepWithin(snapshot: Snapshot, selection: Selection, down: number, across: number): Selection {
  const { cursor, area } = selection;
  const isPast = ({ row, column }: Cell, from: Cell): boolean =>
    isSameCell({ row, column }, from) ||
    row < area.top ||
    row > area.bottom ||
    column < area.left ||
    column > area.right;
  const next = stepFrom(snapshot, cursor, down, across);
  if (isOneCell(snapshot, selection)) return selectionOf(snapshot, next);
  if (!isPast(next, cursor)) return { ...selection, cursor: next };
  const last = {
    row: Math.min(area.bottom, snapshot.rows.count - 1),
    column: Math.min(area.right, snapshot.columns.count - 1),
  };
  const start = down + across > 0 ? cornerOf(area) : last;
  const aside = stepFrom(snapshot, cursor, across, down);
  const wrapped = down ? { row: start.row, column: aside.column } : { row: aside.row, column: start.column };
  return { ...selection, cursor: isPast(aside, cursor) ? start : wrapped };
}

/** A cell whose row or column is gone stays where it was. */
export function movedCell({ row, column }: Cell, move: Move): Cell {
  return { row: move.rows.at(row) ?? row, column: move.columns.at(column) ?? column };
}

export function movedSelection(selection: Selection, move: Move): Selection {
  if (move.rows.isStill && move.columns.isStill) return selection;
  const cursor = movedCell(selection.cursor, move);
  const area = !move.rows.reorders && movedArea(selection.area, move);
  return area ? { cursor, head: movedCell(selection.head, move), area } : selectionOfArea(areaOf(cursor));
}
