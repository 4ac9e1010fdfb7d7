// Where rows, columns and sheets go when some are inserted, deleted, sorted or renamed.

import { type Area, MAX_COLUMNS, MAX_ROWS, sameName } from "./address.ts";

/** A stretch of rows or columns that stays together. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
  readonly length: number;
}

/** The index of the last stretch that starts at or before a place, or -1. */
function lastFrom(stretches: readonly Stretch[], place: number): number {
  let low = 0;
  let high = stretches.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((stretches[middle] as Stretch).from <= place) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function placeIn(stretches: readonly Stretch[], place: number): number | undefined {
  const stretch = stretches[lastFrom(stretches, place)];
  return stretch && place - stretch.from < stretch.length ? stretch.to + place - stretch.from : undefined;
}

/** The same places before and after, paired in order, as if nothing had been sorted. */
function inOrder(stretches: readonly Stretch[]): Stretch[] {
  const targets = stretches.toSorted((a, b) => a.to - b.to);
  const paired: Stretch[] = [];
  let next = 0;
  let used = 0;
  for (const { from, length } of stretches) {
    for (let done = 0; done < length; ) {
      const target = targets[next] as Stretch;
      const taken = Math.min(length - done, target.length - used);
      paired.push({ from: from + done, to: target.to + used, length: taken });
      done += taken;
      used += taken;
      if (used === target.length) [next, used] = [next + 1, 0];
    }
  }
  return paired;
}

export class AxisMove {
  /** By `from`. The last never ends. */
  readonly stretches: readonly Stretch[];
  readonly isStill: boolean;
  readonly reorders: boolean;
  #unsorted: AxisMove | undefined;
  #inverse: AxisMove | undefined;

  constructor(stretches: readonly Stretch[]) {
    const sorted = stretches.filter(({ length }) => length > 0).sort((a, b) => a.from - b.from);
    const endOf = (index: number): number => (sorted[index]?.from ?? 0) + (sorted[index]?.length ?? 0);
    this.stretches = sorted;
    this.isStill = sorted.every(({ from, to }, index) => from === to && from === endOf(index - 1));
    this.reorders = sorted.some(({ to }, index) => to < (sorted[index - 1]?.to ?? 0));
  }

  /** Puts `added` new places where `removed` were. */
  static splice(at: number, removed: number, added: number): AxisMove {
    return new AxisMove([
      { from: 0, to: 0, length: at },
      { from: at + removed, to: at + added, length: Infinity },
    ]);
  }

  /**
   * `sources` gives, for each new place, the old one, or undefined if it is new.
   * The old from `rest` on follow them.
   */
  static fromSources(sources: readonly (number | undefined)[], rest: number): AxisMove {
    const stretches: { from: number; to: number; length: number }[] = [];
    sources.forEach((from, to) => {
      const last = stretches.at(-1);
      if (last && from === last.from + last.length && to === last.to + last.length) last.length++;
      else if (from !== undefined) stretches.push({ from, to, length: 1 });
    });
    return new AxisMove([...stretches, { from: rest, to: sources.length, length: Infinity }]);
  }

  /** Undefined when it is deleted. */
  at(place: number): number | undefined {
    return this.isStill ? place : placeIn(this.stretches, place);
  }

  /** How far sorting took a place from where it would otherwise be. */
  displacement(place: number): number {
    return this.reorders ? (this.at(place) ?? 0) - (this.unsorted().at(place) ?? 0) : 0;
  }

  /** A range grows and shrinks with what happens inside it, and sorting leaves it where it is. */
  span(first: number, last: number, limit: number): [first: number, last: number] | undefined {
    if (this.isStill || (first === 0 && last === limit - 1)) return [first, last];
    const { stretches } = first === last ? this : this.unsorted();
    const before = lastFrom(stretches, first);
    const ending = stretches[lastFrom(stretches, last)];
    if (!ending || ending.from + ending.length <= first) return undefined;
    const start = placeIn(stretches, first) ?? (stretches[before + 1] as Stretch).to;
    const end = last === limit - 1 ? last : ending.to + Math.min(last - ending.from, ending.length - 1);
    return start < limit ? [start, Math.min(end, limit - 1)] : undefined;
  }

  /** The same, without the sorting. */
  unsorted(): AxisMove {
    this.#unsorted ??= this.reorders ? new AxisMove(inOrder(this.stretches)) : this;
    return this.#unsorted;
  }

  inverse(): AxisMove {
    this.#inverse ??= new AxisMove(this.stretches.map(({ from, to, length }) => ({ from: to, to: from, length })));
    return this.#inverse;
  }

  /** This move, and then another. */
  followedBy(next: AxisMove): AxisMove {
    const joined: Stretch[] = [];
    for (const { from, to, length } of this.stretches) {
      for (let index = Math.max(0, lastFrom(next.stretches, to)); index < next.stretches.length; index++) {
        const other = next.stretches[index] as Stretch;
        if (other.from >= to + length) break;
        const start = Math.max(to, other.from);
        const end = Math.min(to + length, other.from + other.length);
        joined.push({ from: from + start - to, to: other.to + start - other.from, length: end - start });
      }
    }
    return new AxisMove(joined);
  }

  /** The stretches of old places that go nowhere. */
  removed(): [first: number, last: number][] {
    return this.stretches.flatMap(({ from }, index): [number, number][] => {
      const previous = this.stretches[index - 1];
      const first = previous ? previous.from + previous.length : 0;
      return first < from ? [[first, from - 1]] : [];
    });
  }
}

export const STILL = AxisMove.splice(0, 0, 0);

export interface SheetMove {
  readonly name: string;
  /** Its index and name afterwards. There is no index when it is deleted. */
  readonly to: number | undefined;
  readonly newName: string;
  readonly rows: AxisMove;
  readonly columns: AxisMove;
}

/** One for each sheet that there was, in order. */
export type BookMove = readonly SheetMove[];

/** Leaves every sheet as it is, but for this change to one. */
export function moveOfOne(names: readonly { name: string }[], sheet: number, change: Partial<SheetMove>): BookMove {
  const isRemoved = "to" in change && change.to === undefined;
  return names.map(({ name }, index) => {
    const still = {
      name,
      to: isRemoved && index > sheet ? index - 1 : index,
      newName: name,
      rows: STILL,
      columns: STILL,
    };
    return index === sheet ? { ...still, ...change } : still;
  });
}

export function moveOfSheet(move: BookMove, name: string): SheetMove | undefined {
  return move.find((each) => sameName(each.name, name));
}

/** Whether every reference stays as it is. */
export function isStill(move: BookMove): boolean {
  return move.every(({ name, newName, to, rows, columns }) => {
    return to !== undefined && name === newName && rows.isStill && columns.isStill;
  });
}

export function movedArea(area: Area, move: Pick<SheetMove, "rows" | "columns">): Area | undefined {
  const rows = move.rows.span(area.top, area.bottom, MAX_ROWS);
  const columns = move.columns.span(area.left, area.right, MAX_COLUMNS);
  return rows && columns && { top: rows[0], left: columns[0], bottom: rows[1], right: columns[1] };
}
