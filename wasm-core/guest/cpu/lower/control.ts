// Jumps, calls and returns.

import { define, defineRange, Has } from "../decode/forms";
import { Instruction } from "../decode/instruction";
import { Condition } from "../flags";
import { Does } from "../ir";
import { Slot } from "../state";
import { step } from "./arithmetic";
import { Draft, emit, emitWith, illegal, jump, leaveTo, move, moveConstant, setIf } from "./builder";
import { push, read } from "./operands";

function fork(i: Instruction, does: Does, slot: Slot, condition: u32 = 0): void {
  Draft.taken = i.end + i.immediate;
  Draft.next = i.end;
  leaveTo(does, slot, 0, condition);
}

function branch(i: Instruction): void {
  fork(i, Does.Branch, Slot.Zero, i.opcode & 15);
}

function jumpRelative(i: Instruction): void {
  jump(i.end + i.immediate);
}

/** `loopne`, `loope` and `loop`. */
function loop(i: Instruction): void {
  emitWith(Does.Add, i.shortAddress ? 4 : 8, Slot.Rcx, Slot.Rcx, -1);
  if (i.opcode === 0xe2) {
    fork(i, Does.BranchIfNonZero, Slot.Rcx);
    return;
  }
  setIf(Slot.T0, i.opcode & 1 ? Condition.Equal : Condition.NotEqual);
  emit(Does.Mul, 8, Slot.T0, Slot.T0, Slot.Rcx);
  fork(i, Does.BranchIfNonZero, Slot.T0);
}

function jumpIfNoCount(i: Instruction): void {
  move(i.shortAddress ? 4 : 8, Slot.T0, Slot.Rcx);
  Draft.taken = i.end;
  Draft.next = i.end + i.immediate;
  leaveTo(Does.BranchIfNonZero, Slot.T0);
}

function callRelative(i: Instruction): void {
  push(8, moveConstant(Slot.T1, i.end));
  fork(i, Does.Call, Slot.Zero);
}

function returnToCaller(i: Instruction): void {
  emit(Does.Load, 8, Slot.T0, Slot.Rsp, Slot.Zero);
  emitWith(Does.Add, 8, Slot.Rsp, Slot.Rsp, 8 + (i.immediate & 0xffff));
  leaveTo(Does.Return, Slot.T0);
}

/** `inc`, `dec`, `call`, `jmp` and `push`. */
function throughOperand(i: Instruction): void {
  switch (i.variant) {
    case 0:
    case 1:
      step(i);
      break;
    case 2:
      move(8, Slot.T0, read(i, i.rm, 8, Slot.T0));
      push(8, moveConstant(Slot.T1, i.end));
      Draft.next = i.end;
      leaveTo(Does.CallTo, Slot.T0);
      break;
    case 4:
      leaveTo(Does.JumpTo, read(i, i.rm, 8, Slot.T0));
      break;
    case 6: {
      const size: u32 = i.size === 2 ? 2 : 8;
      push(size, read(i, i.rm, size, Slot.T0));
      break;
    }
    default:
      illegal(i);
  }
}

export function defineControl(): void {
  defineRange(0x70, 16, Has.Imm8, branch);
  defineRange(0x0f80, 16, Has.Imm32, branch);
  define(0xeb, Has.Imm8, jumpRelative);
  define(0xe9, Has.Imm32, jumpRelative);
  defineRange(0xe0, 3, Has.Imm8, loop);
  define(0xe3, Has.Imm8, jumpIfNoCount);
  define(0xe8, Has.Imm32, callRelative);
  define(0xc2, Has.Imm16, returnToCaller);
  define(0xc3, Has.Nothing, returnToCaller);
  define(0xff, Has.ModRm, throughOperand);
}
