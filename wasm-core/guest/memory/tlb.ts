// The software TLB of the running address space, which interpreted and translated code read directly.
//
// An entry holds the guest address at which its page ends, and the distance from guest to host addresses. When the
// next page's frame is adjacent, the end covers that page too, so one check can serve several nearby accesses.

import { PAGE_BITS, PAGE_BYTES } from "./frames";

/** Enough for a guest's default memory. The host gives room only to the parts that are used. */
const ENTRY_COUNT: u32 = 1 << 18;
const ENTRY_BITS: u32 = 4;
const TABLE_BYTES: u32 = ENTRY_COUNT << ENTRY_BITS;

export const READ_TLB: usize = memory.data(TABLE_BYTES, 64);
export const WRITE_TLB: usize = memory.data(TABLE_BYTES, 64);
/** An address's entry is at `(address >> TLB_SHIFT) & TLB_MASK` in either table. */
export const TLB_SHIFT: u32 = PAGE_BITS - ENTRY_BITS;
export const TLB_MASK: u32 = (ENTRY_COUNT - 1) << ENTRY_BITS;
export const TLB_END_OFFSET: usize = 0;
export const TLB_DELTA_OFFSET: usize = 8;
/** An access hits when its last byte is at most this far below the entry's end. Other pages are 1 GiB away. */
export const TLB_REACH_BYTES: u32 = 2 * PAGE_BYTES;

/** The entries in use, so that a flush costs only as much as was filled. */
const FILLED: usize = memory.data(ENTRY_COUNT * 4, 16);
const TLB_LISTED_OFFSET: usize = 12;
let filledCount: u32 = 0;

// A zeroed entry ends at address 0, which the topmost pages would take for a hit.
for (let page: u32 = ENTRY_COUNT - 4; page < ENTRY_COUNT; page++) forgetEntry(page << ENTRY_BITS);

function entryOf(address: u64): u32 {
  return (<u32>address >> TLB_SHIFT) & TLB_MASK;
}

/** An end that no address with this entry is near. */
function noEnd(entry: u32): u64 {
  return (<u64>(entry ^ (TABLE_BYTES >> 1))) << TLB_SHIFT;
}

function forgetEntry(entry: u32): void {
  store<u64>(READ_TLB + entry, noEnd(entry), TLB_END_OFFSET);
  store<u64>(WRITE_TLB + entry, noEnd(entry), TLB_END_OFFSET);
}

export class Tlb {
  /** The host address of `sizeBytes` at a guest address, or 0 on a miss. */
  @inline
  static lookUp(table: usize, address: u64, sizeBytes: u32): usize {
    const entry = table + entryOf(address);
    const room = load<u64>(entry, TLB_END_OFFSET) - address - sizeBytes;
    return room < TLB_REACH_BYTES ? <usize>address + load<usize>(entry, TLB_DELTA_OFFSET) : 0;
  }

  static fill(table: usize, page: u64, frame: usize, pageCount: u32): void {
    const address = page << PAGE_BITS;
    const entry = entryOf(address);
    if (!load<bool>(READ_TLB + entry, TLB_LISTED_OFFSET)) {
      store<bool>(READ_TLB + entry, true, TLB_LISTED_OFFSET);
      store<u32>(FILLED + filledCount++ * 4, entry);
    }
    store<u64>(table + entry, address + pageCount * PAGE_BYTES, TLB_END_OFFSET);
    store<usize>(table + entry, frame - <usize>address, TLB_DELTA_OFFSET);
  }

  /** Forgets pages from `first` up to `end`, and the page before them, whose entry may reach into the first. */
  static forget(first: u64, end: u64): void {
    if (end - first > filledCount) Tlb.flush();
    else for (let page = first - 1; page !== end; page++) forgetEntry(entryOf(page << PAGE_BITS));
  }

  static flush(): void {
    for (let index: u32 = 0; index < filledCount; index++) {
      const entry = load<u32>(FILLED + index * 4);
      forgetEntry(entry);
      store<bool>(READ_TLB + entry, false, TLB_LISTED_OFFSET);
    }
    filledCount = 0;
  }
}
