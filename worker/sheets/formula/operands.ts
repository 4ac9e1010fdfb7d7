// What a formula works on: values, rectangles of them, and functions.

import { CellError, matchKey, NUM, type Value } from "../values.ts";

const MAX_ARRAY_CELLS = 4_000_000;

/** Of the numbers in a rectangle. `filled` counts all that is not empty. */
export class Totals {
  sum = 0;
  count = 0;
  filled = 0;
  min = Infinity;
  max = -Infinity;
  error: CellError | undefined = undefined;

  add(value: Value): void {
    if (value === undefined) return;
    this.filled++;
    if (typeof value === "number") {
      this.sum += value;
      this.count++;
      if (value < this.min) this.min = value;
      if (value > this.max) this.max = value;
    } else if (value instanceof CellError) this.error ??= value;
  }

  include(other: Totals): void {
    this.sum += other.sum;
    this.count += other.count;
    this.filled += other.filled;
    this.min = Math.min(this.min, other.min);
    this.max = Math.max(this.max, other.max);
    this.error ??= other.error;
  }
}

/** A rectangle of values: part of a sheet, or an array. */
export abstract class Block {
  abstract readonly height: number;
  abstract readonly width: number;
  /** Every cell beyond these is empty. A whole column is a million rows high, and few of them are used. */
  abstract readonly usedHeight: number;
  abstract readonly usedWidth: number;

  abstract at(row: number, column: number): Value;
  abstract part(top: number, left: number, height: number, width: number): Block;

  get size(): number {
    return this.height * this.width;
  }

  /** Counting along rows. */
  nth(index: number): Value {
    return this.width === 1 ? this.at(index, 0) : this.at(Math.floor(index / this.width), index % this.width);
  }

  /** Visits the used cells, row by row. */
  each(visit: (value: Value, row: number, column: number) => void): void {
    const { usedHeight, usedWidth } = this;
    for (let row = 0; row < usedHeight; row++) {
      for (let column = 0; column < usedWidth; column++) visit(this.at(row, column), row, column);
    }
  }

  totals(): Totals {
    const totals = new Totals();
    this.each((value) => totals.add(value));
    return totals;
  }

  /** The rows of the first column whose value has this match key, in order. It may list rows below the block too. */
  rowsWith(key: Value): readonly number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.usedHeight; row++) if (matchKey(this.at(row, 0)) === key) rows.push(row);
    return rows;
  }

  /** For what many formulas work out from one large range. */
  remembered<T>(_name: string, compute: () => T): T {
    return compute();
  }
}

export class Matrix extends Block {
  readonly height: number;
  readonly width: number;
  readonly usedHeight: number;
  readonly usedWidth: number;
  readonly values: readonly Value[];

  constructor(height: number, width: number, values: readonly Value[]) {
    super();
    this.height = this.usedHeight = height;
    this.width = this.usedWidth = width;
    this.values = values;
  }

  static from(height: number, width: number, valueAt: (row: number, column: number) => Value): Matrix {
    if (height * width > MAX_ARRAY_CELLS) throw NUM;
    const values: Value[] = [];
    for (let row = 0; row < height; row++)
      for (let column = 0; column < width; column++) values.push(valueAt(row, column));
    return new Matrix(height, width, values);
  }

  static column(values: readonly Value[]): Matrix {
    return new Matrix(values.length, 1, values);
  }

  at(row: number, column: number): Value {
    return this.values[row * this.width + column];
  }

  part(top: number, left: number, height: number, width: number): Block {
    return Matrix.from(height, width, (row, column) => this.at(top + row, left + column));
  }
}

/** Several ranges at once, as `(A1,C3)` or `Jan:Mar!A1`. Only functions that gather values take one. */
export class Union {
  readonly blocks: readonly Block[];

  constructor(blocks: readonly Block[]) {
    this.blocks = blocks;
  }
}

export class Lambda {
  readonly call: (operands: readonly Operand[]) => Operand;

  constructor(call: (operands: readonly Operand[]) => Operand) {
    this.call = call;
  }
}

export type Operand = Value | Block | Union | Lambda;

/** Thrown when Bothy cannot know the result. The cell keeps what the file stored, and is marked. */
export class NotCalculable {
  readonly why: string;
  /** For a cell that has no stored result. */
  readonly fallback: CellError;

  constructor(why: string, fallback: CellError) {
    this.why = why;
    this.fallback = fallback;
  }
}
