// The x87's logarithms, powers and trigonometry, summed as series in wide numbers and rounded once.

import { dividedByZero, isInfinite, isZero, noteOperands } from "./arithmetic";
import {
  Extended,
  fromWhole,
  infinity,
  invalid,
  isNumber,
  narrow,
  noteSubnormal,
  propagate,
  signOf,
  widen,
  zero,
} from "./extended";
import { INEXACT, raise } from "./status";
import {
  add,
  divide,
  exponentOf,
  fromInteger,
  headOf,
  isNegative,
  isSmaller,
  lastQuotient,
  multiply,
  negate,
  remainder,
  scale,
  subtract,
  Wide,
  wide,
  withSign,
} from "./wide";

/** A series stops when its terms fall this many bits below its sum. */
const SERIES_BITS: i32 = 80;
/** The slowest series, an arctangent's, gains a bit for each degree. */
const MAX_DEGREE: u32 = SERIES_BITS + 16;
const RECIPROCALS: usize = memory.data((MAX_DEGREE + 1) * sizeof<Wide>(), 16);
const ROOT_TWO_HEAD: u64 = 0xb504f333f9de6484;

export function pi(): Wide {
  return wide(false, 1, 0xc90fdaa22168c234, 0xc4c6628b80dc1cd1);
}

export function naturalLogOfTwo(): Wide {
  return wide(false, -1, 0xb17217f7d1cf79ab, 0xc9e3b39803f2f6af);
}

export function binaryLogOfTen(): Wide {
  return wide(false, 1, 0xd49a784bcd1b8afe, 0x492bf6ff4dafdb4c);
}

/** Dividing takes far longer than multiplying, so each is worked out once. */
function reciprocal(degree: u32): Wide {
  assert(degree <= MAX_DEGREE);
  const at = RECIPROCALS + degree * sizeof<Wide>();
  if (!headOf(v128.load(at))) v128.store(at, divide(fromInteger(1), fromInteger(degree)));
  return v128.load(at);
}

function isNegligible(term: Wide, sum: Wide): bool {
  return !headOf(term) || exponentOf(term) < exponentOf(sum) - SERIES_BITS;
}

/** Each term is the last times the factor, over the next `stride` whole numbers after `degree`. */
function factorialSeries(first: Wide, factor: Wide, degree: u32, stride: u32): Wide {
  let sum = first;
  for (let term = first; !isNegligible(term, sum); degree += stride) {
    term = multiply(multiply(term, factor), reciprocal(degree + 1));
    if (stride === 2) term = multiply(term, reciprocal(degree + 2));
    sum = add(sum, term);
  }
  return sum;
}

/** x + x·factor/3 + x·factor²/5 and so on: the arctangent or the inverse hyperbolic tangent. */
function oddSeries(x: Wide, factor: Wide): Wide {
  let sum = x;
  let power = x;
  for (let degree: u32 = 3; !isNegligible(power, sum); degree += 2) {
    power = multiply(power, factor);
    sum = add(sum, multiply(power, reciprocal(degree)));
  }
  return sum;
}

function inexact(x: Wide): Extended {
  if (headOf(x)) raise(INEXACT);
  return narrow(x);
}

/** `f2xm1`, which is defined from -1 to 1. */
export function powerOfTwoLessOne(x: Extended): Extended {
  if (!isNumber(x)) return propagate(x, x);
  if (isInfinite(x) && signOf(x)) return fromWhole(-1);
  noteSubnormal(x);
  if (isZero(x) || isSmaller(fromInteger(1), widen(x))) return x;
  const exponent = multiply(widen(x), naturalLogOfTwo());
  return inexact(factorialSeries(exponent, exponent, 1, 1));
}

/** The binary logarithm of 1 + x, for a small x. */
function logOfOnePlus(x: Wide): Wide {
  const ratio = divide(x, add(x, fromInteger(2)));
  return divide(scale(oddSeries(ratio, multiply(ratio, ratio)), 1), naturalLogOfTwo());
}

function binaryLog(x: Wide): Wide {
  const power = exponentOf(x) + (headOf(x) > ROOT_TWO_HEAD ? 1 : 0);
  return add(fromInteger(power), logOfOnePlus(subtract(scale(x, -power), fromInteger(1))));
}

/** `fyl2x`, or `fyl2xp1` if `plusOne`. */
export function timesLog(y: Extended, x: Extended, plusOne: bool): Extended {
  if (!isNumber(x) || !isNumber(y)) return propagate(x, y);
  const one = fromInteger(1);
  const argument = plusOne ? add(widen(x), one) : widen(x);
  const lessOne = plusOne ? widen(x) : subtract(widen(x), one);
  if (!headOf(argument))
    return isZero(y) ? invalid() : isInfinite(y) ? infinity(!signOf(y)) : dividedByZero(!signOf(y));
  if (isNegative(argument)) return invalid();
  noteOperands(x, y);
  const negative = signOf(y) !== (isNegative(lessOne) && (plusOne || headOf(lessOne) !== 0));
  const vanishes = isZero(y) || !headOf(lessOne);
  if (isInfinite(x) || isInfinite(y)) return vanishes ? invalid() : infinity(negative);
  if (vanishes) return zero(negative);
  return inexact(multiply(widen(y), exponentOf(lessOne) < -2 ? logOfOnePlus(lessOne) : binaryLog(argument)));
}

/** Of a number from 0 to 1. */
function arctangent(x: Wide): Wide {
  if (exponentOf(x) < -1) return oddSeries(x, negate(multiply(x, x)));
  const turned = divide(subtract(x, fromInteger(1)), add(x, fromInteger(1)));
  return add(scale(pi(), -2), oddSeries(turned, negate(multiply(turned, turned))));
}

/** `fpatan`: the angle of the point (x, y). */
export function angle(y: Extended, x: Extended): Extended {
  if (!isNumber(x) || !isNumber(y)) return propagate(x, y);
  noteOperands(x, y);
  const steep = isSmaller(widen(x), widen(y));
  const small = steep ? x : y;
  const large = steep ? y : x;
  const flat = isZero(small) || (isInfinite(large) && !isInfinite(small));
  let turn = flat ? fromInteger(0) : arctangent(withSign(divide(widen(small), widen(large)), false));
  if (steep) turn = subtract(scale(pi(), -1), turn);
  if (signOf(x)) turn = subtract(pi(), turn);
  return inexact(withSign(turn, signOf(y)));
}

/** The x87 refuses an angle of 2 to the 63rd or more. */
export function isAngleTooLarge(x: Extended): bool {
  return isNumber(x) && !isInfinite(x) && exponentOf(widen(x)) >= 63;
}

/** The sine of x plus a number of quarter turns. Whole turns are taken out with 66 bits of pi, as on a real x87. */
function wideSine(x: Wide, quarterTurns: u32): Wide {
  const rest = remainder(x, wide(false, 0, headOf(pi()), 3 << 62), true);
  const quarter = quarterTurns + (isNegative(x) ? -lastQuotient : lastQuotient);
  const factor = negate(multiply(rest, rest));
  const value = quarter & 1 ? factorialSeries(fromInteger(1), factor, 0, 2) : factorialSeries(rest, factor, 1, 2);
  return quarter & 2 ? negate(value) : value;
}

export const enum Ratio {
  Sine,
  Cosine,
  Tangent,
}

export function trigonometric(ratio: Ratio, x: Extended): Extended {
  if (!isNumber(x)) return propagate(x, x);
  if (isInfinite(x)) return invalid();
  if (isZero(x)) return ratio === Ratio.Cosine ? fromWhole(1) : x;
  noteSubnormal(x);
  if (ratio === Ratio.Tangent) return inexact(divide(wideSine(widen(x), 0), wideSine(widen(x), 1)));
  return inexact(wideSine(widen(x), ratio));
}
