// Guest registers in Wasm locals. A local only caches its register: memory is brought up to date before anything
// that may leave the function, so every way out is a plain branch, and every label can be entered from outside.

import { SLOTS, Slot, Vector, vectorAddress } from "../state";
import { const32, const64, get, Local, loadAt, putAccess, putOffset, putSimd, set, tee } from "./function";
import { known, OWN_LOCAL } from "./knowledge";
import { Lanes, Wasm } from "./wasm";

/** Registers are numbered as their locals are: the slots, then the vectors. */
const FIRST_VECTOR: u32 = Slot.Count;

export function slotBit(slot: u32): u64 {
  return (<u64>1) << slot;
}

export function vectorBit(vector: u32): u64 {
  return slotBit(FIRST_VECTOR + vector);
}

/** Every register that outlasts an instruction. */
export function lastingRegisters(): u64 {
  return (slotBit(Slot.Zero) - 1) | (vectorBit(Vector.T0) - vectorBit(0));
}

/** A slot's local is about to change, so flags that were reading it get their own copy. */
function releaseLocal(slot: u32): void {
  if (!known.hasFlags) return;
  for (let index: u32 = 0; index < 3; index++) {
    const operand = known.flagOperand(index);
    if (operand.slot !== slot) continue;
    get(Local.Slots + slot);
    set(Local.FlagOperands + index);
    operand.slot = OWN_LOCAL;
  }
}

function pushFromMemory(register: u32): void {
  if (register < FIRST_VECTOR) {
    releaseLocal(register);
    loadAt(Wasm.I64Load, SLOTS + register * 8);
  } else {
    const32(0);
    putSimd(Lanes.Load);
    putOffset(vectorAddress(register - FIRST_VECTOR));
  }
  known.cached |= slotBit(register);
}

function pushRegister(register: u32): void {
  if (known.cached & slotBit(register)) {
    get(Local.Slots + register);
  } else {
    pushFromMemory(register);
    tee(Local.Slots + register);
  }
}

function popRegister(register: u32): void {
  set(Local.Slots + register);
  known.cached |= slotBit(register);
  known.unstored |= slotBit(register);
}

export function pushSlot(slot: u32): void {
  if (slot === <u32>Slot.Zero) const64(0);
  else pushRegister(slot);
}

export function popSlot(slot: u32): void {
  releaseLocal(slot);
  popRegister(slot);
}

export function pushVector(vector: u32): void {
  pushRegister(FIRST_VECTOR + vector);
}

export function popVector(vector: u32): void {
  popRegister(FIRST_VECTOR + vector);
}

export function cacheRegisters(registers: u64): void {
  for (let missing = registers & ~known.cached; missing; missing &= missing - 1) {
    pushFromMemory(<u32>ctz(missing));
    set(Local.Slots + <u32>ctz(missing));
  }
}

export function storeRegisters(registers: u64 = lastingRegisters()): void {
  for (let due = known.unstored & registers; due; due &= due - 1) {
    const register = <u32>ctz(due);
    const32(0);
    get(Local.Slots + register);
    if (register < FIRST_VECTOR) {
      putAccess(Wasm.I64Store, SLOTS + register * 8);
    } else {
      putSimd(Lanes.Store);
      putOffset(vectorAddress(register - FIRST_VECTOR));
    }
  }
  known.unstored &= ~registers;
}
