// The 80-bit format, and rounding to it and to the narrower formats of memory.
//
// A vector carries one as a register holds it: the significand, and then the sign and biased exponent.

import { C1, INEXACT, INVALID, OVERFLOW, Rounding, raise, rounding, SUBNORMAL, UNDERFLOW } from "./status";
import { exponentOf, headOf, isNegative, shifted, TOP_BIT, tailOf, Wide, wide } from "./wide";

export type Extended = v128;

export const enum Kind {
  Zero,
  Normal,
  Subnormal,
  Infinite,
  QuietNan,
  SignallingNan,
  /** An encoding that only the earliest x87s accepted. */
  Unsupported,
}

export const BIAS: i32 = 16383;
const ALL_ONES: u32 = 0x7fff;
const SIGN: u32 = 0x8000;
const QUIET_BIT: u64 = 1 << 62;

export function extended(negative: bool, biased: u32, significand: u64): Extended {
  return i64x2(significand, biased | (negative ? SIGN : 0));
}

export function significandOf(x: Extended): u64 {
  return i64x2.extract_lane(x, 0);
}

export function biasedOf(x: Extended): u32 {
  return i32x4.extract_lane(x, 2) & ALL_ONES;
}

export function signOf(x: Extended): bool {
  return (i32x4.extract_lane(x, 2) & SIGN) !== 0;
}

export function signed(x: Extended, negative: bool): Extended {
  return extended(negative, biasedOf(x), significandOf(x));
}

export function zero(negative: bool): Extended {
  return extended(negative, 0, 0);
}

export function infinity(negative: bool): Extended {
  return extended(negative, ALL_ONES, TOP_BIT);
}

/** Records an invalid operation, and gives its result. */
export function invalid(): Extended {
  raise(INVALID);
  return extended(true, ALL_ONES, TOP_BIT | QUIET_BIT);
}

export function kindOf(x: Extended): Kind {
  const significand = significandOf(x);
  if (biasedOf(x) === 0) return significand ? Kind.Subnormal : Kind.Zero;
  if (!(significand & TOP_BIT)) return Kind.Unsupported;
  if (biasedOf(x) !== ALL_ONES) return Kind.Normal;
  return significand === TOP_BIT ? Kind.Infinite : significand & QUIET_BIT ? Kind.QuietNan : Kind.SignallingNan;
}

export function isNumber(x: Extended): bool {
  return kindOf(x) <= Kind.Infinite;
}

/** The result of an operation on two values, of which at least one is not a number. */
export function propagate(a: Extended, b: Extended): Extended {
  if (kindOf(a) === Kind.Unsupported || kindOf(b) === Kind.Unsupported) return invalid();
  if (kindOf(a) === Kind.SignallingNan || kindOf(b) === Kind.SignallingNan) raise(INVALID);
  const larger = significandOf(a) === significandOf(b) ? !signOf(a) : significandOf(a) > significandOf(b);
  const chosen = isNumber(b) || (!isNumber(a) && larger) ? a : b;
  return v128.or(chosen, i64x2(QUIET_BIT, 0));
}

export function noteSubnormal(x: Extended): void {
  if (kindOf(x) === Kind.Subnormal) raise(SUBNORMAL);
}

/** Of a number. An infinity becomes larger than any other. */
export function widen(x: Extended): Wide {
  return wide(signOf(x), max<i32>(biasedOf(x), 1) - BIAS, significandOf(x));
}

/** Whether a number with these dropped bits, which start at the top of `rest`, rounds away from zero. */
export function roundsAway(negative: bool, kept: u64, rest: u64, mode: Rounding): bool {
  if (mode === Rounding.Nearest) return (rest | (kept & 1)) > TOP_BIT;
  return rest !== 0 && mode === (negative ? Rounding.Down : Rounding.Up);
}

/** x rounded to a multiple of 2 to the power `unit`, which is at most 63 below its exponent. */
function roundToUnit(x: Wide, unit: i32, mode: Rounding): Wide {
  const parts = inline.always(shifted(x, unit - exponentOf(x) + 63));
  const kept = <u64>i64x2.extract_lane(parts, 0);
  if (!roundsAway(isNegative(x), kept, i64x2.extract_lane(parts, 1), mode)) return wide(isNegative(x), unit + 63, kept);
  return kept + 1 ? wide(isNegative(x), unit + 63, kept + 1) : wide(isNegative(x), unit + 64, TOP_BIT);
}

function noteRounding(exact: Wide, rounded: Wide): bool {
  if (!v128.any_true(v128.xor(exact, rounded))) return false;
  const grew =
    exponentOf(rounded) === exponentOf(exact)
      ? headOf(rounded) > headOf(exact)
      : exponentOf(rounded) > exponentOf(exact);
  raise(INEXACT | (grew ? C1 : 0));
  return true;
}

export function roundToWhole(x: Wide, mode: Rounding): Wide {
  if (!headOf(x) || exponentOf(x) >= 63) return x;
  const whole = roundToUnit(x, 0, mode);
  noteRounding(x, whole);
  return whole;
}

/**
 * Rounds to `bits` of significand and exponents of up to `bias`.
 * One more than that, with only the top bit, is infinity.
 */
function roundToFormat(x: Wide, bits: i32, bias: i32): Wide {
  if (!headOf(x)) return x;
  const isExact = !tailOf(x) && !((headOf(x) << (bits - 1)) << 1);
  if (isExact && abs(exponentOf(x)) < bias) return x;
  const mode = rounding();
  const negative = isNegative(x);
  const unbounded = roundToUnit(x, exponentOf(x) - bits + 1, mode);
  if (exponentOf(unbounded) > bias) {
    const infinite = roundsAway(negative, 1, u64.MAX_VALUE, mode);
    raise(OVERFLOW | INEXACT | (infinite ? C1 : 0));
    return infinite ? wide(negative, bias + 1, TOP_BIT) : wide(negative, bias, u64.MAX_VALUE << (64 - bits));
  }
  const tiny = exponentOf(unbounded) < 1 - bias;
  const rounded = tiny ? roundToUnit(x, 2 - bias - bits, mode) : unbounded;
  if (noteRounding(x, rounded) && tiny) raise(UNDERFLOW);
  return rounded;
}

export function narrow(x: Wide, bits: i32 = 64): Extended {
  const rounded = roundToFormat(x, bits, BIAS);
  const biased = exponentOf(rounded) + BIAS;
  if (!headOf(rounded)) return zero(isNegative(x));
  return extended(isNegative(x), max(biased, 0), headOf(rounded) >> max(1 - biased, 0));
}

export function fromWhole(value: i64): Extended {
  const shift = <u32>clz(abs(value));
  return value ? extended(value < 0, BIAS + 63 - shift, abs(value) << shift) : zero(false);
}

// Single and double floats, as their bits.

function fractionBits(sizeBytes: u32): i32 {
  return sizeBytes === 4 ? 23 : 52;
}

function biasOf(sizeBytes: u32): i32 {
  return sizeBytes === 4 ? 127 : 1023;
}

/** A signalling NaN stays one, for the operation to deal with. */
export function fromFloat(bits: u64, sizeBytes: u32): Extended {
  const bias = biasOf(sizeBytes);
  const negative = <bool>((bits >> (sizeBytes * 8 - 1)) & 1);
  const biased = <i32>(bits >> fractionBits(sizeBytes)) & (bias * 2 + 1);
  const fraction = (bits << (63 - fractionBits(sizeBytes))) & ~TOP_BIT;
  if (biased) return extended(negative, biased > bias * 2 ? ALL_ONES : biased - bias + BIAS, fraction | TOP_BIT);
  return narrow(wide(negative, 1 - bias, fraction));
}

export function isSubnormalFloat(x: Extended, sizeBytes: u32): bool {
  return kindOf(x) === Kind.Normal && <i32>biasedOf(x) - BIAS < 1 - biasOf(sizeBytes);
}

/** Of a number that is normal as a float, however it is rounded. A carry runs on into the exponent. */
function normalMagnitude(x: Extended, width: i32, bias: i32): u64 {
  const kept = significandOf(x) >> (63 - width);
  const rest = significandOf(x) << (width + 1);
  const grows = roundsAway(signOf(x), kept, rest, rounding());
  raise(<u16>(rest !== 0) * INEXACT + <u16>grows * C1);
  return ((<u64>(biasedOf(x) - BIAS + bias - 1)) << width) + kept + <u64>grows;
}

export function toFloat(value: Extended, sizeBytes: u32): u64 {
  const x = isNumber(value) ? value : propagate(value, value);
  const bias = biasOf(sizeBytes);
  const width = fractionBits(sizeBytes);
  const sign = (<u64>signOf(x)) << (sizeBytes * 8 - 1);
  if (abs(<i32>biasedOf(x) - BIAS) < bias) return sign | normalMagnitude(x, width, bias);
  let biased = bias * 2 + 1;
  let significand = significandOf(x);
  if (biasedOf(x) !== ALL_ONES) {
    const rounded = roundToFormat(widen(x), width + 1, bias);
    if (!headOf(rounded)) return sign;
    biased = exponentOf(rounded) + bias;
    significand = headOf(rounded) >> max(1 - biased, 0);
  }
  return sign | ((<u64>max(biased, 0)) << width) | ((significand & ~TOP_BIT) >> (63 - width));
}
