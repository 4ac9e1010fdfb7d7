// Translates loads and stores. Every guest access in translated code is emitted here, behind a TLB check.
//
// Accesses through one address expression share a check: the first one checks a range that covers the rest of its
// block, and keeps the host address and the room left in locals.
// A failed check hands the instruction to the interpreter.

import { PAGE_BYTES, PAGE_MASK } from "../../memory/frames";
import {
  READ_TLB,
  TLB_DELTA_OFFSET,
  TLB_END_OFFSET,
  TLB_MASK,
  TLB_REACH_BYTES,
  TLB_SHIFT,
  WRITE_TLB,
} from "../../memory/tlb";
import { Does, Op } from "../ir";
import { Slot } from "../state";
import { mustStoreFlags, storeFlags } from "./conditions";
import { Exit, exitTo } from "./exits";
import { MISSED_WRITING } from "./fallbacks";
import {
  branch,
  branchIf,
  close,
  const32,
  GROUP_COUNT,
  get,
  Likely,
  Local,
  open,
  put,
  putAccess,
  putOffset,
  putSimd,
  putUnsigned,
  set,
  tee,
  with32,
  with64,
} from "./function";
import { enterSidePath, known, leaveSidePath } from "./knowledge";
import { popSlot, popVector, pushSlot, pushVector, storeRegisters } from "./registers";
import { isAccess, isWrite, noteOn } from "./survey";
import { pushAddress } from "./values";
import { Lanes, Wasm } from "./wasm";

/** The widest range that one check covers. The wider, the likelier that it crosses frames which are apart. */
const SPAN_LIMIT_BYTES: i64 = 1024;
/** A field this near its base is checked from the base, so that the fields before it come free. */
const FIELD_REACH_BYTES: i64 = 512;
/** The stack is checked from this far below its pointer, which covers a call's return address. */
const STACK_MARGIN_BYTES: i64 = 8;

let accessCount: u32 = 0;

function putSite(op: Op, writable: bool): void {
  const32(<u32>changetype<usize>(op) | (writable ? MISSED_WRITING : 0));
  set(Local.Site);
}

/** Pushes the guest address at which a group starts. */
function pushLow(op: Op, index: u32): void {
  pushAddress(op, op.constant + known.group(index).low - noteOn(op).offset);
}

/** Leaves for the interpreter if the top of the stack is true. */
function missIf(op: Op, index: u32, liveFlags: u32, addressIsSet: bool): void {
  const writable = known.group(index).isWritable;
  if (addressIsSet && !mustStoreFlags(liveFlags)) {
    putSite(op, writable);
    branchIf(exitTo(Exit.Miss), Likely.No);
    return;
  }
  open(Wasm.If, Likely.No);
  enterSidePath();
  storeFlags(liveFlags);
  if (!addressIsSet) {
    pushLow(op, index);
    set(Local.Address);
  }
  putSite(op, writable);
  branch(exitTo(Exit.Miss));
  leaveSidePath();
  close();
}

/** Widens a group over this access and the later ones of its block. Only a new group may grow downwards. */
function widen(from: Op, index: u32, isNew: bool): void {
  const group = known.group(index);
  for (let op = from; !op.endsBlock && (op === from || op.does !== <u8>Does.Routine); op = op.following) {
    if (!isAccess(op) || noteOn(op).key !== group.key) continue;
    const offset = noteOn(op).offset;
    // Differences, since the offsets may be anywhere in 64 bits.
    const below = max<i64>(group.low - offset, 0);
    const above = max<i64>(offset + op.size - group.high, 0);
    if (!group.key ? below || above : <u64>(offset - group.low + SPAN_LIMIT_BYTES) > <u64>(2 * SPAN_LIMIT_BYTES))
      continue;
    if (group.key && group.high - group.low + below + above > SPAN_LIMIT_BYTES + 16) continue;
    if (!isNew && (below || (isWrite(op) && !group.isWritable))) continue;
    group.low -= below;
    group.high += above;
    if (isWrite(op)) group.isWritable = true;
  }
}

function plan(op: Op, index: u32): void {
  const group = known.group(index);
  const note = noteOn(op);
  const onStack = op.a === <u8>Slot.Rsp && op.b === <u8>Slot.Zero;
  group.key = note.key;
  group.low = note.offset;
  group.high = note.offset + op.size;
  group.isValid = true;
  group.isWritable = onStack;
  if (!note.key) {
    group.low &= ~(<i64>PAGE_MASK);
    if (group.high - group.low < <i64>PAGE_BYTES) group.high = group.low + PAGE_BYTES;
  } else if (op.b === <u8>Slot.Zero && <u64>op.constant <= <u64>FIELD_REACH_BYTES) {
    group.low -= op.constant + (onStack ? STACK_MARGIN_BYTES : 0);
  }
  widen(op, index, true);
}

function check(op: Op, index: u32, liveFlags: u32): void {
  const group = known.group(index);
  const table = group.isWritable ? WRITE_TLB : READ_TLB;
  storeRegisters();
  pushLow(op, index);
  tee(Local.Address);
  put(Wasm.I32Wrap);
  with32(Wasm.I32ShrU, TLB_SHIFT);
  with32(Wasm.I32And, TLB_MASK);
  tee(Local.Pointer);
  putAccess(Wasm.I64Load, table + TLB_END_OFFSET);
  get(Local.Address);
  put(Wasm.I64Sub);
  tee(Local.Rooms + index);
  with64(Wasm.I64Sub, group.high - group.low);
  with64(Wasm.I64GeU, TLB_REACH_BYTES);
  missIf(op, index, liveFlags, true);
  get(Local.Pointer);
  putAccess(Wasm.I32Load, table + TLB_DELTA_OFFSET);
  get(Local.Address);
  put(Wasm.I32Wrap);
  put(Wasm.I32Add);
  set(Local.Hosts + index);
}

function extend(op: Op, index: u32, liveFlags: u32): void {
  widen(op, index, false);
  storeRegisters();
  get(Local.Rooms + index);
  with64(Wasm.I64LtU, known.group(index).high - known.group(index).low);
  missIf(op, index, liveFlags, false);
}

/** The index of a checked group that covers the access. */
function cover(op: Op, liveFlags: u32): u32 {
  const note = noteOn(op);
  let oldest: u32 = 0;
  let extendable = -1;
  for (let index: u32 = 0; index < GROUP_COUNT; index++) {
    const group = known.group(index);
    const best = known.group(oldest);
    if (best.isValid && (!group.isValid || group.usedAt < best.usedAt)) oldest = index;
    if (!group.isValid || group.key !== note.key || (isWrite(op) && !group.isWritable)) continue;
    const start = <u64>(note.offset - group.low);
    if (start < <u64>(group.high - group.low) && start + op.size <= <u64>(group.high - group.low)) return index;
    if (note.key && start < <u64>SPAN_LIMIT_BYTES) extendable = index;
  }
  if (extendable >= 0) {
    extend(op, extendable, liveFlags);
    return extendable;
  }
  plan(op, oldest);
  check(op, oldest, liveFlags);
  return oldest;
}

/** `liveFlags` are those live where the access's instruction starts. */
export function translateAccess(op: Op, liveFlags: u32): void {
  const index = cover(op, liveFlags);
  const offset = <usize>(noteOn(op).offset - known.group(index).low);
  const size = op.size;
  known.group(index).usedAt = ++accessCount;
  get(Local.Hosts + index);
  if (op.does === <u8>Does.Store) {
    pushSlot(op.d);
    putAccess(size === 8 ? Wasm.I64Store : Wasm.I64Store8 + ctz<u32>(size), offset);
  } else if (op.does === <u8>Does.VectorStore) {
    pushVector(op.d);
    putSimd(size === 16 ? Lanes.Store : size === 8 ? Lanes.Store64 : Lanes.Store32);
    putOffset(offset);
    if (size < 16) putUnsigned(0);
  } else if (op.does === <u8>Does.VectorLoad) {
    putSimd(size === 16 ? Lanes.Load : size === 8 ? Lanes.Load64 : Lanes.Load32);
    putOffset(offset);
    popVector(op.d);
  } else {
    putAccess(size === 8 ? Wasm.I64Load : Wasm.I64Load8 + 2 * ctz<u32>(size), offset);
    popSlot(op.d);
  }
}
