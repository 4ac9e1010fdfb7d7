// What a guest may ask about the machine as a whole.

import { PAGE_BYTES } from "../../memory/frames";
import { Errno } from "../abi/errno";
import { SECOND } from "../abi/time";
import { storeString, stringOf } from "../bytes";
import { Call } from "../call";
import { monotonic } from "../clock";
import { freePages, pageLimit } from "../fs/file-pages";
import { guestBuffer } from "../io/transfer";
import { putRandom } from "../random";
import { blank, copyIn, copyOut, put, readI32, SCRATCH, writeI32, writeI64 } from "../user-memory";
import { threads } from "./process";

export const KERNEL_RELEASE = "6.1.0-bothy";
export const KERNEL_VERSION = "#1 Bothy";
const NAME_FIELD_BYTES = 65;
const MAX_RANDOM_BYTES: u64 = 1 << 25;
const RANDOM_FLAGS = 7;
const BARRIERS = 0x1f;
const CPU_SET_BYTES = 8;

let name = "bothy";

export function hostName(): string {
  return name;
}

export function sethostname(address: u64, sizeBytes: u64): i64 {
  if (!Call.process.credentials.isRoot) return Errno.PERM;
  if (sizeBytes >= u64(NAME_FIELD_BYTES)) return Errno.INVAL;
  if (copyIn(SCRATCH, address, usize(sizeBytes))) name = stringOf(SCRATCH, i32(sizeBytes));
  return 0;
}

export function uname(out: u64): i64 {
  const fields = ["Linux", name, KERNEL_RELEASE, KERNEL_VERSION, "x86_64", "(none)"];
  memory.fill(SCRATCH, 0, fields.length * NAME_FIELD_BYTES);
  for (let i = 0; i < fields.length; i++) storeString(SCRATCH + i * NAME_FIELD_BYTES, fields[i]);
  copyOut(out, SCRATCH, fields.length * NAME_FIELD_BYTES);
  return 0;
}

@unmanaged
class Sysinfo {
  uptimeSeconds: i64;
  load1: u64;
  load5: u64;
  load15: u64;
  totalMemory: u64;
  freeMemory: u64;
  sharedMemory: u64;
  bufferMemory: u64;
  totalSwap: u64;
  freeSwap: u64;
  processes: u16;
  totalHigh: u64;
  freeHigh: u64;
  unitBytes: u32;
}

export function sysinfo(out: u64): i64 {
  const info = blank<Sysinfo>();
  info.uptimeSeconds = monotonic() / SECOND;
  info.totalMemory = u64(pageLimit()) * PAGE_BYTES;
  info.freeMemory = u64(freePages()) * PAGE_BYTES;
  info.processes = u16(threads.size);
  info.unitBytes = 1;
  put<Sysinfo>(out, info);
  return 0;
}

export function getrandom(buffer: u64, sizeBytes: u64, flags: i32): i64 {
  if (flags & ~RANDOM_FLAGS) return Errno.INVAL;
  const into = guestBuffer(buffer, min(sizeBytes, MAX_RANDOM_BYTES));
  putRandom(into);
  return into.error ? into.error : into.done;
}

// There is one processor.

export function getcpu(cpu: u64, node: u64): i64 {
  if (cpu) writeI32(cpu, 0);
  if (node) writeI32(node, 0);
  return 0;
}

/** Every access is already seen in order. The query's answer lists the global and the expedited barriers. */
export function membarrier(command: i32, flags: i32): i64 {
  if (flags || command & ~BARRIERS || popcnt(command) > 1) return Errno.INVAL;
  return command === 0 ? BARRIERS : 0;
}

export function getAffinity(id: i32, capacityBytes: u32, out: u64): i64 {
  if (capacityBytes === 0 || capacityBytes % CPU_SET_BYTES) return Errno.INVAL;
  if (id !== 0 && !threads.has(id)) return Errno.SRCH;
  writeI64(out, 1);
  return CPU_SET_BYTES;
}

export function setAffinity(id: i32, set: u64): i64 {
  if (id !== 0 && !threads.has(id)) return Errno.SRCH;
  return readI32(set) & 1 ? 0 : Errno.INVAL;
}
