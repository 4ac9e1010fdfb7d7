// Reads and writes an instruction's vector operands. An MMX register passes through the low half of a temporary.

import { definePrefixed, Has, Lowering } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { Does } from "../ir";
import { Simd } from "../simd";
import { Slot, Vector } from "../state";
import { emit, moveConstant } from "./builder";
import { access } from "./operands";

const FULL_STACK: i64 = 0xff00;
const MMX_EXPONENT: i64 = 0xffff;
const POOL_LIMIT = 4096;
const POOL: usize = memory.data(POOL_LIMIT * 16, 16);
const LANES: usize = memory.data(16, 16);
let poolCount = 0;

/** The address of a lasting copy of a value. Instructions can ask for fewer different ones than the pool holds. */
function intern(value: v128): usize {
  let at = POOL;
  for (; at < POOL + poolCount * 16; at += 16) if (!v128.any_true(v128.xor(v128.load(at), value))) return at;
  assert(poolCount++ < POOL_LIMIT);
  v128.store(at, value);
  return at;
}

export function constant(d: Vector, value: v128): Vector {
  emit(Does.VectorConstant, 16, d, 0, 0, intern(value));
  return d;
}

export function zero(d: Vector): Vector {
  return constant(d, i64x2.splat(0));
}

export function copy(d: Vector, source: Vector): void {
  if (d !== source) emit(Does.VectorMove, 16, d, source, 0);
}

export function unary(opcode: Simd, d: Vector, a: Vector): void {
  emit(Does.VectorUnary, 16, d, a, 0, 0, opcode);
}

export function binary(opcode: Simd, d: Vector, a: Vector, b: Vector): void {
  emit(Does.VectorBinary, 16, d, a, b, 0, opcode);
}

export function shiftLanes(opcode: Simd, d: Vector, a: Vector, count: u32): void {
  emit(Does.VectorShift, 16, d, a, 0, count, opcode);
}

export function extractLane(size: u32, d: Slot, source: Vector, lane: u32): Slot {
  emit(Does.VectorExtract, size, d, source, 0, 0, lane);
  return d;
}

export function insertLane(size: u32, d: Vector, into: Vector, lane: u32, value: Slot): void {
  emit(Does.VectorInsert, size, d, into, value, 0, lane);
}

/** For the next `shuffle`: a lane of `size` comes from `source`, counting through a's lanes and then b's. */
export function pickLane(size: u32, lane: u32, source: u32): void {
  for (let byte: u32 = 0; byte < size; byte++) store<u8>(LANES + lane * size + byte, source * size + byte);
}

export function shuffle(d: Vector, a: Vector, b: Vector): void {
  emit(Does.VectorShuffle, 16, d, a, b, intern(v128.load(LANES)));
}

/** d = a, but with the lanes of b whose bits are set in `lanes`. */
export function blend(size: u32, d: Vector, a: Vector, b: Vector, lanes: u32): void {
  const count: u32 = 16 / size;
  for (let lane: u32 = 0; lane < count; lane++) pickLane(size, lane, (lanes >> lane) & 1 ? count + lane : lane);
  shuffle(d, a, b);
}

/** d = the 16 bytes of a and then b that start at a byte, from 0 to 16. */
export function slide(d: Vector, a: Vector, b: Vector, start: u32): void {
  for (let byte: u32 = 0; byte < 16; byte++) pickLane(1, byte, start + byte);
  shuffle(d, a, b);
}

/** d = lanes of a and b in turn, from lane `first` on. */
export function interleave(size: u32, d: Vector, a: Vector, b: Vector, first: u32): void {
  const count: u32 = 16 / size;
  for (let lane: u32 = 0; lane < count; lane++) pickLane(size, lane, first + (lane >> 1) + (lane & 1) * count);
  shuffle(d, a, b);
}

/** d = every other lane of a and then of b, from lane `first` on. */
export function alternate(size: u32, d: Vector, a: Vector, b: Vector, first: u32): void {
  for (let lane: u32 = 0; lane < 16 / size; lane++) pickLane(size, lane, lane * 2 + first);
  shuffle(d, a, b);
}

/** An XMM register, or `size` bytes of memory in T0. */
export function readXmm(i: Instruction, size: u32): Vector {
  if (i.rm !== MEMORY) return i.rm;
  access(i, Does.VectorLoad, size, Vector.T0);
  return Vector.T0;
}

/** Using an MMX register fills the x87's stack. */
function mmx(register: u32): Vector {
  moveConstant(Slot.X87Stack, FULL_STACK);
  return Vector.X87 + (register & 7);
}

export function fromMmx(i: Instruction, operand: u32, temporary: Vector, size: u32 = 8): Vector {
  if (operand === MEMORY) access(i, Does.VectorLoad, size, temporary);
  else insertLane(8, temporary, mmx(operand), 1, Slot.Zero);
  return temporary;
}

export function toMmx(register: u32, value: Vector): void {
  emit(Does.VectorInsert, 8, mmx(register), value, Slot.Zero, MMX_EXPONENT, 1);
}

// Most integer instructions work on XMM registers with the prefix 66, and on MMX registers without.

export function isMmx(i: Instruction): bool {
  return i.prefix === Prefix.None;
}

export function widthOf(i: Instruction): u32 {
  return isMmx(i) ? 8 : 16;
}

/** Read this first, since it may fault. */
export function source(i: Instruction): Vector {
  return isMmx(i) ? fromMmx(i, i.rm, Vector.T0) : readXmm(i, 16);
}

/** The vector to change in place, before `writeBack`. */
export function target(i: Instruction, register: u32): Vector {
  return isMmx(i) ? fromMmx(i, register, Vector.T1) : register;
}

export function writeBack(i: Instruction, register: u32): void {
  if (isMmx(i)) toMmx(register, Vector.T1);
}

export function defineSse(opcode: u32, lower: Lowering, parameter: u32 = 0, has: Has = Has.Nothing): void {
  definePrefixed(Prefix.P66, opcode, Has.ModRm | has, lower, parameter);
}

/** Both forms: without a prefix (MMX, or single floats) and with 66. */
export function defineBoth(opcode: u32, lower: Lowering, parameter: u32 = 0, has: Has = Has.Nothing): void {
  definePrefixed(Prefix.None, opcode, Has.ModRm | has, lower, parameter);
  defineSse(opcode, lower, parameter, has);
}
