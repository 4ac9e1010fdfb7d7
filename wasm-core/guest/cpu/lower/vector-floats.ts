// Arithmetic, comparison and conversion of floats. The prefix chooses singles or doubles, packed or scalar.

import { define, definePrefixed, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { FlagsKind } from "../flags";
import { Does, Effect } from "../ir";
import { dotProduct, reciprocal, roundByMode, roundingOpcode, truncateLanes } from "../routines/floats";
import { Simd } from "../simd";
import { Slot, Vector } from "../state";
import { callRoutine, emit, extend, setFlags } from "./builder";
import { read } from "./operands";
import {
  alternate,
  binary,
  blend,
  defineBoth,
  defineSse,
  extractLane,
  fromMmx,
  insertLane,
  readXmm,
  toMmx,
  unary,
} from "./vector-operands";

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

function arithmetic(i: Instruction): void {
  binary(choose(i.parameter, laneSize(i)), result(i), i.reg, operand(i));
  keep(i, laneSize(i));
}

/** With its operands swapped, Wasm's pseudo-minimum gives the source on a tie or a NaN, as x86 does. */
function extreme(i: Instruction): void {
  binary(choose(i.parameter, laneSize(i)), result(i), operand(i), i.reg);
  keep(i, laneSize(i));
}

function squareRoot(i: Instruction): void {
  unary(laneSize(i) === 4 ? Simd.F32Sqrt : Simd.F64Sqrt, result(i), operand(i));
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
  binary(choose(i.parameter, size), i.reg, Vector.T2, Vector.T3);
}

function addAndSubtract(i: Instruction): void {
  const size = sse3LaneSize(i);
  const b = readXmm(i, 16);
  binary(size === 4 ? Simd.F32Sub : Simd.F64Sub, Vector.T2, i.reg, b);
  binary(size === 4 ? Simd.F32Add : Simd.F64Add, Vector.T3, i.reg, b);
  blend(size, i.reg, Vector.T2, Vector.T3, 0b1010);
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
  const widening = laneSize(i) === 4;
  unary(widening ? Simd.F64FromF32 : Simd.F32FromF64, result(i), i.prefix === Prefix.None ? readXmm(i, 8) : operand(i));
  keep(i, widening ? 8 : 4);
}

function fromInteger(i: Instruction): void {
  const size = laneSize(i);
  if (isScalar(i)) {
    extend(8, Slot.T0, read(i, i.rm, i.wideSize, Slot.T0), i.wideSize);
    emit(Does.IntegerToFloat, size, Slot.T0, Slot.T0, Slot.Zero);
    insertLane(size, i.reg, i.reg, 0, Slot.T0);
  } else if (size === 8) {
    unary(Simd.F64FromI32, i.reg, fromMmx(i, i.rm, Vector.T0));
  } else {
    unary(Simd.F32FromI32, Vector.T0, fromMmx(i, i.rm, Vector.T0));
    blend(8, i.reg, i.reg, Vector.T0, 1);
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
    emit(Does.FloatToInteger, i.wideSize, i.reg, extractLane(size, Slot.T0, from, 0), Slot.Zero, 0, size);
  } else {
    callRoutine(truncateLanes, Effect.None, size, Vector.T0, from);
    toMmx(i.reg, Vector.T0);
  }
}

/** The parameter is set for the forms that truncate. */
function toIntegerLanes(i: Instruction): void {
  const size: u32 = i.opcode === 0x5b ? 4 : 8;
  callRoutine(truncateLanes, Effect.None, size, i.reg, rounded(readXmm(i, 16), size, i.parameter !== 0));
}

function fromIntegerLanes(i: Instruction): void {
  const singles = i.opcode === 0x5b;
  unary(singles ? Simd.F32FromI32 : Simd.F64FromI32, i.reg, readXmm(i, singles ? 16 : 8));
}

export function defineVectorFloats(): void {
  define(0x0f58, Has.ModRm, arithmetic, either(Simd.F32Add, Simd.F64Add));
  define(0x0f59, Has.ModRm, arithmetic, either(Simd.F32Mul, Simd.F64Mul));
  define(0x0f5c, Has.ModRm, arithmetic, either(Simd.F32Sub, Simd.F64Sub));
  define(0x0f5e, Has.ModRm, arithmetic, either(Simd.F32Div, Simd.F64Div));
  define(0x0f5d, Has.ModRm, extreme, either(Simd.F32Min, Simd.F64Min));
  define(0x0f5f, Has.ModRm, extreme, either(Simd.F32Max, Simd.F64Max));
  define(0x0f51, Has.ModRm, squareRoot);
  define(0x0fc2, Has.ModRm | Has.Imm8, compare);
  defineBoth(0x0f2e, compareToFlags);
  defineBoth(0x0f2f, compareToFlags);
  for (let opcode: u32 = 0x0f52; opcode <= 0x0f53; opcode++) {
    definePrefixed(Prefix.None, opcode, Has.ModRm, estimate);
    definePrefixed(Prefix.PF3, opcode, Has.ModRm, estimate);
  }
  for (let prefix = Prefix.P66; prefix <= Prefix.PF2; prefix += Prefix.PF2 - Prefix.P66) {
    definePrefixed(prefix, 0x0f7c, Has.ModRm, horizontal, either(Simd.F32Add, Simd.F64Add));
    definePrefixed(prefix, 0x0f7d, Has.ModRm, horizontal, either(Simd.F32Sub, Simd.F64Sub));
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
