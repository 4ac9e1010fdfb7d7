// The pages of a regular file, fetched from the host's tree on demand and cached while memory allows.

import { Fault } from "../../memory/fault";
import { allocateDirtyFrame, memoryInUseBytes, memoryLimitBytes, PAGE_BITS, PAGE_BYTES } from "../../memory/frames";
import { Pages } from "../../memory/pages";
import { bytesOf } from "../bytes";
import { Answer, treeRead } from "../host";
import { Zone } from "./entry";
import { Regular } from "./regular";

const FETCH_BYTES: u32 = 1 << 18;
/** The workspace's tree answers from another thread, so it is asked for more at a time. */
const WORKSPACE_FETCH_BYTES: u32 = 1 << 20;
/** A file that is only being read keeps no more than this, so streaming a huge one takes little memory. */
const MAX_STREAMED_PAGES: u32 = 1 << 13;
/** The cache is dropped when less than this share of memory is free. */
const LOW_MEMORY_SHIFT: u32 = 4;
const RESERVED_SHIFT: u32 = 3;

let fetchBuffer: usize = 0;
/** Files with pages that a tree can give again. */
const cachedFiles = new Set<FilePages>();
let cachedPages: u32 = 0;

export function pageLimit(): u32 {
  return u32(memoryLimitBytes() >> PAGE_BITS);
}

/** Counts the cache as free. */
export function freePages(): u32 {
  return pageLimit() - u32(memoryInUseBytes() >> PAGE_BITS) + cachedPages;
}

/** What files may still take. Some memory stays for programs, so that a full disk can be emptied again. */
export function freeFilePages(): i64 {
  return max<i64>(0, i64(freePages()) - i64(pageLimit() >> RESERVED_SHIFT));
}

/**
 * Drops the cache if memory is low. A small cache stays, since programs would only fetch it again at once. Call it
 * only between a guest's instructions and system calls.
 */
export function relieveMemory(): bool {
  const low = pageLimit() >> LOW_MEMORY_SHIFT;
  if (cachedPages <= low || freePages() - cachedPages >= low) return false;
  const files = cachedFiles.values();
  for (let i = 0; i < files.length; i++) {
    files[i].evict();
    files[i].leaveCache();
  }
  return true;
}

/** Another author may have changed these files, and their view must learn that the next command read them. */
export function dropWorkspacePages(): void {
  const files = cachedFiles.values();
  for (let i = 0; i < files.length; i++) {
    const file = files[i].file;
    if (file.originZone === Zone.WORKSPACE && !file.isInUse) file.dropPages();
  }
}

export class FilePages extends Pages {
  mappings: i32 = 0;
  /** The whole file is being fetched to be kept, so no part of it may be dropped. */
  isBeingAdopted: bool = false;
  private fetchedPages: u32 = 0;
  /** The latest run of fetches that each began where the last had ended. */
  private runStart: u64 = 0;
  private runEnd: u64 = 0;

  constructor(public file: Regular) {
    super();
  }

  leaveCache(): void {
    if (this.fetchedPages === 0) return;
    cachedFiles.delete(this);
    cachedPages -= this.fetchedPages;
    this.fetchedPages = 0;
  }

  countMapping(change: i32): void {
    this.mappings += change;
    if (this.mappings === 0) this.file.disposeIfUnused();
  }

  protected willWrite(_page: u64): void {
    if (!this.file.isTouched) this.file.contentChanged();
  }

  protected fetch(page: u64): Fault {
    const origin = this.file.origin;
    if (origin.length === 0) return super.fetch(page);
    const stride = this.file.originZone === Zone.WORKSPACE ? WORKSPACE_FETCH_BYTES : FETCH_BYTES;
    const offset = (page << PAGE_BITS) & ~u64(stride - 1);
    if (!fetchBuffer) fetchBuffer = heap.alloc(WORKSPACE_FETCH_BYTES);
    while (true) {
      // One byte more than expected shows whether the file has grown since its size was learnt.
      const expected = this.sizeBytes > offset ? this.sizeBytes - offset : 0;
      const asked = u32(min<u64>(stride, expected + 1));
      const got = treeRead(this.file.originZone, bytesOf(origin), origin.length, f64(offset), asked, fetchBuffer);
      if (got < 0) return got === Answer.PENDING ? Fault.Pending : Fault.Bus;
      if (u64(got) > expected) {
        this.sizeBytes = offset + stride + 1;
        continue;
      }
      if (u32(got) < asked) this.sizeBytes = offset + u64(got);
      if (!this.store(offset >> PAGE_BITS, got)) return Fault.OutOfMemory;
      return this.frames.get(page) ? Fault.None : super.fetch(page);
    }
  }

  private store(firstPage: u64, sizeBytes: u32): bool {
    if (firstPage !== this.runEnd) this.runStart = firstPage;
    this.runEnd = firstPage + (sizeBytes >> PAGE_BITS);
    // A long run reuses the same few frames, which then stay in the processor's cache.
    const isFull = this.fetchedPages >= MAX_STREAMED_PAGES || firstPage - this.runStart >= u64(MAX_STREAMED_PAGES);
    if (isFull && this.mappings === 0 && !this.isBeingAdopted) {
      this.evict();
      this.leaveCache();
    }
    for (let done: u32 = 0, page = firstPage; done < sizeBytes; done += PAGE_BYTES, page++) {
      if (this.frames.get(page)) continue;
      const frame = allocateDirtyFrame();
      if (!frame) return false;
      const part = min(PAGE_BYTES, sizeBytes - done);
      memory.copy(frame, fetchBuffer + done, part);
      memory.fill(frame + part, 0, PAGE_BYTES - part);
      this.frames.set(page, frame);
      if (this.isBeingAdopted) continue;
      if (this.fetchedPages++ === 0) cachedFiles.add(this);
      cachedPages++;
    }
    return true;
  }
}
