// `movs`, `cmps`, `stos`, `lods` and `scas`. After a fault the registers say how far they got, as on a real CPU.

import { PAGE_BYTES, PAGE_MASK } from "../../memory/frames";
import { READ_TLB, Tlb, WRITE_TLB } from "../../memory/tlb";
import { DF, FlagsKind, packKind, recordFlags } from "../flags";
import { copyForwards, readGuest, writeGuest } from "../guest-access";
import { Op, sizeMask } from "../ir";
import { getSlot, SLOTS, Slot, setSlot, state } from "../state";

export const enum StringOperation {
  Move,
  Compare,
  Load,
  Store,
  Scan,
}

const REPEATED: u32 = 1;
const WHILE_EQUAL: u32 = 2;
const SHORT_ADDRESS: u32 = 4;
const FIRST: usize = memory.data(8, 8);
const SECOND: usize = memory.data(8, 8);

export function stringParameter(repeated: bool, whileEqual: bool, shortAddress: bool): u32 {
  return (repeated ? REPEATED : 0) | (whileEqual ? WHILE_EQUAL : 0) | (shortAddress ? SHORT_ADDRESS : 0);
}

function bytesLeftInPage(address: u64): u32 {
  return PAGE_BYTES - (<u32>address & PAGE_MASK);
}

// These two go forwards, at most to the end of a page that is in the TLB, and return how many elements they did.
// If that is none, one element goes the slow way, which faults or fills the TLB.

function transferInBulk(moving: bool, size: u32, source: u64, target: u64, count: u64): u32 {
  let room = bytesLeftInPage(target);
  // A target just ahead of its source repeats a pattern, which a bulk copy would not.
  if (moving) room = <u32>min<u64>(min(room, bytesLeftInPage(source)), target - source);
  const elements = <u32>min<u64>(count, room >> ctz(size));
  if (!elements) return 0;
  const sizeBytes = elements * size;
  const from = moving ? Tlb.lookUp(READ_TLB, source, sizeBytes) : 0;
  const to = Tlb.lookUp(WRITE_TLB, target, sizeBytes);
  if (!to || (moving && !from)) return 0;
  const value = getSlot(Slot.Rax) & sizeMask(size);
  if (moving) {
    copyForwards(to, from, sizeBytes);
  } else if (size === 1 || !value) {
    memory.fill(to, <u8>value, sizeBytes);
  } else {
    for (let at = to; at < to + sizeBytes; at += size) {
      if (size === 8) store<u64>(at, value);
      else if (size === 4) store<u32>(at, <u32>value);
      else store<u16>(at, <u16>value);
    }
  }
  return elements;
}

/** Passes over the bytes at which `cmps` or `scas` would not stop. The last is left, since it sets the flags. */
function compareInBulk(scanning: bool, whileEqual: bool, source: u64, target: u64, count: u64): u32 {
  const room = min(bytesLeftInPage(target), scanning ? PAGE_BYTES : bytesLeftInPage(source));
  const limit = <u32>min<u64>(count - 1, room);
  const first = scanning ? SLOTS + Slot.Rax * 8 : Tlb.lookUp(READ_TLB, source, 1);
  const second = Tlb.lookUp(READ_TLB, target, 1);
  if (!first || !second) return 0;
  let done: u32 = 0;
  while (done < limit && (load<u8>(scanning ? first : first + done) === load<u8>(second + done)) === whileEqual) done++;
  return done;
}

/** Leaves the two values in FIRST and SECOND. */
function transferOne(operation: StringOperation, size: u32, source: u64, target: u64): bool {
  const accumulator = getSlot(Slot.Rax);
  store<u64>(FIRST, accumulator);
  if (operation <= StringOperation.Load && !readGuest(source, FIRST, size)) return false;
  if (operation === StringOperation.Move || operation === StringOperation.Store) return writeGuest(target, FIRST, size);
  if (operation === StringOperation.Load) {
    setSlot(Slot.Rax, size === 4 ? load<u32>(FIRST) : load<u64>(FIRST));
    return true;
  }
  if (!readGuest(target, SECOND, size)) return false;
  recordFlags(packKind(FlagsKind.Sub, size), load<u64>(FIRST), load<u64>(SECOND), 0);
  return true;
}

/** Does the `StringOperation` in `detail`. Slot a is the source's segment. */
export function repeatString(op: Op): bool {
  const operation: StringOperation = op.detail;
  const size: u32 = op.size;
  const repeated = (op.parameter & REPEATED) !== 0;
  const whileEqual = (op.parameter & WHILE_EQUAL) !== 0;
  const addressMask = sizeMask(op.parameter & SHORT_ADDRESS ? 4 : 8);
  const stride = state().controlFlags & DF ? -(<i64>size) : <i64>size;
  const writes = operation === StringOperation.Move || operation === StringOperation.Store;
  const compares = operation === StringOperation.Compare || operation === StringOperation.Scan;

  let count: u64 = repeated ? getSlot(Slot.Rcx) & addressMask : 1;
  while (count) {
    const source = getSlot(op.a) + (getSlot(Slot.Rsi) & addressMask);
    const target = getSlot(Slot.Rdi) & addressMask;
    let inBulk: u32 = 0;
    if (writes && stride > 0) inBulk = transferInBulk(operation === StringOperation.Move, size, source, target, count);
    else if (compares && stride === 1)
      inBulk = compareInBulk(operation === StringOperation.Scan, whileEqual, source, target, count);
    if (!inBulk && !transferOne(operation, size, source, target)) return false;
    const done = max<u32>(inBulk, 1);
    if (operation <= StringOperation.Load) setSlot(Slot.Rsi, (getSlot(Slot.Rsi) + stride * done) & addressMask);
    if (operation !== StringOperation.Load) setSlot(Slot.Rdi, (target + stride * done) & addressMask);
    count -= done;
    if (repeated) setSlot(Slot.Rcx, count);
    const equal = ((load<u64>(FIRST) ^ load<u64>(SECOND)) & sizeMask(size)) === 0;
    if (compares && !inBulk && equal !== whileEqual) break;
  }
  return true;
}
