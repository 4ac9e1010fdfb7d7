// A process's table of descriptors, and the calls that act on the table.

import { Errno } from "../abi/errno";
import { Ioctl, Open } from "../abi/files";
import { Call } from "../call";
import { LockRequest, lockRange, releaseLocks } from "../fs/locks";
import { Regular } from "../fs/regular";
import { Resource } from "../process/limits";
import { readI32, writeI32 } from "../user-memory";
import { setAsync } from "./async-signals";
import { countOpenFiles, File } from "./file";
import { PipeFile } from "./pipe";

/** In the whole machine. */
const MAX_OPEN_FILES = 1 << 16;
const CLOSE_RANGE_UNSHARE = 2;
const CLOSE_RANGE_CLOEXEC = 4;
const SETTABLE_FLAGS = Open.APPEND | Open.NONBLOCK | Open.DIRECT | Open.NOATIME;

const enum Control {
  DUPFD = 0,
  GETFD = 1,
  SETFD = 2,
  GETFL = 3,
  SETFL = 4,
  GETLK = 5,
  SETLKW = 7,
  SETOWN = 8,
  GETOWN = 9,
  SETOWN_EX = 15,
  GETOWN_EX = 16,
  OFD_GETLK = 36,
  OFD_SETLKW = 38,
  DUPFD_CLOEXEC = 1030,
  SETPIPE_SZ = 1031,
  GETPIPE_SZ = 1032,
  ADD_SEALS = 1033,
  GET_SEALS = 1034,
}

const OWNER_IS_PROCESS = 1;
const OWNER_IS_GROUP = 2;

export class Descriptors {
  /** The processes that share this table. */
  users: i32 = 1;
  closesOnExec: bool[] = [];
  private files: (File | null)[] = [];

  get length(): i32 {
    return this.files.length;
  }

  at(fd: i32): File | null {
    return u32(fd) < u32(this.files.length) ? unchecked(this.files[fd]) : null;
  }

  /** Negative at the calling process's limit. */
  lowestFree(from: i32): i32 {
    let fd = from;
    while (this.at(fd)) fd++;
    return u64(fd) < Call.process.limits.current(Resource.NOFILE) ? fd : -1;
  }

  set(fd: i32, file: File, closesOnExec: bool): void {
    file.retain();
    this.close(fd);
    while (this.files.length <= fd) {
      this.files.push(null);
      this.closesOnExec.push(false);
    }
    this.files[fd] = file;
    this.closesOnExec[fd] = closesOnExec;
  }

  close(fd: i32): bool {
    const file = this.at(fd);
    if (!file) return false;
    this.files[fd] = null;
    releaseLocks(file.inode, changetype<usize>(this));
    file.release();
    return true;
  }

  copy(): Descriptors {
    const copy = new Descriptors();
    copy.files = this.files.slice();
    copy.closesOnExec = this.closesOnExec.slice();
    for (let fd = 0; fd < this.length; fd++) {
      const file = this.at(fd);
      if (file) file.retain();
    }
    return copy;
  }

  /** This table if the caller alone uses it, else a copy for the caller. */
  unshared(): Descriptors {
    if (this.users === 1) return this;
    this.users--;
    return this.copy();
  }

  closeForExec(): void {
    for (let fd = 0; fd < this.length; fd++) if (this.closesOnExec[fd]) this.close(fd);
  }

  leave(): void {
    if (--this.users === 0) for (let fd = 0; fd < this.length; fd++) this.close(fd);
  }
}

/** Also one opened with O_PATH, which only names a file. */
export function anyFileAt(fd: i32): File | null {
  return Call.process.descriptors.at(fd);
}

export function fileAt(fd: i32): File | null {
  const file = anyFileAt(fd);
  return file && !(file.flags & Open.PATH) ? file : null;
}

export function hasRoomForFile(): bool {
  return countOpenFiles() < MAX_OPEN_FILES && Call.process.descriptors.lowestFree(0) >= 0;
}

/** Gives a file the lowest free descriptor. A new file that gets none is closed. Of `flags`, only O_CLOEXEC counts. */
export function install(file: File, flags: i32, from: i32 = 0): i32 {
  const table = Call.process.descriptors;
  const fd = countOpenFiles() > MAX_OPEN_FILES ? Errno.NFILE : table.lowestFree(from);
  if (fd >= 0) table.set(fd, file, (flags & Open.CLOEXEC) !== 0);
  else file.retain().release();
  return fd === -1 ? Errno.MFILE : fd;
}

/** Installs both or neither, and writes their descriptors at `out`. */
export function installPair(first: File, second: File, flags: i32, out: u64): i64 {
  const firstFd = install(first, flags);
  const secondFd = install(second, flags);
  if (firstFd >= 0 && secondFd >= 0 && writeI32(out, firstFd) && writeI32(out + 4, secondFd)) return 0;
  close(firstFd);
  close(secondFd);
  return min(firstFd, secondFd);
}

export function close(fd: i32): i64 {
  return Call.process.descriptors.close(fd) ? 0 : Errno.BADF;
}

export function closeRange(first: u32, last: u32, flags: i32): i64 {
  if (first > last || flags & ~(CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC)) return Errno.INVAL;
  if (flags & CLOSE_RANGE_UNSHARE) Call.process.descriptors = Call.process.descriptors.unshared();
  const table = Call.process.descriptors;
  for (let fd = first; fd <= last && fd < u32(table.length); fd++) {
    if (flags & CLOSE_RANGE_CLOEXEC) table.closesOnExec[fd] = true;
    else table.close(fd);
  }
  return 0;
}

export function dup(fd: i32): i64 {
  const file = anyFileAt(fd);
  return file ? install(file, 0) : Errno.BADF;
}

export function dup2(fd: i32, target: i32): i64 {
  return fd === target && anyFileAt(fd) ? fd : fd === target ? Errno.BADF : dup3(fd, target, 0);
}

export function dup3(fd: i32, target: i32, flags: i32): i64 {
  if (fd === target || flags & ~Open.CLOEXEC) return Errno.INVAL;
  const file = anyFileAt(fd);
  if (!file || u64(u32(target)) >= Call.process.limits.current(Resource.NOFILE)) return Errno.BADF;
  Call.process.descriptors.set(target, file, flags !== 0);
  return target;
}

export function fcntl(fd: i32, command: i32, argument: u64): i64 {
  const table = Call.process.descriptors;
  const file = table.at(fd);
  if (!file) return Errno.BADF;
  switch (command) {
    case Control.DUPFD:
    case Control.DUPFD_CLOEXEC:
      if (u64(u32(argument)) >= Call.process.limits.current(Resource.NOFILE)) return Errno.INVAL;
      return install(file, command === Control.DUPFD ? 0 : Open.CLOEXEC, i32(argument));
    case Control.GETFD:
      return i64(table.closesOnExec[fd]);
    case Control.SETFD:
      table.closesOnExec[fd] = (argument & 1) !== 0;
      return 0;
    case Control.GETFL:
      return file.flags;
    case Control.SETFL:
      file.flags = (file.flags & ~SETTABLE_FLAGS) | (i32(argument) & SETTABLE_FLAGS);
      setAsync(file, (argument & Open.ASYNC) !== 0);
      return 0;
    case Control.SETOWN:
      file.ownerId = i32(argument);
      return 0;
    case Control.SETOWN_EX:
      file.ownerId = readI32(argument + 4) * (readI32(argument) === OWNER_IS_GROUP ? -1 : 1);
      return 0;
    case Control.GETOWN:
      return file.ownerId;
    case Control.GETOWN_EX:
      writeI32(argument, file.ownerId < 0 ? OWNER_IS_GROUP : OWNER_IS_PROCESS);
      writeI32(argument + 4, abs(file.ownerId));
      return 0;
    case Control.ADD_SEALS:
      if (!(file.inode instanceof Regular)) return Errno.INVAL;
      return file.isWritable ? (file.inode as Regular).seal(i32(argument)) : Errno.PERM;
    case Control.GET_SEALS:
      return file.inode instanceof Regular ? (file.inode as Regular).seals : Errno.INVAL;
    case Control.SETPIPE_SZ:
      return file instanceof PipeFile ? (file as PipeFile).pipe.resize(u32(argument)) : Errno.BADF;
    case Control.GETPIPE_SZ:
      return file instanceof PipeFile ? (file as PipeFile).pipe.bytes.capacity : Errno.BADF;
  }
  const isOwnedByFile = command >= Control.OFD_GETLK && command <= Control.OFD_SETLKW;
  if (!isOwnedByFile && (command < Control.GETLK || command > Control.SETLKW)) return Errno.INVAL;
  const request: LockRequest = command - (isOwnedByFile ? Control.OFD_GETLK : Control.GETLK);
  return file.flags & Open.PATH ? Errno.BADF : lockRange(file, request, isOwnedByFile, argument);
}

export function ioctl(fd: i32, encodedRequest: i32, argument: u64): i64 {
  const file = fileAt(fd);
  if (!file) return Errno.BADF;
  const request = encodedRequest & 0xffff;
  if (request === Ioctl.FIOCLEX || request === Ioctl.FIONCLEX) {
    return fcntl(fd, Control.SETFD, u64(request === Ioctl.FIOCLEX));
  }
  if (request !== Ioctl.FIONBIO && request !== Ioctl.FIOASYNC) return file.ioctl(request, argument);
  const isOn = readI32(argument) !== 0;
  if (Call.fault) return Call.fault;
  if (request === Ioctl.FIOASYNC) setAsync(file, isOn);
  else file.flags = isOn ? file.flags | Open.NONBLOCK : file.flags & ~Open.NONBLOCK;
  return 0;
}
