// One process's view of memory: its mappings, its private frames, and the faults that fill them in.
//
// Only private frames are in the table. A page of a file is found through its mapping each time, so exec and exit
// cost nothing for it and a truncated file cannot leave a frame behind.

import { Code } from "./code";
import { Access, Fault, LastFault } from "./fault";
import { FrameTable } from "./frame-table";
import { allocateFrame, isSharedFrame, PAGE_BITS, PAGE_BYTES, PAGE_MASK } from "./frames";
import { Mapping, Mappings } from "./mappings";
import { Pages } from "./pages";
import { READ_TLB, Tlb, WRITE_TLB } from "./tlb";

const ANY_ACCESS: u32 = Access.Read | Access.Write | Access.Execute;

/** Every range given to these methods is page-aligned and below `ADDRESS_LIMIT`: the caller checks that. */
export class AddressSpace {
  /** The one that the TLB describes and the CPU runs in. */
  static active: AddressSpace | null = null;

  readonly mappings: Mappings = new Mappings();
  readonly frames: FrameTable = new FrameTable();
  /** Code decoded from memory that may change, by page. A write to such a page misses the TLB and retires it. */
  readonly privateCode: Map<u64, Code> = new Map<u64, Code>();

  activate(): void {
    if (AddressSpace.active === this) return;
    AddressSpace.active = this;
    Tlb.flush();
    Code.epoch++;
  }

  /** Replaces whatever was there. A shared anonymous mapping is given a new `Pages` of its size. */
  map(
    start: u64,
    end: u64,
    protection: u32,
    pages: Pages | null = null,
    offsetBytes: u64 = 0,
    shared: bool = false,
    ceiling: u32 = ANY_ACCESS,
  ): void {
    // Made first, so that pages which only the replaced mapping held stay alive.
    const mapping = new Mapping(start, end, protection, pages, offsetBytes, shared, ceiling);
    if (!this.mappings.isFree(start, end)) this.unmap(start, end);
    this.mappings.insert(mapping);
  }

  unmap(start: u64, end: u64): void {
    this.discard(start, end);
    this.mappings.remove(start, end);
  }

  /** Frees the private frames of a range, which then reads as zeros or as its file: MADV_DONTNEED. */
  discard(start: u64, end: u64): void {
    this.frames.clear(start >> PAGE_BITS, end >> PAGE_BITS);
    this.forget(start, end);
  }

  /** Changes nothing, and says why, if part of the range is unmapped or may not have that protection. */
  protect(start: u64, end: u64, protection: u32): Fault {
    const mappings = this.mappings;
    const items = mappings.items;
    if (!mappings.covers(start, end)) return Fault.Unmapped;
    for (let index = mappings.indexAbove(start); index < items.length && items[index].start < end; index++) {
      if (protection & ~items[index].ceiling) return Fault.Denied;
    }
    const first = mappings.splitAt(start);
    const last = mappings.splitAt(end);
    for (let index = first; index < last; index++) {
      const mapping = items[index];
      mapping.protection = protection;
      if (protection & Access.Write) mapping.mayDiffer = true;
      if (mapping.code) Code.epoch++;
      mapping.code = null;
    }
    for (let index = last; index >= first; index--) mappings.joinAt(index);
    this.forget(start, end);
    return Fault.None;
  }

  /**
   * Resizes a range that lies in one mapping, and moves it to `to` without copying. `to` is `start`, with the added
   * part free, or else a range that does not overlap the old one.
   */
  remap(start: u64, end: u64, to: u64, sizeBytes: u64): void {
    const mapping = this.mappings.at(start)!.slice(start, start + sizeBytes, to);
    if (to !== start) {
      const keptEnd = min(end, start + sizeBytes);
      this.unmap(to, to + sizeBytes);
      this.frames.shareWith(this.frames, start >> PAGE_BITS, keptEnd >> PAGE_BITS, to >> PAGE_BITS);
      this.discard(start, end);
    } else if (start + sizeBytes < end) {
      this.discard(start + sizeBytes, end);
    }
    this.mappings.remove(start, end);
    this.mappings.insert(mapping);
  }

  /** A copy that shares every private frame until one side writes to it. */
  fork(): AddressSpace {
    const child = new AddressSpace();
    const items = this.mappings.items;
    for (let index = 0; index < items.length; index++) {
      const mapping = items[index];
      child.mappings.items.push(mapping.slice(mapping.start, mapping.end, mapping.start));
    }
    this.frames.shareWith(child.frames, 0, u64.MAX_VALUE, 0);
    if (AddressSpace.active === this) Tlb.flush();
    return child;
  }

  /** Frees everything. Nothing else does. */
  destroy(): void {
    this.unmap(0, ~(<u64>PAGE_MASK));
    if (AddressSpace.active === this) AddressSpace.active = null;
  }

  /** The host address of a guest address, good to the end of its page; or 0, with `LastFault` set. */
  resolve(address: u64, access: Access): usize {
    const active = AddressSpace.active === this;
    if (active && access !== Access.Execute) {
      const hit = Tlb.lookUp(access === Access.Write ? WRITE_TLB : READ_TLB, address, 1);
      if (hit) return hit;
    }
    return this.resolveAfresh(address, access);
  }

  /** Like `resolve`, but always renews the TLB's entry, which may now be able to reach into the next page. */
  resolveAfresh(address: u64, access: Access): usize {
    const page = address >> PAGE_BITS;
    const frame = this.faultIn(page, access);
    if (!frame) {
      LastFault.address = address;
      LastFault.access = access;
      return 0;
    }
    if (AddressSpace.active === this && access !== Access.Execute) {
      const pageCount: u32 = this.readyFrame(page + 1, access) === frame + PAGE_BYTES ? 2 : 1;
      Tlb.fill(access === Access.Write ? WRITE_TLB : READ_TLB, page, frame, pageCount);
    }
    return frame + (<usize>address & PAGE_MASK);
  }

  /** Copies from the guest. */
  read(address: u64, destination: usize, sizeBytes: usize): Fault {
    return this.copy(address, destination, sizeBytes, Access.Read);
  }

  /** Copies to the guest. After a fault, the bytes before `LastFault.address` have been written. */
  write(address: u64, source: usize, sizeBytes: usize): Fault {
    return this.copy(address, source, sizeBytes, Access.Write);
  }

  private copy(address: u64, buffer: usize, sizeBytes: usize, access: Access): Fault {
    for (let done: usize = 0; done < sizeBytes; ) {
      const host = this.resolve(address + done, access);
      if (!host) return LastFault.kind;
      const count = min<usize>(sizeBytes - done, PAGE_BYTES - (<u32>host & PAGE_MASK));
      if (access === Access.Write) memory.copy(host, buffer + done, count);
      else memory.copy(buffer + done, host, count);
      done += count;
    }
    return Fault.None;
  }

  private faultIn(page: u64, access: Access): usize {
    const mapping = this.mappings.at(page << PAGE_BITS);
    if (!mapping) return LastFault.raise(Fault.Unmapped);
    if (!mapping.allows(access)) return LastFault.raise(Fault.Denied);
    const writing = access === Access.Write;
    if (writing && this.privateCode.size) this.retireCodeAt(page);

    let frame = this.frames.get(page);
    if (frame) return writing && isSharedFrame(frame) ? this.copyOnWrite(page, frame) : frame;

    const pages = mapping.pages;
    if (!pages) {
      frame = allocateFrame();
      if (!frame) return LastFault.raise(Fault.OutOfMemory);
      this.frames.set(page, frame);
      return frame;
    }
    const filePage = filePageOf(mapping, page);
    if (filePage << PAGE_BITS >= pages.sizeBytes) return LastFault.raise(Fault.Bus);
    if (writing && mapping.shared) return pages.frameToWrite(filePage);
    frame = pages.frameToRead(filePage);
    return frame && writing ? this.copyOnWrite(page, frame) : frame;
  }

  private copyOnWrite(page: u64, source: usize): usize {
    const frame = this.frames.setCopy(page, source);
    if (!frame) return LastFault.raise(Fault.OutOfMemory);
    if (AddressSpace.active === this) Tlb.forget(page, page + 1);
    return frame;
  }

  /** The frame of a page that can be accessed with no further work, or 0. */
  private readyFrame(page: u64, access: Access): usize {
    const mapping = this.mappings.at(page << PAGE_BITS);
    if (!mapping || !mapping.allows(access)) return 0;
    const frame = this.frames.get(page);
    if (access === Access.Write) {
      if (this.privateCode.size && (this.privateCode.has(page) || this.privateCode.has(page - 1))) return 0;
      return frame && !isSharedFrame(frame) ? frame : 0;
    }
    const pages = mapping.pages;
    return frame || !pages ? frame : pages.frames.get(filePageOf(mapping, page));
  }

  private retireCodeAt(page: u64): void {
    if (this.privateCode.has(page)) this.retireCodeOf(page);
    if (this.privateCode.has(page - 1) && this.privateCode.get(page - 1).straddles) this.retireCodeOf(page - 1);
  }

  private retireCodeOf(page: u64): void {
    this.privateCode.get(page).retire();
    this.privateCode.delete(page);
  }

  /** The meaning of a range has changed. */
  private forget(start: u64, end: u64): void {
    const first = start >> PAGE_BITS;
    const last = end >> PAGE_BITS;
    if (AddressSpace.active === this) Tlb.forget(first, last);
    if (!this.privateCode.size) return;
    if (last - first <= <u64>this.privateCode.size) {
      for (let page = first; page < last; page++) this.retireCodeAt(page);
      return;
    }
    this.retireCodeAt(first);
    const decoded = this.privateCode.keys();
    for (let index = 0; index < decoded.length; index++) {
      if (decoded[index] > first && decoded[index] < last) this.retireCodeOf(decoded[index]);
    }
  }
}

export function filePageOf(mapping: Mapping, page: u64): u64 {
  return page + (mapping.offsetBytes >> PAGE_BITS) - (mapping.start >> PAGE_BITS);
}
