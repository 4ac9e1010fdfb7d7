// Calls a worksheet function: converts its arguments as its signature asks, and spreads it over arrays.

import { type Definition, type Kind, need, unlessError } from "../functions/define.ts";
import { DAYS_TO_1904 } from "../styles.ts";
import { CellError, NUM, VALUE, type Value } from "../values.ts";
import { Reference } from "./cells.ts";
import { broadcast, finite, isArray, toBlock, toBoolean, toNumber, toText } from "./coerce.ts";
import { Lambda, type Operand, Union } from "./operands.ts";
import type { Evaluate, Site } from "./site.ts";

export const LAST_DATE = 2_958_465;

type Convert = (operand: never, site: Site) => unknown;

function strict(value: Value): number {
  need(typeof value !== "boolean", VALUE);
  return toNumber(value);
}

function date(value: Value, { world }: Site): number {
  const serial = toNumber(value) + (world.book.is1904 && typeof value !== "string" ? DAYS_TO_1904 : 0);
  need(serial >= 0 && serial < LAST_DATE + 1);
  return serial;
}

function only(type: typeof Reference | typeof Lambda): Convert {
  return (operand: Operand) => {
    need(operand instanceof type, operand instanceof CellError ? operand : VALUE);
    return operand;
  };
}

const SINGLE: Readonly<Partial<Record<Kind, Convert>>> = {
  number: toNumber,
  int: (value: Value) => Math.trunc(toNumber(value)),
  strict,
  date,
  day: (value: Value, site) => Math.floor(date(typeof value === "boolean" ? VALUE : value, site)),
  text: toText,
  bool: toBoolean,
  scalar: unlessError,
  value: (value: Value) => value,
};

const WHOLE: Readonly<Partial<Record<Kind, Convert>>> = {
  range: toBlock,
  array: toBlock,
  reference: only(Reference),
  lambda: only(Lambda),
  any: (operand: Operand) => operand,
  anyArray: (operand: Operand) => operand,
};

export interface Parameter {
  /** It takes one value. Given an array, the function is called for each. */
  readonly isSingle: boolean;
  readonly wantsArrays: boolean;
  /** It wants only a range's place, unless the function itself reads the cells. */
  readonly isPlace: boolean;
  readonly skipsEmpty: boolean;
  readonly convert: Convert;
}

/** One for each argument, or undefined if the function does not take that many. */
export function parametersFor({ signature }: Definition, count: number): Parameter[] | undefined {
  const words = signature.split(" ").filter((word) => word !== "" && word !== "site");
  const repeated = words.filter((word) => word.endsWith("*"));
  const fixed = words.length - repeated.length;
  const required = words.filter((word) => !/[?~*]$/.test(word)).length;
  if (count < required || (count > fixed && (count - fixed) % repeated.length !== 0)) return undefined;
  if (count === 0 && repeated.length > 0) return undefined;
  return Array.from({ length: count }, (_, index) => {
    const word = (index < fixed ? words[index] : repeated[(index - fixed) % repeated.length]) as string;
    const kind = word.replace(/[?~*]$/, "") as Kind;
    return {
      isSingle: kind in SINGLE,
      wantsArrays: kind === "array" || kind === "anyArray",
      isPlace: kind === "reference",
      skipsEmpty: word.endsWith("~"),
      convert: (SINGLE[kind] ?? WHOLE[kind]) as Convert,
    };
  });
}

/** An argument that is undefined was left empty. One for a single value gives that value, or an array. */
export function callOf(
  definition: Definition,
  parameters: readonly Parameter[],
  given: readonly (Evaluate | undefined)[],
): Evaluate {
  const run = definition.run as (...taken: unknown[]) => Operand;
  const takesSite = definition.signature.startsWith("site");
  const singles = parameters.flatMap(({ isSingle }, index) => (isSingle ? [index] : []));
  const converters = parameters.map(({ convert, skipsEmpty }, index) =>
    skipsEmpty && !given[index] ? () => undefined : convert,
  ) as ((operand: Operand, site: Site) => unknown)[];

  const apply = (operands: readonly Operand[], site: Site): Operand => {
    try {
      const taken: unknown[] = takesSite ? [site] : [];
      for (let index = 0; index < operands.length; index++) taken.push(converters[index]?.(operands[index], site));
      const result = run(...taken);
      if (typeof result !== "number") return result;
      if (!definition.givesDate) return finite(result);
      const serial = result - (site.world.book.is1904 ? DAYS_TO_1904 : 0);
      return serial >= 0 && result < LAST_DATE + 1 ? serial : NUM;
    } catch (thrown) {
      if (thrown instanceof CellError) return thrown;
      throw thrown;
    }
  };

  return (site) => {
    const operands: Operand[] = [];
    let hasArray = false;
    for (let index = 0; index < given.length; index++) {
      const operand = given[index]?.(site);
      hasArray ||= typeof operand === "object" && (parameters[index] as Parameter).isSingle && isArray(operand);
      operands.push(operand);
    }
    if (!hasArray) return apply(operands, site);
    return broadcast(
      singles.map((index) => operands[index]),
      (values) => {
        for (const [at, index] of singles.entries()) operands[index] = values[at];
        return apply(operands, site);
      },
    );
  };
}

/** For a call that is the same in every row, such as STDEV(A:A): it is made again only once its ranges have changed. */
export function rememberedCall(name: string, call: Evaluate, given: readonly (Evaluate | undefined)[]): Evaluate {
  return (site) => {
    const operands = given.map((evaluate) => evaluate?.(site));
    const range = operands.find((operand) => operand instanceof Reference);
    if (!range || operands.some((operand) => operand instanceof Union)) return call(site);
    const keys = operands.map((operand) => (operand instanceof Reference ? operand.key : JSON.stringify(operand)));
    return range.remembered(`${name}(${keys})`, () => call(site));
  };
}
