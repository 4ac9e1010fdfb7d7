// The leading 128 bits of each power of ten that a double can need, rounded down. Worked out on first use.

import { Natural } from "./natural";

export const MIN_POWER = -343;
const MAX_POWER = 324;

let table: usize = 0;

function record(power: i32, value: Natural): void {
  store<u64>(table + (power - MIN_POWER) * 16, value.leadingBits(0));
  store<u64>(table + (power - MIN_POWER) * 16, value.leadingBits(1), 8);
}

function build(): void {
  table = heap.alloc((MAX_POWER - MIN_POWER + 1) * 16);
  // A power of ten has the leading bits of the same power of five.
  const value = new Natural().set(1).scale(2, 192);
  for (let power = 0; power <= MAX_POWER; power++) {
    record(power, value);
    value.multiplyAdd(5, 0);
  }
  value.set(1).scale(2, 1024);
  for (let power = -1; power >= MIN_POWER; power--) {
    value.divide(5);
    record(power, value);
  }
}

@unmanaged
export class Power {
  high: u64;
  low: u64;

  @inline static ofTen(power: i32): Power {
    if (!table) build();
    return changetype<Power>(table + (power - MIN_POWER) * 16);
  }

  /** The binary exponent of a power of ten, rounded down. */
  @inline static log2(power: i32): i32 {
    return (power * 1741647) >> 19;
  }

  /** The upper half of a 128-bit product. */
  @inline static multiplyHigh(a: u64, b: u64): u64 {
    const aLow = a & 0xffffffff;
    const bLow = b & 0xffffffff;
    const middle = (a >> 32) * bLow + ((aLow * bLow) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + ((aLow * (b >> 32) + (middle & 0xffffffff)) >> 32);
  }
}
