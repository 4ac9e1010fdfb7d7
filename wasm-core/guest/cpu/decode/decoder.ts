// Reads one instruction's bytes, as the table describes them.

import { signExtend } from "../ir";
import { Slot } from "../state";
import { Form, formOf, Has } from "./forms";
import { Instruction, MEMORY, Prefix } from "./instruction";

export const LONGEST_INSTRUCTION_BYTES: u32 = 15;
/** How much the decoder may look at, however long the instruction turns out to be. */
export const DECODER_WINDOW_BYTES: u32 = 48;

const REX_B: u32 = 1;
const REX_X: u32 = 2;
const REX_R: u32 = 4;
const REX_W: u32 = 8;

let cursor: usize = 0;
let rex: u32 = 0;

function nextByte(): u32 {
  return load<u8>(cursor++);
}

function nextSigned(sizeBytes: u32): i64 {
  const value = signExtend(load<u64>(cursor), sizeBytes);
  cursor += sizeBytes;
  return value;
}

function extended(field: u32, rexBit: u32): u32 {
  return (field & 7) | (rex & rexBit ? 8 : 0);
}

/** Returns whether the operand is relative to the next instruction. */
function readModRm(into: Instruction): bool {
  const modrm = nextByte();
  const mode = modrm >> 6;
  into.modrm = modrm;
  into.reg = extended(modrm >> 3, REX_R);
  if (mode === 3) {
    into.rm = extended(modrm, REX_B);
    return false;
  }
  let base = modrm & 7;
  const hasSib = base === 4;
  if (hasSib) {
    const sib = nextByte();
    const index = extended(sib >> 3, REX_X);
    if (index !== <u32>Slot.Rsp) {
      into.index = index;
      into.scale = sib >> 6;
    }
    base = sib & 7;
  }
  if (mode === 0 && base === 5) {
    into.displacement = nextSigned(4);
    return !hasSib;
  }
  into.base = extended(base, REX_B);
  if (mode) into.displacement = nextSigned(mode === 1 ? 1 : 4);
  return false;
}

function immediateBytes(has: Has, instruction: Instruction): u32 {
  if (has & Has.Imm || (has & Has.TestImm && instruction.variant < 2)) return min<u32>(instruction.size, 4);
  if (has & Has.FullImm) return instruction.size;
  return (has & Has.Imm8 ? 1 : 0) + (has & Has.Imm16 ? 2 : 0) + (has & Has.Imm32 ? 4 : 0);
}

/** Decodes the bytes at a host address, which the guest has at `address`. Null means there is no such instruction. */
export function decode(bytes: usize, address: u64, into: Instruction): Form | null {
  cursor = bytes;
  rex = 0;
  into.address = address;
  into.prefix = Prefix.None;
  into.segment = into.base = into.index = Slot.Zero;
  into.shortAddress = false;
  into.scale = 0;
  into.displacement = into.immediate = 0;
  into.rm = MEMORY;

  let shortOperand = false;
  let opcode = nextByte();
  for (; cursor - bytes <= LONGEST_INSTRUCTION_BYTES; opcode = nextByte()) {
    if (opcode >> 4 === 4) {
      rex = opcode;
      continue;
    }
    if (opcode === 0x66) shortOperand = true;
    else if (opcode === 0xf3) into.prefix = Prefix.PF3;
    else if (opcode === 0xf2) into.prefix = Prefix.PF2;
    else if (opcode === 0x67) into.shortAddress = true;
    else if (opcode === 0x64) into.segment = Slot.FsBase;
    else if (opcode === 0x65) into.segment = Slot.GsBase;
    // `lock` changes nothing where threads take turns, and the four old segments are flat.
    else if (opcode !== 0xf0 && (opcode & 0xe7) !== 0x26) break;
    rex = 0;
  }
  if (opcode === 0x0f) opcode = 0x0f00 | nextByte();
  if (opcode === 0x0f38 || opcode === 0x0f3a) opcode = (opcode << 8) | nextByte();
  if (shortOperand && into.prefix === Prefix.None) into.prefix = Prefix.P66;
  into.opcode = opcode & 0xff;
  into.end = address + (cursor - bytes);

  const form = formOf(opcode, into.prefix);
  if (!form) return null;
  const has = form.has;
  into.parameter = form.parameter;
  into.hasRex = rex !== 0;
  into.rexW = (rex & REX_W) !== 0;
  into.size = has & Has.ByteSize ? 1 : into.rexW ? 8 : shortOperand ? 2 : has & Has.StackSize ? 8 : 4;
  into.reg = extended(opcode, REX_B);
  const relative = has & Has.ModRm ? readModRm(into) : false;
  if (has & Has.Offset) into.displacement = nextSigned(into.shortAddress ? 4 : 8);
  const immediateSize = immediateBytes(has, into);
  if (immediateSize) into.immediate = nextSigned(immediateSize);
  into.end = address + (cursor - bytes);
  if (relative) into.displacement += into.end;

  if (has & (into.rm === MEMORY ? Has.OnlyRegister : Has.OnlyMemory)) return null;
  return cursor - bytes > LONGEST_INSTRUCTION_BYTES ? null : form;
}
