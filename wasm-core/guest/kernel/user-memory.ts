// Checked access to the calling process's memory. A failure is remembered in `Call.fault`, and reads then give zeros.

import { Access, Fault, LastFault } from "../memory/fault";
import { PAGE_BYTES, PAGE_MASK } from "../memory/frames";
import { Errno } from "./abi/errno";
import { SECOND, TimeValue } from "./abi/time";
import { stringOf } from "./bytes";
import { Call } from "./call";
import { NEVER } from "./clock";

export const SCRATCH_BYTES = 1 << 16;
/** Room for whatever one step of a system call builds. */
export const SCRATCH: usize = memory.data(SCRATCH_BYTES, 16);
const WORD: usize = memory.data(8, 8);

export function errorOfFault(fault: Fault): Errno {
  return fault === Fault.Pending ? Errno.PENDING : fault === Fault.OutOfMemory ? Errno.NOMEM : Errno.FAULT;
}

export function noteFault(error: i32): void {
  if (!Call.fault) Call.fault = error;
}

export function copyIn(destination: usize, address: u64, sizeBytes: usize): bool {
  const fault = Call.process.space.read(address, destination, sizeBytes);
  if (fault === Fault.None) return true;
  memory.fill(destination, 0, sizeBytes);
  noteFault(errorOfFault(fault));
  return false;
}

export function copyOut(address: u64, source: usize, sizeBytes: usize): bool {
  const fault = Call.process.space.write(address, source, sizeBytes);
  if (fault !== Fault.None) noteFault(errorOfFault(fault));
  return fault === Fault.None;
}

export function readI32(address: u64): i32 {
  copyIn(WORD, address, 4);
  return load<i32>(WORD);
}

export function readI64(address: u64): i64 {
  copyIn(WORD, address, 8);
  return load<i64>(WORD);
}

export function writeI32(address: u64, value: i32): bool {
  store<i32>(WORD, value);
  return copyOut(address, WORD, 4);
}

export function writeI64(address: u64, value: i64): bool {
  store<i64>(WORD, value);
  return copyOut(address, WORD, 8);
}

/** The one static instance of a structure, zeroed. It is good until the next `blank` or `fetch` of that type. */
export function blank<T>(): T {
  const instance = memory.data(offsetof<T>(), 8);
  memory.fill(instance, 0, offsetof<T>());
  return changetype<T>(instance);
}

export function fetch<T>(address: u64): T {
  const instance = blank<T>();
  copyIn(changetype<usize>(instance), address, offsetof<T>());
  return instance;
}

export function put<T>(address: u64, instance: T): bool {
  return copyOut(address, changetype<usize>(instance), offsetof<T>());
}

/** A string and its NUL must fit in `limitBytes`. */
export function readString(address: u64, limitBytes: i32, whenTooLong: Errno): string {
  let text = "";
  while (true) {
    const start = Call.process.space.resolve(address + u64(text.length), Access.Read);
    if (!start) {
      noteFault(errorOfFault(LastFault.kind));
      return "";
    }
    const room = PAGE_BYTES - (u32(start) & PAGE_MASK);
    let length: u32 = 0;
    while (length < room && load<u8>(start + length) !== 0) length++;
    text = text.length === 0 ? stringOf(start, length) : text + stringOf(start, length);
    if (text.length >= limitBytes) {
      noteFault(whenTooLong);
      return "";
    }
    if (length < room) return text;
  }
}

/** A length of time whose fraction counts `unit` nanoseconds. One too long to count is NEVER. */
export function readDuration(address: u64, unit: i64 = 1): i64 {
  const value = fetch<TimeValue>(address);
  if (value.seconds < 0 || u64(value.fraction) >= u64(SECOND / unit)) {
    noteFault(Errno.INVAL);
    return 0;
  }
  return value.seconds >= NEVER / SECOND ? NEVER : value.seconds * SECOND + value.fraction * unit;
}

export function writeDuration(address: u64, duration: i64, unit: i64 = 1): bool {
  const value = blank<TimeValue>();
  value.seconds = duration / SECOND;
  value.fraction = (duration % SECOND) / unit;
  return put<TimeValue>(address, value);
}
