// Linux's constants and structures for time, on x86-64.

export const enum ClockId {
  REALTIME = 0,
  MONOTONIC = 1,
  PROCESS_CPUTIME = 2,
  THREAD_CPUTIME = 3,
  MONOTONIC_RAW = 4,
  REALTIME_COARSE = 5,
  MONOTONIC_COARSE = 6,
  BOOTTIME = 7,
  TAI = 11,
}

export const TIMER_ABSTIME = 1;

/** Nanoseconds in each unit. */
export const MICROSECOND: i64 = 1_000;
export const MILLISECOND: i64 = 1_000_000;
export const TICK: i64 = 10_000_000;
export const SECOND: i64 = 1_000_000_000;

/** `struct timespec`, or `struct timeval`, whose fraction counts microseconds. */
@unmanaged
export class TimeValue {
  seconds: i64;
  fraction: i64;
}

export const TIME_VALUE_BYTES: u64 = 16;
