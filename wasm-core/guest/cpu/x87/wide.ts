// Finite numbers with a 104-bit significand, in which x87 results are worked out before they are rounded once.
//
// A vector carries one without allocating. Its first lane is the top 64 bits of the significand, 0 only for zero; its
// second is 40 more bits, the sign, and the exponent of the top bit. Lost bits leave the lowest one set.

import { multiplyHighUnsigned } from "../flags";
import { divideWide } from "../routines/integers";

export type Wide = v128;

const TAIL_MASK: u64 = ~(<u64>0xff_ffff);
const STICKY: u64 = 1 << 24;
const SIGN: u64 = 1 << 23;
const EXPONENT_BIAS: i32 = 1 << 22;
export const TOP_BIT: u64 = 1 << 63;
const TWO_TO_32: f64 = 4294967296;
const DIGIT_BITS: i32 = 30;

export function headOf(x: Wide): u64 {
  return i64x2.extract_lane(x, 0);
}

export function tailOf(x: Wide): u64 {
  return i64x2.extract_lane(x, 1) & TAIL_MASK;
}

export function isNegative(x: Wide): bool {
  return (i64x2.extract_lane(x, 1) & SIGN) !== 0;
}

export function exponentOf(x: Wide): i32 {
  return <i32>(i64x2.extract_lane(x, 1) & (SIGN - 1)) - EXPONENT_BIAS;
}

/** The number whose bits are head and then tail, where the top bit of head would be worth 2 to the exponent. */
export function wide(negative: bool, exponent: i32, head: u64, tail: u64 = 0): Wide {
  if (!head) {
    head = tail;
    tail = 0;
    exponent -= 64;
  }
  const shift = clz(head) & 63;
  head = (head << shift) | ((tail >> 1) >> (63 - shift));
  tail <<= shift;
  const rest = (tail & TAIL_MASK) | (tail & ~TAIL_MASK ? STICKY : 0) | (negative ? SIGN : 0);
  return i64x2(head, rest | (head ? exponent - <i32>shift + EXPONENT_BIAS : 0));
}

export function fromInteger(value: i64): Wide {
  return wide(value < 0, 63, abs(value));
}

export function withSign(x: Wide, negative: bool): Wide {
  return i64x2.replace_lane(x, 1, (i64x2.extract_lane(x, 1) & ~SIGN) | (negative ? SIGN : 0));
}

export function negate(x: Wide): Wide {
  return withSign(x, !isNegative(x));
}

/** x times 2 to the power. */
export function scale(x: Wide, power: i32): Wide {
  return wide(isNegative(x), exponentOf(x) + power, headOf(x), tailOf(x));
}

/** The significand shifted right, as two lanes, high first. */
export function shifted(x: Wide, count: i32): v128 {
  const head = headOf(x);
  const tail = tailOf(x);
  if (count === 0) return i64x2(head, tail);
  if (count >= 128) return i64x2(0, head ? 1 : 0);
  const n = <u64>count & 63;
  if (count < 64) return i64x2(head >> n, (head << (64 - n)) | (tail >> n) | (tail << (64 - n) ? 1 : 0));
  return i64x2(0, (head >> n) | (tail | ((head << 1) << (63 - n)) ? 1 : 0));
}

/** Compares magnitudes. */
export function isSmaller(a: Wide, b: Wide): bool {
  if (exponentOf(a) !== exponentOf(b)) return exponentOf(a) < exponentOf(b);
  return headOf(a) !== headOf(b) ? headOf(a) < headOf(b) : tailOf(a) < tailOf(b);
}

export function add(a: Wide, b: Wide): Wide {
  if (inline.always(isSmaller(a, b))) return add(b, a);
  // One bit of headroom takes the carry.
  const large = inline.always(shifted(a, 1));
  const small = inline.always(shifted(b, exponentOf(a) - exponentOf(b) + 1));
  const largeLow = <u64>i64x2.extract_lane(large, 1);
  const adding = isNegative(a) === isNegative(b);
  const raw = adding ? i64x2.add(large, small) : i64x2.sub(large, small);
  const low = <u64>i64x2.extract_lane(raw, 1);
  const carry: i64 = adding ? (low < largeLow ? 1 : 0) : low > largeLow ? -1 : 0;
  return inline.always(wide(isNegative(a), exponentOf(a) + 1, i64x2.extract_lane(raw, 0) + carry, low));
}

export function subtract(a: Wide, b: Wide): Wide {
  return add(a, negate(b));
}

export function multiply(a: Wide, b: Wide): Wide {
  const low = headOf(a) * headOf(b);
  const withFirst = low + multiplyHighUnsigned(headOf(a), tailOf(b));
  const withBoth = withFirst + multiplyHighUnsigned(tailOf(a), headOf(b));
  const high = multiplyHighUnsigned(headOf(a), headOf(b)) + <u64>(withFirst < low) + <u64>(withBoth < withFirst);
  if (!headOf(a) || !headOf(b)) return wide(isNegative(a) !== isNegative(b), 0, 0);
  return inline.always(wide(isNegative(a) !== isNegative(b), exponentOf(a) + exponentOf(b) + 1, high, withBoth));
}

/** b is not zero. */
export function divide(a: Wide, b: Wide): Wide {
  const divisor = headOf(b);
  const halved = shifted(a, 1);
  const low = <u64>i64x2.extract_lane(halved, 1);
  const head = divideWide(i64x2.extract_lane(halved, 0), low, divisor);
  const tail = divideWide(low - head * divisor, 0, divisor);
  const inexact: u64 = tail * divisor ? 1 : 0;
  const quotient = wide(isNegative(a) !== isNegative(b), exponentOf(a) - exponentOf(b), head, tail | inexact);
  if (!tailOf(b)) return quotient;
  // The divisor's tail is so small a part of it that one correction is enough.
  return subtract(quotient, multiply(quotient, divide(wide(false, -64, tailOf(b)), wide(false, 0, divisor))));
}

/** Of a positive number with no tail. Its own tail is only good for rounding. */
export function squareRoot(x: Wide): Wide {
  const odd = (exponentOf(x) & 1) !== 0;
  const high = odd ? headOf(x) : headOf(x) >> 1;
  const low = odd ? 0 : headOf(x) << 63;
  // One of Newton's steps from a double's 53 bits gives the root, or one more.
  const guess = max(<u64>(sqrt(<f64>high) * TWO_TO_32), max(high, high + 1));
  const other = high < guess ? divideWide(high, low, guess) : u64.MAX_VALUE;
  let root = (guess & other) + ((guess ^ other) >> 1);
  const squareHigh = multiplyHighUnsigned(root, root);
  if (squareHigh > high || (squareHigh === high && root * root > low)) root--;
  const restLow = low - root * root;
  const restHigh = high - multiplyHighUnsigned(root, root) - <u64>(low < root * root);
  const tail: u64 = restHigh || restLow > root ? TOP_BIT | 1 : restLow ? 1 : 0;
  return wide(false, exponentOf(x) >> 1, root, tail);
}

/** The low bits of the quotient from the latest `remainder`. */
export let lastQuotient: u32 = 0;

/** What is left of a after taking out b a whole number of times: that number truncated, or else nearest. Exact. */
export function remainder(a: Wide, b: Wide, nearest: bool): Wide {
  const step = withSign(b, false);
  let rest = withSign(a, false);
  let quotient: u32 = 0;
  while (!isSmaller(rest, step)) {
    // Few enough bits of the quotient for their product to be exact, and never too large.
    const power = max(exponentOf(rest) - exponentOf(step) - DIGIT_BITS, 0);
    const bits = exponentOf(rest) - exponentOf(step) - power;
    const digit = max<u64>((headOf(rest) >> 1) / ((headOf(step) >> (bits + 1)) + 1), 1);
    rest = subtract(rest, scale(multiply(step, fromInteger(digit)), power));
    quotient += power < 32 ? (<u32>digit) << power : 0;
  }
  const doubled = scale(rest, 1);
  if (nearest && (quotient & 1 ? !isSmaller(doubled, step) : isSmaller(step, doubled))) {
    rest = subtract(rest, step);
    quotient++;
  }
  lastQuotient = quotient;
  return isNegative(a) ? negate(rest) : rest;
}
