// Arithmetic, logic and comparison on integer lanes.

import { Has } from "../decode/forms";
import { Instruction, Prefix } from "../decode/instruction";
import { Effect, Routine } from "../ir";
import {
  applySign,
  lowestWord,
  multiplyAddBytes,
  multiplyRounded,
  shiftByVector,
  slidingDifferences,
  sumDifferences,
  testVectors,
} from "../routines/lanes";
import { compareText } from "../routines/text";
import { Simd } from "../simd";
import { Vector } from "../state";
import { callRoutine, illegal } from "./builder";
import {
  alternate,
  binary,
  defineBoth,
  defineSse,
  interleave,
  isMmx,
  readXmm,
  shiftLanes,
  slide,
  source,
  target,
  unary,
  writeBack,
  zero,
} from "./vector-operands";

/** d = d op b, for the `Simd` opcode in the parameter. */
function combine(i: Instruction, d: Vector, b: Vector): void {
  if (i.parameter === <u32>Simd.AndNot) binary(Simd.AndNot, d, b, d);
  else if (i.parameter === <u32>Simd.Xor && d === b) zero(d);
  else binary(i.parameter, d, d, b);
}

function lanewise(i: Instruction): void {
  const b = source(i);
  combine(i, target(i, i.reg), b);
  writeBack(i, i.reg);
}

/** `andps` and its kin, which have no MMX form. */
function floatLogic(i: Instruction): void {
  combine(i, i.reg, readXmm(i, 16));
}

function absolute(i: Instruction): void {
  unary(i.parameter, isMmx(i) ? Vector.T1 : i.reg, source(i));
  writeBack(i, i.reg);
}

/** An instruction whose result is the target's lanes and then the source's. Two MMX registers make one vector. */
function joined(i: Instruction, d: Vector, b: Vector): Vector {
  if (!isMmx(i)) return b;
  interleave(8, d, d, b, 0);
  return d;
}

function narrow(i: Instruction): void {
  const b = source(i);
  const d = target(i, i.reg);
  binary(i.parameter, d, d, joined(i, d, b));
  writeBack(i, i.reg);
}

/** Combines neighbouring lanes. */
function horizontal(i: Instruction): void {
  const size: u32 = (i.opcode & 3) === 2 ? 4 : 2;
  let b = source(i);
  const d = target(i, i.reg);
  b = joined(i, d, b);
  alternate(size, Vector.T2, d, b, 0);
  alternate(size, Vector.T3, d, b, 1);
  binary(i.parameter, d, Vector.T2, Vector.T3);
  writeBack(i, i.reg);
}

/** `pmuludq` and `pmuldq`. */
function multiplyEven(i: Instruction): void {
  const b = source(i);
  const d = target(i, i.reg);
  alternate(4, Vector.T2, d, d, 0);
  alternate(4, Vector.T3, b, b, 0);
  binary(i.parameter, d, Vector.T2, Vector.T3);
  writeBack(i, i.reg);
}

/** `pmulhuw` and `pmulhw`. */
function multiplyHigh(i: Instruction): void {
  const signed = (i.opcode & 1) !== 0;
  const b = source(i);
  const d = target(i, i.reg);
  binary(signed ? Simd.I32MulLowSigned : Simd.I32MulLowUnsigned, Vector.T2, d, b);
  binary(signed ? Simd.I32MulHighSigned : Simd.I32MulHighUnsigned, Vector.T3, d, b);
  alternate(2, d, Vector.T2, Vector.T3, 1);
  writeBack(i, i.reg);
}

/** The shift of lanes of 2, 4 or 8 bytes (`width` 1 to 3) that an immediate shift's variant names. */
function shiftOpcode(width: u32, variant: u32): Simd {
  const left = width === 1 ? Simd.I16ShiftLeft : width === 2 ? Simd.I32ShiftLeft : Simd.I64ShiftLeft;
  return left + (variant === 6 ? 0 : variant === 4 ? 1 : 2);
}

function shiftByImmediate(i: Instruction): void {
  const width = i.opcode & 3;
  const variant = i.variant;
  const count = i.immediateByte;
  const wholeBytes = (variant & 3) === 3 && width === 3 && i.prefix === Prefix.P66;
  if (!wholeBytes && variant !== 2 && variant !== 6 && (variant !== 4 || width === 3)) {
    illegal(i);
    return;
  }
  const d = target(i, i.rm);
  const bits: u32 = 8 << width;
  if (wholeBytes && variant === 3) slide(d, d, zero(Vector.T0), min<u32>(count, 16));
  else if (wholeBytes) slide(d, zero(Vector.T0), d, 16 - min<u32>(count, 16));
  else if (count >= bits && variant !== 4) zero(d);
  else shiftLanes(shiftOpcode(width, variant), d, d, min(count, bits - 1));
  writeBack(i, i.rm);
}

/** The routine changes vector a by vector b. */
function byRoutine(i: Instruction, routine: Routine, size: u32, detail: u32, effects: Effect = Effect.None): void {
  const b = source(i);
  callRoutine(routine, effects, size, target(i, i.reg), b, detail, i.opcode);
  writeBack(i, i.reg);
}

function shiftByOperand(i: Instruction): void {
  const width = i.opcode & 3;
  byRoutine(i, shiftByVector, 1 << width, shiftOpcode(width, ((i.opcode >> 4) - 0xc) * 2));
}

function defineRoutines(): void {
  defineBoth(0x0ff6, (i: Instruction): void => byRoutine(i, sumDifferences, 0, 0));
  defineBoth(0x0f3804, (i: Instruction): void => byRoutine(i, multiplyAddBytes, 0, 0));
  defineBoth(0x0f380b, (i: Instruction): void => byRoutine(i, multiplyRounded, 0, 0));
  for (let step: u32 = 0; step < 3; step++) {
    defineBoth(0x0f3808 + step, (i: Instruction): void => byRoutine(i, applySign, i.parameter, 0), 1 << step);
  }
  defineSse(0x0f3817, (i: Instruction): void => byRoutine(i, testVectors, 0, 0, Effect.SetsFlags));
  defineSse(0x0f3841, (i: Instruction): void => byRoutine(i, lowestWord, 0, 0));
  defineSse(0x0f3a42, (i: Instruction): void => byRoutine(i, slidingDifferences, 0, i.immediateByte), 0, Has.Imm8);
  for (let opcode: u32 = 0x0f3a60; opcode < 0x0f3a64; opcode++) defineSse(opcode, text, 0, Has.Imm8);
}

function text(i: Instruction): void {
  byRoutine(i, compareText, i.wideSize, i.immediateByte, Effect.SetsFlags | Effect.Anything);
}

export function defineVectorIntegers(): void {
  defineBoth(0x0f64, lanewise, Simd.I8Greater);
  defineBoth(0x0f65, lanewise, Simd.I16Greater);
  defineBoth(0x0f66, lanewise, Simd.I32Greater);
  defineSse(0x0f3837, lanewise, Simd.I64Greater);
  defineBoth(0x0f74, lanewise, Simd.I8Equal);
  defineBoth(0x0f75, lanewise, Simd.I16Equal);
  defineBoth(0x0f76, lanewise, Simd.I32Equal);
  defineSse(0x0f3829, lanewise, Simd.I64Equal);

  defineBoth(0x0ffc, lanewise, Simd.I8Add);
  defineBoth(0x0ffd, lanewise, Simd.I16Add);
  defineBoth(0x0ffe, lanewise, Simd.I32Add);
  defineBoth(0x0fd4, lanewise, Simd.I64Add);
  defineBoth(0x0ff8, lanewise, Simd.I8Sub);
  defineBoth(0x0ff9, lanewise, Simd.I16Sub);
  defineBoth(0x0ffa, lanewise, Simd.I32Sub);
  defineBoth(0x0ffb, lanewise, Simd.I64Sub);
  defineBoth(0x0fec, lanewise, Simd.I8AddSigned);
  defineBoth(0x0fed, lanewise, Simd.I16AddSigned);
  defineBoth(0x0fdc, lanewise, Simd.I8AddUnsigned);
  defineBoth(0x0fdd, lanewise, Simd.I16AddUnsigned);
  defineBoth(0x0fe8, lanewise, Simd.I8SubSigned);
  defineBoth(0x0fe9, lanewise, Simd.I16SubSigned);
  defineBoth(0x0fd8, lanewise, Simd.I8SubUnsigned);
  defineBoth(0x0fd9, lanewise, Simd.I16SubUnsigned);
  defineBoth(0x0fe0, lanewise, Simd.I8Average);
  defineBoth(0x0fe3, lanewise, Simd.I16Average);
  defineBoth(0x0fd5, lanewise, Simd.I16Mul);
  defineSse(0x0f3840, lanewise, Simd.I32Mul);
  defineBoth(0x0ff5, lanewise, Simd.I32Dot);
  defineBoth(0x0fe4, multiplyHigh);
  defineBoth(0x0fe5, multiplyHigh);
  defineBoth(0x0ff4, multiplyEven, Simd.I64MulLowUnsigned);
  defineSse(0x0f3828, multiplyEven, Simd.I64MulLowSigned);

  defineSse(0x0f3838, lanewise, Simd.I8MinSigned);
  defineBoth(0x0fea, lanewise, Simd.I16MinSigned);
  defineSse(0x0f3839, lanewise, Simd.I32MinSigned);
  defineBoth(0x0fda, lanewise, Simd.I8MinUnsigned);
  defineSse(0x0f383a, lanewise, Simd.I16MinUnsigned);
  defineSse(0x0f383b, lanewise, Simd.I32MinUnsigned);
  defineSse(0x0f383c, lanewise, Simd.I8MaxSigned);
  defineBoth(0x0fee, lanewise, Simd.I16MaxSigned);
  defineSse(0x0f383d, lanewise, Simd.I32MaxSigned);
  defineBoth(0x0fde, lanewise, Simd.I8MaxUnsigned);
  defineSse(0x0f383e, lanewise, Simd.I16MaxUnsigned);
  defineSse(0x0f383f, lanewise, Simd.I32MaxUnsigned);
  defineBoth(0x0f381c, absolute, Simd.I8Abs);
  defineBoth(0x0f381d, absolute, Simd.I16Abs);
  defineBoth(0x0f381e, absolute, Simd.I32Abs);

  defineBoth(0x0fdb, lanewise, Simd.And);
  defineBoth(0x0fdf, lanewise, Simd.AndNot);
  defineBoth(0x0feb, lanewise, Simd.Or);
  defineBoth(0x0fef, lanewise, Simd.Xor);
  defineBoth(0x0f54, floatLogic, Simd.And);
  defineBoth(0x0f55, floatLogic, Simd.AndNot);
  defineBoth(0x0f56, floatLogic, Simd.Or);
  defineBoth(0x0f57, floatLogic, Simd.Xor);

  defineBoth(0x0f63, narrow, Simd.I8NarrowSigned);
  defineBoth(0x0f67, narrow, Simd.I8NarrowUnsigned);
  defineBoth(0x0f6b, narrow, Simd.I16NarrowSigned);
  defineSse(0x0f382b, narrow, Simd.I16NarrowUnsigned);
  defineBoth(0x0f3801, horizontal, Simd.I16Add);
  defineBoth(0x0f3802, horizontal, Simd.I32Add);
  defineBoth(0x0f3803, horizontal, Simd.I16AddSigned);
  defineBoth(0x0f3805, horizontal, Simd.I16Sub);
  defineBoth(0x0f3806, horizontal, Simd.I32Sub);
  defineBoth(0x0f3807, horizontal, Simd.I16SubSigned);

  for (let width: u32 = 1; width < 4; width++) {
    defineBoth(0x0f70 + width, shiftByImmediate, 0, Has.Imm8 | Has.OnlyRegister);
    defineBoth(0x0fd0 + width, shiftByOperand);
    if (width < 3) defineBoth(0x0fe0 + width, shiftByOperand);
    defineBoth(0x0ff0 + width, shiftByOperand);
  }
  defineRoutines();
}
