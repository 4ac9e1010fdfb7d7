// The x87's stack of eight registers.

import { x87Register } from "../float-state";
import { x87Stack } from "../state";
import { Extended, invalid } from "./extended";
import { C1, raise, STACK_FAULT } from "./status";

const UNSUPPORTED: Extended = i64x2(0, 1);

function bitOf(index: u32): u8 {
  return <u8>((<u32>1) << ((index + x87Stack().top) & 7));
}

export function isEmpty(index: u32): bool {
  return !(x87Stack().valid & bitOf(index));
}

/** ST(index). Reading an empty register is a fault. */
export function st(index: u32): Extended {
  if (!isEmpty(index)) return v128.load(x87Register(index));
  raise(STACK_FAULT);
  return invalid();
}

/** ST(index) for an operation on two values, whose result after that fault is invalid even if the other is a NaN. */
export function operand(index: u32): Extended {
  const value = st(index);
  return isEmpty(index) ? UNSUPPORTED : value;
}

export function setSt(index: u32, value: Extended): void {
  v128.store(x87Register(index), value);
  x87Stack().valid |= bitOf(index);
}

export function free(index: u32): void {
  x87Stack().valid &= ~bitOf(index);
}

export function turn(steps: i32): void {
  x87Stack().top = <u8>(x87Stack().top + steps) & 7;
}

export function push(value: Extended): void {
  turn(-1);
  const full = !isEmpty(0);
  if (full) raise(STACK_FAULT | C1);
  setSt(0, full ? invalid() : value);
}

export function pop(): void {
  free(0);
  turn(1);
}
