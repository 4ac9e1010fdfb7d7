// Futexes.

import { Errno } from "../abi/errno";
import { removeFrom } from "../bytes";
import { Call } from "../call";
import { NEVER, wallOffset } from "../clock";
import { readTimeout } from "../io/poll";
import { readI32, readI64, writeI32, writeI64 } from "../user-memory";
import { block, isWaitOver, limitWait } from "../waiting";
import { threads } from "./process";
import { Thread } from "./thread";

const enum Operation {
  WAIT = 0,
  WAKE = 1,
  REQUEUE = 3,
  CMP_REQUEUE = 4,
  WAKE_OP = 5,
  LOCK_PI = 6,
  UNLOCK_PI = 7,
  TRYLOCK_PI = 8,
  WAIT_BITSET = 9,
  WAKE_BITSET = 10,
  LOCK_PI2 = 13,
  PRIVATE = 128,
  CLOCK_REALTIME = 256,
}

const ANY_BITS = -1;
const HAS_WAITERS = 1 << 31;
const OWNER_DIED = 1 << 30;
const OWNER = OWNER_DIED - 1;
const ROBUST_HEAD_BYTES = 24;
const MAX_ROBUST_LOCKS = 2048;

/** Oldest first. */
const waits: FutexWait[] = [];

// A word is known by its address space and address, or in a shared mapping by its pages and offset.

function ownerOf(address: u64): usize {
  const mapping = Call.process.space.mappings.at(address);
  return mapping && mapping.shared ? changetype<usize>(mapping.pages) : changetype<usize>(Call.process.space);
}

function offsetOf(address: u64): u64 {
  const mapping = Call.process.space.mappings.at(address);
  return mapping && mapping.shared ? address - mapping.start + mapping.offsetBytes : address;
}

export class FutexWait {
  isWoken: bool = false;

  constructor(
    public thread: Thread,
    public owner: usize,
    public offset: u64,
    public bits: i32,
  ) {}

  leave(): void {
    if (!this.isWoken) removeFrom<FutexWait>(waits, this);
  }
}

/** Wakes the first waiters, and moves some of the rest to another word. Returns how many of both. */
export function wakeFutex(address: u64, count: i32, bits: i32 = ANY_BITS, moveCount: i32 = 0, moveTo: u64 = 0): i32 {
  const owner = ownerOf(address);
  const offset = offsetOf(address);
  let woken = 0;
  let moved = 0;
  for (let i = 0; i < waits.length && (woken < count || moved < moveCount); i++) {
    const wait = waits[i];
    if (wait.owner !== owner || wait.offset !== offset || !(wait.bits & bits)) continue;
    if (woken < count) {
      wait.leave();
      wait.isWoken = true;
      wait.thread.wake();
      woken++;
      i--;
    } else {
      wait.owner = ownerOf(moveTo);
      wait.offset = offsetOf(moveTo);
      moved++;
    }
  }
  return woken + moved;
}

function wait(address: u64, expected: i32, bits: i32, timeout: u64, operation: i32): i64 {
  const thread = Call.thread;
  const earlier = thread.futexWait;
  if (earlier && earlier.isWoken) return 0;
  if (!earlier) {
    const time = readTimeout(timeout);
    const value = readI32(address);
    if (Call.fault || bits === 0) return Errno.INVAL;
    if (value !== expected) return Errno.AGAIN;
    if ((operation & ~Operation.CLOCK_REALTIME) === Operation.WAIT) limitWait(time);
    else if (time !== NEVER) thread.deadline = time - (operation & Operation.CLOCK_REALTIME ? wallOffset() : 0);
    const entered = new FutexWait(thread, ownerOf(address), offsetOf(address), bits);
    thread.futexWait = entered;
    waits.push(entered);
  }
  return isWaitOver() ? Errno.TIMEDOUT : block(null, timeout ? Errno.RESTART_UNHANDLED : Errno.RESTART);
}

/** All threads have equal turns, so a lock that passes on priority is an ordinary one whose word names its owner. */
function lock(address: u64, timeout: u64, clock: i32, mayWait: bool): i64 {
  const thread = Call.thread;
  const earlier = thread.futexWait;
  if (earlier && earlier.isWoken) thread.futexWait = null;
  const value = readI32(address);
  if (Call.fault || (value & OWNER) === thread.id) return Errno.DEADLK;
  if (!(value & OWNER)) return writeI32(address, value | thread.id | HAS_WAITERS) ? 0 : Call.fault;
  if (!mayWait || !threads.has(value & OWNER)) return mayWait ? Errno.SRCH : Errno.AGAIN;
  if (!writeI32(address, value | HAS_WAITERS)) return Call.fault;
  const result = wait(address, value | HAS_WAITERS, ANY_BITS, timeout, Operation.WAIT_BITSET | clock);
  return result === Errno.RESTART || result === Errno.RESTART_UNHANDLED ? Errno.RESTART_ALWAYS : result;
}

function unlock(address: u64): i64 {
  if ((readI32(address) & OWNER) !== Call.thread.id) return Errno.PERM;
  // All of them, since one alone might give up and leave the rest asleep.
  if (writeI32(address, 0)) wakeFutex(address, i32.MAX_VALUE);
  return 0;
}

/** `encoded` holds an operation on the second word, and a comparison of its old value. */
function wakeAfterOperation(first: u64, firstCount: i32, second: u64, secondCount: i32, encoded: i32): i64 {
  const operation = (encoded >> 28) & 7;
  const comparison = (encoded >> 24) & 15;
  const operand = encoded < 0 ? 1 << ((encoded << 8) >> 20) : (encoded << 8) >> 20;
  const other = (encoded << 20) >> 20;
  if (operation > 4 || comparison > 5) return Errno.NOSYS;
  const old = readI32(second);
  const results = [operand, old + operand, old | operand, old & ~operand, old ^ operand];
  if (Call.fault || !writeI32(second, results[operation])) return Call.fault;
  const outcomes = [old === other, old !== other, old < other, old <= other, old > other, old >= other];
  return wakeFutex(first, firstCount) + (outcomes[comparison] ? wakeFutex(second, secondCount) : 0);
}

export function futex(address: u64, flagged: i32, value: i32, timeoutOrCount: u64, second: u64, third: i32): i64 {
  if (address & 3) return Errno.INVAL;
  const operation = flagged & ~Operation.PRIVATE;
  const secondCount = i32(timeoutOrCount);
  switch (operation & ~Operation.CLOCK_REALTIME) {
    case Operation.WAIT:
      return wait(address, value, ANY_BITS, timeoutOrCount, operation);
    case Operation.WAIT_BITSET:
      return wait(address, value, third, timeoutOrCount, operation);
    case Operation.WAKE:
      return wakeFutex(address, max(value, 1));
    case Operation.WAKE_BITSET:
      return third === 0 ? Errno.INVAL : wakeFutex(address, max(value, 1), third);
    case Operation.CMP_REQUEUE:
      if (readI32(address) !== third || Call.fault) return Errno.AGAIN;
      return wakeFutex(address, value, ANY_BITS, secondCount, second);
    case Operation.REQUEUE:
      return wakeFutex(address, value, ANY_BITS, secondCount, second);
    case Operation.LOCK_PI:
      return lock(address, timeoutOrCount, Operation.CLOCK_REALTIME, true);
    case Operation.LOCK_PI2:
      return lock(address, timeoutOrCount, operation & Operation.CLOCK_REALTIME, true);
    case Operation.TRYLOCK_PI:
      return lock(address, 0, 0, false);
    case Operation.UNLOCK_PI:
      return unlock(address);
    case Operation.WAKE_OP:
      return wakeAfterOperation(address, value, second, secondCount, third);
  }
  return Errno.NOSYS;
}

function abandonLock(word: u64, thread: Thread): void {
  const value = readI32(word);
  if ((value & OWNER) !== thread.id) return;
  writeI32(word, (value & HAS_WAITERS) | OWNER_DIED);
  wakeFutex(word, 1);
}

/** Tells others that a thread of the calling process is gone: its robust locks' waiters, and whoever joins it. */
export function releaseFutexes(thread: Thread): void {
  const head = thread.robustList;
  if (head) {
    const wordOffset = readI64(head + 8);
    let entry: u64 = readI64(head) & ~1;
    for (let count = 0; entry !== head && !Call.fault && count < MAX_ROBUST_LOCKS; count++) {
      abandonLock(entry + wordOffset, thread);
      entry = readI64(entry) & ~1;
    }
  }
  const isShared = Call.process.image.users > 1 || Call.process.threads.length > 1;
  if (thread.exitFutex && isShared && writeI32(thread.exitFutex, 0)) wakeFutex(thread.exitFutex, 1);
  thread.exitFutex = thread.robustList = 0;
  Call.fault = Errno.NONE;
}

export function setRobustList(head: u64): i64 {
  Call.thread.robustList = head;
  return 0;
}

export function getRobustList(id: i32, headOut: u64, sizeOut: u64): i64 {
  if (id !== 0 && !threads.has(id)) return Errno.SRCH;
  writeI64(headOut, (id === 0 ? Call.thread : threads.get(id)).robustList);
  writeI64(sizeOut, ROBUST_HEAD_BYTES);
  return 0;
}

export function setExitFutex(address: u64): i64 {
  Call.thread.exitFutex = address;
  return Call.thread.id;
}
