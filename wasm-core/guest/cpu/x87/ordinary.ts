// Arithmetic for nearly all real use: at full precision, on numbers far from the exponent's limits.
// It needs no wide numbers and no special cases, and so takes a quarter of the time.

import { multiplyHighUnsigned } from "../flags";
import { divideWide } from "../routines/integers";
import { state } from "../state";
import { BIAS, biasedOf, Extended, extended, roundsAway, significandOf, signOf, zero } from "./extended";
import { C1, FULL_PRECISION, INEXACT, Rounding, raise, rounding } from "./status";
import { TOP_BIT } from "./wide";

/** No sum, product or quotient of two numbers with exponents within this can overflow or be subnormal. */
const MAX_EXPONENT: u32 = 8000;

function isModerate(x: Extended): bool {
  return biasedOf(x) - (BIAS - MAX_EXPONENT) <= 2 * MAX_EXPONENT && significandOf(x) >= TOP_BIT;
}

export function areOrdinary(a: Extended, b: Extended): bool {
  return (state().x87Control & FULL_PRECISION) === FULL_PRECISION && isModerate(a) && isModerate(b);
}

/** `rest` is the bits below the significand. */
function rounded(negative: bool, biased: u32, significand: u64, rest: u64): Extended {
  const grows = roundsAway(negative, significand, rest, rounding());
  raise(<u16>(rest !== 0) * INEXACT + <u16>grows * C1);
  const kept = significand + <u64>grows;
  return extended(negative, biased + <u32>(kept === 0), kept | TOP_BIT);
}

export function ordinarySum(a: Extended, b: Extended): Extended {
  const swaps = biasedOf(a) === biasedOf(b) ? significandOf(a) < significandOf(b) : biasedOf(a) < biasedOf(b);
  const large = swaps ? b : a;
  const small = significandOf(swaps ? a : b);
  const negative = signOf(large);
  const biased = biasedOf(large);
  const gap = <u64>abs(<i32>biasedOf(a) - <i32>biasedOf(b));
  const head = gap < 64 ? small >> gap : 0;
  // Bits that are shifted out altogether leave the lowest one set.
  let rest = gap < 64 ? (small << 1) << (63 - gap) : 1;
  if (gap >= 64 && gap < 128) rest = (small >> gap) | <u64>((small << 1) << (63 - gap) !== 0);
  if (signOf(a) === signOf(b)) {
    const total = significandOf(large) + head;
    if (total >= head) return inline.always(rounded(negative, biased, total, rest));
    return rounded(negative, biased + 1, (total >> 1) | TOP_BIT, (total << 63) | (rest >> 1) | (rest & 1));
  }
  const left = significandOf(large) - head - <u64>(rest !== 0);
  if (!left) return rest ? rounded(negative, biased - 64, -rest, 0) : zero(rounding() === Rounding.Down);
  const shift = clz(left);
  const significand = (left << shift) | ((-rest >> 1) >> (63 - shift));
  return inline.always(rounded(negative, biased - <u32>shift, significand, -rest << shift));
}

export function ordinaryProduct(a: Extended, b: Extended): Extended {
  const high = inline.always(multiplyHighUnsigned(significandOf(a), significandOf(b)));
  const low = significandOf(a) * significandOf(b);
  const shift = clz(high);
  const biased = biasedOf(a) + biasedOf(b) - BIAS + 1 - <u32>shift;
  return inline.always(rounded(signOf(a) !== signOf(b), biased, (high << shift) | ((low >> 63) & shift), low << shift));
}

export function ordinaryQuotient(a: Extended, b: Extended): Extended {
  const divisor = significandOf(b);
  const shift = <u64>(significandOf(a) >= divisor);
  const low = (significandOf(a) & shift) << 63;
  const significand = divideWide(significandOf(a) >> shift, low, divisor);
  const left = low - significand * divisor;
  // A quotient never lies exactly halfway.
  const rest = ((<u64>(left > divisor - left)) << 63) | (<u64>(left !== 0) * 2);
  const biased = biasedOf(a) - biasedOf(b) + BIAS - 1 + <u32>shift;
  return inline.always(rounded(signOf(a) !== signOf(b), biased, significand, rest));
}
