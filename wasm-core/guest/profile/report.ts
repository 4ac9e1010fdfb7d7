// Starts the profile, and reports it by name.

import { identify } from "../cpu/routines/cpuid";
import { redoLanes } from "../cpu/routines/exact-floats";
import { roundByMode, truncateLanes } from "../cpu/routines/floats";
import { crc32, divide } from "../cpu/routines/integers";
import { shiftByVector, sumDifferences, testVectors } from "../cpu/routines/lanes";
import { flagsToT0, transferMxcsr } from "../cpu/routines/machine-state";
import { repeatString } from "../cpu/routines/strings";
import { compareText } from "../cpu/routines/text";
import { isRegisterRoutine } from "../cpu/x87/everyday-forms";
import { runMemoryForm } from "../cpu/x87/memory-forms";
import { bytesOf } from "../kernel/bytes";
import { systemCallAt } from "../kernel/system-calls/registry";
import { profileRow } from "./host";
import { Activity, Profile, ROWS_PER_TABLE, rowOf, switchActivity, Table } from "./profile";

const ACTIVITIES = ["host", "kernel", "interpreting", "decoding", "translating", "compiling", "translated code"];
const EVENTS = [
  "TLB misses",
  "checks across frames that are apart",
  "jump cache misses",
  "blocks entered in the interpreter",
  "pauses for the kernel",
  "regions translated",
  "modules compiled",
];

function routineName(index: u32): string {
  if (index === divide.index) return "div";
  if (index === repeatString.index) return "movs, stos and kin";
  if (index === compareText.index) return "pcmpistri and kin";
  if (index === runMemoryForm.index) return "x87 with memory";
  if (isRegisterRoutine(index)) return "x87 on the stack";
  if (index === flagsToT0.index) return "syscall, pushf, lahf";
  if (index === transferMxcsr.index) return "ldmxcsr, stmxcsr";
  if (index === roundByMode.index || index === truncateLanes.index) return "float to integer";
  if (index === redoLanes.index) return "NaN, infinity or directed rounding";
  if (index === testVectors.index) return "ptest";
  if (index === sumDifferences.index) return "psadbw";
  if (index === shiftByVector.index) return "vector shift by register";
  if (index === crc32.index) return "crc32";
  return index === identify.index ? "cpuid" : "other";
}

function nameOf(table: Table, index: u32): string {
  if (table === Table.Activities) return ACTIVITIES[index];
  if (table === Table.Events) return EVENTS[index];
  if (table === Table.Routines) return routineName(index);
  const call = systemCallAt(index);
  return call ? call.name : "unknown";
}

export function startProfile(): void {
  Profile.isOn = true;
  switchActivity(Activity.Host);
}

export function reportProfile(): void {
  switchActivity(Activity.Host);
  for (let table = 0; table < Table.Count; table++) {
    for (let index: u32 = 0; index < ROWS_PER_TABLE; index++) {
      const row = rowOf(table, index);
      if (!row.count && !row.timeMs) continue;
      const name = nameOf(table, index);
      profileRow(table, bytesOf(name), name.length, row.count, row.timeMs);
    }
  }
}
