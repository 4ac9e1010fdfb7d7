// Integer vector instructions that Wasm has no near match for. Each changes vector a by vector b.

import { Access } from "../../memory/fault";
import { CF, setStatusFlags, ZF } from "../flags";
import { reach, writeGuest } from "../guest-access";
import { applyShift } from "../interpret/vectors";
import { Op } from "../ir";
import { Simd } from "../simd";
import { getSlot, getVector, setVector, vectorAddress } from "../state";

function done(op: Op, result: v128): bool {
  setVector(op.a, result);
  return true;
}

function differences(a: v128, b: v128): v128 {
  return v128.or(i8x16.sub_sat_u(a, b), i8x16.sub_sat_u(b, a));
}

/** The shift in `detail`, of lanes of `size`, by a count that may be past their width. */
export function shiftByVector(op: Op): bool {
  const count = <u64>i64x2.extract_lane(getVector(op.b), 0);
  const last = <u64>op.size * 8 - 1;
  const opcode: Simd = op.detail;
  const arithmetic = opcode === Simd.I16ShiftArithmetic || opcode === Simd.I32ShiftArithmetic;
  if (count > last && !arithmetic) return done(op, i64x2.splat(0));
  return done(op, applyShift(opcode, getVector(op.a), <i32>min(count, last)));
}

/** `psadbw`. */
export function sumDifferences(op: Op): bool {
  const words = i16x8.extadd_pairwise_i8x16_u(differences(getVector(op.a), getVector(op.b)));
  const pairs = i32x4.extadd_pairwise_i16x8_u(words);
  return done(op, i64x2.shr_u(i64x2.add(pairs, i64x2.shl(pairs, 32)), 32));
}

/** `mpsadbw`. */
export function slidingDifferences(op: Op): bool {
  const window = vectorAddress(op.a) + (op.detail & 4);
  const block = vectorAddress(op.b) + (op.detail & 3) * 4;
  let sums = i64x2.splat(0);
  for (let byte: usize = 0; byte < 4; byte++) {
    const apart = differences(v128.load64_zero(window + byte), v128.load8_splat(block + byte));
    sums = i16x8.add(sums, i16x8.extend_low_i8x16_u(apart));
  }
  return done(op, sums);
}

/** `pmaddubsw`. */
export function multiplyAddBytes(op: Op): bool {
  const a = getVector(op.a);
  const b = getVector(op.b);
  const even = i16x8.mul(v128.and(a, i16x8.splat(0xff)), i16x8.shr_s(i16x8.shl(b, 8), 8));
  return done(op, i16x8.add_sat_s(even, i16x8.mul(i16x8.shr_u(a, 8), i16x8.shr_s(b, 8))));
}

/** `pmulhrsw`, which wraps in the one case where Wasm's saturates. */
export function multiplyRounded(op: Op): bool {
  const a = getVector(op.a);
  const b = getVector(op.b);
  const lowest = i16x8.splat(i16.MIN_VALUE);
  return done(op, v128.xor(i16x8.q15mulr_sat_s(a, b), v128.and(i16x8.eq(a, lowest), i16x8.eq(b, lowest))));
}

function signed<T>(a: v128, b: v128): v128 {
  const zero = i64x2.splat(0);
  return v128.andnot(v128.bitselect(v128.neg<T>(a), a, v128.lt<T>(b, zero)), v128.eq<T>(b, zero));
}

/** `psign`, on lanes of `size`. */
export function applySign(op: Op): bool {
  const a = getVector(op.a);
  const b = getVector(op.b);
  return done(op, op.size === 1 ? signed<i8>(a, b) : op.size === 2 ? signed<i16>(a, b) : signed<i32>(a, b));
}

/** `phminposuw`. */
export function lowestWord(op: Op): bool {
  let best = u32.MAX_VALUE;
  for (let lane: u32 = 0; lane < 8; lane++)
    best = min(best, ((<u32>load<u16>(vectorAddress(op.b) + lane * 2)) << 16) | lane);
  return done(op, i32x4.replace_lane(i64x2.splat(0), 0, rotl<u32>(best, 16)));
}

/** `ptest`. */
export function testVectors(op: Op): bool {
  const a = getVector(op.a);
  const b = getVector(op.b);
  setStatusFlags((v128.any_true(v128.and(a, b)) ? 0 : ZF) | (v128.any_true(v128.andnot(b, a)) ? 0 : CF));
  return true;
}

/** Stores the bytes of vector a whose top bits are set in vector b, at the address in slot `detail`. */
export function storeMasked(op: Op): bool {
  const address = getSlot(op.detail);
  const chosen = <u32>i8x16.bitmask(getVector(op.b));
  if (chosen && !reach(address + ctz(chosen), 32 - clz(chosen) - ctz(chosen), Access.Write)) return false;
  for (let byte: u32 = 0; byte < 16; byte++)
    if ((chosen >> byte) & 1) writeGuest(address + byte, vectorAddress(op.a) + byte, 1);
  return true;
}
