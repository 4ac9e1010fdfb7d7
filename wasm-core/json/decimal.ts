// Exact conversion between decimal text and doubles. AssemblyScript's own is off by one place for some of each.

import { Natural } from "./natural";
import { MIN_POWER, Power } from "./powers";

const FRACTION_BITS: u64 = 52;
const HIDDEN_BIT: u64 = 1 << FRACTION_BITS;
const INFINITE: u64 = 0x7ff0000000000000;
/** The smallest double is two to this power. */
const MIN_EXPONENT = -1074;
/** As many digits as always fit in 64 bits. */
const KEPT_DIGITS = 19;
/** No two decimals of this many digits share a double, short of the subnormals. */
const DISTINCT_DIGITS = 15;
/** No point halfway between two doubles has more digits. */
const DECIDING_DIGITS = 770;
const POINT = 0x2e;
export const EIGHT_ZEROS: u64 = 0x3030303030303030;

const exact = new Natural();
const halfway = new Natural();

/** The number last read, without its sign: `digits` times ten to `power`. */
export class Decimal {
  static digits: u64 = 0;
  static power: i32 = 0;
  /** How many digits the text had after its leading zeros. */
  private static length: i32 = 0;

  /** Whether the unsigned number in this text is beyond the largest double. */
  static overflows(start: usize, end: usize): bool {
    Decimal.read(start, end);
    if (!Decimal.digits || Decimal.power < 308 - KEPT_DIGITS) return false;
    return Decimal.power > 308 || Decimal.nearestDouble(start, end) >= INFINITE;
  }

  /** Reads a finite, unsigned number as the fewest digits that give the same double. Zeros may trail. */
  static readShortest(start: usize, end: usize): void {
    Decimal.read(start, end);
    if (!Decimal.digits || (Decimal.length <= DISTINCT_DIGITS && Decimal.power > -308)) return;
    const bits = Decimal.power < MIN_POWER ? 0 : Decimal.nearestDouble(start, end);
    if (bits) Decimal.shorten(bits);
    else Decimal.digits = 0;
  }

  private static read(start: usize, end: usize): void {
    let digits: u64 = 0;
    let length = 0;
    let point: usize = 0;
    let at = start;
    for (; at < end; at++) {
      const digit = <u32>load<u8>(at) - 0x30;
      if (digit <= 9) {
        if (length < KEPT_DIGITS) digits = digits * 10 + digit;
        length += <i32>(digits !== 0);
      } else if (load<u8>(at) === POINT) {
        point = at + 1;
        for (; digits && length + 8 <= KEPT_DIGITS && Decimal.areEightDigits(load<u64>(at, 1)); at += 8) {
          digits = digits * 100_000_000 + Decimal.valueOfEight(load<u64>(at, 1));
          length += 8;
        }
      } else break;
    }
    const power = max(length - KEPT_DIGITS, 0) - (point ? <i32>(at - point) : 0);
    let exponent: i64 = 0;
    for (let next = at + 1; next < end; next++) {
      const digit = <u32>load<u8>(next) - 0x30;
      if (digit <= 9) exponent = min(exponent * 10 + digit, 1 << 30);
    }
    Decimal.digits = digits;
    Decimal.length = length;
    Decimal.power = power + <i32>(load<u8>(at, 1) === 0x2d ? -exponent : exponent);
  }

  @inline private static areEightDigits(text: u64): bool {
    return !(((text + 0x4646464646464646) | (text - EIGHT_ZEROS)) & 0x8080808080808080);
  }

  /** Joins neighbouring digits, then pairs, then fours, in the lanes of one word. */
  @inline private static valueOfEight(text: u64): u64 {
    const ones = text - EIGHT_ZEROS;
    const twos = (ones * 10 + (ones >> 8)) & 0x00ff00ff00ff00ff;
    const fours = (twos * 100 + (twos >> 16)) & 0x0000ffff0000ffff;
    return (fours * 10_000 + (fours >> 32)) & 0xffffffff;
  }

  /** One wide multiplication settles it, as Eisel and Lemire showed, unless the product is close to a tie. */
  private static nearestDouble(start: usize, end: usize): u64 {
    const zeros = clz(Decimal.digits);
    const product = Power.multiplyHigh(Decimal.digits << zeros, Power.ofTen(Decimal.power).high);
    const productExponent = Power.log2(Decimal.power) + 1 - <i32>zeros;
    const dropped = max(11 - <i32>clz(product), MIN_EXPONENT - productExponent);
    if (dropped > 65) return 0;
    if (dropped > 63) return Decimal.roundExactly(0, start, end);
    const below = ((<u64>(productExponent + dropped - MIN_EXPONENT)) << FRACTION_BITS) + (product >> dropped);
    if (below >= INFINITE) return INFINITE;
    const half = (<u64>1) << (dropped - 1);
    const rest = product & (half * 2 - 1);
    // The product is too small by less than this: two for its own rounding, and more for digits that were not kept.
    const error: u64 = Decimal.length > KEPT_DIGITS ? 20 : 2;
    if (rest > half) return below + 1;
    return rest + error <= half ? below : Decimal.roundExactly(below, start, end);
  }

  /** Chooses between a double and the next, by comparing the whole text with the point halfway. */
  private static roundExactly(below: u64, start: usize, end: usize): u64 {
    let taken = 0;
    let hasMore = false;
    exact.set(0);
    for (let at = start; at < end && (load<u8>(at) | 0x20) !== 0x65; at++) {
      const digit = <u32>load<u8>(at) - 0x30;
      if (digit > 9 || (!taken && !digit)) continue;
      if (taken < DECIDING_DIGITS) {
        exact.multiplyAdd(10, digit);
        taken++;
      } else if (digit) hasMore = true;
    }
    const power = Decimal.power - max(taken - KEPT_DIGITS, 0);
    const exponent = Decimal.exponentOf(below) - 1;
    exact.scale(5, power).scale(2, power - exponent);
    halfway
      .set(Decimal.significandOf(below) * 2 + 1)
      .scale(5, -power)
      .scale(2, exponent - power);
    const order = exact.compare(halfway);
    return below + (order > 0 || (order === 0 && (hasMore || (below & 1) === 1)) ? 1 : 0);
  }

  /** Giulietti's Schubfach: scales the interval that rounds to the double, so that it holds at most two candidates. */
  private static shorten(bits: u64): void {
    const significand = Decimal.significandOf(bits);
    const exponent = Decimal.exponentOf(bits);
    const isLopsided = significand === HIDDEN_BIT && exponent > MIN_EXPONENT;
    const power = (exponent * 1262611 - (isLopsided ? 524031 : 0)) >> 22;
    const shift = <u64>(exponent + Power.log2(-power) + 1);
    const scale = Power.ofTen(-power);
    // The method wants the scale rounded up. Powers up to 55 are exact.
    const low = scale.low + <u64>(power > 0 || power < -55);
    const odd = significand & 1;
    const lower = Decimal.scaled(scale.high, low, (4 * significand - 2 + <u64>isLopsided) << shift) + odd;
    const middle = Decimal.scaled(scale.high, low, (4 * significand) << shift);
    const upper = Decimal.scaled(scale.high, low, (4 * significand + 2) << shift) - odd;

    Decimal.power = power;
    const floor = middle >> 2;
    // Dividing by multiplying: engines leave 64-bit division by a constant as it is.
    const tens = (Power.multiplyHigh(floor, 0xcccccccccccccccd) >> 3) * 10;
    if (floor >= 10 && lower <= 4 * tens !== 4 * tens + 40 <= upper) {
      Decimal.digits = lower <= 4 * tens ? tens : tens + 10;
    } else if (lower <= 4 * floor !== 4 * floor + 4 <= upper) Decimal.digits = lower <= 4 * floor ? floor : floor + 1;
    else Decimal.digits = floor + <u64>((middle & 3) + (floor & 1) > 2);
  }

  /** The top 64 bits of a 192-bit product, made odd when inexact. */
  @inline private static scaled(high: u64, low: u64, factor: u64): u64 {
    const carried = Power.multiplyHigh(low, factor);
    const middle = high * factor + carried;
    return (Power.multiplyHigh(high, factor) + <u64>(middle < carried)) | <u64>(middle > 1);
  }

  @inline private static significandOf(bits: u64): u64 {
    return bits < HIDDEN_BIT ? bits : (bits & (HIDDEN_BIT - 1)) | HIDDEN_BIT;
  }

  @inline private static exponentOf(bits: u64): i32 {
    return MIN_EXPONENT + max(<i32>(bits >> FRACTION_BITS) - 1, 0);
  }
}
