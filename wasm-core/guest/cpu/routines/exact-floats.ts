// Redoes SSE arithmetic where Wasm's is not enough: under a directed rounding mode, or when a result is not finite and
// so may have raised an exception. It borrows the x87's arithmetic, whose modes and exception bits are the same.

import { sseRounding } from "../float-state";
import { Op } from "../ir";
import { getSlot, Slot, setSlot, state, Vector, vectorAddress } from "../state";
import { product, quotient, squareRoot, sum } from "../x87/arithmetic";
import { Extended, fromFloat, isNumber, narrow, toFloat } from "../x87/extended";
import {
  FULL_PRECISION,
  INEXACT,
  INVALID,
  OVERFLOW,
  ROUNDING_SHIFT,
  Rounding,
  UNDERFLOW,
  ZERO_DIVIDE,
} from "../x87/status";
import { fromInteger } from "../x87/wide";

/** The first four are in the order of their `Simd` opcodes. */
export const enum Exactly {
  Add,
  Sub,
  Mul,
  Div,
  Sqrt,
  /** From the other size of float. */
  Convert,
  /** From a 32-bit integer. */
  FromInteger,
}

/**
 * The exceptions that are recorded. Finding the others would take this path on every operation, as a directed mode
 * does anyway; and there the C library's `fma` needs them.
 */
const RECORDED: u16 = INVALID | ZERO_DIVIDE | OVERFLOW;

let x87Control: u16 = 0;
let x87Status: u16 = 0;

function borrowX87(): void {
  x87Control = state().x87Control;
  x87Status = state().x87Status;
  state().x87Control = FULL_PRECISION | ((<u16>sseRounding()) << ROUNDING_SHIFT);
  state().x87Status = 0;
}

function returnX87(): bool {
  state().mxcsr |= state().x87Status & (sseRounding() === Rounding.Nearest ? RECORDED : RECORDED | UNDERFLOW | INEXACT);
  state().x87Control = x87Control;
  state().x87Status = x87Status;
  return true;
}

function laneOf(vector: u32, lane: u32, size: u32): Extended {
  return fromFloat(load<u64>(vectorAddress(vector) + lane * size), size);
}

function compute(op: Op, lane: u32): Extended {
  const size: u32 = op.size;
  const operation: Exactly = op.detail;
  if (operation === Exactly.Convert) return laneOf(op.b, lane, 12 - size);
  if (operation === Exactly.FromInteger) return narrow(fromInteger(load<i32>(vectorAddress(op.b) + lane * 4)));
  const b = laneOf(op.b, lane, size);
  if (operation === Exactly.Sqrt) return squareRoot(b);
  const a = laneOf(op.a, lane, size);
  if (operation === Exactly.Mul) return product(a, b);
  return operation === Exactly.Div ? quotient(a, b) : sum(a, b, operation === Exactly.Sub);
}

/**
 * Mends the lanes of vector T1 whose bits are in slot d, from vectors a and b. Rounding twice is harmless in one
 * direction but not to nearest, where Wasm's result therefore stands, as does its choice among NaNs.
 */
export function redoLanes(op: Op): bool {
  borrowX87();
  for (let lanes = <u32>getSlot(op.d); lanes; lanes &= lanes - 1) {
    const value = compute(op, ctz(lanes));
    const bits = toFloat(value, op.size);
    const at = vectorAddress(Vector.T1) + ctz(lanes) * op.size;
    if (sseRounding() === Rounding.Nearest || !isNumber(value)) continue;
    if (op.size === 8) store<u64>(at, bits);
    else store<u32>(at, <u32>bits);
  }
  return returnX87();
}

/** T1 = the float nearest, in the current mode, to the integer in slot a. */
export function redoFromInteger(op: Op): bool {
  borrowX87();
  setSlot(Slot.T1, toFloat(narrow(fromInteger(getSlot(op.a))), op.size));
  return returnX87();
}
