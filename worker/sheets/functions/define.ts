// How a worksheet function states what it takes. The caller converts each argument, and spreads a function over arrays.

import type { Reference } from "../formula/cells.ts";
import type { Block, Lambda, Operand } from "../formula/operands.ts";
import type { Site } from "../formula/site.ts";
import { CellError, NUM, type Scalar, type Value } from "../values.ts";

interface Kinds {
  number: number;
  /** A number, cut to a whole one. */
  int: number;
  /** A number, for the functions that came from the Analysis ToolPak and refuse booleans. */
  strict: number;
  /** A serial number in the 1900 system, whichever the workbook uses. `day` is a strict one, without its time. */
  date: number;
  day: number;
  text: string;
  bool: boolean;
  scalar: Scalar;
  /** A single value, errors too. */
  value: Value;
  range: Block;
  /** A range, in whose argument even a plain formula works on whole arrays. */
  array: Block;
  reference: Reference;
  lambda: Lambda;
  /** Anything. `anyArray` is to it as `array` is to `range`. */
  any: Operand;
  anyArray: Operand;
  /** No argument: the formula's own cell. It comes first. */
  site: Site;
}

export type Kind = keyof Kinds;

/**
 * After a kind, `?` makes it optional, though an empty argument counts as an empty cell; with `~` that counts as left
 * out. The kinds marked `*` repeat together.
 */
type Taken<Word> = Word extends `${infer Name extends Kind}${"?" | "~"}`
  ? [Kinds[Name] | undefined]
  : Word extends `${infer Name extends Kind}*`
    ? Kinds[Name][]
    : Word extends Kind
      ? [Kinds[Word]]
      : [];
type Repeated<Words> = Words extends `${infer Name extends Kind}* ${infer Rest}`
  ? Kinds[Name] | Repeated<Rest>
  : Taken<Words>[number];
type Arguments<Words> = Words extends `${infer Word} ${infer Rest}`
  ? Word extends `${string}*`
    ? Repeated<Words>[]
    : [...Taken<Word>, ...Arguments<Rest>]
  : Taken<Words>;

export interface Traits {
  /** Its result can change when no cell that it names has. */
  readonly isVolatile?: boolean;
  /** It can give an array or a range from single values. */
  readonly spreads?: boolean;
  /** It gives a serial number in the 1900 system. */
  readonly givesDate?: boolean;
}

export interface Definition extends Traits {
  readonly signature: string;
  readonly run: (...taken: never[]) => Operand;
}

export type Definitions = Readonly<Record<string, Definition>>;

export const SPREADS: Traits = { spreads: true };
export const VOLATILE: Traits = { isVolatile: true };
export const GIVES_DATE: Traits = { givesDate: true };

export function fn<Words extends string>(
  signature: Words,
  run: (...taken: Arguments<Words>) => Operand,
  traits?: Traits,
): Definition {
  return { signature, run: run as Definition["run"], ...traits };
}

export function need(condition: unknown, error: CellError = NUM): asserts condition {
  if (!condition) throw error;
}

export function unlessError(value: Value): Scalar {
  if (value instanceof CellError) throw value;
  return value;
}
