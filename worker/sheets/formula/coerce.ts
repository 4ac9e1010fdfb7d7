// Excel's conversions between kinds of value. Each throws the error that Excel would show.

import { parseValue } from "numfmt";
import { CellError, NA, NUM, VALUE, type Value, valueText } from "../values.ts";
import { Block, Lambda, Matrix, NotCalculable, type Operand, Union } from "./operands.ts";

const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
const DAY_AND_MONTH = /^\s*0?([1-9]|1[0-2])[/-]0?([1-9]|1[0-2])[/-]\d{2,4}\b/;

/** The number, date or time that a text spells, if any. */
export function numberInText(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  if (!/\d/.test(text)) return undefined;
  const [, first, second] = DAY_AND_MONTH.exec(text) ?? [];
  if (first !== second) {
    throw new NotCalculable(`The text ${text.trim()} could be day first or month first. Use DATE.`, VALUE);
  }
  const value = parseValue(text)?.value;
  return typeof value === "number" ? value : undefined;
}

export function toNumber(value: Value): number {
  if (typeof value === "number") return value;
  if (value instanceof CellError) throw value;
  const number = typeof value === "string" ? numberInText(value) : Number(value ?? 0);
  if (number === undefined) throw VALUE;
  return number;
}

export function toText(value: Value): string {
  if (value instanceof CellError) throw value;
  return valueText(value);
}

export function toBoolean(value: Value): boolean {
  if (value instanceof CellError) throw value;
  if (typeof value !== "string") return Boolean(value);
  if (!/^(true|false)$/i.test(value)) throw VALUE;
  return value.length === 4;
}

/** The first value of a rectangle. */
export function toValue(operand: Operand): Value {
  if (typeof operand !== "object" || operand instanceof CellError) return operand;
  return operand instanceof Block ? operand.at(0, 0) : VALUE;
}

export function toBlock(operand: Operand): Block {
  if (operand instanceof Block) return operand;
  if (operand instanceof CellError) throw operand;
  if (operand instanceof Union || operand instanceof Lambda) throw VALUE;
  return new Matrix(1, 1, [operand]);
}

export function finite(number: number): number | CellError {
  return Number.isFinite(number) ? number + 0 : NUM;
}

/** An error that is thrown becomes the result. */
export function caught<T>(work: () => T): T | CellError {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof CellError) return thrown;
    throw thrown;
  }
}

export function isArray(operand: Operand): operand is Block {
  return operand instanceof Block && operand.size > 1;
}

/** One row or column is repeated to fill a larger rectangle. Anything else that falls short is #N/A there. */
export function stretched(operand: Operand, row: number, column: number): Value {
  if (!(operand instanceof Block)) return toValue(operand);
  const down = operand.height === 1 ? 0 : row;
  const across = operand.width === 1 ? 0 : column;
  return down < operand.height && across < operand.width ? operand.at(down, across) : NA;
}

/** Applies a function of single values to each place in some rectangles. */
export function broadcast(operands: readonly Operand[], apply: (values: Value[]) => Operand): Matrix {
  const blocks = operands.filter((operand) => operand instanceof Block);
  const [height, width] = [
    Math.max(...blocks.map((each) => each.height)),
    Math.max(...blocks.map((each) => each.width)),
  ];
  const lastUsed = Math.max(...blocks.map((each) => each.usedHeight), 1);
  const isAligned = blocks.every((each) => each.height === 1 || each.height === height);
  const values: Value[] = [];
  const resultAt = (row: number, column: number): Value => {
    for (let index = 0; index < operands.length; index++) values[index] = stretched(operands[index], row, column);
    return toValue(caught(() => apply(values)));
  };
  // The empty rows of whole columns all give the same.
  const empty =
    isAligned && lastUsed < height ? Array.from({ length: width }, (_, at) => resultAt(lastUsed, at)) : undefined;
  return Matrix.from(height, width, (row, column) =>
    empty && row >= lastUsed ? empty[column] : resultAt(row, column),
  );
}
