// A first look through a block: which flags are live at each operation, and where each access to memory points.

import { Block } from "../code/block";
import { liveBefore, liveOutOf } from "../code/flag-liveness";
import { Does, Effect, OP_BYTES, Op, sizeMask } from "../ir";
import { BLOCK_OP_LIMIT } from "../lower/builder";
import { Slot } from "../state";
import { forgetValue, forgetValues, known } from "./knowledge";

@unmanaged
export class Note {
  /** Two addresses with one key differ only by their offsets. Key 0 means that the offset is the whole address. */
  key: u64;
  offset: i64;
  liveAfter: u32;
}

const NOTE_BYTES: u32 = 2 * OP_BYTES;
const NOTES: usize = memory.data(BLOCK_OP_LIMIT * NOTE_BYTES, 16);
let firstOp: usize = 0;

/** Of an operation in the block last surveyed. */
export function noteOn(op: Op): Note {
  return changetype<Note>(NOTES + (changetype<usize>(op) - firstOp) * (NOTE_BYTES / OP_BYTES));
}

export function isAccess(op: Op): bool {
  return op.does >= <u8>Does.Load && op.does <= <u8>Does.VectorStore;
}

export function isWrite(op: Op): bool {
  return isAccess(op) && op.does !== <u8>Does.Load && op.does !== <u8>Does.VectorLoad;
}

export function setsSlot(op: Op): bool {
  const does: Does = op.does;
  if (does <= Does.LoadToWrite || does === Does.SetIf || does === Does.Select) return true;
  return does === Does.VectorSigns || does === Does.VectorExtract;
}

function follow(op: Op): void {
  if (op.does === <u8>Does.Routine) {
    if (op.effects & Effect.Anything) forgetValues();
    else for (let slot = Slot.T0; slot <= Slot.T3; slot++) forgetValue(slot);
    return;
  }
  if (op.does === <u8>Does.Add || isAccess(op)) {
    const base = known.sum(op.a);
    const index = known.sum(op.b);
    const note = noteOn(op);
    note.key = base.unknown | (index.unknown ? (<u64>((index.unknown << 2) | op.detail)) << 32 : 0);
    note.offset = base.offset + (index.offset << op.detail) + op.constant;
    if (op.does === <u8>Does.Add && !index.unknown && (op.size === 8 || !base.unknown)) {
      known.sum(op.d).unknown = base.unknown;
      known.sum(op.d).offset = note.offset & sizeMask(op.size);
      return;
    }
  }
  if (setsSlot(op)) forgetValue(op.d);
}

/** Also advances what is known of the slots' values to the end of the block. */
export function survey(block: Block): void {
  let live = liveOutOf(block);
  let op = block.ops!;
  firstOp = changetype<usize>(op);
  for (; !op.endsBlock; op = op.following) follow(op);
  for (; changetype<usize>(op) >= firstOp; op = op.preceding) {
    noteOn(op).liveAfter = live;
    live = liveBefore(op, live);
  }
}
