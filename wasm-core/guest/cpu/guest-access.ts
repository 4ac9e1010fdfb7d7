// The CPU's accesses to guest memory that the TLB cannot serve at once. Each happens whole or not at all.

import { AddressSpace } from "../memory/address-space";
import { Code } from "../memory/code";
import { Access } from "../memory/fault";
import { PAGE_BYTES, PAGE_MASK } from "../memory/frames";
import { Run } from "./run-state";
import { Stop } from "./stop";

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

export function readGuest(address: u64, destination: usize, sizeBytes: u32, access: Access = Access.Read): bool {
  if (!reach(address, sizeBytes, access)) return false;
  AddressSpace.active!.read(address, destination, sizeBytes);
  return true;
}

export function writeGuest(address: u64, source: usize, sizeBytes: u32): bool {
  if (!reach(address, sizeBytes, Access.Write)) return false;
  AddressSpace.active!.write(address, source, sizeBytes);
  return true;
}
