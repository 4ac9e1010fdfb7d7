// Ends threads and processes. Each runs its own end, so the calling process is always the one that goes.

import { Errno } from "../abi/errno";
import { Signal } from "../abi/signals";
import { removeFrom } from "../bytes";
import { Call } from "../call";
import { undoSemaphores } from "../ipc/semaphores";
import { endJob } from "../jobs";
import { chargeTime } from "../scheduler";
import { kernelSignal, signalGroup, signalProcess } from "../signals/send";
import { releaseFutexes } from "./futex";
import { isOrphaned, Process, threads } from "./process";
import { Thread } from "./thread";
import { becomeZombie, reap, reportToParent } from "./wait";

function endThread(thread: Thread): void {
  releaseFutexes(thread);
  thread.endCall();
  thread.hasExited = true;
  threads.delete(thread.id);
  removeFrom<Thread>(thread.process.threads, thread);
}

export function endOtherThreads(survivor: Thread): void {
  const all = survivor.process.threads;
  for (let i = all.length - 1; i >= 0; i--) if (all[i] !== survivor) endThread(all[i]);
}

/** Lets the parent go on from `vfork`. */
export function returnBorrowedMemory(process: Process): void {
  const lender = process.lender;
  if (!lender) return;
  process.lender = null;
  lender.borrower = null;
  lender.wake();
}

function leaveChildren(process: Process): void {
  let heir = process.parent;
  while (heir && !heir.adoptsOrphans) heir = heir.parent;
  const children = process.children;
  process.children = [];
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    child.parent = heir;
    if (heir) heir.children.push(child);
    if (child.hasExited) {
      if (heir) reportToParent(child, child.unreportedStatus);
      else reap(child);
    } else if (child.parentDeathSignal) {
      signalProcess(child, kernelSignal(child.parentDeathSignal));
    }
    // Nobody is left who could continue it.
    if (child.isStopped && child.groupId !== process.groupId && isOrphaned(child.groupId)) {
      signalGroup(child.groupId, kernelSignal(Signal.HUP));
      signalGroup(child.groupId, kernelSignal(Signal.CONT));
    }
  }
}

/** `status` is as `wait` gives it. */
export function exitProcess(status: i32): i64 {
  const process = Call.process;
  chargeTime();
  endOtherThreads(Call.thread);
  endThread(Call.thread);
  becomeZombie(process);
  process.ended.wake();
  undoSemaphores();
  returnBorrowedMemory(process);
  process.descriptors.leave();
  process.image.leave();
  const timers = process.timers;
  if (timers) timers.deleteAll();
  const terminal = process.session.terminal;
  if (terminal && process.session.id === process.id) {
    terminal.signalForeground(Signal.HUP);
    terminal.detach();
  }
  leaveChildren(process);
  if (process.leadsJob) endJob(process, status);
  reportToParent(process, status);
  return Errno.NO_RESULT;
}

export function exitThread(status: i32): i64 {
  const process = Call.process;
  if (process.threads.length === 1) return exitProcess(status);
  endThread(Call.thread);
  // Another thread may now be the one to take the process's signals.
  if (process.pendingSignals.set) process.wakeThreads();
  return Errno.NO_RESULT;
}
