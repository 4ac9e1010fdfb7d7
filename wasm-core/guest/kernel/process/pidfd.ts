// Descriptors that stand for a process, and the other calls that reach into one.

import { Errno } from "../abi/errno";
import { Iovec, Open, Poll } from "../abi/files";
import { Call, refuse } from "../call";
import { ProcessFolder } from "../fs/proc-process";
import { fileAt, install } from "../io/descriptors";
import { AnonymousInode, File } from "../io/file";
import { guestVectors } from "../io/transfer";
import { kill, queueSignal } from "../signals/send";
import { errorOfFault, fetch, SCRATCH, SCRATCH_BYTES } from "../user-memory";
import { Process, processes, threads } from "./process";

const MAX_VECTORS: u64 = 1024;

/** Its id may since have gone to another. */
export function isReaped(process: Process): bool {
  return !processes.has(process.id) || processes.get(process.id) !== process;
}

export class ProcessFile extends File {
  constructor(
    public process: Process,
    flags: i32,
  ) {
    super(new AnonymousInode("[pidfd]"), Open.RDWR | flags);
    this.queue = process.ended;
  }

  poll(): i32 {
    return this.process.hasExited ? Poll.READABLE : 0;
  }
}

export function processFileAt(fd: i32): ProcessFile | null {
  const file = fileAt(fd);
  return file && file instanceof ProcessFile ? (file as ProcessFile) : refuse<ProcessFile>(Errno.BADF);
}

export function pidfdOpen(pid: i32, flags: i32): i64 {
  if (pid <= 0 || flags & ~Open.NONBLOCK) return Errno.INVAL;
  if (!processes.has(pid)) return threads.has(pid) ? Errno.INVAL : Errno.SRCH;
  return install(new ProcessFile(processes.get(pid), flags), Open.CLOEXEC);
}

export function pidfdSendSignal(fd: i32, signal: i32, info: u64, flags: i32): i64 {
  if (flags) return Errno.INVAL;
  const file = fileAt(fd);
  let process: Process | null = file && file instanceof ProcessFile ? (file as ProcessFile).process : null;
  if (file && file.inode instanceof ProcessFolder) process = (file.inode as ProcessFolder).process;
  if (!process || isReaped(process)) return process ? Errno.SRCH : Errno.BADF;
  return info ? queueSignal(process.id, 0, signal, info) : kill(process.id, signal);
}

function checkReach(process: Process): Errno {
  if (process.hasExited) return Errno.SRCH;
  const own = Call.process.credentials;
  const theirs = process.credentials;
  const isSame = own.user === theirs.user && own.user === theirs.effectiveUser && process.isDumpable;
  return own.isRoot || isSame ? Errno.NONE : Errno.PERM;
}

export function pidfdGetfd(fd: i32, theirFd: i32, flags: i32): i64 {
  if (flags) return Errno.INVAL;
  const file = processFileAt(fd);
  const error = file ? checkReach(file.process) : Call.error;
  if (error) return error;
  const theirs = file!.process.descriptors.at(theirFd);
  return theirs ? install(theirs, Open.CLOEXEC) : Errno.BADF;
}

/** `process_vm_readv` and `process_vm_writev`. */
export function moveMemory(pid: i32, local: u64, localCount: u64, remote: u64, remoteCount: u64, writes: bool): i64 {
  if (!threads.has(pid) || remoteCount > MAX_VECTORS) return threads.has(pid) ? Errno.INVAL : Errno.SRCH;
  const process = threads.get(pid).process;
  const own = guestVectors(local, localCount);
  let error = checkReach(process);
  let done = 0;
  for (let i: u64 = 0; i < remoteCount && !error && !Call.fault; i++) {
    const vector = fetch<Iovec>(remote + i * offsetof<Iovec>());
    for (let at: u64 = 0; at < vector.length && own.remaining > 0 && !error; ) {
      const part = i32(min<u64>(vector.length - at, min(SCRATCH_BYTES, own.remaining)));
      const address = vector.base + at;
      if (writes && !own.takeWhole(SCRATCH, part)) break;
      const fault = writes ? process.space.write(address, SCRATCH, part) : process.space.read(address, SCRATCH, part);
      if (fault) error = errorOfFault(fault);
      else if (!writes && !own.putWhole(SCRATCH, part)) break;
      else done += part;
      at += part;
    }
    if (own.error) error = own.error;
  }
  return done > 0 && error !== Errno.PENDING ? done : error;
}
