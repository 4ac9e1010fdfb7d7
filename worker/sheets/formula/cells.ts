// One sheet as formulas read it. Reading a cell that is out of date calculates it first.

import type { Area } from "../address.ts";
import { matchKey, type Value } from "../values.ts";
import type { Sheet } from "../workbook.ts";
import { Block, Matrix, Totals } from "./operands.ts";

/** Below this many cells, remembering costs more than reading again. */
const MIN_REMEMBERED_CELLS = 48;
const MAX_STRIPS = 4096;
/** Totals are kept at each band of this many rows, so that a change low in a column spares what is above it. */
const BAND_ROWS = 256;

export const FRESH = 0;
export const STALE = 1;
export const CALCULATING = 2;

/** What is known of some columns from one row down. It grows, so that a running total reads each cell once. */
class Strip {
  readonly stamp: number;
  /** Of no band, of the first, of the first two, and so on. */
  readonly banded: Totals[];
  totals = new Totals();
  totalledRows = 0;
  readonly rowsByKey = new Map<Value, number[]>();
  indexedRows = 0;
  readonly results = new Map<string, unknown>();

  constructor(stamp: number, banded = [new Totals()]) {
    this.stamp = stamp;
    this.banded = banded;
  }
}

export class Cells {
  readonly index: number;
  readonly sheet: Sheet;
  /** By column and row: FRESH, STALE or CALCULATING. */
  readonly states: (Uint8Array | undefined)[] = [];
  readonly #settle: (cells: Cells, row: number, column: number) => void;
  /** By column, its changes in order, without those that a later one at or above its band has outdated. */
  readonly #changes: { readonly band: number; stamp: number }[][] = [];
  readonly #strips = new Map<number, Strip>();
  #now = 0;

  constructor(index: number, sheet: Sheet, settle: (cells: Cells, row: number, column: number) => void) {
    this.index = index;
    this.sheet = sheet;
    this.#settle = settle;
  }

  value(row: number, column: number): Value {
    if (this.states[column]?.[row]) this.#settle(this, row, column);
    return this.sheet.rows[row]?.values[column];
  }

  setState(row: number, column: number, state: number): void {
    let states = this.states[column];
    if (!states || states.length <= row) {
      const grown = new Uint8Array(Math.max(this.sheet.rows.length, row + (row >> 2) + 1));
      if (states) grown.set(states);
      states = this.states[column] = grown;
    }
    states[row] = state;
  }

  /** Forgets what was remembered of a cell. */
  touch(row: number, column: number): void {
    this.#changes[column] ??= [];
    const [changes, band] = [this.#changes[column], Math.floor(row / BAND_ROWS)];
    while ((changes.at(-1)?.band ?? -1) > band) changes.pop();
    const last = changes.at(-1);
    if (last?.band === band) last.stamp = ++this.#now;
    else changes.push({ band, stamp: ++this.#now });
  }

  stripOf({ top, left, right }: Area): Strip {
    const key = (top * 2 ** 14 + left) * 2 ** 14 + right;
    const known = this.#strips.get(key);
    let stamp = 0;
    for (let column = Math.min(right, this.#changes.length - 1); column >= left; column--) {
      stamp = Math.max(stamp, this.#changes[column]?.at(-1)?.stamp ?? 0);
    }
    if (known?.stamp === stamp) return known;
    if (this.#strips.size > MAX_STRIPS) this.#strips.clear();
    const strip = new Strip(stamp, known?.banded.slice(0, this.#sparedBands(known, top, left, right) + 1));
    this.#strips.set(key, strip);
    return strip;
  }

  #sparedBands({ stamp }: Strip, top: number, left: number, right: number): number {
    const first = this.#changes
      .slice(left, right + 1)
      .reduce((least, changes) => Math.min(least, changes.find((each) => each.stamp > stamp)?.band ?? least), Infinity);
    return Math.max(0, Math.floor((first * BAND_ROWS - top) / BAND_ROWS));
  }
}

export class Reference extends Block {
  readonly cells: Cells;
  readonly area: Area;
  readonly height: number;
  readonly width: number;

  constructor(cells: Cells, area: Area) {
    super();
    this.cells = cells;
    this.area = area;
    this.height = area.bottom - area.top + 1;
    this.width = area.right - area.left + 1;
  }

  get usedHeight(): number {
    return Math.max(0, Math.min(this.height, this.cells.sheet.rows.length - this.area.top));
  }

  get usedWidth(): number {
    return Math.max(0, Math.min(this.width, this.cells.sheet.width - this.area.left));
  }

  /** The same while its cells are. */
  get key(): string {
    const { top, left, bottom, right } = this.area;
    return `${this.cells.index},${top},${left},${bottom},${right},${this.cells.stripOf(this.area).stamp}`;
  }

  at(row: number, column: number): Value {
    return this.cells.value(this.area.top + row, this.area.left + column);
  }

  part(down: number, across: number, height: number, width: number): Reference {
    const [top, left] = [this.area.top + down, this.area.left + across];
    return new Reference(this.cells, { top, left, bottom: top + height - 1, right: left + width - 1 });
  }

  override totals(): Totals {
    if (this.size < MIN_REMEMBERED_CELLS) return super.totals();
    const strip = this.cells.stripOf(this.area);
    const rows = this.usedHeight;
    if (strip.totalledRows === rows) return strip.totals;
    // Reading may calculate other formulas, which use this strip too, or be abandoned and begun again.
    const bands = Math.min(strip.banded.length - 1, Math.floor(rows / BAND_ROWS));
    const goesOn = strip.totalledRows < rows && strip.totalledRows > bands * BAND_ROWS;
    let [from, totals] = goesOn
      ? [strip.totalledRows, strip.totals]
      : [bands * BAND_ROWS, strip.banded[bands] as Totals];
    while (from < rows) {
      const [to, further] = [Math.min(rows, from - (from % BAND_ROWS) + BAND_ROWS), new Totals()];
      further.include(totals);
      this.part(from, 0, to - from, this.width).each((value) => further.add(value));
      if (to === strip.banded.length * BAND_ROWS) strip.banded.push(further);
      [from, totals] = [to, further];
    }
    strip.totals = totals;
    strip.totalledRows = rows;
    return totals;
  }

  override rowsWith(key: Value): readonly number[] {
    if (this.height < MIN_REMEMBERED_CELLS) return super.rowsWith(key);
    const strip = this.cells.stripOf({ ...this.area, right: this.area.left });
    for (let row = strip.indexedRows; row < this.usedHeight; row = strip.indexedRows) {
      const found = matchKey(this.at(row, 0));
      if (row < strip.indexedRows) continue;
      if (!strip.rowsByKey.get(found)?.push(row)) strip.rowsByKey.set(found, [row]);
      strip.indexedRows++;
    }
    return strip.rowsByKey.get(key) ?? [];
  }

  override remembered<T>(name: string, compute: () => T): T {
    if (this.size < MIN_REMEMBERED_CELLS) return compute();
    const { results } = this.cells.stripOf(this.area);
    const key = `${this.area.bottom} ${name}`;
    if (results.has(key)) return results.get(key) as T;
    const result = compute();
    // An array, such as the range's numbers in order, is as large as the range.
    const isLarge = Array.isArray(result) || result instanceof Matrix;
    if (results.size > (isLarge ? 8 : 100_000)) results.clear();
    results.set(key, result);
    return result;
  }
}
