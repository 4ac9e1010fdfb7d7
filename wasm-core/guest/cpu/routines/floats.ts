// Float vector instructions that Wasm has no near match for. Each sets vector a from vector b, in lanes of `size`.

import { sseRounding } from "../float-state";
import { applyUnary } from "../interpret/vectors";
import { Op } from "../ir";
import { Simd } from "../simd";
import { getVector, setVector, state, vectorAddress } from "../state";
import { INVALID } from "../x87/status";

const LANES: usize = memory.data(16, 16);

/** A float's whole part as an integer of `sizeBytes`; x86 gives the lowest integer for one that does not fit. */
export function truncateFloat(value: f64, sizeBytes: u32): u64 {
  if (sizeBytes === 4) return <u32>(value < 2147483648.0 ? <i32>value : i32.MIN_VALUE);
  return value < 9223372036854775808.0 ? <i64>value : i64.MIN_VALUE;
}

/** The modes are nearest, down, up and towards zero. */
export function roundingOpcode(size: u32, mode: u32): Simd {
  if (mode === 0) return size === 4 ? Simd.F32Nearest : Simd.F64Nearest;
  if (mode === 1) return size === 4 ? Simd.F32Floor : Simd.F64Floor;
  if (mode === 2) return size === 4 ? Simd.F32Ceil : Simd.F64Ceil;
  return size === 4 ? Simd.F32Trunc : Simd.F64Trunc;
}

export function roundByMode(op: Op): bool {
  setVector(op.a, applyUnary(roundingOpcode(op.size, sseRounding()), getVector(op.b)));
  return true;
}

function noteIfUnfit(value: f64, sizeBytes: u32): void {
  const limit: f64 = sizeBytes === 4 ? 2147483648.0 : 9223372036854775808.0;
  if (!(value < limit && trunc(value) >= -limit)) state().mxcsr |= INVALID;
}

/** The lowest lane of vector b has become the lowest integer of `detail` bytes, which it may really be. */
export function checkTruncation(op: Op): bool {
  noteIfUnfit(laneValue(op, 0), op.detail);
  return true;
}

function laneValue(op: Op, lane: u32): f64 {
  return op.size === 4 ? <f64>load<f32>(vectorAddress(op.b) + lane * 4) : load<f64>(vectorAddress(op.b) + lane * 8);
}

/** The lowest `detail` lanes. */
export function truncateLanes(op: Op): bool {
  v128.store(LANES, i64x2.splat(0));
  for (let lane: u32 = 0; lane < op.detail; lane++) {
    const value = laneValue(op, lane);
    noteIfUnfit(value, 4);
    store<u32>(LANES + lane * 4, <u32>truncateFloat(value, 4));
  }
  setVector(op.a, v128.load(LANES));
  return true;
}

function withoutSubnormals(value: v128): v128 {
  const tiny = f32x4.lt(f32x4.abs(value), f32x4.splat(f32.MIN_NORMAL_VALUE));
  return v128.andnot(value, i32x4.shr_u(tiny, 1));
}

/** Of the square root if `detail` is set. A real CPU only estimates these, and treats subnormal numbers as zero. */
export function reciprocal(op: Op): bool {
  const value = withoutSubnormals(getVector(op.b));
  setVector(op.a, withoutSubnormals(f32x4.div(f32x4.splat(1), op.detail ? f32x4.sqrt(value) : value)));
  return true;
}

/** All ones in the lanes whose bits are set. */
function laneMask(size: u32, lanes: u32): v128 {
  const bits = size === 4 ? i32x4(1, 2, 4, 8) : i32x4(1, 1, 2, 2);
  return i32x4.eq(v128.and(i32x4.splat(lanes), bits), bits);
}

/** `dpps` and `dppd`, of vectors a and b. */
export function dotProduct(op: Op): bool {
  const a = getVector(op.a);
  const b = getVector(op.b);
  const products = v128.and(op.size === 4 ? f32x4.mul(a, b) : f64x2.mul(a, b), laneMask(op.size, op.detail >> 4));
  let sum: v128;
  if (op.size === 4) {
    const pairs = f32x4.add(products, i64x2.shr_u(products, 32));
    sum = f32x4.splat(f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 2));
  } else {
    sum = f64x2.splat(f64x2.extract_lane(products, 0) + f64x2.extract_lane(products, 1));
  }
  setVector(op.a, v128.and(sum, laneMask(op.size, op.detail)));
  return true;
}
