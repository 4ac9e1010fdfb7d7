// Whole numbers of a few thousand bits: just enough arithmetic to convert doubles exactly.

const MAX_LIMBS = 160;

export class Natural {
  /** Least significant first, with no leading zero. */
  private limbs: StaticArray<u32> = new StaticArray<u32>(MAX_LIMBS);
  private length: i32 = 0;

  set(value: u64): Natural {
    this.limbs[0] = <u32>value;
    this.limbs[1] = <u32>(value >> 32);
    this.length = value >> 32 ? 2 : <i32>(value !== 0);
    return this;
  }

  multiplyAdd(factor: u32, addend: u32): void {
    let carry = <u64>addend;
    for (let index = 0; index < this.length; index++) {
      carry += <u64>this.limbs[index] * factor;
      this.limbs[index] = <u32>carry;
      carry >>= 32;
    }
    if (carry) this.limbs[this.length++] = <u32>carry;
  }

  /** Multiplies by a power of 2 or 5. */
  scale(base: u32, exponent: i32): Natural {
    for (let left = exponent; left > 0; left -= 13) this.multiplyAdd(base ** <u32>min(left, 13), 0);
    return this;
  }

  /** Rounds down. */
  divide(divisor: u32): void {
    let rest: u64 = 0;
    for (let index = this.length - 1; index >= 0; index--) {
      rest = (rest << 32) | this.limbs[index];
      this.limbs[index] = <u32>(rest / divisor);
      rest %= divisor;
    }
    if (!this.limbs[this.length - 1]) this.length--;
  }

  compare(other: Natural): i32 {
    if (this.length !== other.length) return this.length - other.length;
    for (let index = this.length - 1; index >= 0; index--) {
      if (this.limbs[index] !== other.limbs[index]) return this.limbs[index] > other.limbs[index] ? 1 : -1;
    }
    return 0;
  }

  /** The leading 64 bits, or with `word` 1 the 64 after those. The number must have over 160 bits. */
  leadingBits(word: i32): u64 {
    const top = this.length - 1 - 2 * word;
    const shift = <u64>clz(this.limbs[this.length - 1]);
    const bits = ((<u64>this.limbs[top]) << 32) | this.limbs[top - 1];
    return (bits << shift) | (<u64>this.limbs[top - 2] >> (32 - shift));
  }
}
