// How an instruction form is described, in the notation of the processor manuals.

import type { Random } from "../support/random.ts";
import type { Values } from "./values.ts";

export interface Operands {
  readonly sizeBytes: number;
  readonly reg: number;
  /** Undefined for memory. */
  readonly rm: number | undefined;
  /** Where the memory operand is in the record. */
  readonly operandAt: number;
}

export interface Form {
  readonly name: string;
  /** Bytes in hexadecimal, then `/r`, `/0` to `/7` or `+r`, then an immediate: `ib`, `iw`, `iz` or `iv`. */
  readonly encoding: string;
  /** Operand sizes, of which 2 and 8 take a prefix. */
  readonly sizes?: readonly number[];
  readonly only?: "memory" | "register";
  readonly aligned?: boolean;
  readonly values?: Values;
  /** The flags that the manuals leave undefined. */
  readonly undefinedFlags?: number;
  /** The lane size of float results. Which NaN they hold is not compared, as Wasm leaves that open. */
  readonly floatLanes?: 4 | 8;
  /** SSE's exception flags are compared too. */
  readonly raises?: boolean;
  /** For the x87: the bits of its status word that the instruction defines. */
  readonly x87Status?: number;
  /** The result is only promised to be near the true one. */
  readonly approximate?: boolean;
  /** It depends on nothing but its operands and defined flags, so it can be strung together with others. */
  readonly chains?: boolean;
  readonly immediate?: (random: Random, sizeBytes: number) => number;
  /** Brings a starting record within what the manuals define. */
  readonly prepare?: (state: Buffer, random: Random, operands: Operands) => void;
  /** Clears what else they leave undefined in a final record. */
  readonly blur?: (state: Buffer, operands: Operands) => void;
}

export type Details = Omit<Form, "name" | "encoding">;

export const hex = (value: number) => value.toString(16).padStart(2, "0");

/** Forms from "name encoding" pairs separated by commas. */
export function forms(list: string, details: Details = {}): Form[] {
  return list.split(",").map((pair) => {
    const [name = "", ...encoding] = pair.trim().split(" ");
    return { name, encoding: encoding.join(" "), ...details };
  });
}
