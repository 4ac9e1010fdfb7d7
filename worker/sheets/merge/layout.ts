// The identities of a workbook's sheets, rows and columns, which stay with them when they move. A file has no place
// for them, so the ledger keeps them beside each version.

import { randomHex } from "../../core/bytes.ts";
import { AxisMove, type BookMove, STILL, type Stretch } from "../moves.ts";
import type { Workbook } from "../workbook.ts";

/** Runs of consecutive ids, each as its first id and its length. The last has no length: it never ends. */
export type Axis = number[];
export type SheetLayout = { id: string; rows: Axis; columns: Axis };
/** Versions that differ only by Bothy's own edits have the same `origin`. */
export type Layout = { origin: string; sheets: SheetLayout[] };

export interface SheetVersion {
  readonly document: Workbook;
  readonly identities: Layout;
}

/** A row or column that has never moved has its own number for an id. */
export const UNMOVED: Axis = [0];
/** The last run is longer than any sheet, and ends before the ids of new rows begin. */
const LAST_RUN = 2 ** 31;
const FRESH_FROM = 2 ** 32;
const placesToIds = new WeakMap<Axis, AxisMove>();

/** From each place to its id. */
export function idsOf(axis: Axis): AxisMove {
  const known = placesToIds.get(axis);
  if (known) return known;
  const stretches: Stretch[] = [];
  for (let [at, from] = [0, 0]; at < axis.length; from += axis[at + 1] ?? 0, at += 2) {
    stretches.push({ from, to: axis[at] as number, length: axis[at + 1] ?? LAST_RUN });
  }
  const ids = new AxisMove(stretches);
  placesToIds.set(axis, ids);
  return ids;
}

const placesOf = (axis: Axis): AxisMove => idsOf(axis).inverse();

/** Places that have no id yet get new ones, at random, so that two writers' new rows are never taken for the same. */
function axisOf(ids: AxisMove): Axis {
  const axis: Axis = [];
  const add = (id: number, length: number): void => {
    if ((axis.at(-2) ?? NaN) + (axis.at(-1) ?? NaN) === id) axis[axis.length - 1] = (axis.at(-1) as number) + length;
    else axis.push(id, length);
  };
  let place = 0;
  let fresh = FRESH_FROM + (Number.parseInt(randomHex(4), 16) >>> 1) * 2 ** 21;
  for (const { from, to, length } of ids.stretches) {
    if (from > place) add(fresh, from - place);
    add(to, length);
    [place, fresh] = [from + length, fresh + from - place];
  }
  return axis.slice(0, -1);
}

export function moveBetweenAxes(from: Axis, to: Axis): AxisMove {
  return from === to ? STILL : idsOf(from).followedBy(placesOf(to));
}

function newSheetLayout(name: string, taken: readonly (SheetLayout | undefined)[]): SheetLayout {
  // Two writers who add a sheet of the same name mean the same sheet.
  return {
    id: taken.some((sheet) => sheet?.id === name) ? `${name}/${randomHex(4)}` : name,
    rows: UNMOVED,
    columns: UNMOVED,
  };
}

export function firstLayout({ sheets }: Workbook): Layout {
  return { origin: randomHex(4), sheets: sheets.map(({ name }) => newSheetLayout(name, [])) };
}

export function movedLayout(layout: Layout, move: BookMove, names: readonly string[]): Layout {
  const moved = (axis: Axis, by: AxisMove): Axis => (by.isStill ? axis : axisOf(by.inverse().followedBy(idsOf(axis))));
  const sheets = names.map((name, index) => {
    const from = move.findIndex(({ to }) => to === index);
    const sheet = layout.sheets[from];
    const own = move[from];
    return sheet && own
      ? { id: sheet.id, rows: moved(sheet.rows, own.rows), columns: moved(sheet.columns, own.columns) }
      : newSheetLayout(name, layout.sheets);
  });
  return { ...layout, sheets };
}

export function moveBetween(from: SheetVersion, to: Layout, names: readonly string[]): BookMove {
  return from.identities.sheets.map(({ id, rows, columns }, index) => {
    const target = to.sheets.findIndex((sheet) => sheet.id === id);
    const name = from.document.sheets[index]?.name ?? "";
    const after = to.sheets[target];
    if (!after) return { name, to: undefined, newName: name, rows: STILL, columns: STILL };
    return {
      name,
      to: target,
      newName: names[target] ?? name,
      rows: moveBetweenAxes(rows, after.rows),
      columns: moveBetweenAxes(columns, after.columns),
    };
  });
}

export const namesOf = ({ sheets }: Workbook): string[] => sheets.map(({ name }) => name);

/** The name of a cell as one of the ledger's elements. */
export function partAt({ id, rows, columns }: SheetLayout, row: number, column: number): string {
  return `${id}!${idsOf(columns).at(column)}:${idsOf(rows).at(row)}`;
}

/** Undefined for a part that is no cell, or whose row, column or sheet is gone. */
export function placeOfPart(
  { sheets }: Layout,
  part: string,
): [sheet: number, row: number, column: number] | undefined {
  const [, id, columnId, rowId] = /^(.*)!(\d+):(\d+)$/s.exec(part) ?? [];
  const index = sheets.findIndex((sheet) => sheet.id === id);
  const sheet = sheets[index];
  const [row, column] = sheet
    ? [placesOf(sheet.rows).at(Number(rowId)), placesOf(sheet.columns).at(Number(columnId))]
    : [];
  return row === undefined || column === undefined ? undefined : [index, row, column];
}

/** Every id up to where all these axes have become one endless run. */
function spelledOut(axes: readonly Axis[]): { lists: number[][]; rest: number } {
  const rest = Math.max(...axes.map((axis) => axis.at(-1) as number));
  const lists = axes.map((axis) =>
    Array.from({ length: placesOf(axis).at(rest) as number }, (_, place) => idsOf(axis).at(place) as number),
  );
  return { lists, rest };
}

/**
 * Keeps what each side inserted, drops what either deleted, and takes the order of the one that sorted: ours if both.
 */
export function mergedAxis(base: Axis, ours: Axis, theirs: Axis): Axis {
  const oursMoved = moveBetweenAxes(base, ours);
  if (oursMoved.isStill || moveBetweenAxes(base, theirs).isStill) return oursMoved.isStill ? theirs : ours;
  const { lists, rest } = spelledOut(oursMoved.reorders ? [base, ours, theirs] : [base, theirs, ours]);
  const [, leading = [], other = []] = lists;
  const [inBase, inLeading, inOther] = lists.map((list) => new Set(list)) as [Set<number>, Set<number>, Set<number>];
  // What the other side inserted goes before the row that followed it there, so it comes after the leader's own.
  const before = new Map<number, number[]>();
  let waiting: number[] = [];
  for (const id of [...other, rest]) {
    if (inLeading.has(id) || id === rest) {
      if (waiting.length > 0) before.set(id, waiting);
      waiting = [];
    } else if (!inBase.has(id)) waiting.push(id);
  }
  const kept = leading.filter((id) => inOther.has(id) || !inBase.has(id));
  const ids = [...kept.flatMap((id) => [...(before.get(id) ?? []), id]), ...(before.get(rest) ?? [])];
  return axisOf(new AxisMove([...ids, rest].map((to, from) => ({ from, to, length: 1 }))));
}
