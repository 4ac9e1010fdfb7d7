// `movs`, `cmps`, `stos`, `lods` and `scas`. After a fault the registers say how far they got, as on a real CPU.

import { Access } from "../../memory/fault";
import { PAGE_BYTES, PAGE_MASK } from "../../memory/frames";
import { DF, FlagsKind, packKind, recordFlags } from "../flags";
import { readGuest, resolve, writeGuest } from "../guest-access";
import { Op, sizeMask } from "../ir";
import { getSlot, Slot, setSlot, state } from "../state";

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

/**
 * Moves or stores forwards to the end of a page.
 * Returns how many elements: 0 if none can go in bulk, -1 on a fault.
 */
function transferInBulk(moving: bool, size: u32, source: u64, target: u64, count: u64): i32 {
  let room = bytesLeftInPage(target);
  // A target just ahead of its source repeats a pattern, which a bulk copy would not.
  if (moving) room = <u32>min<u64>(min(room, bytesLeftInPage(source)), target - source);
  const elements = <u32>min<u64>(count, room >> ctz(size));
  if (!elements) return 0;
  const sizeBytes = elements * size;
  if (moving && !resolve(source, Access.Read)) return -1;
  const to = resolve(target, Access.Write);
  if (!to) return -1;
  const value = getSlot(Slot.Rax) & sizeMask(size);
  if (moving) {
    // Found again, since making the target writable may have replaced the frame that holds both.
    memory.copy(to, resolve(source, Access.Read), sizeBytes);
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
  const addressMask = sizeMask(op.parameter & SHORT_ADDRESS ? 4 : 8);
  const stride = state().controlFlags & DF ? -(<i64>size) : <i64>size;
  const writes = operation === StringOperation.Move || operation === StringOperation.Store;
  const compares = operation === StringOperation.Compare || operation === StringOperation.Scan;

  let count: u64 = repeated ? getSlot(Slot.Rcx) & addressMask : 1;
  while (count) {
    const source = getSlot(op.a) + (getSlot(Slot.Rsi) & addressMask);
    const target = getSlot(Slot.Rdi) & addressMask;
    let done =
      writes && stride > 0 ? transferInBulk(operation === StringOperation.Move, size, source, target, count) : 0;
    if (done < 0 || (done === 0 && !transferOne(operation, size, source, target))) return false;
    done = max(done, 1);
    if (operation <= StringOperation.Load) setSlot(Slot.Rsi, (getSlot(Slot.Rsi) + stride * done) & addressMask);
    if (operation !== StringOperation.Load) setSlot(Slot.Rdi, (target + stride * done) & addressMask);
    count -= done;
    if (repeated) setSlot(Slot.Rcx, count);
    const equal = ((load<u64>(FIRST) ^ load<u64>(SECOND)) & sizeMask(size)) === 0;
    if (compares && equal !== ((op.parameter & WHILE_EQUAL) !== 0)) break;
  }
  return true;
}
