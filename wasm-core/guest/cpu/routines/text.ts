// SSE4.2's string comparisons, of a needle in vector a with text in vector b.

import { CF, OF, SF, setStatusFlags, ZF } from "../flags";
import { Op, signExtend } from "../ir";
import { getSlot, getVector, Slot, setSlot, setVector, Vector, vectorAddress } from "../state";

// Bits of the immediate.
const WORDS: u32 = 1;
const SIGNED: u32 = 2;
const NEGATE: u32 = 0x10;
const NEGATE_ONLY_VALID: u32 = 0x20;
const LAST_OR_WIDE: u32 = 0x40;
// Bits of the opcode.
const GIVES_INDEX: u32 = 1;
const ENDS_AT_ZERO: u32 = 2;

const enum Match {
  Any,
  Ranges,
  Each,
  Ordered,
}

let control: u32 = 0;

/** One bit for each lane of a comparison's result. */
function laneBits(lanes: v128): u32 {
  return control & WORDS ? i16x8.bitmask(lanes) : i8x16.bitmask(lanes);
}

function equalBits(a: v128, b: v128): u32 {
  return laneBits(control & WORDS ? i16x8.eq(a, b) : i8x16.eq(a, b));
}

function atLeastBits(a: v128, b: v128): u32 {
  if (control & WORDS) return laneBits(control & SIGNED ? i16x8.ge_s(a, b) : i16x8.ge_u(a, b));
  return laneBits(control & SIGNED ? i8x16.ge_s(a, b) : i8x16.ge_u(a, b));
}

function everywhere(vector: usize, lane: u32): v128 {
  return control & WORDS ? v128.load16_splat(vector + lane * 2) : v128.load8_splat(vector + lane);
}

function lengthOf(op: Op, vector: u32, register: Slot, count: u32): u32 {
  if (op.parameter & ENDS_AT_ZERO) return ctz(equalBits(getVector(vector), i64x2.splat(0)) | (1 << count));
  return <u32>min<u64>(abs(signExtend(getSlot(register), op.size)), count);
}

function matches(op: Op, needleLength: u32, validText: u32, all: u32): u32 {
  const needle = vectorAddress(op.a);
  const text = getVector(op.b);
  let found: u32 = 0;
  switch ((control >> 2) & 3) {
    case Match.Any:
      for (let lane: u32 = 0; lane < needleLength; lane++) found |= equalBits(text, everywhere(needle, lane));
      return found & validText;
    case Match.Ranges:
      for (let lane: u32 = 1; lane < needleLength; lane += 2) {
        found |= atLeastBits(text, everywhere(needle, lane - 1)) & atLeastBits(everywhere(needle, lane), text);
      }
      return found & validText;
    case Match.Each: {
      const validNeedle: u32 = (1 << needleLength) - 1;
      return (equalBits(text, getVector(op.a)) & validNeedle & validText) | (all & ~(validNeedle | validText));
    }
    default:
      // A match may run off the end of the vector, but not past the end of the text.
      found = all;
      for (let lane: u32 = 0; lane < needleLength; lane++) {
        found &= ((equalBits(text, everywhere(needle, lane)) & validText) | ~all) >> lane;
      }
      return found;
  }
}

export function compareText(op: Op): bool {
  control = op.detail;
  const count: u32 = control & WORDS ? 8 : 16;
  const all: u32 = (1 << count) - 1;
  const needleLength = lengthOf(op, op.a, Slot.Rax, count);
  const textLength = lengthOf(op, op.b, Slot.Rdx, count);
  const validText: u32 = (1 << textLength) - 1;
  let found = matches(op, needleLength, validText, all);
  if (control & NEGATE) found ^= control & NEGATE_ONLY_VALID ? validText : all;

  if (op.parameter & GIVES_INDEX) {
    setSlot(Slot.Rcx, !found ? count : control & LAST_OR_WIDE ? 31 - clz(found) : ctz(found));
  } else if (control & LAST_OR_WIDE) {
    for (let byte: u32 = 0; byte < 16; byte++) {
      store<u8>(vectorAddress(Vector.Xmm0) + byte, (found >> (byte >> (control & WORDS))) & 1 ? 0xff : 0);
    }
  } else {
    setVector(Vector.Xmm0, i32x4.replace_lane(i64x2.splat(0), 0, found));
  }
  const ends = (textLength < count ? ZF : 0) | (needleLength < count ? SF : 0);
  setStatusFlags((found ? CF : 0) | ends | (found & 1 ? OF : 0));
  return true;
}
