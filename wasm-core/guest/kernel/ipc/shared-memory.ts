// System V's shared memory.

import { Access as Right } from "../../memory/fault";
import { memoryLimitBytes, PAGE_MASK } from "../../memory/frames";
import { LOWEST_ADDRESS, MAPPINGS_TOP } from "../../memory/layout";
import { Pages } from "../../memory/pages";
import { Errno } from "../abi/errno";
import { Access } from "../abi/files";
import { Call, refuse } from "../call";
import { isRange, mayGrowBy, pageEnd, pageStart } from "../process/mappings";
import { blank, put } from "../user-memory";
import { IpcCommand, IpcObject, IpcStatus, IpcTable, nowSeconds } from "./objects";

const enum Attach {
  RDONLY = 0o10000,
  ROUND = 0o20000,
  REMAP = 0o40000,
  EXEC = 0o100000,
}

/** In a segment's mode: it goes with its last attachment. */
const DOOMED = 0o1000;

const segments = new IpcTable();
let totalBytes: u64 = 0;

@unmanaged
class SegmentStatus extends IpcStatus {
  sizeBytes: u64;
  attachSeconds: i64;
  detachSeconds: i64;
  changeSeconds: i64;
  creatorPid: i32;
  lastPid: i32;
  attachments: u64;
  unused2: u64;
  unused3: u64;
}

class SegmentPages extends Pages {
  segment: Segment | null = null;

  countMapping(change: i32): void {
    this.segment!.attachments += change;
    this.segment!.freeIfDone();
  }
}

class Segment extends IpcObject {
  pages: SegmentPages = new SegmentPages();
  attachments: i32 = 0;
  attachSeconds: i64 = 0;
  detachSeconds: i64 = 0;
  creatorPid: i32 = Call.process.id;
  lastPid: i32 = 0;
  sizeBytes: u64 = 0;

  size(): u64 {
    return this.sizeBytes;
  }

  remove(): void {
    this.mode |= DOOMED;
    this.freeIfDone();
  }

  freeIfDone(): void {
    if (this.attachments > 0 || !(this.mode & DOOMED)) return;
    totalBytes -= this.pages.sizeBytes;
    this.pages.truncate(0);
    segments.objects.delete(this.id);
  }
}

/** Segments outlive processes, so no kill would free them. Together they may take half of the memory. */
function makeSegment(sizeBytes: u64): IpcObject | null {
  if (sizeBytes === 0) return refuse<IpcObject>(Errno.INVAL);
  if (sizeBytes > memoryLimitBytes() || totalBytes + sizeBytes > memoryLimitBytes() / 2) {
    return refuse<IpcObject>(Errno.NOMEM);
  }
  const segment = new Segment();
  segment.sizeBytes = sizeBytes;
  segment.pages.sizeBytes = pageEnd(sizeBytes);
  segment.pages.segment = segment;
  totalBytes += segment.pages.sizeBytes;
  return segment;
}

export function shmget(key: i32, sizeBytes: u64, flags: i32): i64 {
  return segments.get(key, sizeBytes, flags, makeSegment);
}

export function shmat(id: i32, address: u64, flags: i32): i64 {
  const writes = !(flags & Attach.RDONLY);
  const segment = segments.at(id, Access.READ | (writes ? Access.WRITE : 0)) as Segment | null;
  if (!segment) return Call.error;
  const space = Call.process.space;
  const sizeBytes = segment.pages.sizeBytes;
  if (address & PAGE_MASK && !(flags & Attach.ROUND)) return Errno.INVAL;
  const start = address ? pageStart(address) : space.mappings.findFree(sizeBytes, MAPPINGS_TOP);
  if (!mayGrowBy(sizeBytes) || (!address && !start)) return Errno.NOMEM;
  if (start < LOWEST_ADDRESS || !isRange(start, sizeBytes)) return Errno.INVAL;
  if (!(flags & Attach.REMAP) && !space.mappings.isFree(start, start + sizeBytes)) return Errno.INVAL;
  const rights: u32 = Right.Read | (writes ? Right.Write : 0);
  const protection = rights | (flags & Attach.EXEC ? Right.Execute : 0);
  space.map(start, start + sizeBytes, protection, segment.pages, 0, true, rights | Right.Execute);
  segment.attachSeconds = nowSeconds();
  segment.lastPid = Call.process.id;
  return start;
}

export function shmdt(start: u64): i64 {
  const space = Call.process.space;
  const first = space.mappings.at(start);
  const pages = first && first.start === start && first.offsetBytes === 0 ? first.pages : null;
  if (!pages || !(pages instanceof SegmentPages)) return Errno.INVAL;
  const segment = (pages as SegmentPages).segment!;
  segment.detachSeconds = nowSeconds();
  segment.lastPid = Call.process.id;
  // `mprotect` may have split it.
  let end = start;
  for (let part = first; part && part.pages === pages && part.offsetBytes === end - start; ) {
    end = part.end;
    part = space.mappings.at(end);
  }
  space.unmap(start, end);
  return 0;
}

export function shmctl(id: i32, command: i32, address: u64): i64 {
  const segment = segments.at(id, command === IpcCommand.STAT ? Access.READ : 0) as Segment | null;
  if (!segment) return Call.error;
  if (command !== IpcCommand.STAT) return segment.control(command, address);
  const status = blank<SegmentStatus>();
  segment.describe(status);
  status.sizeBytes = segment.sizeBytes;
  status.attachSeconds = segment.attachSeconds;
  status.detachSeconds = segment.detachSeconds;
  status.changeSeconds = segment.changeSeconds;
  status.creatorPid = segment.creatorPid;
  status.lastPid = segment.lastPid;
  status.attachments = segment.attachments;
  put<SegmentStatus>(address, status);
  return 0;
}
