// The running process's recent targets of computed jumps and calls. Translated code reads it directly.

import { Block, blockOfEntry, Link } from "./block";

const ENTRY_COUNT_BITS: u32 = 14;
const ENTRY_BITS: u32 = 4;

@unmanaged
export class CachedJump extends Link {
  address: u64;
}

/** An address's entry is at `((address * JUMP_HASH) >> JUMP_SHIFT) & JUMP_MASK`, in 32 bits. */
export const JUMP_CACHE: usize = memory.data(1 << (ENTRY_COUNT_BITS + ENTRY_BITS), 64);
export const JUMP_HASH: u32 = 0x9e3779b1;
export const JUMP_SHIFT: u32 = 32 - ENTRY_COUNT_BITS - ENTRY_BITS;
export const JUMP_MASK: u32 = ((1 << ENTRY_COUNT_BITS) - 1) << ENTRY_BITS;

/** The entries in use, so that a flush costs only as much as was filled. */
const FILLED: usize = memory.data(4 << ENTRY_COUNT_BITS, 16);
let filledCount: u32 = 0;

function entryOf(address: u64): CachedJump {
  return changetype<CachedJump>(JUMP_CACHE + (((<u32>address * JUMP_HASH) >> JUMP_SHIFT) & JUMP_MASK));
}

/** An empty entry holds an address that cannot hash to it: 0, except in the entry for 0. */
function markEmpty(entry: CachedJump): void {
  entry.entry = 0;
  entry.address = entry === entryOf(0) ? 1 : 0;
}
markEmpty(entryOf(0));

export class JumpCache {
  @inline
  static find(address: u64): Block | null {
    const entry = entryOf(address);
    return entry.address === address ? blockOfEntry(entry.entry) : null;
  }

  static add(block: Block): void {
    const entry = entryOf(block.address);
    if (!entry.entry) store<CachedJump>(FILLED + filledCount++ * 4, entry);
    entry.address = block.address;
    entry.runner = block.runner;
    entry.entry = block.entry;
  }

  /** The block is now entered another way. */
  static update(block: Block): void {
    if (JumpCache.find(block.address) === block) JumpCache.add(block);
  }

  static flush(): void {
    while (filledCount) markEmpty(load<CachedJump>(FILLED + --filledCount * 4));
  }
}
