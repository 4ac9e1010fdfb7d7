// Sums, logic, products and quotients of general registers.

import { define, defineSizes, Has } from "../decode/forms";
import { Instruction, MEMORY } from "../decode/instruction";
import { Condition, FlagsKind } from "../flags";
import { Does, Effect } from "../ir";
import { compareAndExchangePair } from "../routines/exchange";
import { divide } from "../routines/integers";
import { Slot } from "../state";
import { callRoutine, emit, emitWith, extend, illegal, move, setFlags, setIf } from "./builder";
import { addressInSlot, finish, read, readToWrite, resultFor, write, writeIf } from "./operands";

/** In encoding order. */
const enum Operation {
  Add,
  Or,
  AddCarry,
  SubBorrow,
  And,
  Sub,
  Xor,
  Compare,
}

/** target = target op (source + constant). */
function operate(i: Instruction, operation: Operation, target: u32, source: Slot, constant: i64): void {
  const size = i.size;
  if (operation === Operation.Compare) {
    setFlags(FlagsKind.Sub, size, read(i, target, size, Slot.T0), source, constant);
    return;
  }
  let a = readToWrite(i, target);
  const d = resultFor(target, size);
  // These do not depend on the register, and saying so frees the result from waiting for it.
  if (a === source && (operation === Operation.Xor || operation === Operation.SubBorrow)) a = source = Slot.Zero;
  switch (operation) {
    case Operation.Add:
      setFlags(FlagsKind.Add, size, a, source, constant);
      emit(Does.Add, size, d, a, source, constant);
      break;
    case Operation.Sub:
      setFlags(FlagsKind.Sub, size, a, source, constant);
      if (source === Slot.Zero) emitWith(Does.Add, size, d, a, -constant);
      else emit(Does.Sub, size, d, a, source);
      break;
    case Operation.AddCarry:
    case Operation.SubBorrow: {
      const adding = operation === Operation.AddCarry;
      setIf(Slot.T2, Condition.Below);
      setFlags(adding ? FlagsKind.AddCarry : FlagsKind.SubBorrow, size, a, source, constant, Slot.T2);
      emit(Does.Add, size, Slot.T2, Slot.T2, source, constant);
      emit(adding ? Does.Add : Does.Sub, size, d, a, Slot.T2);
      break;
    }
    default: {
      const does = operation === Operation.Or ? Does.Or : operation === Operation.And ? Does.And : Does.Xor;
      emit(a === Slot.Zero ? Does.Add : does, size, d, a, source, constant);
      setFlags(FlagsKind.Logic, size, d);
    }
  }
  finish(i, target, size);
}

function intoRm(i: Instruction): void {
  operate(i, i.parameter, i.rm, read(i, i.reg, i.size, Slot.T1), 0);
}

function intoRegister(i: Instruction): void {
  operate(i, i.parameter, i.reg, read(i, i.rm, i.size, Slot.T1), 0);
}

function intoAccumulator(i: Instruction): void {
  operate(i, i.parameter, Slot.Rax, Slot.Zero, i.immediate);
}

function withImmediate(i: Instruction): void {
  operate(i, i.variant, i.rm, Slot.Zero, i.immediate);
}

function test(i: Instruction): void {
  const a = read(i, i.rm, i.size, Slot.T0);
  if (i.rm === i.reg) setFlags(FlagsKind.Logic, i.size, a);
  else setFlags(FlagsKind.Test, i.size, a, read(i, i.reg, i.size, Slot.T1));
}

function testAccumulator(i: Instruction): void {
  setFlags(FlagsKind.Test, i.size, Slot.Rax, Slot.Zero, i.immediate);
}

/** `inc` and `dec`. */
export function step(i: Instruction): void {
  if (i.variant > 1) {
    illegal(i);
    return;
  }
  const d = resultFor(i.rm, i.size);
  emitWith(Does.Add, i.size, d, readToWrite(i, i.rm), i.variant ? -1 : 1);
  setFlags(i.variant ? FlagsKind.Decrement : FlagsKind.Increment, i.size, d);
  finish(i, i.rm, i.size);
}

/** Puts T0 and T1 where a product or a division leaves its two halves. */
function writeHalves(i: Instruction): void {
  write(i, Slot.Rax, i.size, Slot.T0);
  if (i.size === 1) emit(Does.Insert, 1, Slot.Rax, Slot.Rax, Slot.T1, 0, 8);
  else write(i, Slot.Rdx, i.size, Slot.T1);
}

function widen(signed: bool, d: Slot, source: Slot, size: u32): void {
  if (signed) extend(8, d, source, size);
  else move(size, d, source);
}

function multiplyWide(i: Instruction, signed: bool): void {
  const size = i.size;
  const factor = read(i, i.rm, size, Slot.T2);
  setFlags(signed ? FlagsKind.MulSigned : FlagsKind.MulUnsigned, size, Slot.Rax, factor);
  if (size === 8) {
    emit(Does.Mul, 8, Slot.T0, Slot.Rax, factor);
    emit(signed ? Does.MulHighSigned : Does.MulHighUnsigned, 8, Slot.T1, Slot.Rax, factor);
  } else {
    widen(signed, Slot.T0, Slot.Rax, size);
    widen(signed, Slot.T1, factor, size);
    emit(Does.Mul, 8, Slot.T0, Slot.T0, Slot.T1);
    emitWith(Does.ShiftRight, 8, Slot.T1, Slot.T0, size * 8);
  }
  writeHalves(i);
}

/** `test`, `not`, `neg`, `mul`, `imul`, `div` and `idiv`. */
function unary(i: Instruction): void {
  const size = i.size;
  const variant = i.variant;
  if (variant < 2) {
    setFlags(FlagsKind.Test, size, read(i, i.rm, size, Slot.T0), Slot.Zero, i.immediate);
  } else if (variant === 2) {
    emitWith(Does.Xor, size, resultFor(i.rm, size), readToWrite(i, i.rm), -1);
    finish(i, i.rm, size);
  } else if (variant === 3) {
    const value = readToWrite(i, i.rm);
    setFlags(FlagsKind.Sub, size, Slot.Zero, value);
    emit(Does.Sub, size, resultFor(i.rm, size), Slot.Zero, value);
    finish(i, i.rm, size);
  } else if (variant < 6) {
    multiplyWide(i, variant === 5);
  } else {
    callRoutine(divide, Effect.None, size, read(i, i.rm, size, Slot.T2), 0, variant & 1);
    writeHalves(i);
  }
}

/** `imul` into a register: by that register, or by an immediate if the parameter is set. */
function multiply(i: Instruction): void {
  const a = read(i, i.rm, i.size, Slot.T0);
  const b: Slot = i.parameter ? Slot.Zero : i.reg;
  setFlags(FlagsKind.MulSigned, i.size, a, b, i.immediate);
  emit(Does.Mul, i.size, resultFor(i.reg, i.size), a, b, i.immediate);
  finish(i, i.reg, i.size);
}

function exchangeAndAdd(i: Instruction): void {
  move(8, Slot.T0, readToWrite(i, i.rm));
  const source = read(i, i.reg, i.size, Slot.T1);
  setFlags(FlagsKind.Add, i.size, Slot.T0, source);
  emit(Does.Add, i.size, Slot.T3, Slot.T0, source);
  // Memory first, since the register may be part of the address; a register last, since it may be both operands.
  if (i.rm === MEMORY) write(i, i.rm, i.size, Slot.T3);
  write(i, i.reg, i.size, Slot.T0);
  if (i.rm !== MEMORY) write(i, i.rm, i.size, Slot.T3);
}

function compareAndExchange(i: Instruction): void {
  const size = i.size;
  const found = readToWrite(i, i.rm);
  const source = read(i, i.reg, size, Slot.T1);
  setFlags(FlagsKind.Sub, size, Slot.Rax, found);
  if (i.rm === MEMORY) {
    emit(Does.Select, size, Slot.T3, found, source, 0, Condition.Equal);
    write(i, MEMORY, size, Slot.T3);
  } else {
    writeIf(i, Condition.Equal, i.rm, size, source);
  }
  writeIf(i, Condition.NotEqual, Slot.Rax, size, found);
}

function exchangePair(i: Instruction): void {
  if (i.variant !== 1) illegal(i);
  else callRoutine(compareAndExchangePair, Effect.Anything | Effect.UsesFlags, i.wideSize, addressInSlot(i));
}

export function defineArithmetic(): void {
  for (let operation: u32 = 0; operation < 8; operation++) {
    defineSizes(operation * 8, Has.ModRm, intoRm, operation);
    defineSizes(operation * 8 + 2, Has.ModRm, intoRegister, operation);
    defineSizes(operation * 8 + 4, Has.Imm, intoAccumulator, operation);
  }
  defineSizes(0x80, Has.ModRm | Has.Imm, withImmediate);
  define(0x83, Has.ModRm | Has.Imm8, withImmediate);
  defineSizes(0x84, Has.ModRm, test);
  defineSizes(0xa8, Has.Imm, testAccumulator);
  defineSizes(0xf6, Has.ModRm | Has.TestImm, unary);
  define(0xfe, Has.ModRm | Has.ByteSize, step);
  define(0x0faf, Has.ModRm, multiply);
  define(0x69, Has.ModRm | Has.Imm, multiply, 1);
  define(0x6b, Has.ModRm | Has.Imm8, multiply, 1);
  defineSizes(0x0fb0, Has.ModRm, compareAndExchange);
  defineSizes(0x0fc0, Has.ModRm, exchangeAndAdd);
  define(0x0fc7, Has.ModRm | Has.OnlyMemory, exchangePair);
}
