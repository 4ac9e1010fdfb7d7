// Division, rotation through the carry, and CRC-32C. Each leaves its result in T0.

import { CF, OF, setStatusFlags, statusFlags } from "../flags";
import { Op, signExtend, sizeMask } from "../ir";
import { Run } from "../run-state";
import { getSlot, Slot, setSlot } from "../state";
import { Stop } from "../stop";

/** One 32-bit digit of a long division by a divisor whose top bit is set. */
function quotientDigit(high: u64, digit: u64, divisor: u64): u64 {
  const guess = min<u64>(high / (divisor >> 32), u32.MAX_VALUE);
  const rest = high - guess * (divisor >> 32);
  if (rest >> 32) return guess;
  // The guess left out the divisor's low half, and so may be one or two too large.
  const left = (rest << 32) | digit;
  const owed = guess * <u32>divisor;
  return guess - <u64>(owed > left) * (1 + <u64>(owed - left > divisor));
}

/** The quotient of a 128-bit number whose high half is less than the divisor. */
export function divideWide(high: u64, low: u64, divisor: u64): u64 {
  if (!high) return low / divisor;
  const shift = clz(divisor);
  divisor <<= shift;
  high = (high << shift) | ((low >> 1) >> (63 - shift));
  low <<= shift;
  const upper = inline.always(quotientDigit(high, low >> 32, divisor));
  const rest = ((high << 32) | (low >> 32)) - upper * divisor;
  return (upper << 32) | inline.always(quotientDigit(rest, <u32>low, divisor));
}

/** Divides the accumulator pair by slot a, signed if `detail` is set. The remainder goes to T1. */
export function divide(op: Op): bool {
  const size: u32 = op.size;
  const mask = sizeMask(size);
  const signed = op.detail !== 0;
  let divisor = signed ? <u64>signExtend(getSlot(op.a), size) : getSlot(op.a) & mask;
  let low = getSlot(Slot.Rax);
  let high = getSlot(Slot.Rdx);
  if (size < 8) {
    low = size === 1 ? <u16>low : (low & mask) | ((high & mask) << (size * 8));
    if (signed) low = signExtend(low, size * 2);
    high = signed ? <i64>low >> 63 : 0;
  }
  const negativeDividend = signed && <i64>high < 0;
  const negativeQuotient = signed && <i64>(high ^ divisor) < 0;
  if (negativeDividend) {
    high = ~high + (low ? 0 : 1);
    low = -low;
  }
  if (signed && <i64>divisor < 0) divisor = -divisor;
  if (high >= divisor) return Run.fail(Stop.DivideError);
  const quotient = divideWide(high, low, divisor);
  if (quotient > (signed ? (mask >> 1) + <u64>negativeQuotient : mask)) return Run.fail(Stop.DivideError);
  const remainder = low - quotient * divisor;
  setSlot(Slot.T0, negativeQuotient ? -quotient : quotient);
  setSlot(Slot.T1, negativeDividend ? -remainder : remainder);
  return true;
}

/** Rotates slot a and the carry by slot b: to the right if `detail` is set. */
export function rotateThroughCarry(op: Op): bool {
  const top = <u64>op.size * 8 - 1;
  const before = getSlot(op.a) & sizeMask(op.size);
  const flags = statusFlags();
  const count = getSlot(op.b) % (top + 2);
  let value = before;
  let carry = <u64>(flags & CF);
  for (let done: u64 = 0; done < count; done++) {
    const out = (op.detail ? value : value >> top) & 1;
    value = op.detail ? (value >> 1) | (carry << top) : (value << 1) | carry;
    carry = out;
  }
  if (count) setStatusFlags((flags & ~(CF | OF)) | <u32>carry | (((value ^ before) >> top) & 1 ? OF : 0));
  setSlot(Slot.T0, value);
  return true;
}

const CASTAGNOLI: u32 = 0x82f63b78;
const CRC_TABLE: usize = memory.data(256 * 4, 16);
for (let byte: u32 = 0; byte < 256; byte++) {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
  store<u32>(CRC_TABLE + byte * 4, crc);
}

/** Adds `size` bytes of slot b to the checksum in slot a. */
export function crc32(op: Op): bool {
  let crc = <u32>getSlot(op.a);
  let data = getSlot(op.b);
  for (let left = op.size; left; left--, data >>= 8) {
    crc = load<u32>(CRC_TABLE + ((crc ^ <u32>data) & 0xff) * 4) ^ (crc >> 8);
  }
  setSlot(Slot.T0, crc);
  return true;
}
