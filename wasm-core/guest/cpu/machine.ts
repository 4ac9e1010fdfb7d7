// The CPU as the kernel sees it: one register file, contexts to swap through it, and a way to run.

import { dropStaleCode } from "./code/reclaim";
import { writeFlags } from "./flags";
import { resetFloatingPoint } from "./float-state";
import { enterAddress } from "./interpret/interpreter";
import { BASE_FEATURES } from "./routines/cpuid";
import { Run } from "./run-state";
import { STATE, STATE_BYTES, state } from "./state";
import { Stop } from "./stop";

export { readFlags, writeFlags } from "./flags";
export { FXSAVE_BYTES, resetFloatingPoint, restoreFloatingPoint, saveFloatingPoint } from "./float-state";
export { getSlot, Slot, setSlot } from "./state";
export { Stop } from "./stop";

/** For AT_HWCAP: what CPUID's first leaf gives in EDX. */
export const HARDWARE_CAPABILITIES: u32 = BASE_FEATURES;

/** Well inside what a browser's worker can nest. */
const CALL_DEPTH_LIMIT: i32 = 400;

/** A thread's registers while another runs. */
export class Context {
  private readonly bytes: ArrayBuffer = new ArrayBuffer(STATE_BYTES);

  save(): void {
    memory.copy(changetype<usize>(this.bytes), STATE, STATE_BYTES);
  }

  restore(): void {
    memory.copy(STATE, changetype<usize>(this.bytes), STATE_BYTES);
  }
}

/** The registers as a new program finds them. */
export function resetRegisters(): void {
  memory.fill(STATE, 0, STATE_BYTES);
  writeFlags(0);
  resetFloatingPoint();
}

export function getRip(): u64 {
  return state().rip;
}

export function setRip(address: u64): void {
  state().rip = address;
}

/**
 * Runs in `AddressSpace.active` until something needs the kernel or the budget is spent. A unit of budget is a call
 * or a turn of a loop, so 200,000 is about a millisecond or two. What is left of it is in `budgetLeft()`.
 */
export function run(budget: i32): Stop {
  Run.budget = budget;
  do {
    dropStaleCode();
    Run.stopping = false;
    let address = state().rip;
    while (!Run.stopping) address = enterAddress(address, CALL_DEPTH_LIMIT);
    // A pause with budget left came from nesting too deeply, and has unwound that.
  } while (Run.stop === Stop.Budget && Run.budget >= 0);
  return Run.stop;
}

export function budgetLeft(): i32 {
  return max(Run.budget, 0);
}
