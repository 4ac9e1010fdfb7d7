// The contents of a file or a shared mapping, as frames that every address space mapping it sees.

import { Code } from "./code";
import { Fault, LastFault } from "./fault";
import { FrameTable } from "./frame-table";
import { allocateFrame, PAGE_BITS, PAGE_BYTES, PAGE_MASK } from "./frames";
import { HOME_END, HOME_START } from "./layout";
import { Tlb } from "./tlb";

const HOME_ALIGNMENT: u64 = 1 << 16;
let nextHome: u64 = HOME_START;

/**
 * An absent page reads as zeros unless a subclass fetches it. Frames may move whenever guest code runs, so hold no
 * pointer into one across that. Call `truncate(0)` when the last user is gone: nothing else frees the frames.
 */
export class Pages {
  readonly frames: FrameTable = new FrameTable();
  sizeBytes: u64 = 0;
  /** What the CPU has decoded from these pages, for all processes. */
  readonly decoded: Code[] = [];
  private home: u64 = 0;
  private homeBytes: u64 = 0;
  private everMapped: bool = false;

  /** Puts an absent page, and any neighbours worth having, into `frames`. */
  protected fetch(page: u64): Fault {
    const frame = allocateFrame();
    if (!frame) return Fault.OutOfMemory;
    this.frames.set(page, frame);
    return Fault.None;
  }

  /** A page is about to be written. Through a shared mapping, that is told once until the next `Tlb.flush`. */
  protected willWrite(_page: u64): void {}

  /** A mapping of these pages was made (1) or removed (-1). */
  countMapping(_change: i32): void {}

  /** The frame of a page, or 0 with `LastFault` set. It does not look at `sizeBytes`. */
  frameToRead(page: u64): usize {
    const frame = this.frames.get(page);
    if (frame) return frame;
    const fault = this.fetch(page);
    return fault === Fault.None ? this.frames.get(page) : LastFault.raise(fault);
  }

  frameToWrite(page: u64): usize {
    const before = this.frameToRead(page);
    if (!before) return 0;
    const frame = this.frames.own(page);
    if (!frame) return LastFault.raise(Fault.OutOfMemory);
    if (frame !== before) this.forgetFrames();
    this.retireCode();
    this.willWrite(page);
    return frame;
  }

  /** Sets the size. Frames past it are freed, and the rest of the last page reads as zeros. */
  truncate(sizeBytes: u64): void {
    if (sizeBytes < this.sizeBytes || sizeBytes === 0) {
      this.frames.clear((sizeBytes + PAGE_MASK) >> PAGE_BITS);
      const kept = <u32>sizeBytes & PAGE_MASK;
      const last = kept && this.frames.get(sizeBytes >> PAGE_BITS) ? this.frames.own(sizeBytes >> PAGE_BITS) : 0;
      if (last) memory.fill(last + kept, 0, PAGE_BYTES - kept);
      this.forgetFrames();
      this.retireCode();
    }
    this.sizeBytes = sizeBytes;
  }

  /** Frees every frame but keeps the size and the decoded code. Only for pages that `fetch` can get again. */
  evict(): void {
    this.frames.clear();
    this.forgetFrames();
  }

  /**
   * Where this file should load when it is a program or library of `spanBytes`. Decoded and translated code is tied
   * to its address, so processes that all use this one share it.
   */
  homeAddress(spanBytes: u64): u64 {
    if (spanBytes > this.homeBytes) {
      this.homeBytes = (spanBytes + HOME_ALIGNMENT) & ~(HOME_ALIGNMENT - 1);
      if (nextHome + this.homeBytes > HOME_END) nextHome = HOME_START;
      this.home = nextHome;
      nextHome += this.homeBytes;
    }
    return this.home;
  }

  noteMapping(change: i32): void {
    this.everMapped = true;
    this.countMapping(change);
  }

  private forgetFrames(): void {
    if (this.everMapped) Tlb.flush();
  }

  private retireCode(): void {
    while (this.decoded.length) this.decoded.pop().retire();
  }
}
