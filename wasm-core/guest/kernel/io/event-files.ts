// Files that count events or carry signals: eventfd, timerfd and signalfd.

import { Errno } from "../abi/errno";
import { Open, Poll } from "../abi/files";
import { SIGINFO_BYTES, UNBLOCKABLE } from "../abi/signals";
import { ClockId } from "../abi/time";
import { Call, refuse } from "../call";
import { fireTimers, monotonic, Timer } from "../clock";
import { isWallClock, setTimer, writeTimer } from "../signals/timers";
import { blank, readI64 } from "../user-memory";
import { WaitQueue } from "../waiting";
import { fileAt, install } from "./descriptors";
import { AnonymousInode, File } from "./file";
import { Transfer } from "./transfer";

const EFD_SEMAPHORE = 1;
const COMMON_FLAGS = Open.NONBLOCK | Open.CLOEXEC;
const MAX_COUNT: u64 = u64.MAX_VALUE - 1;
const COUNT: usize = memory.data(8, 8);

class CounterFile extends File {
  count: u64 = 0;
  isSemaphore: bool = false;

  constructor(label: string, flags: i32) {
    super(new AnonymousInode(label), Open.RDWR | (flags & Open.NONBLOCK));
    this.queue = new WaitQueue();
  }

  read(into: Transfer): i32 {
    if (into.remaining < 8) return Errno.INVAL;
    if (this.count === 0) return Errno.AGAIN;
    store<u64>(COUNT, this.isSemaphore ? 1 : this.count);
    if (into.putWhole(COUNT, 8)) this.count -= load<u64>(COUNT);
    this.queue!.wake(Poll.OUT);
    return Errno.NONE;
  }

  poll(): i32 {
    return this.count > 0 ? Poll.READABLE : 0;
  }

  add(amount: u64): void {
    this.count += amount;
    this.queue!.wake(Poll.IN);
  }
}

class EventFile extends CounterFile {
  write(from: Transfer): i32 {
    if (from.remaining < 8) return Errno.INVAL;
    if (!from.takeWhole(COUNT, 8)) return Errno.NONE;
    const amount = load<u64>(COUNT);
    if (amount > MAX_COUNT - this.count) {
      from.done = 0;
      return amount > MAX_COUNT ? Errno.INVAL : Errno.AGAIN;
    }
    this.add(amount);
    return Errno.NONE;
  }

  poll(): i32 {
    return super.poll() | (this.count < MAX_COUNT ? Poll.WRITABLE : 0);
  }
}

export function eventfd(count: u32, flags: i32): i64 {
  if (flags & ~(COMMON_FLAGS | EFD_SEMAPHORE)) return Errno.INVAL;
  const file = new EventFile("[eventfd]", flags);
  file.count = count;
  file.isSemaphore = (flags & EFD_SEMAPHORE) !== 0;
  return install(file, flags);
}

class FileTimer extends Timer {
  file: CounterFile | null = null;

  fire(times: i64): void {
    this.file!.add(times);
  }
}

class TimerFile extends CounterFile {
  timer: FileTimer = new FileTimer();
  clock: i32 = ClockId.MONOTONIC;

  close(): void {
    this.timer.cancel();
  }
}

export function timerfdCreate(clock: i32, flags: i32): i64 {
  const isKnown = isWallClock(clock) || clock === ClockId.MONOTONIC || clock === ClockId.BOOTTIME;
  if (flags & ~COMMON_FLAGS || !isKnown) return Errno.INVAL;
  const file = new TimerFile("[timerfd]", flags);
  file.timer.file = file;
  file.clock = clock;
  return install(file, flags);
}

function timerFileAt(fd: i32): TimerFile | null {
  const file = fileAt(fd);
  if (!file) return refuse<TimerFile>(Errno.BADF);
  return file instanceof TimerFile ? (file as TimerFile) : refuse<TimerFile>(Errno.INVAL);
}

export function timerfdSet(fd: i32, flags: i32, wanted: u64, old: u64): i64 {
  const file = timerFileAt(fd);
  if (!file) return Call.error;
  if (!setTimer(file.timer, file.clock, flags, wanted, old, 1, true)) return Call.fault;
  file.count = 0;
  fireTimers(monotonic());
  return 0;
}

export function timerfdGet(fd: i32, out: u64): i64 {
  const file = timerFileAt(fd);
  if (!file) return Call.error;
  writeTimer(out, file.timer, 1);
  return 0;
}

/** The head of `struct signalfd_siginfo`. */
@unmanaged
class SignalRecord {
  signal: i32;
  errno: i32;
  cause: i32;
  senderPid: u32;
  senderUser: u32;
  fd: i32;
  timer: u32;
  band: u32;
  overruns: u32;
  trap: u32;
  status: i32;
  integer: i32;
  pointer: u64;
}

const SIGNAL_RECORD: usize = memory.data(SIGINFO_BYTES, 8);

class SignalFile extends File {
  wanted: u64 = 0;

  read(into: Transfer): i32 {
    if (into.remaining < SIGINFO_BYTES) return Errno.INVAL;
    const thread = Call.thread;
    this.queue = thread.process.signalArrived;
    while (into.remaining >= SIGINFO_BYTES) {
      const pending = thread.firstPending(this.wanted);
      if (!pending) return Errno.AGAIN;
      const record = blank<SignalRecord>();
      record.signal = pending.signal;
      record.cause = pending.cause;
      record.senderPid = u32(pending.subject);
      record.senderUser = u32(pending.subject >> 32);
      record.status = record.integer = i32(pending.value);
      record.pointer = pending.value;
      memory.copy(SIGNAL_RECORD, changetype<usize>(record), offsetof<SignalRecord>());
      if (!into.putWhole(SIGNAL_RECORD, SIGINFO_BYTES)) break;
      thread.accept(pending);
    }
    return Errno.NONE;
  }

  poll(): i32 {
    return Call.thread.firstPending(this.wanted) ? Poll.READABLE : 0;
  }
}

export function signalfd(fd: i32, mask: u64, flags: i32): i64 {
  const wanted = u64(readI64(mask)) & ~UNBLOCKABLE;
  if (Call.fault || flags & ~COMMON_FLAGS) return Errno.INVAL;
  const file =
    fd === -1 ? new SignalFile(new AnonymousInode("[signalfd]"), Open.RDWR | (flags & Open.NONBLOCK)) : fileAt(fd);
  if (!file) return Errno.BADF;
  if (!(file instanceof SignalFile)) return Errno.INVAL;
  (file as SignalFile).wanted = wanted;
  file.queue = Call.process.signalArrived;
  return fd === -1 ? install(file, flags) : fd;
}
