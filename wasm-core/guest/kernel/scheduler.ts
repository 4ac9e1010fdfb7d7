// Runs the guest's threads in turn on the one CPU.

import { budgetLeft, run, Stop } from "../cpu/machine";
import { Signal } from "./abi/signals";
import { MILLISECOND, SECOND } from "./abi/time";
import { Call } from "./call";
import { fireTimers, monotonic } from "./clock";
import { attemptCall } from "./dispatch";
import { handleFault } from "./faults";
import { relieveMemory } from "./fs/file-pages";
import { exitProcess } from "./process/exit";
import { Resource } from "./process/limits";
import { Thread } from "./process/thread";
import { deliverSignal, restoreSavedMask } from "./signals/deliver";
import { kernelSignal, signalProcess } from "./signals/send";
import { hostAnswers } from "./waiting";

/** How much runs between looks at the clock: about a millisecond. */
const BUDGET = 200_000;
/** What a system call or a signal takes from that, so that a loop of them is preempted too. */
const KERNEL_ENTRY_COST = 1_000;
/** How long a thread runs while others wait. Changing process empties the TLB, so it is not short. */
export const TIME_SLICE: i64 = 10 * MILLISECOND;

// Threads that can run. The first is the one running; one that no longer can is dropped when it gets there.
let first: Thread | null = null;
let last: Thread | null = null;
/** Whose registers are in the CPU. */
let loaded: Thread | null = null;
let sliceUsed: i64 = 0;
let chargedUntil: i64 = 0;
let totalBusyTime: i64 = 0;
let isHostWanted = false;

export function schedule(thread: Thread): void {
  if (thread.isQueued) return;
  thread.isQueued = true;
  if (last) last!.next = thread;
  else first = thread;
  last = thread;
}

function dropFirst(): void {
  const thread = first!;
  first = thread.next;
  if (!first) last = null;
  thread.next = null;
  thread.isQueued = false;
  sliceUsed = 0;
}

/** Returns to the host as soon as the current system call is over. */
export function yieldToHost(): void {
  isHostWanted = true;
}

export function yieldToOthers(): i64 {
  sliceUsed = TIME_SLICE;
  return 0;
}

export function busyTime(): i64 {
  return totalBusyTime;
}

/** Counts the time since the last charge as the running thread's. */
export function chargeTime(): void {
  const now = monotonic();
  const time = now - chargedUntil;
  const process = Call.process;
  const secondsBefore = process.cpuTime / SECOND;
  chargedUntil = now;
  totalBusyTime += time;
  sliceUsed += time;
  Call.thread.cpuTime += time;
  process.cpuTime += time;
  const timers = process.timers;
  if (timers) timers.charge(time);
  const seconds = process.cpuTime / SECOND;
  if (seconds > secondsBefore && u64(seconds) >= process.limits.current(Resource.CPU)) {
    signalProcess(process, kernelSignal(u64(seconds) >= process.limits.hard(Resource.CPU) ? Signal.KILL : Signal.XCPU));
  }
}

export function parkForHost(thread: Thread): void {
  hostAnswers.add(thread);
  thread.isParked = true;
}

function load(thread: Thread): void {
  if (loaded !== thread) {
    if (loaded) loaded!.context.save();
    thread.context.restore();
    loaded = thread;
  }
  Call.thread = thread;
  Call.process = thread.process;
  thread.process.space.activate();
}

function runForOneBudget(thread: Thread): void {
  let budget = BUDGET;
  while (budget > 0 && thread.canRun && !isHostWanted && sliceUsed < TIME_SLICE) {
    if (thread.process.isKilled) {
      exitProcess(Signal.KILL);
    } else if (thread.isInCall) {
      attemptCall(thread);
      budget -= KERNEL_ENTRY_COST;
    } else if (thread.hasSignal()) {
      if (!deliverSignal(thread)) parkForHost(thread);
      budget -= KERNEL_ENTRY_COST;
    } else if (thread.hasSavedMask) {
      restoreSavedMask(thread);
    } else {
      const stop = run(budget);
      budget = stop === Stop.Budget ? 0 : budgetLeft();
      if (stop === Stop.SystemCall) thread.isInCall = true;
      else if (stop !== Stop.Budget) handleFault(thread, stop);
    }
  }
}

/** Runs until the deadline or until the host is wanted. False when no thread can run. */
export function runThreads(deadline: i64): bool {
  isHostWanted = false;
  chargedUntil = monotonic();
  while (true) {
    fireTimers(chargedUntil);
    while (first && !first!.canRun) dropFirst();
    const thread = first;
    if (!thread) return false;
    if (isHostWanted || chargedUntil >= deadline) return true;
    relieveMemory();
    load(thread);
    runForOneBudget(thread);
    chargeTime();
    if (sliceUsed >= TIME_SLICE) {
      dropFirst();
      schedule(thread);
    }
  }
}
