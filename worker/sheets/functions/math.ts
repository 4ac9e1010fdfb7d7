// Arithmetic, rounding and trigonometry.

import { power } from "../formula/operators.ts";
import { DIV0, NUM, significant, VALUE } from "../values.ts";
import { type Definition, type Definitions, fn, need, VOLATILE } from "./define.ts";
import { strictNumbersOf, sum } from "./gather.ts";

/** Works on the decimal digits that Excel shows, so 2.675 is not taken for the binary fraction just below it. */
export function rounded(number: number, digits: number, toWhole: (size: number) => number = Math.round): number {
  if (digits > 308 || number === 0) return number;
  if (digits < -308) return 0;
  const scale = 10 ** Math.abs(digits);
  const scaled = digits >= 0 ? Math.abs(number) * scale : Math.abs(number) / scale;
  if (scaled >= 1e15) return number;
  const fraction = scaled % 0.5;
  const isNearStep = Math.min(fraction, 0.5 - fraction) < scaled * 1e-13;
  const whole = Math.sign(number) * toWhole(isNearStep ? significant(scaled) : scaled);
  return digits >= 0 ? whole / scale : whole * scale;
}

function toMultiple(number: number, step: number, toWhole: (count: number) => number): number {
  return step === 0 ? 0 : significant(toWhole(significant(number / step)) * step);
}

export function factorial(number: number, step = 1): number {
  need(number >= 0 && number <= 170 * step);
  return number <= 1 ? 1 : number * factorial(Math.max(0, number - step), step);
}

function combinations(all: number, chosen: number): number {
  need(all >= 0 && chosen >= 0 && chosen <= all);
  const fewer = Math.min(chosen, all - chosen);
  let count = 1;
  for (let step = 1; step <= fewer && count < Infinity; step++) count = (count * (all - fewer + step)) / step;
  return Math.round(count);
}

const divisor = (a: number, b: number): number => (b === 0 ? a : divisor(b, a % b));

function wholeNumbers(combine: (numbers: number[]) => number): Definition {
  return fn("any*", (...operands) => {
    const numbers = strictNumbersOf(operands);
    need(numbers.every((number) => number >= 0 && number <= 2 ** 53));
    return combine(numbers.map(Math.trunc));
  });
}

const of = (apply: (number: number) => number): Definition => fn("number", apply);
const periodic = (apply: (number: number) => number): Definition => of((x) => (Math.abs(x) < 2 ** 27 ? apply(x) : NaN));
const reciprocal = (apply: (number: number) => number): Definition =>
  fn("number", (x) => {
    if (x === 0) return DIV0;
    return Math.abs(x) < 2 ** 27 ? 1 / apply(x) : NUM;
  });
const awayFromZero = (apply: (size: number) => number): Definition => of((x) => (x < 0 ? -apply(-x) : apply(x)));
const precisely = (toWhole: (count: number) => number): Definition =>
  fn("number number~", (number, step = 1) => toMultiple(number, Math.abs(step), toWhole));
const mathematically = (toWhole: (count: number) => number): Definition =>
  fn("number number~ number?", (number, step = 1, mode) => {
    return mode && number < 0
      ? -toMultiple(-number, Math.abs(step), toWhole)
      : toMultiple(number, Math.abs(step), toWhole);
  });

const NUMERALS = Object.entries({ M: 1000, D: 500, C: 100, L: 50, X: 10, V: 5, I: 1 });

/** Each higher form lets a smaller numeral stand before a larger one. */
function roman(number: number, form: number): string {
  let text = "";
  let left = number;
  NUMERALS.forEach(([letter, size], index) => {
    text += letter.repeat(Math.floor(left / size));
    left %= size;
    const nearest = index + 2 - (index % 2);
    const smaller = NUMERALS.slice(nearest, nearest + form + 1).findLast(([, less]) => size - less <= left);
    if (!smaller) return;
    text += smaller[0] + letter;
    left -= size - smaller[1];
  });
  return text;
}

export const MATH: Definitions = {
  ABS: of(Math.abs),
  SIGN: of(Math.sign),
  INT: of((x) => Math.floor(Math.abs(x) < 1e15 && !Number.isInteger(x) ? significant(x) : x)),
  SQRT: of(Math.sqrt),
  SQRTPI: fn("strict", (x) => Math.sqrt(x * Math.PI)),
  EXP: of(Math.exp),
  LN: of(Math.log),
  LOG10: of(Math.log10),
  LOG: fn("number number?", (x, base = 10) => {
    need(x > 0 && base > 0);
    if (base === 1) return DIV0;
    if (base === 10) return Math.log10(x);
    return base === 2 ? Math.log2(x) : Math.log(x) / Math.log(base);
  }),
  POWER: fn("number number", power),
  MOD: fn("number number", (x, by) => {
    if (by === 0) return DIV0;
    const left = x % by;
    return left !== 0 && left < 0 !== by < 0 ? left + by : left;
  }),
  QUOTIENT: fn("strict strict", (x, by) => (by === 0 ? DIV0 : Math.trunc(x / by))),
  PI: fn("", () => Math.PI),
  RAND: fn("", Math.random, VOLATILE),
  RANDBETWEEN: fn(
    "strict strict",
    (low, high) =>
      low > high ? NUM : Math.ceil(low) + Math.floor(Math.random() * (Math.floor(high) - Math.ceil(low) + 1)),
    VOLATILE,
  ),

  ROUND: fn("number int", rounded),
  ROUNDUP: fn("number int", (x, digits) => rounded(x, digits, Math.ceil)),
  ROUNDDOWN: fn("number int", (x, digits) => rounded(x, digits, Math.floor)),
  TRUNC: fn("number int?", (x, digits = 0) => rounded(x, digits, Math.floor)),
  EVEN: awayFromZero((x) => 2 * Math.ceil(x / 2)),
  ODD: awayFromZero((x) => 2 * Math.ceil((x - 1) / 2) + 1),
  MROUND: fn("strict strict", (x, step) => (x * step < 0 ? NUM : toMultiple(x, step, Math.round))),
  CEILING: fn("number number", (x, step) => (x > 0 && step < 0 ? NUM : toMultiple(x, step, Math.ceil))),
  FLOOR: fn("number number", (x, step) => {
    if (x > 0 && step < 0) return NUM;
    return step === 0 && x !== 0 ? DIV0 : toMultiple(x, step, Math.floor);
  }),
  "CEILING.MATH": mathematically(Math.ceil),
  "FLOOR.MATH": mathematically(Math.floor),
  "CEILING.PRECISE": precisely(Math.ceil),
  "ISO.CEILING": precisely(Math.ceil),
  "FLOOR.PRECISE": precisely(Math.floor),

  FACT: of((x) => factorial(x < 0 ? x : Math.trunc(x))),
  FACTDOUBLE: fn("strict", (x) => (x === -1 ? 1 : factorial(Math.trunc(x), 2))),
  COMBIN: fn("number number", (all, chosen) => combinations(Math.floor(all), Math.floor(chosen))),
  COMBINA: fn("int int", (all, chosen) => (all >= 0 && chosen === 0 ? 1 : combinations(all + chosen - 1, chosen))),
  PERMUT: fn("int int", (all, chosen) => combinations(all, chosen) * factorial(chosen)),
  PERMUTATIONA: fn("int int", (all, chosen) => (all < 0 || chosen < 0 ? NUM : all ** chosen)),
  GCD: wholeNumbers((numbers) => numbers.reduce(divisor, 0)),
  LCM: wholeNumbers((numbers) => numbers.reduce((a, b) => (a && b ? (a / divisor(a, b)) * b : 0), 1)),
  MULTINOMIAL: wholeNumbers((numbers) =>
    numbers.reduce((left, each) => left / factorial(each), factorial(sum(numbers))),
  ),
  SERIESSUM: fn("strict strict strict any", (x, first, step, terms) => {
    return sum(strictNumbersOf([terms]), (term, index) => term * x ** (first + index * step));
  }),

  DEGREES: of((x) => (x * 180) / Math.PI),
  RADIANS: of((x) => (x * Math.PI) / 180),
  SIN: periodic(Math.sin),
  COS: periodic(Math.cos),
  TAN: periodic(Math.tan),
  SEC: periodic((x) => 1 / Math.cos(x)),
  SECH: periodic((x) => 1 / Math.cosh(x)),
  CSC: reciprocal(Math.sin),
  COT: reciprocal(Math.tan),
  CSCH: reciprocal(Math.sinh),
  COTH: reciprocal(Math.tanh),
  SINH: of(Math.sinh),
  COSH: of(Math.cosh),
  TANH: of(Math.tanh),
  ASIN: of(Math.asin),
  ACOS: of(Math.acos),
  ATAN: of(Math.atan),
  ACOT: of((x) => Math.atan2(1, x)),
  ASINH: of(Math.asinh),
  ACOSH: of(Math.acosh),
  ATANH: of(Math.atanh),
  ACOTH: of((x) => Math.atanh(1 / x)),
  ATAN2: fn("number number", (x, y) => (x === 0 && y === 0 ? DIV0 : Math.atan2(y, x))),

  BASE: fn("int int int?", (x, radix, length = 0) => {
    need(x >= 0 && x <= 2 ** 53 && radix >= 2 && radix <= 36 && length >= 0 && length <= 255);
    return x.toString(radix).toUpperCase().padStart(length, "0");
  }),
  DECIMAL: fn("text int", (text, radix) => {
    need(radix >= 2 && radix <= 36);
    return [...text.trim()].reduce((number, digit) => number * radix + Number.parseInt(digit, radix), 0);
  }),
  ROMAN: fn("int scalar?", (x, style = 0) => {
    const form = typeof style === "boolean" ? (style ? 0 : 4) : Math.trunc(Number(style));
    return x >= 0 && x < 4000 && form >= 0 && form <= 4 ? roman(x, form) : VALUE;
  }),
  ARABIC: fn("text", (text) => {
    const [, sign, letters] = /^\s*(-?)([MDCLXVI]*)\s*$/.exec(text.toUpperCase()) ?? [];
    need(letters !== undefined, VALUE);
    const sizes = [...letters].map((letter) => NUMERALS.find(([name]) => name === letter)?.[1] ?? 0);
    return (sign ? -1 : 1) * sum(sizes, (size, at) => (sizes.slice(at).some((later) => later > size) ? -size : size));
  }),
};
