// Reads clocks, and sleeps.

import { Errno } from "../abi/errno";
import { ClockId, MICROSECOND, SECOND, TIMER_ABSTIME } from "../abi/time";
import { Call } from "../call";
import { monotonic, NEVER, wallClock } from "../clock";
import { chargeTime } from "../scheduler";
import { deadlineOf, isWallClock } from "../signals/timers";
import { readDuration, writeDuration, writeI64 } from "../user-memory";
import { block, isWaitOver, waitRemaining } from "../waiting";
import { processes, threads } from "./process";

/** In the id of another's CPU clock, the bit that says it is a thread's. The rest is the inverted pid, shifted. */
const PER_THREAD = 4;
const PID_SHIFT = 3;

function isMonotonic(clock: i32): bool {
  return (
    clock === ClockId.MONOTONIC || (clock >= ClockId.MONOTONIC_RAW && clock <= ClockId.BOOTTIME && !isWallClock(clock))
  );
}

/** Negative for no such clock. */
function timeOn(clock: i32): i64 {
  if (isMonotonic(clock)) return monotonic();
  if (isWallClock(clock)) return wallClock();
  if (clock > ClockId.THREAD_CPUTIME) return -1;
  chargeTime();
  const id = clock < 0 ? ~(clock >> PID_SHIFT) : 0;
  if (clock < 0 ? clock & PER_THREAD : clock === ClockId.THREAD_CPUTIME) {
    return id === 0 ? Call.thread.cpuTime : threads.has(id) ? threads.get(id).cpuTime : -1;
  }
  return id === 0 ? Call.process.cpuTime : processes.has(id) ? processes.get(id).cpuTime : -1;
}

export function clockGettime(clock: i32, out: u64): i64 {
  const now = timeOn(clock);
  if (now < 0) return Errno.INVAL;
  writeDuration(out, now);
  return 0;
}

export function clockGetres(clock: i32, out: u64): i64 {
  if (timeOn(clock) < 0) return Errno.INVAL;
  if (out) writeDuration(out, 1);
  return 0;
}

export function gettimeofday(out: u64, zoneOut: u64): i64 {
  if (out) writeDuration(out, wallClock(), MICROSECOND);
  if (zoneOut) writeI64(zoneOut, 0);
  return 0;
}

export function time(out: u64): i64 {
  const seconds = wallClock() / SECOND;
  if (out) writeI64(out, seconds);
  return seconds;
}

export function nanosleep(clock: i32, flags: i32, wanted: u64, remainingOut: u64): i64 {
  if (!isMonotonic(clock) && !isWallClock(clock)) return Errno.INVAL;
  const thread = Call.thread;
  if (thread.deadline === NEVER) {
    const duration = readDuration(wanted);
    if (Call.fault) return Call.fault;
    thread.deadline = deadlineOf(duration, clock, flags);
  }
  if (isWaitOver()) return 0;
  const result = block(null, Errno.RESTART_UNHANDLED);
  if (result !== Errno.BLOCKED && remainingOut && !(flags & TIMER_ABSTIME))
    writeDuration(remainingOut, waitRemaining());
  return result;
}
