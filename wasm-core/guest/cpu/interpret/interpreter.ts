// Runs block after block, counting each, and hands over to translated code where there is some.
//
// A guest's call is a nested call here, as it is in translated code, so that the two can return to each other. All
// state is in memory, so giving up the nesting is always safe: a return that finds no caller waiting for its address
// passes it up to `run`, which carries on from there.

import { Activity, Event, Profile, Table } from "../../profile/profile";
import { Block, blockOfEntry, blockOfOp, Heat } from "../code/block";
import { JumpCache } from "../code/jump-cache";
import { findBlock } from "../code/unit";
import { conditionHolds } from "../flags";
import { Does, Op } from "../ir";
import { lowerBlock } from "../lower/lower-block";
import { Run } from "../run-state";
import { getSlot, state } from "../state";
import { Stop } from "../stop";
import { noteHot } from "../translate/queue";
import { runOperations } from "./operations";

/** An interpreted block takes about as long as this many calls or loop turns of translated code. */
const BLOCK_COST: i32 = 3;

/** Stops at an address, for the reason already in `Run.stop`. */
export function stopAt(address: u64): u64 {
  state().rip = address;
  Run.stopping = true;
  return 0;
}

/** A `Runner` that only gives the kernel its turn. */
export function pause(entry: usize, _depth: i32): u64 {
  Profile.count(Table.Events, Event.Pause);
  Run.stop = Stop.Budget;
  return stopAt(blockOfEntry(entry).address);
}

/** Stops at the instruction of an operation that failed. */
export function stopAtOp(op: Op): u64 {
  return stopAt(blockOfOp(op).address + op.offsetBytes);
}

function blockAt(address: u64): Block | null {
  let block = JumpCache.find(address);
  if (block) return block;
  Profile.count(Table.Events, Event.JumpCacheMiss);
  block = findBlock(address);
  if (block) JumpCache.add(block);
  return block;
}

/** Also keeps a running majority vote, so that the translator can expect a target that usually wins. */
function computedTarget(from: Block, address: u64): Block | null {
  const target = blockAt(address);
  if (from.lead === 0) from.taken = target && target.unit === from.unit ? target : null;
  if (target === from.taken) from.lead = <u16>min<u32>(from.lead + 1, u16.MAX_VALUE);
  else if (from.lead) from.lead--;
  return target;
}

/** Runs a block, and what follows it, in a nested call. */
function enter(block: Block, depth: i32): u64 {
  const caller = Profile.enter(block.heat === <u8>Heat.Translated ? Activity.Translated : Activity.Interpreting);
  const address = call_indirect<u64>(block.runner, block.entry, depth - 1);
  Profile.enter(caller);
  return address;
}

export function enterAddress(address: u64, depth: i32): u64 {
  const block = blockAt(address);
  return block ? enter(block, depth) : stopAt(address);
}

/** The `Runner` of every block that is not translated. */
function interpret(entry: usize, depth: i32): u64 {
  return interpretFrom(blockOfEntry(entry), null, depth);
}

export function interpreterIndex(): u32 {
  return interpret.index;
}

/** Starts at the block, or at `resume` within it. */
export function interpretFrom(first: Block, resume: Op | null, depth: i32): u64 {
  const caller = Profile.enter(Activity.Interpreting);
  if (caller === Activity.Translated && !resume) Profile.count(Table.Events, Event.Untranslated);
  const address = runBlocks(first, resume, depth);
  Profile.enter(caller);
  return address;
}

function runBlocks(first: Block, resume: Op | null, depth: i32): u64 {
  let block = first;
  let op = resume;
  while (true) {
    if (!op) {
      Run.budget -= BLOCK_COST;
      if ((Run.budget | depth) < 0) return pause(block.entry, depth);
      if (!block.ops && !lowerBlock(block)) return stopAt(block.address);
      if (block.heat !== <u8>Heat.Translated && ++block.runs >= block.hotAt) noteHot(block);
      if (block.heat === <u8>Heat.Translated) return enter(block, depth);
      op = changetype<Op>(block.ops);
    }
    const end = runOperations(changetype<Op>(op));
    const address = getSlot(end.b) + end.constant;
    let next = block.next;
    switch (<u32>end.does) {
      case Does.Jump:
        break;
      case Does.Branch:
        if (conditionHolds(end.detail)) next = block.taken;
        break;
      case Does.BranchIfNonZero:
        if (address) next = block.taken;
        break;
      case Does.Call:
      case Does.CallTo: {
        const callee = end.does === <u8>Does.Call ? block.taken : computedTarget(block, address);
        if (!callee) return stopAt(address);
        callee.isCallee = true;
        const back = enter(callee, depth);
        if (back !== changetype<Block>(next).address) return back;
        break;
      }
      case Does.JumpTo:
        next = computedTarget(block, address);
        if (!next) return stopAt(address);
        break;
      case Does.Return:
        if (Run.budget >= 0) return address;
        // The caller's code may just have been overwritten.
        Run.stop = Stop.Budget;
        return stopAt(address);
      case Does.Trap:
        Run.stop = end.detail;
        return stopAt(address);
      default:
        return stopAtOp(end);
    }
    block = changetype<Block>(next);
    op = null;
  }
}
