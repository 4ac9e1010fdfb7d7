// Advisory locks: byte ranges held by a process or an open file, and `flock` on a whole file.

import { Errno } from "../abi/errno";
import { Flock, Seek } from "../abi/files";
import { Call } from "../call";
import { fileAt } from "../io/descriptors";
import { File } from "../io/file";
import { fetch, put } from "../user-memory";
import { block, WaitQueue } from "../waiting";
import { Inode } from "./inode";

const enum LockType {
  READ = 0,
  WRITE = 1,
  NONE = 2,
}

export const enum LockRequest {
  TEST,
  TRY,
  WAIT,
}

const FLOCK_SHARED = 1;
const FLOCK_EXCLUSIVE = 2;
const FLOCK_NONBLOCK = 4;
const FLOCK_UNLOCK = 8;
const MAX_LOCKS_ON_A_FILE = 4096;
const END: i64 = i64.MAX_VALUE;
/** `flock` takes this range, which no byte range overlaps, since the two kinds of lock ignore each other. */
const WHOLE_FILE: i64 = -1;

class Lock {
  constructor(
    /** The address of a descriptor table or of an open file. */
    public owner: usize,
    public pid: i32,
    public type: i32,
    public start: i64,
    public end: i64,
  ) {}
}

export class Locks {
  held: Lock[] = [];
  changed: WaitQueue = new WaitQueue();

  conflictWith(wanted: Lock): Lock | null {
    if (wanted.type === LockType.NONE) return null;
    for (let i = 0; i < this.held.length; i++) {
      const lock = this.held[i];
      const overlaps = lock.start < wanted.end && wanted.start < lock.end;
      const excludes = lock.type === LockType.WRITE || wanted.type === LockType.WRITE;
      if (lock.owner !== wanted.owner && overlaps && excludes) return lock;
    }
    return null;
  }

  /** Replaces what the owner holds in that range. */
  set(wanted: Lock): void {
    const kept: Lock[] = [];
    for (let i = 0; i < this.held.length; i++) {
      const lock = this.held[i];
      if (lock.owner !== wanted.owner || lock.end <= wanted.start || lock.start >= wanted.end) {
        kept.push(lock);
        continue;
      }
      if (lock.start < wanted.start) kept.push(new Lock(lock.owner, lock.pid, lock.type, lock.start, wanted.start));
      if (lock.end > wanted.end) kept.push(new Lock(lock.owner, lock.pid, lock.type, wanted.end, lock.end));
    }
    if (wanted.type !== LockType.NONE) kept.push(wanted);
    this.held = kept;
    this.changed.wake();
  }
}

function locksOf(inode: Inode): Locks {
  if (!inode.locks) inode.locks = new Locks();
  return inode.locks!;
}

export function releaseLocks(inode: Inode, owner: usize): void {
  const locks = inode.locks;
  if (locks && locks.held.length > 0) locks.set(new Lock(owner, 0, LockType.NONE, WHOLE_FILE, END));
}

function acquire(locks: Locks, wanted: Lock, waits: bool): i64 {
  if (locks.conflictWith(wanted)) return waits ? block(locks.changed) : Errno.AGAIN;
  if (wanted.type !== LockType.NONE && locks.held.length >= MAX_LOCKS_ON_A_FILE) return Errno.NOLCK;
  locks.set(wanted);
  return 0;
}

export function lockRange(file: File, request: LockRequest, isOwnedByFile: bool, address: u64): i64 {
  const asked = fetch<Flock>(address);
  if (Call.fault) return Call.fault;
  const type: i32 = asked.type;
  const whence: i32 = asked.whence;
  if (u32(type) > u32(LockType.NONE) || u32(whence) > u32(Seek.END)) return Errno.INVAL;
  const from = asked.start + (whence === Seek.END ? file.inode.size() : whence === Seek.CURRENT ? file.offset : 0);
  const start = asked.length < 0 ? from + asked.length : from;
  const end = asked.length < 0 ? from : asked.length === 0 ? END : from + asked.length;
  if (from < 0 || start < 0) return Errno.INVAL;
  if (end < 0) return Errno.OVERFLOW;
  const owner = isOwnedByFile ? changetype<usize>(file) : changetype<usize>(Call.process.descriptors);
  const wanted = new Lock(owner, isOwnedByFile ? -1 : Call.process.id, type, start, end);
  const locks = locksOf(file.inode);
  if (request !== LockRequest.TEST) {
    if ((type === LockType.READ && !file.isReadable) || (type === LockType.WRITE && !file.isWritable))
      return Errno.BADF;
    return acquire(locks, wanted, request === LockRequest.WAIT);
  }
  const other = locks.conflictWith(wanted);
  asked.type = i16(other ? other.type : LockType.NONE);
  if (other) {
    asked.whence = i16(Seek.SET);
    asked.start = other.start;
    asked.length = other.end === END ? 0 : other.end - other.start;
    asked.pid = other.pid;
  }
  put<Flock>(address, asked);
  return 0;
}

export function flock(fd: i32, operation: i32): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  const kind = operation & ~FLOCK_NONBLOCK;
  if (kind !== FLOCK_SHARED && kind !== FLOCK_EXCLUSIVE && kind !== FLOCK_UNLOCK) return Errno.INVAL;
  const type = kind === FLOCK_SHARED ? LockType.READ : kind === FLOCK_EXCLUSIVE ? LockType.WRITE : LockType.NONE;
  const wanted = new Lock(changetype<usize>(file), 0, type, WHOLE_FILE, 0);
  return acquire(locksOf(file.inode), wanted, !(operation & FLOCK_NONBLOCK));
}
