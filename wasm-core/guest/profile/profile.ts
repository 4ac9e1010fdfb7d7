// Counts and times what the sandbox does, for `bothy exec --profile`. While it is off, each use costs one test.

import { monotonicMs } from "./host";

export const enum Table {
  Activities,
  Events,
  /** By index in the function table. */
  Routines,
  /** By number. */
  SystemCalls,
  Count,
}

export const enum Activity {
  Host,
  Kernel,
  Interpreting,
  Decoding,
  Translating,
  Compiling,
  Translated,
}

/** Mostly, why translated code was left. */
export const enum Event {
  TlbMiss,
  FramesApart,
  JumpCacheMiss,
  Untranslated,
  Pause,
  Region,
  Module,
}

export const ROWS_PER_TABLE: u32 = 2048;

@unmanaged
export class Row {
  count: f64;
  timeMs: f64;
}

const ROWS: usize = memory.data(Table.Count * ROWS_PER_TABLE * 16, 16);
let current: Activity = Activity.Host;
let sinceMs: f64 = 0;

export function rowOf(table: Table, index: u32): Row {
  return changetype<Row>(ROWS + (table * ROWS_PER_TABLE + min(index, ROWS_PER_TABLE - 1)) * 16);
}

/** Charges the time so far to the activity that it returns. */
export function switchActivity(activity: Activity): Activity {
  const before = current;
  const nowMs = monotonicMs();
  if (sinceMs) rowOf(Table.Activities, before).timeMs += nowMs - sinceMs;
  sinceMs = nowMs;
  current = activity;
  return before;
}

export class Profile {
  static isOn: bool = false;

  /** Returns the activity to go back to. */
  @inline
  static enter(activity: Activity): Activity {
    return Profile.isOn && activity !== current ? switchActivity(activity) : activity;
  }

  @inline
  static count(table: Table, index: u32): void {
    if (Profile.isOn) rowOf(table, index).count += 1;
  }

  static nowMs(): f64 {
    return Profile.isOn ? monotonicMs() : 0;
  }

  /** Counts something that began at `nowMs`. */
  static time(table: Table, index: u32, startMs: f64): void {
    Profile.count(table, index);
    if (Profile.isOn) rowOf(table, index).timeMs += monotonicMs() - startMs;
  }
}
