// The guest's clocks and timers. Every time is in nanoseconds.

import { MILLISECOND, SECOND } from "./abi/time";
import { removeFrom } from "./bytes";
import { monotonicMs, wallOffsetMs } from "./host";

export const NEVER: i64 = i64.MAX_VALUE;
/** Programs read a monotonic time of zero as unset, so the machine has been up for a while when it starts. */
const UPTIME_AT_START: i64 = 100 * SECOND;

let lastWallOffset: i64 = 0;

export function fromMilliseconds(timeMs: f64): i64 {
  const whole = floor(timeMs);
  const limit = f64(NEVER / MILLISECOND - 1);
  return i64(max(-limit, min(limit, whole))) * MILLISECOND + i64(nearest((timeMs - whole) * 1e3)) * 1000;
}

export function toMilliseconds(time: i64): f64 {
  return f64(time / MILLISECOND) + f64(time % MILLISECOND) / f64(MILLISECOND);
}

export function monotonic(): i64 {
  return i64(monotonicMs() * f64(MILLISECOND)) + UPTIME_AT_START;
}

/** What to add to the monotonic clock for the time since 1970. */
export function wallOffset(): i64 {
  return lastWallOffset;
}

/** The host's clock is seldom set, so it is asked once a turn and not at each reading. */
export function followWallClock(): void {
  lastWallOffset = fromMilliseconds(wallOffsetMs()) - UPTIME_AT_START;
}

export function wallClock(): i64 {
  return monotonic() + wallOffset();
}

export function fromHostTime(timeMs: f64): i64 {
  return fromMilliseconds(timeMs) + UPTIME_AT_START;
}

export function toHostTime(time: i64): f64 {
  return time === NEVER ? Infinity : toMilliseconds(time - UPTIME_AT_START);
}

export function after(duration: i64): i64 {
  const now = monotonic();
  return duration >= NEVER - now ? NEVER : now + duration;
}

const armed: Timer[] = [];
/** No timer is due before this. */
let earliest: i64 = NEVER;

/** Fires at a time on the monotonic clock, and then at each interval if it has one. */
export abstract class Timer {
  deadline: i64 = NEVER;
  interval: i64 = 0;

  /** `times` counts the expiries since it last fired. */
  abstract fire(times: i64): void;

  set(deadline: i64, interval: i64 = 0): void {
    if (this.deadline === NEVER && deadline !== NEVER) armed.push(this);
    else if (this.deadline !== NEVER && deadline === NEVER) removeFrom<Timer>(armed, this);
    this.deadline = deadline;
    this.interval = interval;
    earliest = min(earliest, deadline);
  }

  cancel(): void {
    this.set(NEVER);
  }

  /** Zero when it is not set. */
  remaining(): i64 {
    return this.deadline === NEVER ? 0 : max(this.deadline - monotonic(), 1000);
  }
}

export function nextDeadline(): i64 {
  return armed.length > 0 ? earliest : NEVER;
}

export function fireTimers(now: i64): void {
  while (earliest <= now) {
    let first: Timer | null = null;
    for (let i = 0; i < armed.length; i++) {
      if (!first || armed[i].deadline < first.deadline) first = armed[i];
    }
    earliest = first ? first.deadline : NEVER;
    if (!first || earliest > now) return;
    const interval = first.interval;
    const times = interval > 0 ? (now - earliest) / interval + 1 : 1;
    first.set(interval > 0 && interval < NEVER - now ? earliest + times * interval : NEVER, interval);
    first.fire(times);
  }
}
