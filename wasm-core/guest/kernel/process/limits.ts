// Resource limits, and what a process has used.

import { PAGE_BYTES } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { MICROSECOND, TICK, TIME_VALUE_BYTES } from "../abi/time";
import { Call } from "../call";
import { monotonic } from "../clock";
import { chargeTime } from "../scheduler";
import { copyOut, readI64, SCRATCH, writeDuration, writeI64 } from "../user-memory";
import { growStack } from "./mappings";
import { processes } from "./process";

export const enum Resource {
  CPU = 0,
  FSIZE = 1,
  STACK = 3,
  CORE = 4,
  NPROC = 6,
  NOFILE = 7,
  AS = 9,
  COUNT = 16,
}

export const UNLIMITED = u64.MAX_VALUE;
export const MAX_DESCRIPTORS = 1 << 16;
const DEFAULT_DESCRIPTORS = 1024;
const DEFAULT_STACK_BYTES = 8 << 20;
const RUSAGE_BYTES = 144;
const RUSAGE_PEAK_OFFSET = 32;
const RUSAGE_CHILDREN = -1;
const RUSAGE_THREAD = 1;

let taskLimit = 0;

/** How many processes and threads the machine holds. */
export function machineTaskLimit(): i32 {
  return taskLimit;
}

export function setMachineTaskLimit(limit: i32): void {
  taskLimit = limit;
}

function defaultValues(): u64[] {
  const values = new Array<u64>(2 * Resource.COUNT).fill(UNLIMITED);
  values[2 * Resource.STACK] = DEFAULT_STACK_BYTES;
  values[2 * Resource.CORE] = 0;
  values[2 * Resource.NPROC] = values[2 * Resource.NPROC + 1] = taskLimit;
  values[2 * Resource.NOFILE] = DEFAULT_DESCRIPTORS;
  values[2 * Resource.NOFILE + 1] = MAX_DESCRIPTORS;
  return values;
}

/** Never changed once made, so that processes can share it. */
export class Limits {
  /** Each resource's soft limit, then its hard one. */
  constructor(private values: u64[] = defaultValues()) {}

  current(resource: Resource): u64 {
    return this.values[2 * resource];
  }

  hard(resource: Resource): u64 {
    return this.values[2 * resource + 1];
  }

  changed(resource: Resource, soft: u64, hard: u64): Limits {
    const values = this.values.slice();
    values[2 * resource] = soft;
    values[2 * resource + 1] = hard;
    return new Limits(values);
  }
}

export function prlimit(pid: i32, resource: i32, wanted: u64, old: u64): i64 {
  if (pid !== 0 && !processes.has(pid)) return Errno.SRCH;
  if (u32(resource) >= u32(Resource.COUNT)) return Errno.INVAL;
  const process = pid === 0 ? Call.process : processes.get(pid);
  const limits = process.limits;
  const soft: u64 = wanted ? readI64(wanted) : 0;
  const hard: u64 = wanted ? readI64(wanted + 8) : 0;
  if (soft > hard) return Errno.INVAL;
  const ceiling = resource === Resource.NOFILE ? u64(MAX_DESCRIPTORS) : UNLIMITED;
  if (hard > (Call.process.credentials.isRoot ? ceiling : limits.hard(resource))) return Errno.PERM;
  if (old) {
    writeI64(old, limits.current(resource));
    writeI64(old + 8, limits.hard(resource));
  }
  if (!wanted || Call.fault) return 0;
  process.limits = limits.changed(resource, soft, hard);
  if (resource === Resource.STACK && !process.hasExited) growStack(process.image, soft);
  return 0;
}

/** All time counts as the user's. */
export function writeUsage(out: u64, cpuTime: i64): void {
  memory.fill(SCRATCH, 0, RUSAGE_BYTES);
  copyOut(out + TIME_VALUE_BYTES, SCRATCH, usize(RUSAGE_BYTES) - usize(TIME_VALUE_BYTES));
  writeDuration(out, cpuTime, MICROSECOND);
}

export function getrusage(who: i32, out: u64): i64 {
  if (who < RUSAGE_CHILDREN || who > RUSAGE_THREAD) return Errno.INVAL;
  chargeTime();
  const process = Call.process;
  writeUsage(out, who === RUSAGE_CHILDREN ? process.childrenCpuTime : who ? Call.thread.cpuTime : process.cpuTime);
  if (who === RUSAGE_CHILDREN) return 0;
  process.peakPages = max(process.peakPages, process.residentPages());
  writeI64(out + RUSAGE_PEAK_OFFSET, process.peakPages * (PAGE_BYTES / 1024));
  return 0;
}

export function times(out: u64): i64 {
  chargeTime();
  if (out) {
    writeI64(out, Call.process.cpuTime / TICK);
    writeI64(out + 8, 0);
    writeI64(out + 16, Call.process.childrenCpuTime / TICK);
    writeI64(out + 24, 0);
  }
  return monotonic() / TICK;
}
