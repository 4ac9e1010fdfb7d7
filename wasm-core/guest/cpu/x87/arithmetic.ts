// The x87's exact operations, with what they make of zeros, infinities and NaNs.

import {
  biasedOf,
  Extended,
  infinity,
  invalid,
  isNumber,
  Kind,
  kindOf,
  narrow,
  noteSubnormal,
  propagate,
  roundToWhole,
  signed,
  significandOf,
  signOf,
  widen,
  zero,
} from "./extended";
import { areOrdinary, ordinaryProduct, ordinaryQuotient, ordinarySum } from "./ordinary";
import {
  C0,
  C1,
  C2,
  C3,
  CONDITION_BITS,
  INVALID,
  precisionBits,
  Rounding,
  raise,
  rounding,
  SUBNORMAL,
  setStatus,
  ZERO_DIVIDE,
} from "./status";
import * as wide from "./wide";

export function isZero(x: Extended): bool {
  return kindOf(x) === Kind.Zero;
}

export function isInfinite(x: Extended): bool {
  return kindOf(x) === Kind.Infinite;
}

export function noteOperands(a: Extended, b: Extended): void {
  noteSubnormal(a);
  noteSubnormal(b);
}

export function dividedByZero(negative: bool): Extended {
  raise(ZERO_DIVIDE);
  return infinity(negative);
}

function sum(a: Extended, b: Extended, subtracting: bool): Extended {
  if (!isNumber(a) || !isNumber(b)) return propagate(a, b);
  const term = signed(b, signOf(b) !== subtracting);
  noteOperands(a, b);
  if (isInfinite(a)) return isInfinite(b) && signOf(a) !== signOf(term) ? invalid() : a;
  if (isInfinite(b)) return term;
  const exact = wide.add(widen(a), widen(term));
  if (wide.headOf(exact)) return narrow(exact, precisionBits());
  return zero(signOf(a) === signOf(term) ? signOf(a) : rounding() === Rounding.Down);
}

function product(a: Extended, b: Extended): Extended {
  if (!isNumber(a) || !isNumber(b)) return propagate(a, b);
  noteOperands(a, b);
  if (isInfinite(a) || isInfinite(b)) return isZero(a) || isZero(b) ? invalid() : infinity(signOf(a) !== signOf(b));
  return narrow(wide.multiply(widen(a), widen(b)), precisionBits());
}

function quotient(a: Extended, b: Extended): Extended {
  if (!isNumber(a) || !isNumber(b)) return propagate(a, b);
  const negative = signOf(a) !== signOf(b);
  if (isZero(b) && !isInfinite(a)) return isZero(a) ? invalid() : dividedByZero(negative);
  noteOperands(a, b);
  if (isInfinite(a)) return isInfinite(b) ? invalid() : infinity(negative);
  return isInfinite(b) || isZero(a) ? zero(negative) : narrow(wide.divide(widen(a), widen(b)), precisionBits());
}

/** The arithmetic that ModRM's middle field names, of the top of the stack and another value. */
export function calculate(variant: u32, top: Extended, other: Extended): Extended {
  const isOrdinary = inline.always(areOrdinary(top, other));
  if (variant === 1) return isOrdinary ? ordinaryProduct(top, other) : product(top, other);
  const a = variant & 1 ? other : top;
  const b = variant & 1 ? top : other;
  if (variant >= 6) return isOrdinary ? ordinaryQuotient(a, b) : quotient(a, b);
  return isOrdinary ? ordinarySum(a, variant ? signed(b, !signOf(b)) : b) : sum(a, b, variant !== 0);
}

export function squareRoot(x: Extended): Extended {
  if (!isNumber(x)) return propagate(x, x);
  if (isZero(x)) return x;
  if (signOf(x)) return invalid();
  noteSubnormal(x);
  return isInfinite(x) ? x : narrow(wide.squareRoot(widen(x)), precisionBits());
}

export function whole(x: Extended): Extended {
  if (!isNumber(x)) return propagate(x, x);
  noteSubnormal(x);
  return isInfinite(x) ? x : narrow(roundToWhole(widen(x), rounding()));
}

/** `fscale`. */
export function scaled(x: Extended, by: Extended): Extended {
  if (!isNumber(x) || !isNumber(by)) return propagate(x, by);
  noteOperands(x, by);
  if (isInfinite(by)) {
    if (signOf(by) ? isInfinite(x) : isZero(x)) return invalid();
    return signOf(by) ? zero(signOf(x)) : infinity(signOf(x));
  }
  if (isInfinite(x)) return x;
  const exponent = wide.exponentOf(widen(by));
  // Anything past 2 to the 17th takes every number out of range.
  const power = exponent < 0 ? 0 : exponent > 16 ? 1 << 17 : <i32>(wide.headOf(widen(by)) >> (63 - exponent));
  return narrow(wide.scale(widen(x), signOf(by) ? -power : power));
}

/** `fprem` and `fprem1`. Always complete, where a real x87 may ask to be run again. */
export function remainder(a: Extended, b: Extended, nearest: bool): Extended {
  setStatus(C2, 0);
  if (!isNumber(a) || !isNumber(b)) return propagate(a, b);
  if (isInfinite(a) || isZero(b)) return invalid();
  noteOperands(a, b);
  setStatus(CONDITION_BITS, 0);
  if (isInfinite(b) || isZero(a)) return narrow(widen(a));
  const rest = narrow(wide.remainder(widen(a), widen(b), nearest));
  const bits = wide.lastQuotient;
  raise((bits & 1 ? C1 : 0) | (bits & 2 ? C3 : 0) | (bits & 4 ? C0 : 0));
  return rest;
}

/** As condition bits. A quiet comparison accepts quiet NaNs. */
export function compare(a: Extended, b: Extended, quiet: bool): u16 {
  const first = inline.always(kindOf(a));
  const second = inline.always(kindOf(b));
  if (max(first, second) > Kind.Infinite) {
    if (!quiet || max(first, second) > Kind.QuietNan) raise(INVALID);
    return C3 | C2 | C0;
  }
  if (first === Kind.Subnormal || second === Kind.Subnormal) raise(SUBNORMAL);
  if (first === Kind.Zero && second === Kind.Zero) return C3;
  if (signOf(a) !== signOf(b)) return signOf(a) ? C0 : 0;
  // Subnormals have the exponent of the smallest normal number.
  const gap = max<i32>(biasedOf(a), 1) - max<i32>(biasedOf(b), 1);
  if (!gap && significandOf(a) === significandOf(b)) return C3;
  return (gap ? gap < 0 : significandOf(a) < significandOf(b)) !== signOf(a) ? C0 : 0;
}
