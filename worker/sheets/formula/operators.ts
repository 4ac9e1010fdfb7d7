// The operators, on single values.

import { CellError, compareValues, DIV0, MAX_TEXT_CHARACTERS, NUM, VALUE, type Value } from "../values.ts";
import { finite, toNumber, toText } from "./coerce.ts";

export type Operator = (a: Value, b: Value) => Value;

export function power(base: number, exponent: number): number | CellError {
  if (base === 0 && exponent <= 0) return exponent === 0 ? NUM : DIV0;
  // Excel takes odd roots of negative numbers.
  const isOddRoot = base < 0 && !Number.isInteger(exponent) && Math.abs((1 / exponent) % 2) === 1;
  return finite(isOddRoot ? -((-base) ** exponent) : base ** exponent);
}

/** An empty cell is 0, "" or FALSE, whichever the other side calls for. */
function compare(a: Value, b: Value): number {
  if (a instanceof CellError) throw a;
  if (b instanceof CellError) throw b;
  const emptyLike = (other: Value): Value => (typeof other === "string" ? "" : typeof other === "boolean" ? false : 0);
  return compareValues(a ?? emptyLike(b), b ?? emptyLike(a));
}

function equals(a: Value, b: Value): boolean {
  if (typeof a === "string" && typeof b === "string") return a === b || a.toLowerCase() === b.toLowerCase();
  return compare(a, b) === 0;
}

export function withinLength(text: string): string | CellError {
  return text.length > MAX_TEXT_CHARACTERS ? VALUE : text;
}

export const OPERATORS: Readonly<Record<string, Operator>> = {
  "+": (a, b) => finite(toNumber(a) + toNumber(b)),
  "-": (a, b) => finite(toNumber(a) - toNumber(b)),
  "*": (a, b) => finite(toNumber(a) * toNumber(b)),
  "/": (a, b) => {
    const dividend = toNumber(a);
    const divisor = toNumber(b);
    return divisor === 0 ? DIV0 : finite(dividend / divisor);
  },
  "^": (a, b) => power(toNumber(a), toNumber(b)),
  "&": (a, b) => withinLength(toText(a) + toText(b)),
  "=": equals,
  "<>": (a, b) => !equals(a, b),
  "<": (a, b) => compare(a, b) < 0,
  "<=": (a, b) => compare(a, b) <= 0,
  ">": (a, b) => compare(a, b) > 0,
  ">=": (a, b) => compare(a, b) >= 0,
};

/** A formula's last addition or subtraction gives 0 when all that is left is rounding error. */
export function snapped(operator: Operator): Operator {
  return (a, b) => {
    const result = operator(a, b);
    const isNoise = typeof result === "number" && typeof a === "number" && Math.abs(result) < Math.abs(a) * 2 ** -50;
    return isNoise && !(Number.isSafeInteger(a) && Number.isSafeInteger(b)) ? 0 : result;
  };
}
