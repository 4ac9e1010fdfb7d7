// Recognises a number that is already written as JavaScript would write it. Most are, since programs wrote them, and
// checking that costs far less than converting to a double and back.

import { Power } from "./powers";

const ZERO: u8 = 0x30;
const POINT: u8 = 0x2e;
/** "0.000000": smaller numbers take an exponent. */
const SIX_ZEROS_AFTER_POINT: u64 = 0x3030303030302e30;
/** Five zeros after the point, and seventeen digits. */
const MAX_BYTES = 24;
/** No two decimals of this many digits share a double. */
const DISTINCT_DIGITS = 15;
const DISTINCT_BELOW: u64 = 1_000_000_000_000_000;
/** Distances are counted in this many bits below a double's last place. */
const FINE_BITS: u64 = 24;
/** The product is short by under two units, each at most 2^-10 of that place. The rest covers ten rounded steps. */
const MARGIN: i64 = (2 << (FINE_BITS - 10)) + 16;

class Digits {
  /** The sixteen digits before `end`, passing over the point. `count` of them exist, and `places` follow the point. */
  @inline static before(end: usize, count: i32, places: i32): v128 {
    const fromEnd = i8x16(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    const isFraction = i8x16.lt_s(fromEnd, i8x16.splat(<i8>places));
    const text = v128.bitselect(v128.load(end - 16), v128.load(end - 17), isFraction);
    return v128.and(i8x16.sub(text, i8x16.splat(ZERO)), i8x16.lt_s(fromEnd, i8x16.splat(<i8>count)));
  }

  /** Joins neighbouring digits, then pairs, then fours, then eights. */
  @inline static value(digits: v128): u64 {
    const twos = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(10 * 256 + 1)), 8);
    const fours = i32x4.dot_i16x8_s(twos, i32x4.splat(0x10000 + 100));
    const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), i32x4.splat(0x10000 + 10_000));
    return <u64>i32x4.extract_lane(eights, 0) * 100_000_000 + <u64>i32x4.extract_lane(eights, 1);
  }
}

/**
 * Whether no shorter decimal gives the same double, and none as short is nearer to it.
 * False when too close to call.
 */
function isShortestAndNearest(digits: u64, power: i32): bool {
  const zeros = clz(digits);
  const scale = Power.ofTen(power).high;
  const product = Power.multiplyHigh(digits << zeros, scale);
  const dropped = 11 - clz(product);
  // Rounding up to a power of two would leave the next double twice as far away.
  if (ctz(~(product >> dropped)) >= 53) return false;
  const half = (<i64>1) << (FINE_BITS - 1);
  /** From the double to the text, and between two decimals of this length. */
  const offset = <i64>(product << (64 - dropped)) >> (64 - FINE_BITS);
  const step = <i64>(scale >> (64 - zeros + dropped - FINE_BITS));
  const last = <i64>(digits - (Power.multiplyHigh(digits, 0xcccccccccccccccd) >> 3) * 10);
  const nearness = min(step >> 1, half) - abs(offset);
  const shorterOnes = min(last * step - offset, (10 - last) * step + offset) - half;
  return min(nearness, shorterOnes) > MARGIN;
}

/** For a scanned number without its sign. It may say no to a number that is, which only costs time. */
export function isShortest(start: usize, sizeBytes: i32): bool {
  if (sizeBytes > MAX_BYTES) return false;
  const low = v128.load(start);
  const high = v128.load(start, 16);
  const own = (1 << sizeBytes) - 1;
  const nine = i8x16.splat(0x39);
  const point = i8x16.splat(POINT);
  const letters = i8x16.bitmask(i8x16.gt_s(low, nine)) | (i8x16.bitmask(i8x16.gt_s(high, nine)) << 16);
  const points = (i8x16.bitmask(i8x16.eq(low, point)) | (i8x16.bitmask(i8x16.eq(high, point)) << 16)) & own;
  if (letters & own) return false;
  if (!points) return sizeBytes <= DISTINCT_DIGITS && load<u8>(start) !== ZERO;
  const end = start + sizeBytes;
  if (load<u8>(end - 1) === ZERO || load<u64>(start) === SIX_ZEROS_AFTER_POINT) return false;
  const count = sizeBytes - 1;
  if (count <= DISTINCT_DIGITS) return true;

  const places = count - ctz(points);
  const seventeenth = Digits.value(Digits.before(end - 16, count - 16, places - 16));
  if (seventeenth > 9) return false;
  const digits = seventeenth * 10 * DISTINCT_BELOW + Digits.value(Digits.before(end, count, places));
  return digits < DISTINCT_BELOW || inline.always(isShortestAndNearest(digits, -places));
}
