// One decoded instruction.

import { Slot } from "../state";

/** As an operand's number: the instruction's memory operand, not a register. */
export const MEMORY: u32 = 0xff;

/** The prefix that selects among vector instructions with one opcode. The last two also repeat string instructions. */
export const enum Prefix {
  None,
  P66,
  PF3,
  PF2,
}

export class Instruction {
  address: u64 = 0;
  /** The address of the instruction after it. */
  end: u64 = 0;
  /** Its last opcode byte. */
  opcode: u32 = 0;
  prefix: Prefix = Prefix.None;
  /** The operand size in bytes. */
  size: u32 = 0;
  hasRex: bool = false;
  rexW: bool = false;
  shortAddress: bool = false;
  /** `FsBase`, `GsBase` or `Zero`. */
  segment: Slot = Slot.Zero;

  modrm: u32 = 0;
  /** The register that ModRM's middle field names, or the opcode's low bits where there is no ModRM. */
  reg: u32 = 0;
  /** A register or `MEMORY`. */
  rm: u32 = 0;
  base: Slot = Slot.Zero;
  index: Slot = Slot.Zero;
  scale: u32 = 0;
  displacement: i64 = 0;
  /** Sign-extended. */
  immediate: i64 = 0;
  /** What the instruction's row in the table gives its lowering. */
  parameter: u32 = 0;

  /** ModRM's middle field, where it extends the opcode. */
  get variant(): u32 {
    return this.reg & 7;
  }

  get immediateByte(): u32 {
    return <u32>this.immediate & 0xff;
  }

  /** 8 with REX.W, else 4: the size of a general register beside a vector instruction. */
  get wideSize(): u32 {
    return this.rexW ? 8 : 4;
  }
}
