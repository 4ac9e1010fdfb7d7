// Reads and writes an instruction's general operands. An operand is a register's number, or `MEMORY`.

import { Instruction, MEMORY } from "../decode/instruction";
import { Does } from "../ir";
import { Slot } from "../state";
import { emit, emitWith, move } from "./builder";

/** Holds an address that one operation cannot form. No routine disturbs it. */
const ADDRESS = Slot.T5;

function isHighByte(i: Instruction, operand: u32, size: u32): bool {
  return size === 1 && !i.hasRex && operand >= 4 && operand < 8;
}

/** The address without its segment, as `lea` gives it. */
export function effectiveAddress(i: Instruction, size: u32, d: Slot): void {
  emit(Does.Add, i.shortAddress ? min<u32>(size, 4) : size, d, i.base, i.index, i.displacement, i.scale);
}

/** Rewrites the memory operand as the single slot that it returns. */
export function addressInSlot(i: Instruction): Slot {
  effectiveAddress(i, 8, ADDRESS);
  if (i.segment !== Slot.Zero) emit(Does.Add, 8, ADDRESS, ADDRESS, i.segment);
  i.base = ADDRESS;
  i.index = i.segment = Slot.Zero;
  i.scale = 0;
  i.displacement = 0;
  i.shortAddress = false;
  return ADDRESS;
}

/** Emits a load or store of the memory operand. */
export function access(i: Instruction, does: Does, size: u32, slot: u32): void {
  if (i.shortAddress || (i.segment !== Slot.Zero && i.index !== Slot.Zero)) addressInSlot(i);
  emit(does, size, slot, i.base, i.segment === Slot.Zero ? i.index : i.segment, i.displacement, i.scale);
}

/** A slot whose low `size` bytes are the operand: the register itself, or else `temporary`. */
export function read(i: Instruction, operand: u32, size: u32, temporary: Slot): Slot {
  if (operand === MEMORY) access(i, Does.Load, size, temporary);
  else if (isHighByte(i, operand, size)) emitWith(Does.ShiftRight, 4, temporary, operand - 4, 8);
  else return operand;
  return temporary;
}

/** Reads an operand that will be written back, into T0 if need be. */
export function readToWrite(i: Instruction, operand: u32): Slot {
  if (operand !== MEMORY) return read(i, operand, i.size, Slot.T0);
  access(i, Does.LoadToWrite, i.size, Slot.T0);
  return Slot.T0;
}

/** Where to compute an operand's new value before `finish`: the register itself, if it is replaced whole. */
export function resultFor(operand: u32, size: u32): Slot {
  return operand !== MEMORY && size >= 4 ? operand : Slot.T3;
}

export function finish(i: Instruction, operand: u32, size: u32): void {
  if (resultFor(operand, size) === Slot.T3) write(i, operand, size, Slot.T3);
}

export function write(i: Instruction, operand: u32, size: u32, value: Slot): void {
  if (operand === MEMORY) access(i, Does.Store, size, value);
  else if (size >= 4) move(size, operand, value);
  else if (isHighByte(i, operand, size)) emit(Does.Insert, 1, operand - 4, operand - 4, value, 0, 8);
  else emit(Does.Insert, size, operand, operand, value);
}

/** Writes a register if a condition holds, and else leaves all 64 bits alone. */
export function writeIf(i: Instruction, condition: u32, register: u32, size: u32, value: Slot): void {
  const high = isHighByte(i, register, size);
  const whole = high ? register - 4 : register;
  if (size >= 4) move(size, Slot.T4, value);
  else emit(Does.Insert, size, Slot.T4, whole, value, 0, high ? 8 : 0);
  emit(Does.Select, 8, whole, whole, Slot.T4, 0, condition);
}

export function push(size: u32, value: Slot): void {
  emit(Does.Store, size, value, Slot.Rsp, Slot.Zero, -(<i64>size));
  emitWith(Does.Add, 8, Slot.Rsp, Slot.Rsp, -(<i64>size));
}

export function pop(size: u32, into: Slot): void {
  emit(Does.Load, size, into, Slot.Rsp, Slot.Zero);
  emitWith(Does.Add, 8, Slot.Rsp, Slot.Rsp, size);
}
