// The core's functions that translated code hands over to when it cannot go on by itself.

import { AddressSpace } from "../../memory/address-space";
import { joinPages } from "../../memory/adjacency";
import { Code } from "../../memory/code";
import { Access } from "../../memory/fault";
import { PAGE_BITS, PAGE_BYTES } from "../../memory/frames";
import { READ_TLB, Tlb, WRITE_TLB } from "../../memory/tlb";
import { Event, Profile, Table } from "../../profile/profile";
import { blockOfOp, Link } from "../code/block";
import { enterAddress, interpretFrom, stopAt, stopAtOp } from "../interpret/interpreter";
import { Op } from "../ir";
import { Run } from "../run-state";
import { state } from "../state";

/** Added to the address of the operation whose check failed, when it was a check for writing. */
export const MISSED_WRITING: u32 = 1;
/** Joining pages costs about as much as this many checks that fail at their boundary. */
const JOIN_AFTER_MISSES: u32 = 32;

/** Followed when the jump cache has no entry for the address in RIP. */
export const UNCACHED_LINK: usize = memory.data(offsetof<Link>(), 8);

let boundaryMisses: u32 = 0;

export function prepareFallbacks(): void {
  changetype<Link>(UNCACHED_LINK).runner = enterRip.index;
}

function enterRip(_entry: usize, depth: i32): u64 {
  return enterAddress(state().rip, depth);
}

/** A routine has failed and said why. */
export function routineFailed(op: usize, _depth: i32): u64 {
  return stopAtOp(changetype<Op>(op));
}

/** Stops as a `Trap` operation says, and returns 0. */
export function trapped(op: Op): u32 {
  Run.stop = op.detail;
  return <u32>stopAt(op.constant);
}

/** Readies the TLB for next time. A fault here is ignored: the range checked may be wider than what is accessed. */
function refill(address: u64, writing: bool): void {
  const space = AddressSpace.active!;
  const table = writing ? WRITE_TLB : READ_TLB;
  const wasPresent = Tlb.lookUp(table, address, 1) !== 0;
  Profile.count(Table.Events, wasPresent ? Event.FramesApart : Event.TlbMiss);
  const epoch = Code.epoch;
  space.resolveAfresh(address, writing ? Access.Write : Access.Read);
  if (Code.epoch !== epoch) Run.budget = -1;
  if (wasPresent && !Tlb.lookUp(table, address, PAGE_BYTES + 1) && ++boundaryMisses % JOIN_AFTER_MISSES === 0) {
    joinPages(space, address >> PAGE_BITS);
  }
}

/** The interpreter takes over at an instruction whose check from `address` on has failed. */
export function missed(site: usize, address: u64, depth: i32): u64 {
  let op = changetype<Op>(site & ~MISSED_WRITING);
  refill(address, (site & MISSED_WRITING) !== 0);
  const block = blockOfOp(op);
  while (op !== block.ops && op.preceding.offsetBytes === op.offsetBytes) op = op.preceding;
  return interpretFrom(block, op, depth);
}
