// The instruction table: for each opcode and prefix, what bytes follow and how the instruction is lowered.

import { Instruction, Prefix } from "./instruction";

/** What follows an opcode, and how its operand size is chosen. */
export const enum Has {
  Nothing = 0,
  ModRm = 1,
  Imm8 = 2,
  Imm16 = 4,
  /** Of the operand size, but at most 4 bytes. */
  Imm = 8,
  /** Of the operand size. */
  FullImm = 16,
  /** An absolute address as the memory operand. */
  Offset = 32,
  /** `Imm`, for variants 0 and 1 only. */
  TestImm = 64,
  Imm32 = 128,
  ByteSize = 256,
  /** The size is 8 without REX.W. */
  StackSize = 512,
  /** ModRM must name memory, or a register. */
  OnlyMemory = 1024,
  OnlyRegister = 2048,
}

export type Lowering = (instruction: Instruction) => void;

export class Form {
  constructor(
    readonly has: Has,
    readonly lower: Lowering,
    readonly parameter: u32,
  ) {}
}

const forms = new StaticArray<Form | null>(4 * 256 * 4);

/** Opcodes are written as in the manuals: 0x01, 0x0f58, 0x0f3800, 0x0f3a0f. */
function rowOf(opcode: u32, prefix: Prefix): i32 {
  const escapes = opcode >> 8;
  const map: u32 = escapes === 0 ? 0 : escapes === 0x0f ? 1 : escapes === 0x0f38 ? 2 : 3;
  return (((map << 8) | (opcode & 0xff)) << 2) | prefix;
}

export function formOf(opcode: u32, prefix: Prefix): Form | null {
  return unchecked(forms[rowOf(opcode, prefix)]);
}

export function definePrefixed(prefix: Prefix, opcode: u32, has: Has, lower: Lowering, parameter: u32 = 0): void {
  forms[rowOf(opcode, prefix)] = new Form(has, lower, parameter);
}

/** An instruction that is the same under every prefix. */
export function define(opcode: u32, has: Has, lower: Lowering, parameter: u32 = 0): void {
  const row = rowOf(opcode, Prefix.None);
  forms.fill(new Form(has, lower, parameter), row, row + 4);
}

/** The byte form at an opcode, and the full-size form at the next. */
export function defineSizes(opcode: u32, has: Has, lower: Lowering, parameter: u32 = 0): void {
  define(opcode, has | Has.ByteSize, lower, parameter);
  define(opcode + 1, has, lower, parameter);
}

export function defineRange(first: u32, count: u32, has: Has, lower: Lowering): void {
  for (let opcode = first; opcode < first + count; opcode++) define(opcode, has, lower);
}
