// What the translator knows at one point of a function. It is copied at a branch, and starts empty at a label.

import { Slot } from "../state";
import { GROUP_COUNT } from "./function";

/** A value as a sum: some unknown, numbered so that equal ones can be told, and a constant. Unknown 0 is zero. */
@unmanaged
export class Sum {
  offset: i64;
  unknown: u32;
}

/** A range of guest memory, relative to one address expression, that has passed its TLB check. */
@unmanaged
export class Group {
  /** Stands for the expression; see `Note`. */
  key: u64;
  low: i64;
  high: i64;
  isValid: bool;
  isWritable: bool;
  /** When it was last used, in accesses. */
  usedAt: u32;
}

/** An operand of the flags that are still to be stored. */
@unmanaged
export class FlagOperand {
  constant: i64;
  /** The slot whose local holds it, `Slot.Zero` for the constant, or `OWN_LOCAL`. */
  slot: u32;
}

export const OWN_LOCAL: u32 = 0xff;
const SUM_BYTES: u32 = 16;
const GROUP_BYTES: u32 = 32;
const OPERAND_BYTES: u32 = 16;
const SUMS_OFFSET: u32 = 32;
const GROUPS_OFFSET: u32 = SUMS_OFFSET + Slot.Count * SUM_BYTES;
const OPERANDS_OFFSET: u32 = GROUPS_OFFSET + GROUP_COUNT * GROUP_BYTES;
const KNOWLEDGE_BYTES: u32 = OPERANDS_OFFSET + 3 * OPERAND_BYTES;
/** More than a region has blocks. */
const NESTING_LIMIT: u32 = 256;
const STACK: usize = memory.data(KNOWLEDGE_BYTES * NESTING_LIMIT, 16);

@unmanaged
export class Knowledge {
  /** A bit for each register, slots first and then vectors: its local holds its value, and memory may not yet. */
  cached: u64;
  unstored: u64;
  /** The operation that last set the flags is known, and whether memory has its record yet. */
  hasFlags: bool;
  flagsStored: bool;
  flagsKind: u8;
  flagsSize: u8;

  sum(slot: u32): Sum {
    return changetype<Sum>(changetype<usize>(this) + SUMS_OFFSET + slot * SUM_BYTES);
  }

  group(index: u32): Group {
    return changetype<Group>(changetype<usize>(this) + GROUPS_OFFSET + index * GROUP_BYTES);
  }

  flagOperand(index: u32): FlagOperand {
    return changetype<FlagOperand>(changetype<usize>(this) + OPERANDS_OFFSET + index * OPERAND_BYTES);
  }
}

export let known: Knowledge = changetype<Knowledge>(STACK);
let lastUnknown: u32 = 0;

export function beginKnowledge(): void {
  known = changetype<Knowledge>(STACK);
  lastUnknown = 0;
}

export function forgetValue(slot: u32): void {
  known.sum(slot).unknown = ++lastUnknown;
  known.sum(slot).offset = 0;
}

export function forgetValues(): void {
  for (let slot: u32 = 0; slot < <u32>Slot.Count; slot++) if (slot !== <u32>Slot.Zero) forgetValue(slot);
}

export function forgetGroups(): void {
  for (let index: u32 = 0; index < GROUP_COUNT; index++) known.group(index).isValid = false;
}

export function forgetAll(): void {
  memory.fill(changetype<usize>(known), 0, KNOWLEDGE_BYTES);
  forgetValues();
}

/** Starts a side path. What it learns is forgotten, so one that comes back must restore what the main one knew. */
export function enterSidePath(): void {
  const copy = changetype<usize>(known) + KNOWLEDGE_BYTES;
  memory.copy(copy, changetype<usize>(known), KNOWLEDGE_BYTES);
  known = changetype<Knowledge>(copy);
}

export function leaveSidePath(): void {
  known = changetype<Knowledge>(changetype<usize>(known) - KNOWLEDGE_BYTES);
}
