// Waits for any of several descriptors: poll and select.

import { Errno } from "../abi/errno";
import { Poll, PollFd } from "../abi/files";
import { MICROSECOND, MILLISECOND } from "../abi/time";
import { Call } from "../call";
import { NEVER } from "../clock";
import { MAX_DESCRIPTORS, Resource } from "../process/limits";
import { maskForThisCall } from "../signals/calls";
import { copyIn, copyOut, fetch, put, readDuration, readI64, writeDuration } from "../user-memory";
import { block, isWaitOver, limitWait, waitRemaining } from "../waiting";
import { fileAt } from "./descriptors";
import { Epoll } from "./epoll";
import { File } from "./file";

const SET_BYTES = MAX_DESCRIPTORS / 8;
const SETS: usize = memory.data(3 * SET_BYTES, 8);

/** Polls a file, and has the calling thread woken when the answer may change. */
export function watch(file: File): i32 {
  const queue = file.queue;
  if (queue) queue.add(Call.thread);
  if (file instanceof Epoll) (file as Epoll).watchMembers();
  return file.poll();
}

export function fromMillisecondsOrNever(timeMs: i32): i64 {
  return timeMs < 0 ? NEVER : i64(timeMs) * MILLISECOND;
}

export function readTimeout(address: u64, unit: i64 = 1): i64 {
  return address ? readDuration(address, unit) : NEVER;
}

/** Writes back the time left when the call is over. */
function withTimeLeft(result: i64, timeout: u64, unit: i64): i64 {
  if (timeout && result !== Errno.BLOCKED && !Call.fault && Call.thread.deadline !== NEVER) {
    writeDuration(timeout, waitRemaining(), unit);
    // The time may lie in read-only memory, which is no error.
    Call.fault = Errno.NONE;
  }
  return result;
}

export function poll(fds: u64, count: u32, timeout: i64): i64 {
  if (Call.fault || u64(count) > Call.process.limits.current(Resource.NOFILE)) return Errno.INVAL;
  limitWait(timeout);
  let ready = 0;
  for (let i: u32 = 0; i < count; i++) {
    const address = fds + u64(i) * offsetof<PollFd>();
    const item = fetch<PollFd>(address);
    if (Call.fault) return Call.fault;
    const file = fileAt(item.fd);
    const events = item.fd < 0 ? 0 : file ? watch(file) & (i32(item.events) | Poll.ERR | Poll.HUP) : Poll.NVAL;
    if (events) ready++;
    if (i32(item.returned) === events) continue;
    item.returned = u16(events);
    put<PollFd>(address, item);
  }
  return ready > 0 || isWaitOver() ? ready : block(null, Errno.RESTART_UNHANDLED);
}

export function ppoll(fds: u64, count: u32, timeout: u64, mask: u64): i64 {
  maskForThisCall(mask);
  return withTimeLeft(poll(fds, count, readTimeout(timeout)), timeout, 1);
}

function eventsOfSet(set: i32): i32 {
  return set === 0 ? Poll.IN | Poll.HUP | Poll.ERR : set === 1 ? Poll.OUT | Poll.ERR : Poll.PRI;
}

function selectFor(askedCount: i32, reads: u64, writes: u64, exceptions: u64, timeout: i64): i64 {
  if (Call.fault || askedCount < 0) return Errno.INVAL;
  limitWait(timeout);
  const count = min(askedCount, max(Call.process.descriptors.length, 1024));
  const sizeBytes = ((count + 63) >> 6) << 3;
  let ready = 0;
  for (let set = 0; set < 3; set++) {
    const address = set === 0 ? reads : set === 1 ? writes : exceptions;
    const bits = SETS + set * SET_BYTES;
    if (!address) continue;
    if (!copyIn(bits, address, sizeBytes)) return Call.fault;
    for (let fd = 0; fd < sizeBytes * 8; fd++) {
      const byte = bits + (fd >> 3);
      if (!(load<u8>(byte) & (1 << (fd & 7)))) continue;
      const file = fd < count ? fileAt(fd) : null;
      if (!file && fd < count) return Errno.BADF;
      if (file && watch(file) & eventsOfSet(set)) ready++;
      else store<u8>(byte, i32(load<u8>(byte)) & ~(1 << (fd & 7)));
    }
  }
  if (ready === 0 && !isWaitOver()) return block(null, Errno.RESTART_UNHANDLED);
  if (reads) copyOut(reads, SETS, sizeBytes);
  if (writes) copyOut(writes, SETS + SET_BYTES, sizeBytes);
  if (exceptions) copyOut(exceptions, SETS + 2 * SET_BYTES, sizeBytes);
  return ready;
}

export function select(count: i32, reads: u64, writes: u64, exceptions: u64, timeout: u64): i64 {
  const result = selectFor(count, reads, writes, exceptions, readTimeout(timeout, MICROSECOND));
  return withTimeLeft(result, timeout, MICROSECOND);
}

export function pselect(count: i32, reads: u64, writes: u64, exceptions: u64, timeout: u64, maskPointer: u64): i64 {
  if (maskPointer) maskForThisCall(readI64(maskPointer));
  return withTimeLeft(selectFor(count, reads, writes, exceptions, readTimeout(timeout)), timeout, 1);
}
