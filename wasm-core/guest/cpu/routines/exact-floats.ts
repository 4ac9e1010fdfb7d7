// Redoes SSE arithmetic where Wasm's is not enough: under a directed rounding mode, or when a result is not finite and
// so may have raised an exception. The first borrows the x87's arithmetic, whose modes and exception bits are the same.

import { sseRounding } from "../float-state";
import { Op } from "../ir";
import { getSlot, Slot, setSlot, state, Vector, vectorAddress } from "../state";
import { calculate, squareRoot } from "../x87/arithmetic";
import { Extended, fromFloat, fromWhole, isNumber, Kind, toFloat } from "../x87/extended";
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

/** The x87's names for the first four, as `calculate` takes them, a digit each from the right. */
const X87_VARIANTS: u32 = 0x6140;
/** In a directed mode, where the C library's `fma` needs the last two. Finding those in any other would cost too much. */
const RECORDED: u16 = INVALID | ZERO_DIVIDE | OVERFLOW | UNDERFLOW | INEXACT;

let x87Control: u16 = 0;
let x87Status: u16 = 0;

function borrowX87(): void {
  x87Control = state().x87Control;
  x87Status = state().x87Status;
  state().x87Control = FULL_PRECISION | ((<u16>sseRounding()) << ROUNDING_SHIFT);
  state().x87Status = 0;
}

function returnX87(): bool {
  state().mxcsr |= state().x87Status & RECORDED;
  state().x87Control = x87Control;
  state().x87Status = x87Status;
  return true;
}

function bitsOf(vector: u32, lane: u32, size: u32): u64 {
  return load<u64>(vectorAddress(vector) + lane * size);
}

function compute(op: Op, lane: u32): Extended {
  const size: u32 = op.size;
  const operation: Exactly = op.detail;
  if (operation === Exactly.Convert) return fromFloat(bitsOf(op.b, lane, 12 - size), 12 - size);
  if (operation === Exactly.FromInteger) return fromWhole(<i32>bitsOf(op.b, lane, 4));
  const b = fromFloat(bitsOf(op.b, lane, size), size);
  if (operation === Exactly.Sqrt) return squareRoot(b);
  return calculate((X87_VARIANTS >> (operation * 4)) & 7, fromFloat(bitsOf(op.a, lane, size), size), b);
}

function kindOfLane(vector: u32, lane: u32, size: u32): Kind {
  const magnitude = bitsOf(vector, lane, size) << (65 - size * 8);
  const infinite = u64.MAX_VALUE << (size === 4 ? 56 : 53);
  if (magnitude <= infinite) return magnitude === infinite ? Kind.Infinite : magnitude ? Kind.Normal : Kind.Zero;
  return magnitude & (-infinite >> 1) ? Kind.QuietNan : Kind.SignallingNan;
}

/** Of a lane of T1 that is not finite, when rounding to nearest. */
function exceptionOf(op: Op, lane: u32): u16 {
  const operation: Exactly = op.detail;
  const b = kindOfLane(op.b, lane, operation === Exactly.Convert ? 12 - op.size : op.size);
  const worst = operation >= Exactly.Sqrt ? b : max(kindOfLane(op.a, lane, op.size), b);
  if (worst >= Kind.QuietNan) return worst === Kind.SignallingNan ? INVALID : 0;
  if (kindOfLane(Vector.T1, lane, op.size) !== Kind.Infinite) return INVALID;
  if (worst === Kind.Infinite) return 0;
  return operation === Exactly.Div && b === Kind.Zero ? ZERO_DIVIDE : OVERFLOW;
}

/** Rounding twice is harmless in one direction. Wasm's choice among NaNs stands. */
function redoDirected(op: Op): bool {
  borrowX87();
  for (let lanes = <u32>getSlot(op.d); lanes; lanes &= lanes - 1) {
    const value = compute(op, ctz(lanes));
    const bits = toFloat(value, op.size);
    const at = vectorAddress(Vector.T1) + ctz(lanes) * op.size;
    if (!isNumber(value)) continue;
    if (op.size === 8) store<u64>(at, bits);
    else store<u32>(at, <u32>bits);
  }
  return returnX87();
}

/** Mends the lanes of vector T1 whose bits are in slot d, from vectors a and b. */
export function redoLanes(op: Op): bool {
  if (sseRounding() !== Rounding.Nearest) return redoDirected(op);
  for (let lanes = <u32>getSlot(op.d); lanes; lanes &= lanes - 1) state().mxcsr |= exceptionOf(op, ctz(lanes));
  return true;
}

/** T1 = the float nearest, in the current mode, to the integer in slot a. */
export function redoFromInteger(op: Op): bool {
  borrowX87();
  setSlot(Slot.T1, toFloat(fromWhole(getSlot(op.a)), op.size));
  return returnX87();
}
