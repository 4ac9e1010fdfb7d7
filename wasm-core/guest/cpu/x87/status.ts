// The x87's status and control words. Every exception is recorded and then handled as if it were masked.

import { state } from "../state";

export const INVALID: u16 = 0x01;
export const SUBNORMAL: u16 = 0x02;
export const ZERO_DIVIDE: u16 = 0x04;
export const OVERFLOW: u16 = 0x08;
export const UNDERFLOW: u16 = 0x10;
export const INEXACT: u16 = 0x20;
export const STACK_FAULT: u16 = 0x40;
export const C0: u16 = 0x100;
export const C1: u16 = 0x200;
export const C2: u16 = 0x400;
export const C3: u16 = 0x4000;
export const CONDITION_BITS: u16 = C0 | C1 | C2 | C3;

/** In the control word. */
export const FULL_PRECISION: u16 = 0x300;
export const ROUNDING_SHIFT: u16 = 10;

export const enum Rounding {
  Nearest,
  Down,
  Up,
  TowardsZero,
}

export function raise(bits: u16): void {
  state().x87Status |= bits;
}

export function setStatus(mask: u16, bits: u16): void {
  state().x87Status = (state().x87Status & ~mask) | bits;
}

export function rounding(): Rounding {
  return (state().x87Control >> ROUNDING_SHIFT) & 3;
}

/** How many bits sums, products, quotients and roots keep. */
export function precisionBits(): i32 {
  const control = (state().x87Control >> 8) & 3;
  return control === 0 ? 24 : control === 2 ? 53 : 64;
}
