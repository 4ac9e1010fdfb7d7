// The CPU's accesses to guest memory from routines, and those that the TLB cannot serve at once.
// Each happens whole or not at all.

import { AddressSpace } from "../memory/address-space";
import { Code } from "../memory/code";
import { Access } from "../memory/fault";
import { PAGE_BYTES, PAGE_MASK } from "../memory/frames";
import { READ_TLB, Tlb, WRITE_TLB } from "../memory/tlb";
import { Run } from "./run-state";
import { Stop } from "./stop";

const SHORT_COPY_BYTES: u32 = 128;

/** A host address good to the end of its page, or 0 with the stop recorded. */
export function resolve(address: u64, access: Access): usize {
  const epoch = Code.epoch;
  const host = AddressSpace.active!.resolve(address, access);
  // The write is to code, perhaps the very code that is running: leave it at the end of this block.
  if (Code.epoch !== epoch) Run.budget = -1;
  if (!host) Run.fail(Stop.PageFault);
  return host;
}

/** Whether all of a range, of at most a page, can be accessed. */
export function reach(address: u64, sizeBytes: u32, access: Access): bool {
  if (!resolve(address, access)) return false;
  const room = PAGE_BYTES - (<u32>address & PAGE_MASK);
  return sizeBytes <= room || resolve(address + room, access) !== 0;
}

/** `memory.copy` leaves Wasm for the engine's own code, which is slow for a few bytes. */
export function copyForwards(destination: usize, source: usize, sizeBytes: u32): void {
  if (sizeBytes > SHORT_COPY_BYTES) {
    memory.copy(destination, source, sizeBytes);
    return;
  }
  let at: u32 = 0;
  for (; at + 8 <= sizeBytes; at += 8) store<u64>(destination + at, load<u64>(source + at));
  if (sizeBytes & 4) store<u32>(destination + at, load<u32>(source + at));
  at += sizeBytes & 4;
  if (sizeBytes & 2) store<u16>(destination + at, load<u16>(source + at));
  at += sizeBytes & 2;
  if (sizeBytes & 1) store<u8>(destination + at, load<u8>(source + at));
}

export function readGuest(address: u64, destination: usize, sizeBytes: u32, access: Access = Access.Read): bool {
  const host = Tlb.lookUp(access === Access.Write ? WRITE_TLB : READ_TLB, address, sizeBytes);
  if (host) copyForwards(destination, host, sizeBytes);
  else if (reach(address, sizeBytes, access)) AddressSpace.active!.read(address, destination, sizeBytes);
  else return false;
  return true;
}

export function writeGuest(address: u64, source: usize, sizeBytes: u32): bool {
  const host = Tlb.lookUp(WRITE_TLB, address, sizeBytes);
  if (host) copyForwards(host, source, sizeBytes);
  else if (reach(address, sizeBytes, Access.Write)) AddressSpace.active!.write(address, source, sizeBytes);
  else return false;
  return true;
}
