// Instructions that rearrange, choose or widen lanes.

import { definePrefixed, Has } from "../decode/forms";
import { Instruction, Prefix } from "../decode/instruction";
import { Simd } from "../simd";
import { Vector } from "../state";
import {
  binary,
  blend,
  constant,
  defineBoth,
  defineSse,
  fromMmx,
  interleave,
  isMmx,
  pickLane,
  readXmm,
  shiftLanes,
  shuffle,
  slide,
  source,
  target,
  unary,
  widthOf,
  writeBack,
  zero,
} from "./vector-operands";

/** Added to a lane size in a parameter: take the upper halves. */
const UPPER: u32 = 0x100;

function unpack(i: Instruction): void {
  const size = i.parameter & ~UPPER;
  const upper = (i.parameter & UPPER) !== 0;
  const b = isMmx(i) ? fromMmx(i, i.rm, Vector.T0, upper ? 8 : 4) : source(i);
  const d = target(i, i.reg);
  interleave(size, d, d, b, upper ? widthOf(i) / size / 2 : 0);
  writeBack(i, i.reg);
}

function unpackFloats(i: Instruction): void {
  const size: u32 = i.prefix === Prefix.None ? 4 : 8;
  interleave(size, i.reg, i.reg, readXmm(i, 16), i.opcode & 1 ? 8 / size : 0);
}

/** `pshufw`, `pshufd`, `pshufhw` and `pshuflw`: four lanes, each chosen by two bits. */
function permute(i: Instruction): void {
  const size: u32 = i.prefix === Prefix.P66 ? 4 : 2;
  const first: u32 = i.prefix === Prefix.PF3 ? 4 : 0;
  const from = source(i);
  for (let lane: u32 = 0; lane < 16 / size; lane++) pickLane(size, lane, lane);
  for (let lane: u32 = 0; lane < 4; lane++) pickLane(size, first + lane, first + ((i.immediateByte >> (lane * 2)) & 3));
  shuffle(isMmx(i) ? Vector.T1 : i.reg, from, from);
  writeBack(i, i.reg);
}

/** `shufps` and `shufpd`: the lower lanes come from the target, the upper from the source. */
function shuffleFloats(i: Instruction): void {
  const count: u32 = i.prefix === Prefix.None ? 4 : 2;
  for (let lane: u32 = 0; lane < count; lane++) {
    const choice = (i.immediateByte >> ((lane * count) / 2)) & (count - 1);
    pickLane(16 / count, lane, lane < count / 2 ? choice : count + choice);
  }
  shuffle(i.reg, i.reg, readXmm(i, 16));
}

/** `movsldup`, `movshdup` and `movddup`. */
function duplicate(i: Instruction): void {
  const size: u32 = i.prefix === Prefix.PF2 ? 8 : 4;
  const from = readXmm(i, size === 8 ? 8 : 16);
  for (let lane: u32 = 0; lane < 16 / size; lane++) pickLane(size, lane, (lane & ~1) + i.parameter);
  shuffle(i.reg, from, from);
}

function shuffleBytes(i: Instruction): void {
  binary(Simd.And, Vector.T2, source(i), constant(Vector.T2, i8x16.splat(<i8>(0x80 | (widthOf(i) - 1)))));
  const d = target(i, i.reg);
  binary(Simd.Swizzle, d, d, Vector.T2);
  writeBack(i, i.reg);
}

/** `palignr`. */
function alignRight(i: Instruction): void {
  const count = i.immediateByte;
  const low = source(i);
  const d = target(i, i.reg);
  if (isMmx(i)) {
    interleave(8, d, low, d, 0);
    slide(d, d, zero(Vector.T2), min<u32>(count, 16));
  } else if (count <= 16) {
    slide(d, low, d, count);
  } else {
    slide(d, d, zero(Vector.T2), min<u32>(count - 16, 16));
  }
  writeBack(i, i.reg);
}

function blendByImmediate(i: Instruction): void {
  blend(i.parameter, i.reg, i.reg, source(i), i.immediateByte);
}

/** By the top bit of each lane of XMM0. The parameter is the shift that spreads it. */
function blendByMask(i: Instruction): void {
  const from = source(i);
  // A Wasm shift takes its count modulo the lane's width.
  shiftLanes(i.parameter, Vector.T1, Vector.Xmm0, 63);
  binary(Simd.And, Vector.T2, from, Vector.T1);
  binary(Simd.AndNot, Vector.T1, i.reg, Vector.T1);
  binary(Simd.Or, i.reg, Vector.T1, Vector.T2);
}

/** `pmovsx` and `pmovzx`. The parameter holds the two lane sizes, a hexadecimal digit each. */
function widen(i: Instruction): void {
  const signed = i.opcode < 0x30;
  const to = i.parameter & 15;
  let size = i.parameter >> 4;
  let from = readXmm(i, (16 / to) * size);
  for (; size < to; size *= 2) {
    if (size === 1) unary(signed ? Simd.I16ExtendSigned : Simd.I16ExtendUnsigned, i.reg, from);
    else if (size === 2) unary(signed ? Simd.I32ExtendSigned : Simd.I32ExtendUnsigned, i.reg, from);
    else unary(signed ? Simd.I64ExtendSigned : Simd.I64ExtendUnsigned, i.reg, from);
    from = i.reg;
  }
}

export function defineVectorShuffles(): void {
  for (let step: u32 = 0; step < 3; step++) {
    defineBoth(0x0f60 + step, unpack, 1 << step);
    defineBoth(0x0f68 + step, unpack, (1 << step) | UPPER);
  }
  defineSse(0x0f6c, unpack, 8);
  defineSse(0x0f6d, unpack, 8 | UPPER);
  defineBoth(0x0f14, unpackFloats);
  defineBoth(0x0f15, unpackFloats);
  for (let prefix = Prefix.None; prefix <= Prefix.PF2; prefix++) {
    definePrefixed(prefix, 0x0f70, Has.ModRm | Has.Imm8, permute);
  }
  defineBoth(0x0fc6, shuffleFloats, 0, Has.Imm8);
  definePrefixed(Prefix.PF3, 0x0f12, Has.ModRm, duplicate, 0);
  definePrefixed(Prefix.PF3, 0x0f16, Has.ModRm, duplicate, 1);
  definePrefixed(Prefix.PF2, 0x0f12, Has.ModRm, duplicate, 0);
  defineBoth(0x0f3800, shuffleBytes);
  defineBoth(0x0f3a0f, alignRight, 0, Has.Imm8);
  defineSse(0x0f3a0c, blendByImmediate, 4, Has.Imm8);
  defineSse(0x0f3a0d, blendByImmediate, 8, Has.Imm8);
  defineSse(0x0f3a0e, blendByImmediate, 2, Has.Imm8);
  defineSse(0x0f3810, blendByMask, Simd.I8ShiftArithmetic);
  defineSse(0x0f3814, blendByMask, Simd.I32ShiftArithmetic);
  defineSse(0x0f3815, blendByMask, Simd.I64ShiftArithmetic);
  const sizes: u32[] = [0x12, 0x14, 0x18, 0x24, 0x28, 0x48];
  for (let index = 0; index < sizes.length; index++) {
    defineSse(0x0f3820 + index, widen, sizes[index]);
    defineSse(0x0f3830 + index, widen, sizes[index]);
  }
}
