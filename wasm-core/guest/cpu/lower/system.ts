// Instructions about the machine itself: traps, flags, identity, hints and saved state.

import { define, defineRange, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { Condition, FlagsKind } from "../flags";
import { Does, Effect } from "../ir";
import { identify } from "../routines/cpuid";
import {
  flagsFromAh,
  flagsFromT0,
  flagsToT0,
  readClock,
  restoreState,
  saveState,
  setDirection,
  transferMxcsr,
} from "../routines/machine-state";
import { Slot } from "../state";
import { Stop } from "../stop";
import { callRoutine, emit, illegal, move, moveConstant, nothing, setFlags, setIf, trap } from "./builder";
import { addressInSlot, pop, push } from "./operands";

function systemCall(i: Instruction): void {
  callRoutine(flagsToT0, Effect.UsesFlags);
  move(8, Slot.R11, Slot.T0);
  moveConstant(Slot.Rcx, i.end);
  trap(Stop.SystemCall, i.end);
}

function breakpoint(i: Instruction): void {
  trap(Stop.Breakpoint, i.end);
}

function privileged(i: Instruction): void {
  trap(Stop.GeneralProtection, i.address);
}

function interrupt(i: Instruction): void {
  if (i.immediate === 3) breakpoint(i);
  else privileged(i);
}

function pushFlags(i: Instruction): void {
  callRoutine(flagsToT0, Effect.UsesFlags);
  push(i.size, Slot.T0);
}

function popFlags(i: Instruction): void {
  pop(i.size, Slot.T0);
  callRoutine(flagsFromT0, Effect.SetsFlags, i.size);
}

function storeAh(_i: Instruction): void {
  callRoutine(flagsFromAh, Effect.UsesFlags);
}

function loadAh(_i: Instruction): void {
  callRoutine(flagsToT0, Effect.UsesFlags);
  emit(Does.Insert, 1, Slot.Rax, Slot.Rax, Slot.T0, 0, 8);
}

function complementCarry(_i: Instruction): void {
  setIf(Slot.T0, Condition.AboveOrEqual);
  setFlags(FlagsKind.Carry, 8, Slot.T0);
}

function setCarry(i: Instruction): void {
  setFlags(FlagsKind.Carry, 8, moveConstant(Slot.T0, i.opcode & 1));
}

function direction(i: Instruction): void {
  callRoutine(setDirection, Effect.None, 0, 0, 0, i.opcode & 1);
}

function cpuid(_i: Instruction): void {
  callRoutine(identify, Effect.Anything);
}

function timeStamp(_i: Instruction): void {
  callRoutine(readClock, Effect.Anything);
}

/** `fxsave`, `fxrstor`, `ldmxcsr`, `stmxcsr`, `clflush` and the fences. */
function savedState(i: Instruction): void {
  const variant = i.variant;
  if (i.prefix !== Prefix.None) illegal(i);
  else if (i.rm !== MEMORY ? variant >= 5 : variant === 7) nothing(i);
  else if (i.rm !== MEMORY || variant > 3) illegal(i);
  else if (variant < 2) callRoutine(variant ? restoreState : saveState, Effect.Anything, 0, addressInSlot(i));
  else callRoutine(transferMxcsr, Effect.Anything, 0, addressInSlot(i), 0, variant & 1);
}

export function defineSystem(): void {
  define(0x0f05, Has.Nothing, systemCall);
  define(0xcc, Has.Nothing, breakpoint);
  define(0xcd, Has.Imm8, interrupt);
  define(0xf4, Has.Nothing, privileged);
  defineRange(0xfa, 2, Has.Nothing, privileged);
  defineRange(0x6c, 4, Has.Nothing, privileged);
  defineRange(0xe4, 4, Has.Imm8, privileged);
  defineRange(0xec, 4, Has.Nothing, privileged);
  define(0x9c, Has.StackSize, pushFlags);
  define(0x9d, Has.StackSize, popFlags);
  define(0x9e, Has.Nothing, storeAh);
  define(0x9f, Has.Nothing, loadAh);
  define(0xf5, Has.Nothing, complementCarry);
  defineRange(0xf8, 2, Has.Nothing, setCarry);
  defineRange(0xfc, 2, Has.Nothing, direction);
  define(0x0fa2, Has.Nothing, cpuid);
  define(0x0f31, Has.Nothing, timeStamp);
  define(0x0fae, Has.ModRm, savedState);
  // Prefetches and long `nop`s, `endbr64` among them.
  define(0x0f0d, Has.ModRm, nothing);
  defineRange(0x0f18, 8, Has.ModRm, nothing);
}
