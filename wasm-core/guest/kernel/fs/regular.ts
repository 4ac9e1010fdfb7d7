// A regular file. Its bytes stay in the host's tree until the guest first writes to it.

import { Fault, LastFault } from "../../memory/fault";
import { PAGE_BITS, PAGE_BYTES, PAGE_MASK } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { FileType, Ioctl, Open, Seal, Watch } from "../abi/files";
import { Signal } from "../abi/signals";
import { MILLISECOND } from "../abi/time";
import { Call } from "../call";
import { wallClock } from "../clock";
import { content } from "../host";
import { File, SeekableFile } from "../io/file";
import { Transfer } from "../io/transfer";
import { Resource } from "../process/limits";
import { signalCaller } from "../signals/send";
import { writeI32 } from "../user-memory";
import { Zone } from "./entry";
import { FilePages, freeFilePages } from "./file-pages";
import { Inode } from "./inode";
import { announce } from "./inotify";

/** A change set holds a file's bytes in one array, holes and all. */
const MAX_WORKSPACE_FILE_BYTES: i64 = i32.MAX_VALUE;
const MAX_FILE_BYTES: i64 = i64(1) << 44;
/** Holes are found by looking at every page, so a larger file is said to have none. */
const MAX_SCANNED_BYTES: i64 = i64(1) << 36;
/** Hosts round the times that they store. */
const TIME_TOLERANCE: i64 = 2 * MILLISECOND;

function errorOfFetch(): Errno {
  if (LastFault.kind === Fault.Pending) return Errno.PENDING;
  return LastFault.kind === Fault.OutOfMemory ? Errno.NOSPC : Errno.ACCES;
}

export class Regular extends Inode {
  /** The path at which a tree has the bytes; empty once the guest holds them all. */
  origin: string = "";
  originZone: Zone = Zone.SCRATCH;
  /** What /proc shows once it has no name. */
  lastPath: string = "/";
  seals: i32 = Seal.SEAL;
  private loaded: FilePages | null = null;
  private unloadedBytes: i64 = 0;
  /** It was extended without being written, so some pages may be absent. */
  private mayHaveHoles: bool = false;

  constructor(permissions: i32) {
    super(FileType.REGULAR | permissions);
  }

  static inTree(zone: Zone, path: string, sizeBytes: i64): Regular {
    const file = new Regular(0);
    file.origin = path;
    file.originZone = zone;
    file.unloadedBytes = sizeBytes;
    return file;
  }

  get pages(): FilePages {
    let pages = this.loaded;
    if (pages) return pages;
    pages = new FilePages(this);
    pages.sizeBytes = this.unloadedBytes;
    this.loaded = pages;
    return pages;
  }

  get isInUse(): bool {
    const pages = this.loaded;
    return this.openFiles > 0 || (pages !== null && pages.mappings > 0);
  }

  size(): i64 {
    const pages = this.loaded;
    return pages ? i64(pages.sizeBytes) : this.unloadedBytes;
  }

  pageCount(): i64 {
    if (!this.showsHoles) return super.pageCount();
    let count: i64 = 0;
    for (let page = super.pageCount() - 1; page >= 0; page--) if (this.pages.frames.get(page)) count++;
    return count;
  }

  findExtent(from: i64, wantsHole: bool): i64 {
    if (!this.showsHoles) return super.findExtent(from, wantsHole);
    let offset = from;
    while (offset < this.size() && (this.pages.frames.get(offset >> PAGE_BITS) === 0) !== wantsHole) {
      offset = (offset | PAGE_MASK) + 1;
    }
    return min(offset, this.size());
  }

  private get showsHoles(): bool {
    return this.mayHaveHoles && this.origin.length === 0 && this.size() <= MAX_SCANNED_BYTES;
  }

  open(flags: i32): File | null {
    return new RegularFile(this, flags);
  }

  describe(): string {
    return `${this.lastPath} (deleted)`;
  }

  dispose(): void {
    if (!this.isInUse) this.dropPages();
  }

  dropPages(): void {
    const pages = this.loaded;
    if (!pages) return;
    this.unloadedBytes = this.size();
    this.loaded = null;
    pages.leaveCache();
    pages.truncate(0);
  }

  /** The workspace has this file at the path now, if its changes landed. */
  landedAt(path: string): void {
    if (this.origin.length === 0 && (this.isInUse || this.entries.length > 1)) return;
    this.origin = path;
    this.originZone = Zone.WORKSPACE;
    if (!this.isInUse) this.dropPages();
  }

  /** Takes on what the workspace now has at its path. False if others hold it and that is no longer this file. */
  follow(path: string, sizeBytes: i64, time: i64): bool {
    const isSameTime = abs(time - this.modifyTime) <= TIME_TOLERANCE;
    if (this.isInUse || this.entries.length > 1) return isSameTime && sizeBytes === this.size();
    this.landedAt(path);
    this.unloadedBytes = sizeBytes;
    if (abs(time - this.modifyTime) > MILLISECOND / 1000) this.setTimes(time);
    return true;
  }

  /** Fetches the first `keptBytes`, after which the tree no longer speaks for the file. */
  adopt(keptBytes: i64 = i64.MAX_VALUE): Errno {
    if (this.origin.length === 0) return Errno.NONE;
    const pages = this.pages;
    if (!pages.isBeingAdopted && min(keptBytes, this.size()) >> PAGE_BITS > freeFilePages()) return Errno.NOSPC;
    pages.isBeingAdopted = true;
    pages.leaveCache();
    for (let page: u64 = 0; i64(page << PAGE_BITS) < min(keptBytes, this.size()); page++) {
      if (!pages.frameToRead(page)) return errorOfFetch();
    }
    pages.isBeingAdopted = false;
    this.origin = "";
    return Errno.NONE;
  }

  contentChanged(): void {
    this.touch();
    this.modifyTime = this.changeTime = wallClock();
    announce(this, Watch.MODIFY);
  }

  seal(added: i32): Errno {
    if (added & ~Seal.ALL) return Errno.INVAL;
    if (this.seals & Seal.SEAL) return Errno.PERM;
    if (added & Seal.WRITE && this.pages.mappings > 0) return Errno.BUSY;
    this.seals |= added;
    return Errno.NONE;
  }

  truncate(sizeBytes: i64): Errno {
    if (sizeBytes !== this.size() && this.seals & (sizeBytes < this.size() ? Seal.SHRINK : Seal.GROW))
      return Errno.PERM;
    if (sizeBytes > this.size() && sizeBytes > this.sizeLimit()) return refuseGrowth(sizeBytes);
    const error = this.adopt(sizeBytes);
    if (error) return error;
    this.mayHaveHoles = sizeBytes > 0 && (this.mayHaveHoles || sizeBytes > this.size());
    this.pages.truncate(sizeBytes);
    this.contentChanged();
    return Errno.NONE;
  }

  /** Gives memory to every page of a range, and extends the file to its end. */
  allocate(start: i64, end: i64): Errno {
    const error = end > this.size() ? this.truncate(end) : this.adopt();
    for (let page = start >> PAGE_BITS; !error && page << PAGE_BITS < end; page++) {
      if (!this.pages.frames.get(page) && (freeFilePages() === 0 || !this.pages.frameToRead(page))) return Errno.NOSPC;
    }
    return error;
  }

  /** Makes a range read as zeros, and keeps the size. */
  erase(start: i64, end: i64): Errno {
    if (this.seals & Seal.ANY_WRITE) return Errno.PERM;
    if (this.size() > MAX_SCANNED_BYTES) return Errno.OPNOTSUPP;
    const error = this.adopt();
    if (error) return error;
    for (let at = start; at < min(end, this.size()); at = (at | PAGE_MASK) + 1) {
      if (!this.pages.frames.get(at >> PAGE_BITS)) continue;
      const frame = this.pages.frameToWrite(at >> PAGE_BITS);
      if (!frame) return Errno.NOSPC;
      const within = u32(at) & PAGE_MASK;
      memory.fill(frame + within, 0, usize(min<i64>(PAGE_BYTES - within, end - at)));
    }
    this.contentChanged();
    return Errno.NONE;
  }

  read(into: Transfer, start: i64): Errno {
    const pages = this.pages;
    for (let position = start; into.remaining > 0 && position < this.size(); ) {
      const page = u64(position) >> PAGE_BITS;
      // A hole is read without being filled.
      const isHole = this.origin.length === 0 && !pages.frames.get(page);
      const frame = isHole ? ZEROS : pages.frameToRead(page);
      if (!frame) return errorOfFetch();
      const within = u32(position) & PAGE_MASK;
      position += into.put(frame + within, u32(max<i64>(0, min<i64>(PAGE_BYTES - within, this.size() - position))));
      if (into.error) break;
    }
    return Errno.NONE;
  }

  write(from: Transfer, start: i64): Errno {
    if (this.seals & (Seal.ANY_WRITE | (start + from.remaining > this.size() ? Seal.GROW : 0))) return Errno.PERM;
    let error = this.adopt();
    if (error) return error;
    const pages = this.pages;
    const limit = this.sizeLimit();
    if (start >= limit) return from.done > 0 ? Errno.NONE : refuseGrowth(start + 1);
    if (start > this.size()) this.mayHaveHoles = true;
    let position = start;
    while (from.remaining > 0 && position < limit && !from.error) {
      const page = u64(position) >> PAGE_BITS;
      const frame = freeFilePages() > 0 || pages.frames.get(page) ? pages.frameToWrite(page) : 0;
      if (!frame) {
        error = Errno.NOSPC;
        break;
      }
      const within = u32(position) & PAGE_MASK;
      position += from.take(frame + within, u32(min<i64>(PAGE_BYTES - within, limit - position)));
      if (position > start) pages.sizeBytes = max(pages.sizeBytes, u64(position));
    }
    if (position > start) this.contentChanged();
    return error;
  }

  /** Gives the host every page that is no hole. */
  reportContent(): void {
    const pages = this.pages;
    for (let offset: u64 = 0; offset < pages.sizeBytes; offset += PAGE_BYTES) {
      const frame = pages.frames.get(offset >> PAGE_BITS);
      if (frame) content(f64(offset), frame, i32(min<u64>(PAGE_BYTES, pages.sizeBytes - offset)));
    }
  }

  get isTooLargeToLand(): bool {
    return this.size() > MAX_WORKSPACE_FILE_BYTES;
  }

  private sizeLimit(): i64 {
    const isInWorkspace = this.entries.length > 0 && this.entries[0].folder.zone === Zone.WORKSPACE;
    const most = isInWorkspace ? MAX_WORKSPACE_FILE_BYTES : MAX_FILE_BYTES;
    return i64(min(u64(most), Call.process.limits.current(Resource.FSIZE)));
  }
}

export const ZEROS: usize = memory.data(PAGE_BYTES);

function refuseGrowth(sizeBytes: i64): Errno {
  if (u64(sizeBytes) > Call.process.limits.current(Resource.FSIZE)) signalCaller(Signal.XFSZ);
  return Errno.FBIG;
}

export class RegularFile extends SeekableFile {
  read(into: Transfer): i32 {
    return (this.inode as Regular).read(into, into.position);
  }

  write(from: Transfer): i32 {
    const file = this.inode as Regular;
    if (this.flags & Open.APPEND) {
      // Fetching may show that the file has grown.
      const error = file.adopt();
      if (error) return error;
      from.start = file.size() - from.done;
    }
    return file.write(from, from.position);
  }

  ioctl(request: i32, argument: u64): i64 {
    if (request !== Ioctl.FIONREAD) return Errno.NOTTY;
    writeI32(argument, i32(this.inode.size() - this.offset));
    return 0;
  }
}
