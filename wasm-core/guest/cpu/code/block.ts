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
  /** An entry of a region that waits to be compiled. */
  Queued,
  Translated,
}

@unmanaged
export class Block extends Link {
  address: u64;
  /** Null until it is lowered. After the last operation comes the block's own address. */
  ops: Op | null;
  taken: Block | null;
  next: Block | null;
  /** Its `Unit`, which outlives it. */
  unit: usize;
  /** The next block in its bucket of the unit's index. */
  chained: Block | null;
  runs: u32;
  /** The status flags that it reads before writing them, and those that it writes. */
  flagsRead: u16;
  flagsWritten: u16;
  instructionCount: u8;
  heat: u8;
  /** The translator's working notes, good while `visit` is the number of the region that it is forming. */
  predecessors: u8;
  isEntry: bool;
  visit: u32;
  label: u32;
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
