// A sparse map from page numbers to frames. It holds one count on each frame, until `clear`.

import { allocateDirtyFrame, isSharedFrame, PAGE_BYTES, releaseFrame, retainFrame } from "./frames";

const LEAF_BITS: u64 = 8;
const LEAF_PAGES: u32 = 1 << (<u32>LEAF_BITS);
const LEAF_BYTES: usize = LEAF_PAGES * 4;

export class FrameTable {
  /** Sorted leaf numbers, and each one's array of frames. */
  private numbers: u64[] = [];
  private leaves: usize[] = [];
  private recentNumber: u64 = u64.MAX_VALUE;
  private recentLeaf: usize = 0;

  /** The page's frame, or 0. */
  get(page: u64): usize {
    const slot = this.slotOf(page, false);
    return slot ? load<usize>(slot) : 0;
  }

  /** Takes over the caller's count on the frame, and releases the one it replaces. */
  set(page: u64, frame: usize): void {
    const slot = this.slotOf(page, true);
    const old = load<usize>(slot);
    store<usize>(slot, frame);
    if (old) releaseFrame(old);
  }

  /** Gives the page a copy of `source` that no other table holds. Returns it, or 0 at the memory limit. */
  setCopy(page: u64, source: usize): usize {
    const frame = allocateDirtyFrame();
    if (!frame) return 0;
    memory.copy(frame, source, PAGE_BYTES);
    this.set(page, frame);
    return frame;
  }

  /** The frame of a present page, copied first if another table holds it too; 0 at the memory limit. */
  own(page: u64): usize {
    const frame = this.get(page);
    return isSharedFrame(frame) ? this.setCopy(page, frame) : frame;
  }

  /** Releases the frames of pages from `first` up to, not including, `end`. */
  clear(first: u64 = 0, end: u64 = u64.MAX_VALUE): void {
    let at = this.search(first >> LEAF_BITS);
    while (at < this.numbers.length && this.numbers[at] << LEAF_BITS < end) {
      const base = this.numbers[at] << LEAF_BITS;
      const leaf = this.leaves[at];
      const from = <u32>(max(first, base) - base);
      const to = <u32>min<u64>(end - base, LEAF_PAGES);
      for (let slot = leaf + from * 4; slot < leaf + to * 4; slot += 4) {
        const frame = load<usize>(slot);
        if (!frame) continue;
        releaseFrame(frame);
        store<usize>(slot, 0);
      }
      if (to - from < LEAF_PAGES) {
        at++;
        continue;
      }
      heap.free(leaf);
      this.numbers.splice(at, 1);
      this.leaves.splice(at, 1);
      this.recentNumber = u64.MAX_VALUE;
    }
  }

  /** Shares the frames of pages from `first` up to `end` with `target`, where they start at `targetFirst`. */
  shareWith(target: FrameTable, first: u64, end: u64, targetFirst: u64): void {
    // The target may be this table, whose leaves then shift, so each step searches afresh.
    let at = this.search(first >> LEAF_BITS);
    while (at < this.numbers.length && this.numbers[at] << LEAF_BITS < end) {
      const number = this.numbers[at];
      const base = number << LEAF_BITS;
      const leaf = this.leaves[at];
      const last = min(end, base + LEAF_PAGES);
      for (let page = max(first, base); page < last; page++) {
        const frame = load<usize>(leaf + <usize>(page - base) * 4);
        if (!frame) continue;
        retainFrame(frame);
        target.set(page - first + targetFirst, frame);
      }
      at = this.search(number + 1);
    }
  }

  /** The index of the first leaf whose number is at least `number`. */
  private search(number: u64): i32 {
    const numbers = this.numbers;
    let low = 0;
    let high = numbers.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (unchecked(numbers[middle]) < number) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private slotOf(page: u64, create: bool): usize {
    const number = page >> LEAF_BITS;
    if (number !== this.recentNumber) {
      const at = this.search(number);
      if (at === this.numbers.length || unchecked(this.numbers[at]) !== number) {
        if (!create) return 0;
        const leaf = heap.alloc(LEAF_BYTES);
        memory.fill(leaf, 0, LEAF_BYTES);
        insertAt<u64>(this.numbers, at, number);
        insertAt<usize>(this.leaves, at, leaf);
      }
      this.recentNumber = number;
      this.recentLeaf = unchecked(this.leaves[at]);
    }
    return this.recentLeaf + (<usize>page & (LEAF_PAGES - 1)) * 4;
  }
}

/** AssemblyScript's `splice` only removes. */
export function insertAt<T>(items: T[], at: i32, item: T): void {
  items.push(item);
  items.copyWithin(at + 1, at, items.length - 1);
  items[at] = item;
}
