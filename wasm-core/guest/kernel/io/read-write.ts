// Reads, writes and copies, and how they wait.

import { Errno } from "../abi/errno";
import { FileType, Open, Seek, Watch } from "../abi/files";
import { Signal } from "../abi/signals";
import { Call } from "../call";
import { NEVER } from "../clock";
import { announce } from "../fs/inotify";
import { signalCaller } from "../signals/send";
import { readI64, SCRATCH, SCRATCH_BYTES, writeI64 } from "../user-memory";
import { block, isWaitOver, limitWait } from "../waiting";
import { fileAt } from "./descriptors";
import { File, SeekableFile } from "./file";
import { PipeFile } from "./pipe";
import { kernelBuffer, Transfer } from "./transfer";

/** In place of a position: the file's own offset, which then moves. */
export const AT_OFFSET: i64 = -1;
/** One call copies no more between files, so that other threads get their turn. */
const MAX_COPY_BYTES: u64 = 1 << 22;
const SPLICE_NONBLOCK = 2;

/** Leaves out what earlier tries of this call have moved. */
export function resume(transfer: Transfer): Transfer {
  transfer.skip(i32(Call.thread.progress));
  return transfer;
}

/** Turns how one try ended into the call's result. `wantsAll` waits on after some bytes have moved. */
export function conclude(
  file: File,
  transfer: Transfer,
  outcome: i32,
  mayWait: bool,
  wantsAll: bool,
  isWrite: bool,
): i64 {
  let error = transfer.error ? transfer.error : outcome;
  if (error === Errno.AGAIN && mayWait && (wantsAll || transfer.done === 0)) {
    const patience = file.patience(isWrite);
    limitWait(patience);
    if (!isWaitOver()) error = block(file.queue, patience === NEVER ? Errno.RESTART : Errno.INTR);
  }
  if (error !== Errno.BLOCKED && error !== Errno.PENDING) return transfer.done > 0 ? transfer.done : error;
  Call.thread.progress = transfer.done;
  return error;
}

function move(fd: i32, transfer: Transfer, position: i64, isWrite: bool): i64 {
  const file = fileAt(fd);
  if (!file || !(isWrite ? file.isWritable : file.isReadable)) return Errno.BADF;
  if (Call.fault) return Call.fault;
  if (position !== AT_OFFSET) {
    if (position < 0) return Errno.INVAL;
    if (file.seek(0, Seek.CURRENT) < 0) return Errno.SPIPE;
  }
  if (transfer.remaining === 0 && file.inode.type !== FileType.SOCKET) return file.inode.isFolder ? Errno.ISDIR : 0;
  transfer.start = position === AT_OFFSET ? file.offset : position;
  const outcome = isWrite ? file.write(resume(transfer)) : file.read(resume(transfer));
  if (outcome === Errno.PIPE) signalCaller(Signal.PIPE);
  const result = conclude(file, transfer, outcome, file.isBlocking, isWrite, isWrite);
  if (result > 0 && position === AT_OFFSET && file instanceof SeekableFile) file.offset = transfer.position;
  if (result > 0 && !isWrite) announce(file.inode, Watch.ACCESS);
  return result;
}

export function read(fd: i32, into: Transfer, position: i64 = AT_OFFSET): i64 {
  return move(fd, into, position, false);
}

export function write(fd: i32, from: Transfer, position: i64 = AT_OFFSET): i64 {
  return move(fd, from, position, true);
}

/** For `pread` and `pwrite`, to which -1 is no position. */
export function explicit(position: u64): i64 {
  return i64(position) < 0 ? AT_OFFSET - 1 : i64(position);
}

export function lseek(fd: i32, offset: i64, whence: i32): i64 {
  const file = fileAt(fd);
  return file ? file.seek(offset, whence) : Errno.BADF;
}

/** Only bytes that the target took are taken from the source, which must therefore be seekable or a pipe. */
function copy(source: File, sourceAt: u64, target: File, targetAt: u64, limit: u64, mayWait: bool): i64 {
  if (!source.isReadable || !target.isWritable) return Errno.BADF;
  const pipe = source instanceof PipeFile ? (source as PipeFile) : null;
  if ((!pipe && !(source instanceof SeekableFile)) || target.flags & Open.APPEND) return Errno.INVAL;
  if ((sourceAt && pipe) || (targetAt && !(target instanceof SeekableFile))) return Errno.SPIPE;
  const from = sourceAt ? readI64(sourceAt) : source.offset;
  const to = targetAt ? readI64(targetAt) : target.offset;
  if (Call.fault || from < 0 || to < 0) return Errno.INVAL;

  let done: i64 = 0;
  let error: i32 = Errno.NONE;
  let slow = source;
  while (!error && u64(done) < min(limit, MAX_COPY_BYTES)) {
    const taken = kernelBuffer(SCRATCH, i32(min<u64>(SCRATCH_BYTES, limit - u64(done))));
    taken.start = from + done;
    slow = source;
    error = pipe ? pipe.peek(taken) : source.read(taken);
    if (taken.done === 0) break;
    const given = kernelBuffer(SCRATCH, taken.done);
    given.start = to + done;
    slow = target;
    error = target.write(given);
    if (pipe) pipe.pipe.consume(given.done);
    done += given.done;
    if (given.remaining > 0) break;
  }
  if (error === Errno.PIPE) signalCaller(Signal.PIPE);
  if (done === 0) return error === Errno.AGAIN && mayWait && slow.isBlocking ? block(slow.queue) : error;
  if (sourceAt) writeI64(sourceAt, from + done);
  else if (!pipe) source.offset += done;
  if (targetAt) writeI64(targetAt, to + done);
  else if (target instanceof SeekableFile) target.offset += done;
  return done;
}

export function sendfile(targetFd: i32, sourceFd: i32, sourceAt: u64, limit: u64): i64 {
  const source = fileAt(sourceFd);
  const target = fileAt(targetFd);
  if (!source || !target) return Errno.BADF;
  return source instanceof PipeFile ? Errno.INVAL : copy(source, sourceAt, target, 0, limit, true);
}

export function copyFileRange(sourceFd: i32, sourceAt: u64, targetFd: i32, targetAt: u64, limit: u64, flags: i32): i64 {
  const source = fileAt(sourceFd);
  const target = fileAt(targetFd);
  if (!source || !target) return Errno.BADF;
  if (source.inode.isFolder || target.inode.isFolder) return Errno.ISDIR;
  if (flags || source.inode.type !== FileType.REGULAR || target.inode.type !== FileType.REGULAR) return Errno.INVAL;
  return target.flags & Open.APPEND ? Errno.BADF : copy(source, sourceAt, target, targetAt, limit, true);
}

export function tee(sourceFd: i32, targetFd: i32, limit: u64, flags: i32): i64 {
  const source = fileAt(sourceFd);
  const target = fileAt(targetFd);
  if (!source || !target || !source.isReadable || !target.isWritable) return Errno.BADF;
  if (source.inode === target.inode || !(source instanceof PipeFile && target instanceof PipeFile)) return Errno.INVAL;
  const taken = kernelBuffer(SCRATCH, i32(min<u64>(SCRATCH_BYTES, limit)));
  let error = limit > 0 ? (source as PipeFile).peek(taken) : Errno.NONE;
  const slow: File = error ? source : target;
  const given = kernelBuffer(SCRATCH, taken.done);
  if (given.remaining > 0) error = target.write(given);
  if (error === Errno.PIPE) signalCaller(Signal.PIPE);
  return conclude(slow, given, error, slow.isBlocking && !(flags & SPLICE_NONBLOCK), false, false);
}

export function vmsplice(fd: i32, transfer: Transfer, flags: i32): i64 {
  const file = fileAt(fd);
  if (!file || !(file instanceof PipeFile)) return Errno.BADF;
  if (Call.fault || transfer.remaining === 0) return Call.fault;
  const outcome = file.isWritable ? file.write(transfer) : file.read(transfer);
  if (outcome === Errno.PIPE) signalCaller(Signal.PIPE);
  return conclude(file, transfer, outcome, !(flags & SPLICE_NONBLOCK), false, file.isWritable);
}

export function splice(sourceFd: i32, sourceAt: u64, targetFd: i32, targetAt: u64, limit: u64, flags: i32): i64 {
  const source = fileAt(sourceFd);
  const target = fileAt(targetFd);
  if (!source || !target) return Errno.BADF;
  if (source.inode === target.inode || !(source instanceof PipeFile || target instanceof PipeFile)) return Errno.INVAL;
  return copy(source, sourceAt, target, targetAt, limit, !(flags & SPLICE_NONBLOCK));
}
