// Collects the operations of the block that is being lowered.

import { Instruction } from "../decode/instruction";
import { FlagsKind } from "../flags";
import { Does, Effect, OP_BYTES, Op, Routine } from "../ir";
import { Slot } from "../state";
import { Stop } from "../stop";

export const BLOCK_INSTRUCTION_LIMIT: u32 = 64;
const INSTRUCTION_OP_LIMIT: u32 = 24;
export const BLOCK_OP_LIMIT: u32 = BLOCK_INSTRUCTION_LIMIT * INSTRUCTION_OP_LIMIT + 1;
const OPS: usize = memory.data(BLOCK_OP_LIMIT * OP_BYTES, 16);

export class Draft {
  static count: u32 = 0;
  static offsetBytes: u32 = 0;
  /** Where the final branch or call goes. */
  static taken: u64 = 0;
  /** Where the block falls through, jumps or is returned to. */
  static next: u64 = 0;

  static op(index: u32): Op {
    return changetype<Op>(OPS + index * OP_BYTES);
  }

  static get ended(): bool {
    return Draft.count > 0 && Draft.op(Draft.count - 1).endsBlock;
  }
}

export function emit(does: Does, size: u32, d: u32, a: u32, b: u32, constant: i64 = 0, detail: u32 = 0): void {
  const op = Draft.op(Draft.count++);
  op.does = <u8>does;
  op.size = <u8>size;
  op.d = <u8>d;
  op.a = <u8>a;
  op.b = <u8>b;
  op.detail = <u8>detail;
  op.offsetBytes = <u16>Draft.offsetBytes;
  op.constant = constant;
}

/** d = a op constant. */
export function emitWith(does: Does, size: u32, d: Slot, a: Slot, constant: i64): void {
  emit(does, size, d, a, Slot.Zero, constant);
}

export function move(size: u32, d: Slot, source: Slot): void {
  emitWith(Does.Add, size, d, source, 0);
}

export function moveConstant(d: Slot, value: i64): Slot {
  emitWith(Does.Add, 8, d, Slot.Zero, value);
  return d;
}

export function extend(size: u32, d: Slot, source: Slot, sourceSize: u32): void {
  emit(Does.Extend, size, d, source, Slot.Zero, 0, sourceSize);
}

export function setIf(d: Slot, condition: u32): void {
  emit(Does.SetIf, 8, d, Slot.Zero, Slot.Zero, 0, condition);
}

export function setFlags(
  kind: FlagsKind,
  size: u32,
  a: Slot,
  b: Slot = Slot.Zero,
  constant: i64 = 0,
  c: Slot = Slot.Zero,
): void {
  emit(Does.Flags, size, c, a, b, constant, kind);
}

/** The routine gives its own meaning to `size`, `a`, `b`, `detail` and `parameter`. */
export function callRoutine(
  routine: Routine,
  effects: Effect,
  size: u32 = 0,
  a: u32 = 0,
  b: u32 = 0,
  detail: u32 = 0,
  parameter: u32 = 0,
): void {
  emit(Does.Routine, size, 0, a, b, ((<i64>effects) << 48) | ((<i64>parameter) << 32) | routine.index, detail);
}

/** For a routine that mends T1, which the instruction has just written. */
export function callRoutineIf(condition: Slot, routine: Routine, size: u32, a: u32, b: u32, detail: u32 = 0): void {
  emit(Does.RoutineIf, size, condition, a, b, routine.index, detail);
}

/** Ends the block by going to the address in a slot plus a constant. */
export function leaveTo(does: Does, slot: Slot, constant: i64 = 0, detail: u32 = 0): void {
  emit(does, 8, Slot.Zero, Slot.Zero, slot, constant, detail);
}

export function jump(address: u64): void {
  Draft.next = address;
  leaveTo(Does.Jump, Slot.Zero);
}

export function trap(stop: Stop, address: u64): void {
  leaveTo(Does.Trap, Slot.Zero, address, stop);
}

export function illegal(instruction: Instruction): void {
  trap(Stop.IllegalInstruction, instruction.address);
}

export function nothing(_instruction: Instruction): void {}
