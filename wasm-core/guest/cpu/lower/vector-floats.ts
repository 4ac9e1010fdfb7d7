// Arithmetic, comparison and conversion of floats. The prefix chooses singles or doubles, packed or scalar.

import { define, definePrefixed, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { FlagsKind } from "../flags";
import { Does, Effect } from "../ir";
import { Exactly, redoFromInteger, redoLanes } from "../routines/exact-floats";
import {
  checkTruncation,
  dotProduct,
  reciprocal,
  roundByMode,
  roundingOpcode,
  truncateLanes,
} from "../routines/floats";
import { Simd } from "../simd";
import { Slot, Vector } from "../state";
import { callRoutine, callRoutineIf, emit, emitWith, extend, move, setFlags } from "./builder";
import { read } from "./operands";
import {
  alternate,
  binary,
  blend,
  copy,
  defineBoth,
  defineSse,
  extractLane,
  fromMmx,
  insertLane,
  readXmm,
  toMmx,
  unary,
} from "./vector-operands";

const ALL_LANES: u32 = 0b1111;

function isScalar(i: Instruction): bool {
  return i.prefix >= Prefix.PF3;
}

function laneSize(i: Instruction): u32 {
  return i.prefix === Prefix.None || i.prefix === Prefix.PF3 ? 4 : 8;
}

/** A parameter that holds the opcode for singles and the one for doubles. */
function either(singles: Simd, doubles: Simd): u32 {
  return singles | (doubles << 8);
}

function choose(opcodes: u32, size: u32): Simd {
  return size === 4 ? opcodes & 0xff : opcodes >> 8;
}

function operand(i: Instruction): Vector {
  return readXmm(i, isScalar(i) ? laneSize(i) : 16);
}

/** A scalar instruction computes every lane aside, and `keep` takes the lowest. */
function result(i: Instruction): Vector {
  return isScalar(i) ? Vector.T1 : i.reg;
}

function keep(i: Instruction, size: u32): void {
  if (isScalar(i)) blend(size, i.reg, i.reg, Vector.T1, 1);
}

/** Sets T4 to the bits, among `lanes`, of the lanes where a vector differs from `Vector.Directed`. */
function findUnusual(size: u32, vector: Vector, lanes: u32): Slot {
  binary(size === 4 ? Simd.F32NotEqual : Simd.F64NotEqual, Vector.T4, vector, Vector.Directed);
  emit(Does.VectorSigns, 8, Slot.T4, Vector.T4, 0, 0, size === 4 ? Simd.I32Signs : Simd.I64Signs);
  emitWith(Does.And, 4, Slot.T4, Slot.T4, lanes);
  return Slot.T4;
}

/** Follows Wasm's result in T1 with the exact one, in those lanes where they may differ or an exception is due. */
function makeExact(operation: Exactly, size: u32, a: Vector, b: Vector, lanes: u32): void {
  // A finite number less itself is zero.
  binary(size === 4 ? Simd.F32Sub : Simd.F64Sub, Vector.T4, Vector.T1, Vector.T1);
  callRoutineIf(findUnusual(size, Vector.T4, lanes), redoLanes, size, a, b, operation);
}

/** T1 = a op b. */
function calculate(operation: Exactly, size: u32, a: Vector, b: Vector, lanes: u32): void {
  if (operation === Exactly.Sqrt) unary(size === 4 ? Simd.F32Sqrt : Simd.F64Sqrt, Vector.T1, b);
  else binary((size === 4 ? Simd.F32Add : Simd.F64Add) + operation, Vector.T1, a, b);
  makeExact(operation, size, a, b, lanes);
}

function lanesOf(i: Instruction): u32 {
  return isScalar(i) ? 1 : ALL_LANES;
}

function keepExact(i: Instruction, size: u32): void {
  if (isScalar(i)) keep(i, size);
  else copy(i.reg, Vector.T1);
}

function arithmetic(i: Instruction): void {
  calculate(i.parameter, laneSize(i), i.reg, operand(i), lanesOf(i));
  keepExact(i, laneSize(i));
}

/** With its operands swapped, Wasm's pseudo-minimum gives the source on a tie or a NaN, as x86 does. */
function extreme(i: Instruction): void {
  binary(choose(i.parameter, laneSize(i)), result(i), operand(i), i.reg);
  keep(i, laneSize(i));
}

function estimate(i: Instruction): void {
  callRoutine(reciprocal, Effect.None, 4, result(i), operand(i), i.opcode === 0x52 ? 1 : 0);
  keep(i, 4);
}

/** The predicates are equal, less, less or equal and unordered, then their opposites. */
function compare(i: Instruction): void {
  const size = laneSize(i);
  const predicate = i.immediateByte & 3;
  const equal = size === 4 ? Simd.F32Equal : Simd.F64Equal;
  const b = operand(i);
  const d = result(i);
  if (predicate === 3) {
    binary(equal, Vector.T2, b, b);
    binary(equal, d, i.reg, i.reg);
    binary(Simd.And, d, d, Vector.T2);
  } else {
    const ordering =
      predicate === 1 ? either(Simd.F32Less, Simd.F64Less) : either(Simd.F32LessOrEqual, Simd.F64LessOrEqual);
    binary(predicate ? choose(ordering, size) : equal, d, i.reg, b);
  }
  if (((i.immediateByte & 4) !== 0) !== (predicate === 3)) unary(Simd.Not, d, d);
  keep(i, size);
}

function lowestLane(i: Instruction, size: u32): Slot {
  return i.rm === MEMORY ? read(i, MEMORY, size, Slot.T1) : extractLane(size, Slot.T1, i.rm, 0);
}

function compareToFlags(i: Instruction): void {
  const size = laneSize(i);
  const b = lowestLane(i, size);
  setFlags(FlagsKind.FloatCompare, size, extractLane(size, Slot.T0, i.reg, 0), b);
}

/** SSE3 marks singles with F2. */
function sse3LaneSize(i: Instruction): u32 {
  return i.prefix === Prefix.PF2 ? 4 : 8;
}

function horizontal(i: Instruction): void {
  const size = sse3LaneSize(i);
  const b = readXmm(i, 16);
  alternate(size, Vector.T2, i.reg, b, 0);
  alternate(size, Vector.T3, i.reg, b, 1);
  calculate(i.parameter, size, Vector.T2, Vector.T3, ALL_LANES);
  copy(i.reg, Vector.T1);
}

function addAndSubtract(i: Instruction): void {
  const size = sse3LaneSize(i);
  const b = readXmm(i, 16);
  calculate(Exactly.Sub, size, i.reg, b, 0b0101);
  copy(Vector.T2, Vector.T1);
  calculate(Exactly.Add, size, i.reg, b, 0b1010);
  blend(size, i.reg, Vector.T2, Vector.T1, 0b1010);
}

function dot(i: Instruction): void {
  callRoutine(dotProduct, Effect.None, i.parameter, i.reg, readXmm(i, 16), i.immediateByte);
}

function round(i: Instruction): void {
  const size: u32 = i.opcode & 1 ? 8 : 4;
  const scalar = (i.opcode & 2) !== 0;
  const from = readXmm(i, scalar ? size : 16);
  const d: Vector = scalar ? Vector.T1 : i.reg;
  if (i.immediateByte & 4) callRoutine(roundByMode, Effect.None, size, d, from);
  else unary(roundingOpcode(size, i.immediateByte & 3), d, from);
  if (scalar) blend(size, i.reg, i.reg, d, 1);
}

function changePrecision(i: Instruction): void {
  const size = 12 - laneSize(i);
  const from = i.prefix === Prefix.None ? readXmm(i, 8) : operand(i);
  unary(size === 8 ? Simd.F64FromF32 : Simd.F32FromF64, Vector.T1, from);
  makeExact(Exactly.Convert, size, from, from, lanesOf(i) & 0b11);
  keepExact(i, size);
}

function singlesFromIntegers(from: Vector, lanes: u32): void {
  unary(Simd.F32FromI32, Vector.T1, from);
  makeExact(Exactly.FromInteger, 4, from, from, lanes);
}

function fromInteger(i: Instruction): void {
  const size = laneSize(i);
  if (isScalar(i)) {
    extend(8, Slot.T0, read(i, i.rm, i.wideSize, Slot.T0), i.wideSize);
    emit(Does.IntegerToFloat, size, Slot.T1, Slot.T0, Slot.Zero);
    callRoutineIf(extractLane(4, Slot.T4, Vector.Directed, 0), redoFromInteger, size, Slot.T0, 0);
    insertLane(size, i.reg, i.reg, 0, Slot.T1);
  } else if (size === 8) {
    unary(Simd.F64FromI32, i.reg, fromMmx(i, i.rm, Vector.T0));
  } else {
    singlesFromIntegers(fromMmx(i, i.rm, Vector.T0), 0b11);
    blend(8, i.reg, i.reg, Vector.T1, 1);
  }
}

/** The floats, made whole by the current mode unless the conversion truncates. */
function rounded(from: Vector, size: u32, truncating: bool): Vector {
  if (truncating) return from;
  callRoutine(roundByMode, Effect.None, size, Vector.T0, from);
  return Vector.T0;
}

function toInteger(i: Instruction): void {
  const size = laneSize(i);
  const from = rounded(readXmm(i, isScalar(i) ? size : size * 2), size, i.opcode === 0x2c);
  if (isScalar(i)) {
    emit(Does.FloatToInteger, i.wideSize, Slot.T0, extractLane(size, Slot.T0, from, 0), Slot.Zero, 0, size);
    // Only the lowest integer is still negative when negated.
    emit(Does.Sub, i.wideSize, Slot.T4, Slot.Zero, Slot.T0);
    emit(Does.And, i.wideSize, Slot.T4, Slot.T4, Slot.T0);
    emitWith(Does.ShiftRight, i.wideSize, Slot.T4, Slot.T4, i.wideSize * 8 - 1);
    callRoutineIf(Slot.T4, checkTruncation, size, 0, from, i.wideSize);
    move(8, i.reg, Slot.T0);
  } else {
    callRoutine(truncateLanes, Effect.None, size, Vector.T0, from, 2);
    toMmx(i.reg, Vector.T0);
  }
}

/** The parameter is set for the forms that truncate. */
function toIntegerLanes(i: Instruction): void {
  const size: u32 = i.opcode === 0x5b ? 4 : 8;
  callRoutine(truncateLanes, Effect.None, size, i.reg, rounded(readXmm(i, 16), size, i.parameter !== 0), 16 / size);
}

function fromIntegerLanes(i: Instruction): void {
  if (i.opcode === 0x5b) {
    singlesFromIntegers(readXmm(i, 16), ALL_LANES);
    copy(i.reg, Vector.T1);
  } else {
    unary(Simd.F64FromI32, i.reg, readXmm(i, 8));
  }
}

export function defineVectorFloats(): void {
  define(0x0f58, Has.ModRm, arithmetic, Exactly.Add);
  define(0x0f59, Has.ModRm, arithmetic, Exactly.Mul);
  define(0x0f5c, Has.ModRm, arithmetic, Exactly.Sub);
  define(0x0f5e, Has.ModRm, arithmetic, Exactly.Div);
  define(0x0f5d, Has.ModRm, extreme, either(Simd.F32Min, Simd.F64Min));
  define(0x0f5f, Has.ModRm, extreme, either(Simd.F32Max, Simd.F64Max));
  define(0x0f51, Has.ModRm, arithmetic, Exactly.Sqrt);
  define(0x0fc2, Has.ModRm | Has.Imm8, compare);
  defineBoth(0x0f2e, compareToFlags);
  defineBoth(0x0f2f, compareToFlags);
  for (let opcode: u32 = 0x0f52; opcode <= 0x0f53; opcode++) {
    definePrefixed(Prefix.None, opcode, Has.ModRm, estimate);
    definePrefixed(Prefix.PF3, opcode, Has.ModRm, estimate);
  }
  for (let prefix = Prefix.P66; prefix <= Prefix.PF2; prefix += Prefix.PF2 - Prefix.P66) {
    definePrefixed(prefix, 0x0f7c, Has.ModRm, horizontal, Exactly.Add);
    definePrefixed(prefix, 0x0f7d, Has.ModRm, horizontal, Exactly.Sub);
    definePrefixed(prefix, 0x0fd0, Has.ModRm, addAndSubtract);
  }
  defineSse(0x0f3a40, dot, 4, Has.Imm8);
  defineSse(0x0f3a41, dot, 8, Has.Imm8);
  for (let opcode: u32 = 0x0f3a08; opcode < 0x0f3a0c; opcode++) defineSse(opcode, round, 0, Has.Imm8);

  define(0x0f5a, Has.ModRm, changePrecision);
  define(0x0f2a, Has.ModRm, fromInteger);
  define(0x0f2c, Has.ModRm, toInteger);
  define(0x0f2d, Has.ModRm, toInteger);
  definePrefixed(Prefix.None, 0x0f5b, Has.ModRm, fromIntegerLanes);
  definePrefixed(Prefix.PF3, 0x0fe6, Has.ModRm, fromIntegerLanes);
  definePrefixed(Prefix.P66, 0x0f5b, Has.ModRm, toIntegerLanes);
  definePrefixed(Prefix.PF3, 0x0f5b, Has.ModRm, toIntegerLanes, 1);
  definePrefixed(Prefix.PF2, 0x0fe6, Has.ModRm, toIntegerLanes);
  definePrefixed(Prefix.P66, 0x0fe6, Has.ModRm, toIntegerLanes, 1);
}
