// Shifts, rotations, and instructions that test, find or count bits.

import { define, definePrefixed, defineRange, defineSizes, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { Condition, FlagsKind, ZF } from "../flags";
import { Does, Effect } from "../ir";
import { crc32, rotateThroughCarry } from "../routines/integers";
import { Slot } from "../state";
import { callRoutine, emit, emitWith, extend, illegal, move, moveConstant, setFlags, setIf } from "./builder";
import { addressInSlot, finish, read, readToWrite, resultFor, write, writeIf } from "./operands";

const enum Count {
  Immediate,
  One,
  Cl,
}

/** `FlagsIfCounted` looks here. */
const COUNT = Slot.T2;

function countMask(i: Instruction): i64 {
  return i.size === 8 ? 63 : 31;
}

/** The count as a constant; or 0, with the count in its slot, when it comes from CL. */
function prepareCount(i: Instruction): i64 {
  if (i.parameter !== <u32>Count.Cl) return i.parameter === <u32>Count.One ? 1 : i.immediate & countMask(i);
  emitWith(Does.And, 4, COUNT, Slot.Rcx, countMask(i));
  return 0;
}

/** A count of 0 leaves the flags alone. */
function setShiftFlags(i: Instruction, count: i64, kind: FlagsKind, a: Slot, b: Slot, c: Slot = Slot.Zero): void {
  if (i.parameter === <u32>Count.Cl) emit(Does.FlagsIfCounted, i.size, c, a, b, 0, kind);
  else if (count) setFlags(kind, i.size, a, b, b === Slot.Zero ? count : 0, c);
}

/** `rol`, `ror`, `rcl`, `rcr`, `shl`, `shr`, `sal` and `sar`. */
function shift(i: Instruction): void {
  const size = i.size;
  const variant = i.variant;
  let a = readToWrite(i, i.rm);
  const d = resultFor(i.rm, size);
  const count = prepareCount(i);
  const by = i.parameter === <u32>Count.Cl ? COUNT : Slot.Zero;
  if (variant < 2) {
    if (size < 4) {
      // Repeated to fill 32 bits, it rotates the same.
      move(size, Slot.T0, a);
      emitWith(Does.Mul, 4, Slot.T0, Slot.T0, size === 1 ? 0x01010101 : 0x00010001);
      a = Slot.T0;
    }
    emit(variant ? Does.RotateRight : Does.RotateLeft, max<u32>(size, 4), d, a, by, count);
    setShiftFlags(i, count, variant ? FlagsKind.RotateRight : FlagsKind.RotateLeft, d, by);
  } else if (variant < 4) {
    if (by === Slot.Zero) moveConstant(COUNT, count);
    callRoutine(rotateThroughCarry, Effect.UsesFlags, size, a, COUNT, variant & 1);
    move(size, d, Slot.T0);
  } else {
    const kind = variant === 7 ? FlagsKind.ShiftArithmetic : variant === 5 ? FlagsKind.ShiftRight : FlagsKind.ShiftLeft;
    setShiftFlags(i, count, kind, a, by);
    emit(
      variant === 7 ? Does.ShiftArithmetic : variant === 5 ? Does.ShiftRight : Does.ShiftLeft,
      size,
      d,
      a,
      by,
      count,
    );
  }
  finish(i, i.rm, size);
}

/** `shld` and `shrd`. */
function shiftDouble(i: Instruction): void {
  const size = i.size;
  const left = i.opcode < 0xa8;
  const towards = left ? Does.ShiftLeft : Does.ShiftRight;
  const away = left ? Does.ShiftRight : Does.ShiftLeft;
  const a = readToWrite(i, i.rm);
  const count = prepareCount(i);
  const by = i.parameter === <u32>Count.Cl ? COUNT : Slot.Zero;
  if (size === 2) {
    emitWith(Does.ShiftLeft, 4, Slot.T3, left ? a : i.reg, 16);
    emit(Does.Insert, 2, Slot.T3, Slot.T3, left ? i.reg : a);
    emit(towards, 4, Slot.T3, Slot.T3, by, count);
    if (left) emitWith(Does.ShiftRight, 4, Slot.T3, Slot.T3, 16);
  } else {
    // In two steps, so that a count of 0 brings in nothing.
    emitWith(away, size, Slot.T1, i.reg, 1);
    emit(Does.Sub, 4, Slot.T4, Slot.Zero, by, count + 1);
    emit(away, size, Slot.T1, Slot.T1, Slot.T4);
    emit(towards, size, Slot.T3, a, by, count);
    emit(Does.Or, size, Slot.T3, Slot.T3, Slot.T1);
  }
  emit(towards, size, Slot.T1, a, by, count - 1);
  if (left) emitWith(Does.ShiftRight, size, Slot.T1, Slot.T1, size * 8 - 1);
  setShiftFlags(i, count, FlagsKind.ShiftDouble, Slot.T3, a, Slot.T1);
  write(i, i.rm, size, Slot.T3);
}

/** `bt`, `bts`, `btr` and `btc`, as `change` 0 to 3, of the bit whose number is in T2. */
function testBit(i: Instruction, change: u32): void {
  const size = i.size;
  const value = change ? readToWrite(i, i.rm) : read(i, i.rm, size, Slot.T0);
  emit(Does.ShiftRight, size, Slot.T1, value, Slot.T2);
  setFlags(FlagsKind.Carry, size, Slot.T1);
  if (!change) return;
  emit(Does.ShiftLeft, size, Slot.T1, moveConstant(Slot.T1, 1), Slot.T2);
  if (change === 2) emitWith(Does.Xor, size, Slot.T1, Slot.T1, -1);
  emit(change === 1 ? Does.Or : change === 2 ? Does.And : Does.Xor, size, resultFor(i.rm, size), value, Slot.T1);
  finish(i, i.rm, size);
}

function testBitByRegister(i: Instruction): void {
  if (i.rm === MEMORY) {
    // The number may reach outside the operand, in either direction.
    addressInSlot(i);
    extend(8, Slot.T4, i.reg, i.size);
    emitWith(Does.ShiftArithmetic, 8, Slot.T4, Slot.T4, ctz(i.size * 8));
    i.index = Slot.T4;
    i.scale = ctz(i.size);
  }
  emitWith(Does.And, 4, Slot.T2, i.reg, i.size * 8 - 1);
  testBit(i, (i.opcode >> 3) & 3);
}

function testBitByImmediate(i: Instruction): void {
  if (i.variant < 4) {
    illegal(i);
    return;
  }
  moveConstant(Slot.T2, i.immediate & (i.size * 8 - 1));
  testBit(i, i.variant & 3);
}

/** `bsf` and `bsr`. As on any CPU without `tzcnt` and `lzcnt`, their prefix is ignored. */
function findBit(i: Instruction): void {
  const backwards = i.opcode === 0xbd;
  move(i.size, Slot.T0, read(i, i.rm, i.size, Slot.T0));
  setFlags(FlagsKind.Logic, i.size, Slot.T0);
  emitWith(backwards ? Does.LeadingZeros : Does.TrailingZeros, 8, Slot.T0, Slot.T0, 0);
  if (backwards) emitWith(Does.Xor, 8, Slot.T0, Slot.T0, 63);
  writeIf(i, Condition.NotEqual, i.reg, i.size, Slot.T0);
}

function countOnes(i: Instruction): void {
  move(i.size, Slot.T0, read(i, i.rm, i.size, Slot.T0));
  setFlags(FlagsKind.Logic, i.size, Slot.T0);
  setIf(Slot.T1, Condition.Equal);
  emitWith(Does.Mul, 4, Slot.T1, Slot.T1, ZF);
  setFlags(FlagsKind.Explicit, 8, Slot.T1);
  emitWith(Does.CountOnes, 8, Slot.T0, Slot.T0, 0);
  write(i, i.reg, i.size, Slot.T0);
}

/** Swaps each pair of neighbouring fields of `bits`; `mask` covers the lower of each pair. */
function swapFields(size: u32, register: Slot, bits: i64, mask: i64): void {
  emitWith(Does.ShiftRight, size, Slot.T0, register, bits);
  emitWith(Does.And, size, Slot.T0, Slot.T0, mask);
  emitWith(Does.And, size, register, register, mask);
  emitWith(Does.ShiftLeft, size, register, register, bits);
  emit(Does.Or, size, register, register, Slot.T0);
}

function swapBytes(i: Instruction): void {
  const size = i.wideSize;
  swapFields(size, i.reg, 8, 0x00ff00ff00ff00ff);
  if (size === 8) swapFields(size, i.reg, 16, 0x0000ffff0000ffff);
  emitWith(Does.RotateLeft, size, i.reg, i.reg, size * 4);
}

function checksum(i: Instruction): void {
  callRoutine(crc32, Effect.None, i.size, i.reg, read(i, i.rm, i.size, Slot.T0));
  move(4, i.reg, Slot.T0);
}

export function defineBits(): void {
  defineSizes(0xc0, Has.ModRm | Has.Imm8, shift, Count.Immediate);
  defineSizes(0xd0, Has.ModRm, shift, Count.One);
  defineSizes(0xd2, Has.ModRm, shift, Count.Cl);
  for (let opcode: u32 = 0x0fa4; opcode <= 0x0fac; opcode += 8) {
    define(opcode, Has.ModRm | Has.Imm8, shiftDouble, Count.Immediate);
    define(opcode + 1, Has.ModRm, shiftDouble, Count.Cl);
  }
  for (let opcode: u32 = 0x0fa3; opcode <= 0x0fbb; opcode += 8) define(opcode, Has.ModRm, testBitByRegister);
  define(0x0fba, Has.ModRm | Has.Imm8, testBitByImmediate);
  defineRange(0x0fbc, 2, Has.ModRm, findBit);
  definePrefixed(Prefix.PF3, 0x0fb8, Has.ModRm, countOnes);
  defineRange(0x0fc8, 8, Has.Nothing, swapBytes);
  definePrefixed(Prefix.PF2, 0x0f38f0, Has.ModRm | Has.ByteSize, checksum);
  definePrefixed(Prefix.PF2, 0x0f38f1, Has.ModRm, checksum);
}
