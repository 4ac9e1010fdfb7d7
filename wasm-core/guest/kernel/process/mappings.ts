// The calls that shape an address space.

import { Access, Fault } from "../../memory/fault";
import { memoryLimitBytes, PAGE_BITS, PAGE_MASK } from "../../memory/frames";
import { ADDRESS_LIMIT, HOME_START, LOWEST_ADDRESS, MAPPINGS_TOP, STACK_TOP } from "../../memory/layout";
import { Pages } from "../../memory/pages";
import { Errno } from "../abi/errno";
import { Seal } from "../abi/files";
import { Call } from "../call";
import { DeviceNumber } from "../fs/devices";
import { mappedBytes } from "../fs/proc-process";
import { Regular } from "../fs/regular";
import { fileAt } from "../io/descriptors";
import { File } from "../io/file";
import { copyOut, SCRATCH } from "../user-memory";
import { Resource, UNLIMITED } from "./limits";
import { Image } from "./process";

const enum MapFlag {
  SHARED = 0x1,
  PRIVATE = 0x2,
  FIXED = 0x10,
  ANONYMOUS = 0x20,
  LOW = 0x40,
  DENYWRITE = 0x800,
  NORESERVE = 0x4000,
  HUGETLB = 0x40000,
  FIXED_NOREPLACE = 0x100000,
}

const enum Advice {
  DONTNEED = 4,
  FREE = 8,
  /** With the other advice that changes nothing but speed. */
  LAST_HINT = 23,
  REMOVE = 9,
  DONTFORK = 10,
  WIPEONFORK = 18,
}

const REMAP_MAYMOVE = 1;
const REMAP_FIXED = 2;
const ANY_ACCESS: u32 = Access.Read | Access.Write | Access.Execute;
const GROWS_DOWN: u32 = 0x1000000;
/** Linux's default for vm.max_map_count. */
export const MAX_MAPPINGS = 65530;
const MIN_STACK_BYTES: u64 = 1 << 17;
const MAX_STACK_BYTES: u64 = 1 << 30;

export function pageStart(address: u64): u64 {
  return address & ~u64(PAGE_MASK);
}

export function pageEnd(address: u64): u64 {
  return pageStart(address + PAGE_MASK);
}

export function isRange(start: u64, sizeBytes: u64): bool {
  return (start & PAGE_MASK) === 0 && start <= ADDRESS_LIMIT && sizeBytes <= ADDRESS_LIMIT - start;
}

/** Shared anonymous memory, which ends with its last mapping. */
class SharedPages extends Pages {
  private mappings: i32 = 0;

  countMapping(change: i32): void {
    this.mappings += change;
    if (this.mappings === 0) this.truncate(0);
  }
}

/** A stack is mapped at its limit from the start, since untouched pages cost nothing. */
export function growStack(image: Image, limitBytes: u64): void {
  const sizeBytes = pageStart(max(MIN_STACK_BYTES, min(MAX_STACK_BYTES, limitBytes)));
  const end = STACK_TOP - image.stackBytes;
  if (sizeBytes <= image.stackBytes || !image.space.mappings.isFree(STACK_TOP - sizeBytes, end)) return;
  image.space.map(STACK_TOP - sizeBytes, end, Access.Read | Access.Write);
  image.stackBytes = sizeBytes;
}

export function mayGrowBy(sizeBytes: u64): bool {
  const limit = Call.process.limits.current(Resource.AS);
  if (Call.process.space.mappings.items.length >= MAX_MAPPINGS) return false;
  return limit === UNLIMITED || mappedBytes(Call.process) + sizeBytes <= limit;
}

/** The hint if the range there is free, else the highest free range, else 0. */
function place(hint: u64, sizeBytes: u64, top: u64): u64 {
  const mappings = Call.process.space.mappings;
  const isUsable = hint >= LOWEST_ADDRESS && isRange(hint, sizeBytes) && mappings.isFree(hint, hint + sizeBytes);
  return isUsable ? hint : mappings.findFree(sizeBytes, top);
}

function isSealed(file: File): bool {
  return file.inode instanceof Regular && ((file.inode as Regular).seals & Seal.ANY_WRITE) !== 0;
}

function checkMappable(file: File, protection: u32, isShared: bool): Errno {
  if (!file.isReadable || (isShared && protection & Access.Write && !file.isWritable)) return Errno.ACCES;
  if (file.inode.device() === DeviceNumber.ZERO) return Errno.NONE;
  if (!(file.inode instanceof Regular)) return Errno.NODEV;
  if (isShared && protection & Access.Write && isSealed(file)) return Errno.PERM;
  return isShared && file.isWritable ? (file.inode as Regular).adopt() : Errno.NONE;
}

export function mmap(address: u64, length: u64, askedProtection: u32, flags: i32, fd: i32, offset: u64): i64 {
  const protection = askedProtection & ANY_ACCESS;
  const isShared = (flags & MapFlag.SHARED) !== 0;
  const isFixed = (flags & (MapFlag.FIXED | MapFlag.FIXED_NOREPLACE)) !== 0;
  const file: File | null = flags & MapFlag.ANONYMOUS ? null : fileAt(fd);
  if (offset & PAGE_MASK) return Errno.INVAL;
  if (!file && !(flags & MapFlag.ANONYMOUS)) return Errno.BADF;
  if (length === 0 || !(flags & (MapFlag.SHARED | MapFlag.PRIVATE)) || (isFixed && address & PAGE_MASK))
    return Errno.INVAL;
  if (length > ADDRESS_LIMIT || flags & MapFlag.HUGETLB) return Errno.NOMEM;
  const sizeBytes = pageEnd(length);
  if (file && offset > u64(i64.MAX_VALUE) - sizeBytes) return Errno.OVERFLOW;
  const error = file ? checkMappable(file, protection, isShared) : Errno.NONE;
  if (error) return error;

  let pages: Pages | null = file && file.inode instanceof Regular ? (file.inode as Regular).pages : null;
  // As Linux does by default, refuse at once what could never be filled.
  const isReserved = !pages && protection & Access.Write && !(flags & MapFlag.NORESERVE);
  if ((isReserved && sizeBytes > memoryLimitBytes()) || !mayGrowBy(sizeBytes)) return Errno.NOMEM;

  const space = Call.process.space;
  let start = address;
  if (isFixed) {
    if (!isRange(start, sizeBytes)) return Errno.NOMEM;
    if (start < LOWEST_ADDRESS) return Errno.PERM;
    if (flags & MapFlag.FIXED_NOREPLACE && !space.mappings.isFree(start, start + sizeBytes)) return Errno.EXIST;
  } else {
    // A dynamic linker's first mapping of a library spans all of it.
    const isLibrary = address === 0 && offset === 0 && (flags & MapFlag.DENYWRITE || protection & Access.Execute);
    const hint = pages && isLibrary ? homeOf(pages, sizeBytes) : pageStart(address);
    start = place(hint, sizeBytes, flags & MapFlag.LOW ? HOME_START : MAPPINGS_TOP);
    if (!start) return Errno.NOMEM;
  }
  const mappedOffset = pages ? offset : 0;
  const ceiling = file && isShared && (!file.isWritable || isSealed(file)) ? ANY_ACCESS & ~Access.Write : ANY_ACCESS;
  if (!pages && isShared) {
    pages = new SharedPages();
    pages.sizeBytes = sizeBytes;
  }
  space.map(start, start + sizeBytes, protection, pages, mappedOffset, isShared, ceiling);
  return start;
}

/** Where all processes load a file, so that they share its translations; 0 for one too large to have such a place. */
export function homeOf(pages: Pages, spanBytes: u64): u64 {
  return spanBytes <= HOME_START / 2 ? pages.homeAddress(spanBytes) : 0;
}

export function munmap(start: u64, length: u64): i64 {
  if (length === 0 || !isRange(start, length)) return Errno.INVAL;
  if (Call.process.space.mappings.items.length > MAX_MAPPINGS) return Errno.NOMEM;
  Call.process.space.unmap(start, start + pageEnd(length));
  return 0;
}

export function mprotect(start: u64, length: u64, protection: u32): i64 {
  if (start & PAGE_MASK || protection & ~(ANY_ACCESS | GROWS_DOWN)) return Errno.INVAL;
  if (length === 0) return 0;
  const space = Call.process.space;
  if (!isRange(start, length) || space.mappings.items.length >= MAX_MAPPINGS) return Errno.NOMEM;
  const mapping = space.mappings.at(start);
  const from = mapping && protection & GROWS_DOWN ? mapping.start : start;
  const fault = space.protect(from, start + pageEnd(length), protection & ANY_ACCESS);
  return fault === Fault.None ? 0 : fault === Fault.Denied ? Errno.ACCES : Errno.NOMEM;
}

export function mremap(start: u64, oldLength: u64, newLength: u64, flags: i32, wanted: u64): i64 {
  const isFixed = (flags & REMAP_FIXED) !== 0;
  if (flags & ~(REMAP_MAYMOVE | REMAP_FIXED) || flags === REMAP_FIXED) return Errno.INVAL;
  if (oldLength === 0 || newLength === 0 || !isRange(start, oldLength) || newLength > ADDRESS_LIMIT) return Errno.INVAL;
  const space = Call.process.space;
  const end = start + pageEnd(oldLength);
  const sizeBytes = pageEnd(newLength);
  const mapping = space.mappings.at(start);
  if (!mapping || end > mapping.end) return Errno.FAULT;
  const grows = sizeBytes > end - start;
  const isTooLarge = !mapping.pages && mapping.protection & Access.Write && sizeBytes > memoryLimitBytes();
  if (grows && (isTooLarge || !mayGrowBy(sizeBytes - (end - start)))) return Errno.NOMEM;

  let to = start;
  if (isFixed) {
    if (wanted < LOWEST_ADDRESS || !isRange(wanted, sizeBytes) || (wanted < end && start < wanted + sizeBytes)) {
      return Errno.INVAL;
    }
    to = wanted;
  } else if (grows && !(isRange(start, sizeBytes) && space.mappings.isFree(end, start + sizeBytes))) {
    to = flags & REMAP_MAYMOVE ? space.mappings.findFree(sizeBytes, MAPPINGS_TOP) : 0;
    if (!to) return Errno.NOMEM;
  }
  space.remap(start, end, to, sizeBytes);
  return to;
}

export function brk(wanted: u64): i64 {
  const image = Call.process.image;
  if (wanted < image.heapStart || wanted - image.heapStart > memoryLimitBytes()) return image.heapEnd;
  const oldEnd = pageEnd(image.heapEnd);
  const newEnd = pageEnd(wanted);
  if (newEnd > oldEnd) {
    const isFree = newEnd <= ADDRESS_LIMIT && image.space.mappings.isFree(oldEnd, newEnd);
    if (!isFree || !mayGrowBy(newEnd - oldEnd)) return image.heapEnd;
    image.space.map(oldEnd, newEnd, Access.Read | Access.Write);
  } else if (newEnd < oldEnd) {
    image.space.unmap(newEnd, oldEnd);
  }
  image.heapEnd = wanted;
  return wanted;
}

/** Nothing is ever swapped out or written behind, so locking and flushing only check their range. */
export function checkMapped(start: u64, length: u64): i64 {
  if (start & PAGE_MASK) return Errno.INVAL;
  return isRange(start, length) && Call.process.space.mappings.covers(start, start + pageEnd(length)) ? 0 : Errno.NOMEM;
}

export function madvise(start: u64, length: u64, advice: i32): i64 {
  const changesMeaning = advice === Advice.REMOVE || advice === Advice.DONTFORK || advice === Advice.WIPEONFORK;
  if (u32(advice) > u32(Advice.LAST_HINT) || changesMeaning) return Errno.INVAL;
  const error = checkMapped(start, length);
  if (!error && length && (advice === Advice.DONTNEED || advice === Advice.FREE)) {
    Call.process.space.discard(start, start + pageEnd(length));
  }
  return error;
}

export function mincore(start: u64, length: u64, out: u64): i64 {
  const error = checkMapped(start, length);
  const space = Call.process.space;
  for (let i: u64 = 0; !error && !Call.fault && i < pageEnd(length) >> PAGE_BITS; i++) {
    const address = start + (i << PAGE_BITS);
    store<bool>(SCRATCH, space.frames.get(address >> PAGE_BITS) !== 0 || space.mappings.at(address)!.pages !== null);
    copyOut(out + i, SCRATCH, 1);
  }
  return error;
}
