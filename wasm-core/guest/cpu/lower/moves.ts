// Moves of general registers: plain, extending, conditional, on the stack and along strings.

import { define, defineRange, defineSizes, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { Does, Effect } from "../ir";
import { repeatString, StringOperation, stringParameter } from "../routines/strings";
import { Slot } from "../state";
import { callRoutine, emit, emitWith, extend, illegal, move, moveConstant, setIf } from "./builder";
import { access, effectiveAddress, finish, pop, push, read, readToWrite, resultFor, write } from "./operands";

const CODE_SELECTOR: i64 = 0x33;
const STACK_SELECTOR: i64 = 0x2b;

function toRm(i: Instruction): void {
  write(i, i.rm, i.size, read(i, i.reg, i.size, Slot.T0));
}

/** `mov` and `movzx` into a register. The parameter, if set, is the size of the source. */
function toRegister(i: Instruction): void {
  const sourceSize = i.parameter ? i.parameter : i.size;
  const d = resultFor(i.reg, i.size);
  if (i.rm === MEMORY) access(i, Does.Load, sourceSize, d);
  else move(sourceSize, d, read(i, i.rm, sourceSize, Slot.T0));
  finish(i, i.reg, i.size);
}

function signExtending(i: Instruction): void {
  const sourceSize = min(i.parameter, i.size);
  extend(i.size, resultFor(i.reg, i.size), read(i, i.rm, sourceSize, Slot.T0), sourceSize);
  finish(i, i.reg, i.size);
}

function writeImmediate(i: Instruction, operand: u32): void {
  emitWith(Does.Add, i.size, resultFor(operand, i.size), Slot.Zero, i.immediate);
  finish(i, operand, i.size);
}

function immediateToRm(i: Instruction): void {
  if (i.variant) illegal(i);
  else writeImmediate(i, i.rm);
}

function immediateToRegister(i: Instruction): void {
  writeImmediate(i, i.reg);
}

function accumulatorAtOffset(i: Instruction): void {
  i.reg = Slot.Rax;
  if (i.opcode & 2) toRm(i);
  else toRegister(i);
}

function fromSegment(i: Instruction): void {
  const selector = i.variant === 1 ? CODE_SELECTOR : i.variant === 2 ? STACK_SELECTOR : 0;
  if (i.variant > 5) illegal(i);
  else write(i, i.rm, i.rm === MEMORY ? 2 : i.size, moveConstant(Slot.T0, selector));
}

function loadAddress(i: Instruction): void {
  effectiveAddress(i, i.size, resultFor(i.reg, i.size));
  finish(i, i.reg, i.size);
}

function exchange(i: Instruction): void {
  move(8, Slot.T0, readToWrite(i, i.rm));
  write(i, i.rm, i.size, read(i, i.reg, i.size, Slot.T1));
  write(i, i.reg, i.size, Slot.T0);
}

function exchangeAccumulator(i: Instruction): void {
  i.rm = Slot.Rax;
  // With itself it is `nop` or `pause`, and does not clear the upper half.
  if (i.reg !== i.rm) exchange(i);
}

function moveIf(i: Instruction): void {
  emit(Does.Select, i.size, resultFor(i.reg, i.size), i.reg, read(i, i.rm, i.size, Slot.T0), 0, i.opcode & 15);
  finish(i, i.reg, i.size);
}

function setByteIf(i: Instruction): void {
  setIf(Slot.T0, i.opcode & 15);
  write(i, i.rm, 1, Slot.T0);
}

/** `cbw`, `cwde` and `cdqe`. */
function widenAccumulator(i: Instruction): void {
  extend(i.size, resultFor(Slot.Rax, i.size), Slot.Rax, i.size / 2);
  finish(i, Slot.Rax, i.size);
}

/** `cwd`, `cdq` and `cqo`. */
function spreadSign(i: Instruction): void {
  emitWith(Does.ShiftArithmetic, i.size, resultFor(Slot.Rdx, i.size), Slot.Rax, i.size * 8 - 1);
  finish(i, Slot.Rdx, i.size);
}

function translateByte(i: Instruction): void {
  move(1, Slot.T1, Slot.Rax);
  i.base = Slot.Rbx;
  i.index = Slot.T1;
  write(i, Slot.Rax, 1, read(i, MEMORY, 1, Slot.T0));
}

function pushRegister(i: Instruction): void {
  push(i.size, i.reg);
}

function pushImmediate(i: Instruction): void {
  push(i.size, moveConstant(Slot.T0, i.immediate));
}

function popInto(i: Instruction, register: Slot): void {
  if (i.size === 8 && register !== Slot.Rsp) {
    pop(8, register);
  } else {
    pop(i.size, Slot.T0);
    write(i, register, i.size, Slot.T0);
  }
}

function popRegister(i: Instruction): void {
  popInto(i, i.reg);
}

function popRm(i: Instruction): void {
  if (i.variant) {
    illegal(i);
  } else if (i.rm !== MEMORY) {
    popInto(i, i.rm);
  } else {
    // The address is of the stack pointer after the pop, but the store must come first, as it may fail.
    if (i.base === Slot.Rsp) i.displacement += i.size;
    emit(Does.Load, i.size, Slot.T0, Slot.Rsp, Slot.Zero);
    write(i, MEMORY, i.size, Slot.T0);
    emitWith(Does.Add, 8, Slot.Rsp, Slot.Rsp, i.size);
  }
}

/** Only the form without nested frames, which is all that compilers emit. */
function enter(i: Instruction): void {
  if ((i.immediate >> 16) & 31 || i.size !== 8) {
    illegal(i);
    return;
  }
  push(8, Slot.Rbp);
  move(8, Slot.Rbp, Slot.Rsp);
  emitWith(Does.Add, 8, Slot.Rsp, Slot.Rsp, -(i.immediate & 0xffff));
}

function leave(i: Instruction): void {
  emit(Does.Load, i.size, Slot.T0, Slot.Rbp, Slot.Zero);
  emitWith(Does.Add, 8, Slot.Rsp, Slot.Rbp, i.size);
  write(i, Slot.Rbp, i.size, Slot.T0);
}

function alongString(i: Instruction): void {
  const operation: StringOperation = i.parameter;
  const compares = operation === StringOperation.Compare || operation === StringOperation.Scan;
  const effects = Effect.Anything | (compares ? Effect.UsesFlags : Effect.None);
  const parameter = stringParameter(i.prefix >= Prefix.PF3, i.prefix === Prefix.PF3, i.shortAddress);
  callRoutine(repeatString, effects, i.size, i.segment, 0, operation, parameter);
}

export function defineMoves(): void {
  defineSizes(0x88, Has.ModRm, toRm);
  defineSizes(0x8a, Has.ModRm, toRegister);
  define(0x0fb6, Has.ModRm, toRegister, 1);
  define(0x0fb7, Has.ModRm, toRegister, 2);
  define(0x0fbe, Has.ModRm, signExtending, 1);
  define(0x0fbf, Has.ModRm, signExtending, 2);
  define(0x63, Has.ModRm, signExtending, 4);
  defineSizes(0xc6, Has.ModRm | Has.Imm, immediateToRm);
  defineRange(0xb0, 8, Has.FullImm | Has.ByteSize, immediateToRegister);
  defineRange(0xb8, 8, Has.FullImm, immediateToRegister);
  defineSizes(0xa0, Has.Offset, accumulatorAtOffset);
  defineSizes(0xa2, Has.Offset, accumulatorAtOffset);
  define(0x8c, Has.ModRm, fromSegment);
  define(0x8d, Has.ModRm | Has.OnlyMemory, loadAddress);
  define(0x0fc3, Has.ModRm | Has.OnlyMemory, toRm);
  defineSizes(0x86, Has.ModRm, exchange);
  defineRange(0x90, 8, Has.Nothing, exchangeAccumulator);
  defineRange(0x0f40, 16, Has.ModRm, moveIf);
  defineRange(0x0f90, 16, Has.ModRm, setByteIf);
  define(0x98, Has.Nothing, widenAccumulator);
  define(0x99, Has.Nothing, spreadSign);
  define(0xd7, Has.Nothing, translateByte);

  defineRange(0x50, 8, Has.StackSize, pushRegister);
  defineRange(0x58, 8, Has.StackSize, popRegister);
  define(0x68, Has.StackSize | Has.Imm, pushImmediate);
  define(0x6a, Has.StackSize | Has.Imm8, pushImmediate);
  define(0x8f, Has.StackSize | Has.ModRm, popRm);
  define(0xc8, Has.StackSize | Has.Imm16 | Has.Imm8, enter);
  define(0xc9, Has.StackSize, leave);

  defineSizes(0xa4, Has.Nothing, alongString, StringOperation.Move);
  defineSizes(0xa6, Has.Nothing, alongString, StringOperation.Compare);
  defineSizes(0xaa, Has.Nothing, alongString, StringOperation.Store);
  defineSizes(0xac, Has.Nothing, alongString, StringOperation.Load);
  defineSizes(0xae, Has.Nothing, alongString, StringOperation.Scan);
}
