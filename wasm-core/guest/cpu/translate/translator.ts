// Writes a region as one Wasm function: a check of the budget, a dispatch on the entry, and the code of each label.

import { BLOCK_BYTES } from "../code/block";
import { Does, Op } from "../ir";
import { Slot } from "../state";
import { spend, translateLabel } from "./blocks";
import { closeExits, Exit, exitTo, openExits } from "./exits";
import {
  beginFunction,
  branchIf,
  close,
  endFunction,
  get,
  Likely,
  Local,
  open,
  put,
  putLabel,
  putUnsigned,
  with32,
} from "./function";
import { beginKnowledge, forgetAll } from "./knowledge";
import { Batch } from "./module";
import { labels, Member, members, needsDispatchLoop } from "./region";
import { cacheRegisters, lastingRegisters, slotBit, vectorBit } from "./registers";
import { setsSlot } from "./survey";
import { Wasm } from "./wasm";

/** The registers that an operation reads, of those that are worth keeping in locals around a loop. */
function readBy(op: Op): u64 {
  const does: Does = op.does;
  if (does === Does.RoutineIf) return 0;
  if (does === Does.VectorBinary || does === Does.VectorShuffle) return vectorBit(op.a) | vectorBit(op.b);
  if (does >= Does.VectorMove) return does === Does.VectorConstant ? 0 : vectorBit(op.a);
  return slotBit(op.a) | slotBit(op.b) | (does === Does.Store ? slotBit(op.d) : 0);
}

function writtenBy(op: Op): u64 {
  if (op.does === <u8>Does.RoutineIf) return 0;
  if (setsSlot(op)) return slotBit(op.d);
  return op.does === <u8>Does.VectorLoad || op.does >= <u8>Does.VectorMove ? vectorBit(op.d) : 0;
}

/** The registers that one turn of a loop hands to the next, so that their updates need not wait on memory. */
function carriedBy(head: Member): u64 {
  let readFirst: u64 = 0;
  let written: u64 = 0;
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    if (labels[member.place].loop !== head.place || !member.isInLoop) continue;
    let op = member.block.ops!;
    for (; op.does < <u8>Does.Routine; op = op.following) {
      readFirst |= readBy(op) & ~written;
      written |= writtenBy(op);
    }
    if (op.does === <u8>Does.Routine || op.does >= <u8>Does.Call) return 0;
  }
  return readFirst & written & lastingRegisters() & ~slotBit(Slot.Zero);
}

function writeLoop(head: Member, dispatch: u32): void {
  const held = carriedBy(head);
  forgetAll();
  cacheRegisters(held);
  head.back = open(Wasm.Loop);
  for (let place = head.lastSource; place >= head.place; place--) {
    labels[place].held = held;
    if (place > head.place) labels[place].ahead = open(Wasm.Block);
  }
  for (let place = head.place; place <= head.lastSource; place++) {
    translateLabel(labels[place], dispatch);
    close();
  }
}

function writeDispatch(entryCount: u32): void {
  get(Local.Entry);
  with32(Wasm.I32And, BLOCK_BYTES - 1);
  put(Wasm.I32Eqz);
  branchIf(labels[0].ahead, Likely.Unknown);
  get(Local.Entry);
  with32(Wasm.I32And, BLOCK_BYTES - 1);
  put(Wasm.BrTable);
  putUnsigned(entryCount - 1);
  for (let place = 0; place < labels.length; place++) if (labels[place].entry >= 0) putLabel(labels[place].ahead);
}

/** Adds the region that was last laid out to the batch. */
export function translateRegion(batch: Batch): void {
  beginFunction();
  beginKnowledge();
  openExits(batch.firstIndex);
  const dispatch = open(needsDispatchLoop() ? Wasm.Loop : Wasm.Block);
  spend();
  get(Local.Depth);
  put(Wasm.I32Or);
  with32(Wasm.I32LtS, 0);
  branchIf(exitTo(Exit.Pause), Likely.No);

  let entryCount: u32 = 0;
  for (let place = labels.length - 1; place >= 0; place--) {
    if (labels[place].entry < 0) continue;
    labels[place].ahead = open(Wasm.Block);
    entryCount++;
  }
  if (entryCount > 1) writeDispatch(entryCount);
  for (let place = 0; place < labels.length; place++) {
    const label = labels[place];
    if (label.entry < 0) continue;
    close();
    if (label.loop === place) writeLoop(label, dispatch);
    else translateLabel(label, dispatch);
  }
  close();
  closeExits();
  endFunction(batch);
}
