// Number bases, bits and units.

import { NA, NUM, VALUE, valueText } from "../values.ts";
import { type Definition, type Definitions, fn, need } from "./define.ts";
import { knownUnits } from "./units.ts";

const RADIXES = { BIN: 2, OCT: 8, DEC: 10, HEX: 16 };
/** Besides decimal, a number has ten digits, and a negative one is their complement. */
const DIGITS = 10;
const BITS = 48;

function written(number: number, radix: number, places: number | undefined): number | string {
  if (radix === 10) return number;
  const range = radix ** DIGITS;
  need(number >= -range / 2 && number < range / 2 && (places === undefined || (places >= 1 && places <= DIGITS)));
  const digits = (number < 0 ? number + range : number).toString(radix).toUpperCase();
  need(number < 0 || digits.length <= (places ?? DIGITS));
  return digits.padStart(places ?? 0, "0");
}

function conversion(from: number, to: number): Definition {
  if (from === 10)
    return fn("strict strict~", (number, places) => written(Math.trunc(number), to, places && Math.trunc(places)));
  return fn("scalar strict~", (given, places) => {
    need(typeof given !== "boolean", VALUE);
    const digits = [...valueText(given)];
    const number = digits.reduce((total, digit) => total * from + Number.parseInt(digit, from), 0);
    need(digits.length <= DIGITS && number >= 0);
    return written(number >= from ** DIGITS / 2 ? number - from ** DIGITS : number, to, places && Math.trunc(places));
  });
}

const isBits = (number: number): boolean => Number.isInteger(number) && number >= 0 && number < 2 ** BITS;
const bitwise = (combine: (a: bigint, b: bigint) => bigint): Definition =>
  fn("number number", (a, b) => (isBits(a) && isBits(b) ? Number(combine(BigInt(a), BigInt(b))) : NUM));
const shift = (direction: number): Definition =>
  fn("number int", (number, by) => {
    const shifted = Math.floor(number * 2 ** (direction * by));
    return isBits(number) && isBits(shifted) && Math.abs(by) <= 53 ? shifted : NUM;
  });

export const ENGINEERING: Definitions = {
  ...Object.fromEntries(
    Object.entries(RADIXES).flatMap(([from, source]) =>
      Object.entries(RADIXES).flatMap(([to, target]) =>
        from === to ? [] : [[`${from}2${to}`, conversion(source, target)]],
      ),
    ),
  ),
  BITAND: bitwise((a, b) => a & b),
  BITOR: bitwise((a, b) => a | b),
  BITXOR: bitwise((a, b) => a ^ b),
  BITLSHIFT: shift(1),
  BITRSHIFT: shift(-1),
  DELTA: fn("strict strict?", (a, b = 0) => Number(a === b)),
  GESTEP: fn("strict strict?", (number, step = 0) => Number(number >= step)),
  CONVERT: fn("strict text text", (amount, fromName, toName) => {
    const from = knownUnits().get(fromName);
    const to = knownUnits().get(toName);
    return from && from.measures === to?.measures ? ((amount + from.zero) * from.size) / to.size - to.zero : NA;
  }),
};
