// Holds the table of system calls that table.ts fills.

import { Errno } from "../abi/errno";
import { bytesOf } from "../bytes";
import { systemCall } from "../host";

/** Takes the six argument registers. */
type Handler = (a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) => i64;

export const enum Support {
  FULL,
  PARTIAL,
  MISSING,
}

const SUPPORT_NAMES = ["full", "partial", "missing"];
const CALL_COUNT = 512;

class SystemCall {
  constructor(
    public name: string,
    public support: Support,
    public note: string,
    public handler: Handler,
  ) {}
}

const calls = new StaticArray<SystemCall | null>(CALL_COUNT);

export function systemCallAt(number: u32): SystemCall | null {
  return number < u32(CALL_COUNT) ? unchecked(calls[number]) : null;
}

export function full(number: i32, name: string, handler: Handler): void {
  calls[number] = new SystemCall(name, Support.FULL, "", handler);
}

/** The note says what differs from Linux. */
export function partial(number: i32, name: string, note: string, handler: Handler): void {
  calls[number] = new SystemCall(name, Support.PARTIAL, note, handler);
}

/** Calls of consecutive numbers that fail with ENOSYS. A note says why programs cope, and keeps the failure quiet. */
export function missing(firstNumber: i32, names: string, note: string = ""): void {
  const each = names.split(" ");
  for (let i = 0; i < each.length; i++) {
    calls[firstNumber + i] = new SystemCall(each[i], Support.MISSING, note, () => Errno.NOSYS);
  }
}

export function reportSystemCalls(): void {
  for (let number = 0; number < CALL_COUNT; number++) {
    const call = calls[number];
    if (!call) continue;
    const row = `${number}\t${call.name}\t${SUPPORT_NAMES[call.support]}\t${call.note}`;
    systemCall(bytesOf(row), row.length);
  }
}
