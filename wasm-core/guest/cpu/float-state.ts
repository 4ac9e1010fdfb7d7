// The x87 and SSE registers in the layout of `fxsave`, which signal frames use too.

import { setVector, state, VECTORS, Vector, X87_REGISTER_BYTES, X87_REGISTERS, x87Stack } from "./state";
import { Rounding } from "./x87/status";

export const FXSAVE_BYTES: u32 = 512;
/** The part of that area which the CPU writes; the rest belongs to software. */
export const FXSAVE_USED_BYTES: u32 = 416;

const MXCSR_MASK: u32 = 0xffff;
const MXCSR_ROUNDING_SHIFT: u32 = 13;
const DEFAULT_MXCSR: u32 = 0x1f80;
const DEFAULT_X87_CONTROL: u16 = 0x037f;
const TOP_SHIFT: u16 = 11;
const STACK_OFFSET: usize = 32;
const VECTORS_OFFSET: usize = 160;

@unmanaged
class FxsaveHeader {
  control: u16;
  status: u16;
  valid: u16;
  lastOpcode: u16;
  lastInstruction: u64;
  lastOperand: u64;
  mxcsr: u32;
  mxcsrMask: u32;
}

/** The address of ST(index). */
export function x87Register(index: u32): usize {
  return X87_REGISTERS + ((<u32>x87Stack().top + index) & 7) * X87_REGISTER_BYTES;
}

export function x87StatusWord(): u16 {
  return state().x87Status | ((<u16>x87Stack().top) << TOP_SHIFT);
}

export function setX87StatusWord(word: u16): void {
  x87Stack().top = <u8>(word >> TOP_SHIFT) & 7;
  state().x87Status = word & ~(7 << TOP_SHIFT);
}

export function sseRounding(): Rounding {
  return (state().mxcsr >> MXCSR_ROUNDING_SHIFT) & 3;
}

/** Changes nothing and returns false if reserved bits are set. */
export function setMxcsr(value: u32): bool {
  if (value & ~MXCSR_MASK) return false;
  state().mxcsr = value;
  setVector(Vector.Directed, i32x4.splat(sseRounding() === Rounding.Nearest ? 0 : -1));
  return true;
}

export function resetX87(): void {
  state().x87Control = DEFAULT_X87_CONTROL;
  x87Stack().valid = 0;
  setX87StatusWord(0);
}

/** The control state that a new program or a signal handler starts with. */
export function resetFloatingPoint(): void {
  resetX87();
  setMxcsr(DEFAULT_MXCSR);
}

/** Writes `FXSAVE_USED_BYTES` at a host address. */
export function saveFloatingPoint(area: usize): void {
  memory.fill(area, 0, STACK_OFFSET);
  const header = changetype<FxsaveHeader>(area);
  header.control = state().x87Control;
  header.status = x87StatusWord();
  header.valid = x87Stack().valid;
  header.mxcsr = state().mxcsr;
  header.mxcsrMask = MXCSR_MASK;
  for (let index: u32 = 0; index < 8; index++) {
    memory.copy(area + STACK_OFFSET + index * X87_REGISTER_BYTES, x87Register(index), X87_REGISTER_BYTES);
  }
  memory.copy(area + VECTORS_OFFSET, VECTORS, 16 * 16);
}

/** Reads that layout from a host address. Changes nothing and returns false if MXCSR has reserved bits set. */
export function restoreFloatingPoint(area: usize): bool {
  const header = changetype<FxsaveHeader>(area);
  if (!setMxcsr(header.mxcsr)) return false;
  state().x87Control = header.control;
  x87Stack().valid = <u8>header.valid;
  setX87StatusWord(header.status);
  for (let index: u32 = 0; index < 8; index++) {
    const source = area + STACK_OFFSET + index * X87_REGISTER_BYTES;
    store<u64>(x87Register(index), load<u64>(source));
    store<u64>(x87Register(index), load<u16>(source, 8), 8);
  }
  memory.copy(VECTORS, area + VECTORS_OFFSET, 16 * 16);
  return true;
}
