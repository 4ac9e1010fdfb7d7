// A basic block: a guest address, its operations once lowered, and how to enter it.

import { Op } from "../ir";

/** Blocks are aligned to this, so the low bits of a block's address can say which entry of a region it is. */
export const BLOCK_BYTES: u32 = 64;

/**
 * Runs guest code from an entry until the guest returns, and gives the address that it returned to; or gives 0 when
 * `Run.stopping`. `depth` counts down the nested calls that are still allowed.
 */
export type Runner = (entry: usize, depth: i32) => u64;

/** Where to go for a block: the index of a `Runner` in the function table, and what to pass it. */
@unmanaged
export class Link {
  runner: u32;
  entry: usize;
}

export const enum Heat {
  Counting,
  /** Hot, and waiting for the next module. */
  Queued,
  Translated,
}

@unmanaged
export class Block extends Link {
  address: u64;
  /** Null until it is lowered. After the last operation comes the block's own address. */
  ops: Op | null;
  /** For a computed jump or call, the target in this unit that leads the vote. */
  taken: Block | null;
  next: Block | null;
  /** Its `Unit`, which outlives it. */
  unit: usize;
  /** The next block in its bucket of the unit's index. */
  chained: Block | null;
  /** How often it has been interpreted, and at what count the translator wants to hear of it. */
  runs: u32;
  hotAt: u32;
  /** The status flags that it reads before writing them, and those that it writes. */
  flagsRead: u16;
  flagsWritten: u16;
  /** By how many that target leads all others together. */
  lead: u16;
  /** A call has gone here. */
  isCallee: bool;
  instructionCount: u8;
  heat: u8;
  /** What its last operation does. */
  ending: u8;
  /** Its place in the region that is being formed, if `visit` is that region's number. */
  member: u16;
  visit: u32;
}

export function blockOfEntry(entry: usize): Block {
  return changetype<Block>(entry & ~(BLOCK_BYTES - 1));
}

export function lastOp(from: Op): Op {
  let op = from;
  while (!op.endsBlock) op = op.following;
  return op;
}

export function blockOfOp(op: Op): Block {
  return load<Block>(changetype<usize>(lastOp(op).following));
}
