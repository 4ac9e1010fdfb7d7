// The sorted ranges of an address space: what is mapped where, and with what protection.

import { Code } from "./code";
import { Access } from "./fault";
import { insertAt } from "./frame-table";
import { LOWEST_ADDRESS } from "./layout";
import { Pages } from "./pages";

export class Mapping {
  /** It was writable once, so its bytes may differ from the file's. */
  mayDiffer: bool;
  /** The CPU's shortcut to what it decoded from this whole mapping. */
  code: Code | null = null;

  constructor(
    public start: u64,
    public end: u64,
    /** A set of `Access` bits. */
    public protection: u32,
    /** Null for private anonymous memory. */
    readonly pages: Pages | null,
    public offsetBytes: u64,
    readonly shared: bool,
    /** The most that `protection` may become. */
    readonly ceiling: u32,
  ) {
    this.mayDiffer = (protection & Access.Write) !== 0;
    if (pages) pages.noteMapping(1);
  }

  /** A new mapping of the part from `start` to `end`, placed at `to`. */
  slice(start: u64, end: u64, to: u64): Mapping {
    const offset = this.offsetBytes + (start - this.start);
    const part = new Mapping(to, to + (end - start), this.protection, this.pages, offset, this.shared, this.ceiling);
    part.mayDiffer = this.mayDiffer;
    return part;
  }

  /** On x86 every mapping with any right can be read. */
  allows(access: Access): bool {
    return access === Access.Read ? this.protection !== 0 : (this.protection & access) !== 0;
  }
}

export class Mappings {
  readonly items: Mapping[] = [];
  private recent: Mapping | null = null;
  /** The range that `findFree` has been through, and its widest gap. A search for more goes on from there. */
  private searchedTop: u64 = 0;
  private searchedTo: u64 = 0;
  private widestPassed: u64 = 0;

  /** The index of the first mapping that ends above the address. */
  indexAbove(address: u64): i32 {
    const items = this.items;
    let low = 0;
    let high = items.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (unchecked(items[middle]).end <= address) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  at(address: u64): Mapping | null {
    const recent = this.recent;
    if (recent && recent.start <= address && address < recent.end) return recent;
    const index = this.indexAbove(address);
    if (index === this.items.length || unchecked(this.items[index]).start > address) return null;
    this.recent = unchecked(this.items[index]);
    return this.recent;
  }

  isFree(start: u64, end: u64): bool {
    const index = this.indexAbove(start);
    return index === this.items.length || this.items[index].start >= end;
  }

  /** Whether every byte of the range is mapped. */
  covers(start: u64, end: u64): bool {
    let reached = start;
    for (let index = this.indexAbove(start); reached < end; index++) {
      if (index === this.items.length || this.items[index].start > reached) return false;
      reached = this.items[index].end;
    }
    return true;
  }

  /** The highest free range of that size below `top`, or 0. */
  findFree(sizeBytes: u64, top: u64): u64 {
    if (top !== this.searchedTop || sizeBytes <= this.widestPassed) {
      this.searchedTop = this.searchedTo = top;
      this.widestPassed = 0;
    }
    let end = this.searchedTo;
    for (let index = min(this.indexAbove(end), this.items.length - 1); index >= 0; index--) {
      const mapping = unchecked(this.items[index]);
      const gap = end - min(mapping.end, end);
      if (gap >= sizeBytes) break;
      this.widestPassed = max(this.widestPassed, gap);
      end = min(end, mapping.start);
    }
    this.searchedTo = end;
    return end >= LOWEST_ADDRESS && end - LOWEST_ADDRESS >= sizeBytes ? end - sizeBytes : 0;
  }

  /** Makes the address a boundary between mappings, and returns the index of the first one from there up. */
  splitAt(address: u64): i32 {
    const index = this.indexAbove(address);
    if (index === this.items.length || this.items[index].start >= address) return index;
    const lower = this.items[index];
    insertAt<Mapping>(this.items, index + 1, lower.slice(address, lower.end, address));
    lower.end = address;
    if (lower.code) Code.epoch++;
    lower.code = null;
    return index + 1;
  }

  /** Adds a mapping over a free range. */
  insert(mapping: Mapping): void {
    const index = this.indexAbove(mapping.start);
    insertAt<Mapping>(this.items, index, mapping);
    this.joinAt(index + 1);
    this.joinAt(index);
  }

  remove(start: u64, end: u64): void {
    const first = this.splitAt(start);
    const removed = this.items.splice(first, this.splitAt(end) - first);
    for (let index = 0; index < removed.length; index++) {
      const pages = removed[index].pages;
      if (removed[index].code) Code.epoch++;
      if (pages) pages.noteMapping(-1);
    }
    if (end > this.searchedTo) this.searchedTop = 0;
    this.recent = null;
  }

  /** Joins the mapping at an index to the one before, if they are like anonymous neighbours, as heaps make many. */
  joinAt(index: i32): void {
    if (index <= 0 || index >= this.items.length) return;
    const lower = this.items[index - 1];
    const upper = this.items[index];
    if (lower.pages || upper.pages || lower.end !== upper.start || lower.protection !== upper.protection) return;
    lower.end = upper.end;
    this.items.splice(index, 1);
    this.recent = null;
  }
}
