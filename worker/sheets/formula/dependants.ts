// Finds the formulas that read a cell. A formula filled down a column is entered once, however long the column.

import { areaAt, type Formula, type Ref } from "./formula.ts";
import type { SheetRef } from "./tables.ts";

/** One formula in consecutive rows of a column. */
export interface Run {
  readonly sheet: number;
  readonly column: number;
  readonly first: number;
  readonly last: number;
  readonly formula: Formula;
}

interface Edge {
  readonly run: Run;
  readonly ref: Ref;
  /** All that the run reads through this reference. */
  readonly top: number;
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
  /** The rows of the run that the current search has already given. */
  search: number;
  givenFirst: number;
  givenLast: number;
}

/** An edge is filed under the bands of rows that it covers, in the finest size of band of which that is few. */
const BAND_SHIFTS = [3, 7, 11, 15, 20];
const MAX_BANDS = 4;
/** One that is wider is filed under no column, and looked at for all. */
const MAX_FILED_COLUMNS = 16;
const ANY_COLUMN = -1;

const bucketKey = (level: number, band: number): number => band * BAND_SHIFTS.length + level;

export class Dependants {
  /** By sheet, column and bucket. */
  readonly #edges: Map<number, Map<number, Edge[]>>[] = [];
  #search = 0;

  add(run: Run, { sheet, ref }: SheetRef): void {
    const [first, last] = [areaAt(ref, run.first, run.column), areaAt(ref, run.last, run.column)];
    const [top, bottom] = [Math.min(first.top, last.top), Math.max(first.bottom, last.bottom)];
    const { left, right } = first;
    const edge: Edge = { run, ref, top, left, bottom, right, search: 0, givenFirst: 0, givenLast: 0 };
    const level = BAND_SHIFTS.findIndex((shift) => (bottom >> shift) - (top >> shift) < MAX_BANDS);
    const shift = BAND_SHIFTS[level] as number;
    const columns = this.#edges[sheet] ?? new Map<number, Map<number, Edge[]>>();
    this.#edges[sheet] = columns;
    const [from, to] = right - left < MAX_FILED_COLUMNS ? [left, right] : [ANY_COLUMN, ANY_COLUMN];
    for (let column = from; column <= to; column++) {
      const buckets = columns.get(column) ?? new Map<number, Edge[]>();
      columns.set(column, buckets);
      for (let band = top >> shift; band <= bottom >> shift; band++) {
        if (!buckets.get(bucketKey(level, band))?.push(edge)) buckets.set(bucketKey(level, band), [edge]);
      }
    }
  }

  /** Within one search, few formulas are given twice. */
  startSearch(): void {
    this.#search++;
  }

  /** Gives stretches of rows in runs. A cell there may since have been given another formula. */
  each(sheet: number, row: number, column: number, visit: (run: Run, first: number, last: number) => void): void {
    const columns = this.#edges[sheet];
    for (const buckets of [columns?.get(column), columns?.get(ANY_COLUMN)]) {
      for (let level = 0; buckets && level < BAND_SHIFTS.length; level++) {
        for (const edge of buckets.get(bucketKey(level, row >> (BAND_SHIFTS[level] as number))) ?? []) {
          const isRead = row >= edge.top && row <= edge.bottom && column >= edge.left && column <= edge.right;
          if (isRead) this.#visitReaders(edge, row, visit);
        }
      }
    }
  }

  #visitReaders(edge: Edge, row: number, visit: (run: Run, first: number, last: number) => void): void {
    const { run, ref } = edge;
    // With one end fixed, the other may pass it on the way down, and the range then lies on its other side.
    const [fixed, offset] = ref.fixesTop ? [ref.top, ref.bottom] : [ref.bottom, ref.top];
    let [first, last] = [run.first, run.last];
    if (!ref.fixesTop && !ref.fixesBottom) [first, last] = [row - ref.bottom, row - ref.top];
    else if (ref.fixesTop !== ref.fixesBottom && row > fixed) first = row - offset;
    else if (ref.fixesTop !== ref.fixesBottom && row < fixed) last = row - offset;
    // A relative name that wraps round the sheet's edge defeats the arithmetic.
    const wraps = last < run.first || first > run.last;
    [first, last] = wraps ? [run.first, run.last] : [Math.max(first, run.first), Math.min(last, run.last)];

    if (edge.search !== this.#search || first > edge.givenLast + 1 || last < edge.givenFirst - 1) {
      [edge.search, edge.givenFirst, edge.givenLast] = [this.#search, first, last];
      visit(run, first, last);
      return;
    }
    if (first < edge.givenFirst) visit(run, first, edge.givenFirst - 1);
    if (last > edge.givenLast) visit(run, edge.givenLast + 1, last);
    [edge.givenFirst, edge.givenLast] = [Math.min(first, edge.givenFirst), Math.max(last, edge.givenLast)];
  }
}
