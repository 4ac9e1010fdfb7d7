// Moves between vectors, memory and general registers.

import { definePrefixed, Has } from "../decode/forms";
import { Instruction, MEMORY, Prefix } from "../decode/instruction";
import { Does, Effect } from "../ir";
import { storeMasked } from "../routines/lanes";
import { Simd } from "../simd";
import { Slot, Vector } from "../state";
import { callRoutine, emit, moveConstant } from "./builder";
import { access, addressInSlot, read, write } from "./operands";
import {
  blend,
  copy,
  defineBoth,
  defineSse,
  extractLane,
  fromMmx,
  insertLane,
  isMmx,
  readXmm,
  source,
  target,
  toMmx,
  widthOf,
  writeBack,
  zero,
} from "./vector-operands";

function loadWhole(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorLoad, 16, i.reg);
  else copy(i.reg, i.rm);
}

function storeWhole(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorStore, 16, i.reg);
  else copy(i.rm, i.reg);
}

/** `movss` and `movsd`, whose size is the parameter. */
function loadScalar(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorLoad, i.parameter, i.reg);
  else blend(i.parameter, i.reg, i.reg, i.rm, 1);
}

function storeScalar(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorStore, i.parameter, i.reg);
  else blend(i.parameter, i.rm, i.rm, i.reg, 1);
}

/** `movlps`, `movhps`, `movhlps` and `movlhps`. The parameter is the half that is replaced or stored. */
function loadHalf(i: Instruction): void {
  const value = i.rm === MEMORY ? read(i, MEMORY, 8, Slot.T0) : extractLane(8, Slot.T0, i.rm, 1 - i.parameter);
  insertLane(8, i.reg, i.reg, i.parameter, value);
}

function storeHalf(i: Instruction): void {
  write(i, MEMORY, 8, extractLane(8, Slot.T0, i.reg, i.parameter));
}

function loadQuad(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorLoad, 8, i.reg);
  else blend(8, i.reg, zero(Vector.T0), i.rm, 1);
}

function storeQuad(i: Instruction): void {
  if (i.rm === MEMORY) access(i, Does.VectorStore, 8, i.reg);
  else blend(8, i.rm, zero(Vector.T0), i.reg, 1);
}

function loadMmx(i: Instruction): void {
  toMmx(i.reg, fromMmx(i, i.rm, Vector.T0));
}

function storeMmx(i: Instruction): void {
  fromMmx(i, i.reg, Vector.T0);
  if (i.rm === MEMORY) access(i, Does.VectorStore, 8, Vector.T0);
  else toMmx(i.rm, Vector.T0);
}

function mmxToXmm(i: Instruction): void {
  fromMmx(i, i.rm, i.reg);
}

function xmmToMmx(i: Instruction): void {
  toMmx(i.reg, i.rm);
}

function leaveMmx(_i: Instruction): void {
  moveConstant(Slot.X87Stack, 0);
}

/** `movd` and `movq` from a general register or memory. */
function fromGeneral(i: Instruction): void {
  const d: Vector = isMmx(i) ? Vector.T1 : i.reg;
  if (i.rm === MEMORY) access(i, Does.VectorLoad, i.wideSize, d);
  else insertLane(i.wideSize, d, zero(Vector.T0), 0, i.rm);
  writeBack(i, i.reg);
}

function toGeneral(i: Instruction): void {
  write(i, i.rm, i.wideSize, extractLane(i.wideSize, Slot.T0, target(i, i.reg), 0));
}

/** The parameter, where 4 stands for 8 too under REX.W. */
function laneSize(i: Instruction): u32 {
  return i.parameter === 4 && i.opcode !== 0x17 ? i.wideSize : i.parameter;
}

function laneNumber(i: Instruction): u32 {
  return i.immediateByte % (widthOf(i) / laneSize(i));
}

function insert(i: Instruction): void {
  const size = laneSize(i);
  const value: Slot = i.rm === MEMORY ? read(i, MEMORY, size, Slot.T0) : i.rm;
  const d = target(i, i.reg);
  insertLane(size, d, d, laneNumber(i), value);
  writeBack(i, i.reg);
}

function extractToRm(i: Instruction): void {
  const size = laneSize(i);
  write(i, i.rm, i.rm === MEMORY ? size : 8, extractLane(size, Slot.T0, i.reg, laneNumber(i)));
}

function extractToRegister(i: Instruction): void {
  extractLane(2, i.reg, source(i), laneNumber(i));
}

/** `insertps`. */
function insertFloat(i: Instruction): void {
  const control = i.immediateByte;
  const value = i.rm === MEMORY ? read(i, MEMORY, 4, Slot.T0) : extractLane(4, Slot.T0, i.rm, control >> 6);
  insertLane(4, i.reg, i.reg, (control >> 4) & 3, value);
  if (control & 15) blend(4, i.reg, i.reg, zero(Vector.T0), control & 15);
}

function byteSigns(i: Instruction): void {
  emit(Does.VectorSigns, 8, i.reg, source(i), 0, 0, Simd.I8Signs);
}

function floatSigns(i: Instruction): void {
  emit(Does.VectorSigns, 8, i.reg, readXmm(i, 16), 0, 0, i.prefix === Prefix.None ? Simd.I32Signs : Simd.I64Signs);
}

function maskedStore(i: Instruction): void {
  const mask = source(i);
  i.base = Slot.Rdi;
  const address = addressInSlot(i);
  callRoutine(storeMasked, Effect.Anything, 0, target(i, i.reg), mask, address);
}

export function defineVectorMoves(): void {
  defineBoth(0x0f10, loadWhole);
  defineBoth(0x0f28, loadWhole);
  defineBoth(0x0f11, storeWhole);
  defineBoth(0x0f29, storeWhole);
  defineBoth(0x0f2b, storeWhole, 0, Has.OnlyMemory);
  defineSse(0x0f6f, loadWhole);
  defineSse(0x0f7f, storeWhole);
  defineSse(0x0fe7, storeWhole, 0, Has.OnlyMemory);
  defineSse(0x0f382a, loadWhole, 0, Has.OnlyMemory);
  definePrefixed(Prefix.PF3, 0x0f6f, Has.ModRm, loadWhole);
  definePrefixed(Prefix.PF3, 0x0f7f, Has.ModRm, storeWhole);
  definePrefixed(Prefix.PF2, 0x0ff0, Has.ModRm | Has.OnlyMemory, loadWhole);
  definePrefixed(Prefix.PF3, 0x0f10, Has.ModRm, loadScalar, 4);
  definePrefixed(Prefix.PF2, 0x0f10, Has.ModRm, loadScalar, 8);
  definePrefixed(Prefix.PF3, 0x0f11, Has.ModRm, storeScalar, 4);
  definePrefixed(Prefix.PF2, 0x0f11, Has.ModRm, storeScalar, 8);
  for (let half: u32 = 0; half < 2; half++) {
    definePrefixed(Prefix.None, 0x0f12 + half * 4, Has.ModRm, loadHalf, half);
    defineSse(0x0f12 + half * 4, loadHalf, half, Has.OnlyMemory);
    defineBoth(0x0f13 + half * 4, storeHalf, half, Has.OnlyMemory);
  }
  definePrefixed(Prefix.PF3, 0x0f7e, Has.ModRm, loadQuad);
  defineSse(0x0fd6, storeQuad);

  definePrefixed(Prefix.None, 0x0f6f, Has.ModRm, loadMmx);
  definePrefixed(Prefix.None, 0x0f7f, Has.ModRm, storeMmx);
  definePrefixed(Prefix.None, 0x0fe7, Has.ModRm | Has.OnlyMemory, storeMmx);
  definePrefixed(Prefix.PF3, 0x0fd6, Has.ModRm | Has.OnlyRegister, mmxToXmm);
  definePrefixed(Prefix.PF2, 0x0fd6, Has.ModRm | Has.OnlyRegister, xmmToMmx);
  definePrefixed(Prefix.None, 0x0f77, Has.Nothing, leaveMmx);

  defineBoth(0x0f6e, fromGeneral);
  defineBoth(0x0f7e, toGeneral);
  defineBoth(0x0fc4, insert, 2, Has.Imm8);
  defineSse(0x0f3a20, insert, 1, Has.Imm8);
  defineSse(0x0f3a22, insert, 4, Has.Imm8);
  defineSse(0x0f3a21, insertFloat, 0, Has.Imm8);
  defineBoth(0x0fc5, extractToRegister, 2, Has.Imm8 | Has.OnlyRegister);
  defineSse(0x0f3a14, extractToRm, 1, Has.Imm8);
  defineSse(0x0f3a15, extractToRm, 2, Has.Imm8);
  defineSse(0x0f3a16, extractToRm, 4, Has.Imm8);
  defineSse(0x0f3a17, extractToRm, 4, Has.Imm8);
  defineBoth(0x0fd7, byteSigns, 0, Has.OnlyRegister);
  defineBoth(0x0f50, floatSigns, 0, Has.OnlyRegister);
  defineBoth(0x0ff7, maskedStore, 0, Has.OnlyRegister);
}
