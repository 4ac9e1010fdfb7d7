// Timers that send signals: alarm, the three interval timers, and POSIX timers.

import { Errno } from "../abi/errno";
import { Cause, Signal } from "../abi/signals";
import { ClockId, MICROSECOND, SECOND, TIME_VALUE_BYTES, TIMER_ABSTIME } from "../abi/time";
import { Call } from "../call";
import { after, NEVER, Timer, wallOffset } from "../clock";
import { Process, threads } from "../process/process";
import { Thread } from "../process/thread";
import { fetch, readDuration, writeDuration, writeI32 } from "../user-memory";
import { Pending } from "./pending";
import { kernelSignal, signalProcess, signalThread } from "./send";

const MAX_TIMERS = 1024;

const enum Which {
  REAL = 0,
  VIRTUAL = 1,
  PROFILE = 2,
}

const enum Notify {
  SIGNAL = 0,
  NONE = 1,
  THREAD_ID = 4,
}

@unmanaged
class Sigevent {
  value: u64;
  signal: i32;
  notify: i32;
  threadId: i32;
}

class SignalTimer extends Timer {
  clock: i32 = ClockId.MONOTONIC;
  thread: Thread | null = null;
  overruns: i64 = 0;

  constructor(
    private process: Process,
    /** Its signal is 0 if the timer is only read. */
    private pending: Pending,
  ) {
    super();
  }

  fire(times: i64): void {
    const thread = this.thread;
    const pending = this.pending;
    const isQueued = (thread ? thread.pendingSignals : this.process.pendingSignals).has(pending);
    this.overruns = min<i64>(isQueued ? this.overruns + times : times - 1, i32.MAX_VALUE);
    if (pending.cause === Cause.TIMER) pending.subject = u64(u32(pending.subject)) | (u64(this.overruns) << 32);
    if (isQueued || pending.signal === 0) return;
    if (thread) signalThread(thread, pending);
    else signalProcess(this.process, pending);
  }
}

/** Counts down the process's own running time. */
class CpuTimer {
  remaining: i64 = 0;
  interval: i64 = 0;

  charge(process: Process, time: i64, signal: Signal): void {
    if (this.remaining === 0) return;
    this.remaining -= time;
    if (this.remaining > 0) return;
    this.remaining = this.interval;
    signalProcess(process, kernelSignal(signal));
  }
}

export class ProcessTimers {
  real: SignalTimer;
  virtual: CpuTimer = new CpuTimer();
  profile: CpuTimer = new CpuTimer();
  numbered: Map<i32, SignalTimer> = new Map();

  constructor(private process: Process) {
    this.real = new SignalTimer(process, kernelSignal(Signal.ALRM));
  }

  charge(time: i64): void {
    this.virtual.charge(this.process, time, Signal.VTALRM);
    this.profile.charge(this.process, time, Signal.PROF);
  }

  deleteNumbered(): void {
    const timers = this.numbered.values();
    for (let i = 0; i < timers.length; i++) timers[i].cancel();
    this.numbered.clear();
  }

  deleteAll(): void {
    this.deleteNumbered();
    this.real.cancel();
  }
}

function ownTimers(): ProcessTimers {
  const process = Call.process;
  if (!process.timers) process.timers = new ProcessTimers(process);
  return process.timers!;
}

export function isWallClock(clock: i32): bool {
  return clock === ClockId.REALTIME || clock === ClockId.REALTIME_COARSE || clock === ClockId.TAI;
}

/** The monotonic time at which a wait on that clock ends. */
export function deadlineOf(time: i64, clock: i32, flags: i32): i64 {
  if (!(flags & TIMER_ABSTIME)) return after(time);
  return time !== NEVER && isWallClock(clock) ? time - wallOffset() : time;
}

// A timer's setting is its interval, then the time left, with fractions in `unit` nanoseconds.

export function writeTimer(out: u64, timer: Timer, unit: i64): i64 {
  writeDuration(out, timer.interval, unit);
  writeDuration(out + TIME_VALUE_BYTES, timer.remaining(), unit);
  return 0;
}

export function setTimer(
  timer: Timer,
  clock: i32,
  flags: i32,
  wanted: u64,
  old: u64,
  unit: i64,
  keepsInterval: bool = false,
): bool {
  const interval = readDuration(wanted, unit);
  const time = readDuration(wanted + TIME_VALUE_BYTES, unit);
  if (old && !Call.fault) writeTimer(old, timer, unit);
  if (Call.fault) return false;
  timer.set(time === 0 ? NEVER : deadlineOf(time, clock, flags), time === 0 && !keepsInterval ? 0 : interval);
  return true;
}

export function alarm(seconds: u32): i64 {
  const timer = ownTimers().real;
  const remaining = timer.remaining();
  timer.set(seconds === 0 ? NEVER : after(i64(seconds) * SECOND));
  return remaining === 0 ? 0 : max((remaining + SECOND / 2) / SECOND, 1);
}

export function getitimer(which: i32, out: u64): i64 {
  if (u32(which) > u32(Which.PROFILE)) return Errno.INVAL;
  if (which === Which.REAL) return writeTimer(out, ownTimers().real, MICROSECOND);
  const timer = which === Which.VIRTUAL ? ownTimers().virtual : ownTimers().profile;
  writeDuration(out, timer.interval, MICROSECOND);
  writeDuration(out + TIME_VALUE_BYTES, timer.remaining, MICROSECOND);
  return 0;
}

export function setitimer(which: i32, wanted: u64, old: u64): i64 {
  if (u32(which) > u32(Which.PROFILE)) return Errno.INVAL;
  if (which === Which.REAL)
    return setTimer(ownTimers().real, ClockId.MONOTONIC, 0, wanted, old, MICROSECOND) ? 0 : Call.fault;
  const interval = readDuration(wanted, MICROSECOND);
  const remaining = readDuration(wanted + TIME_VALUE_BYTES, MICROSECOND);
  if (old) getitimer(which, old);
  if (Call.fault) return Call.fault;
  const timer = which === Which.VIRTUAL ? ownTimers().virtual : ownTimers().profile;
  timer.interval = interval;
  timer.remaining = remaining;
  return 0;
}

export function timerCreate(clock: i32, eventAddress: u64, idOut: u64): i64 {
  if (!isWallClock(clock) && clock !== ClockId.MONOTONIC && clock !== ClockId.BOOTTIME) return Errno.INVAL;
  const timers = ownTimers().numbered;
  if (timers.size >= MAX_TIMERS) return Errno.AGAIN;
  let id = 0;
  while (timers.has(id)) id++;
  const pending = new Pending(Signal.ALRM, Cause.TIMER, id, id);
  const timer = new SignalTimer(Call.process, pending);
  timer.clock = clock;
  if (eventAddress) {
    const event = fetch<Sigevent>(eventAddress);
    const isSilent = event.notify === Notify.NONE;
    if (!isSilent && (event.signal < 1 || event.signal > Signal.LAST)) return Errno.INVAL;
    if (event.notify === Notify.THREAD_ID) {
      if (!threads.has(event.threadId) || threads.get(event.threadId).process !== Call.process) return Errno.INVAL;
      timer.thread = threads.get(event.threadId);
    } else if (!isSilent && event.notify !== Notify.SIGNAL) {
      return Errno.INVAL;
    }
    pending.signal = isSilent ? 0 : event.signal;
    pending.value = event.value;
  }
  if (!Call.fault && writeI32(idOut, id)) timers.set(id, timer);
  return 0;
}

function numberedTimer(id: i32): SignalTimer | null {
  const timers = ownTimers().numbered;
  return timers.has(id) ? timers.get(id) : null;
}

export function timerSet(id: i32, flags: i32, wanted: u64, old: u64): i64 {
  const timer = numberedTimer(id);
  return timer && setTimer(timer, timer.clock, flags, wanted, old, 1) ? 0 : Errno.INVAL;
}

export function timerGet(id: i32, out: u64): i64 {
  const timer = numberedTimer(id);
  return timer ? writeTimer(out, timer, 1) : Errno.INVAL;
}

export function timerOverruns(id: i32): i64 {
  const timer = numberedTimer(id);
  return timer ? timer.overruns : Errno.INVAL;
}

export function timerDelete(id: i32): i64 {
  const timer = numberedTimer(id);
  if (!timer) return Errno.INVAL;
  timer.cancel();
  ownTimers().numbered.delete(id);
  return 0;
}
