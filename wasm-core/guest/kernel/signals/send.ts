// Sends signals. Stopping and continuing happen here, at once, so a stopped thread's call is left undisturbed.

import { Errno } from "../abi/errno";
import { bit, Cause, SIG_DFL, SIG_IGN, Siginfo, Signal, STOPPING } from "../abi/signals";
import { Call } from "../call";
import { isOrphaned, membersOf, Process, processes, threads } from "../process/process";
import { Thread } from "../process/thread";
import { reportToParent, STATUS_CONTINUED, STATUS_STOPPED } from "../process/wait";
import { fetch } from "../user-memory";
import { Pending, senderOf } from "./pending";

export function kernelSignal(signal: i32): Pending {
  return new Pending(signal, Cause.KERNEL, 0, 0);
}

export function discardSignals(process: Process, set: u64): void {
  process.pendingSignals.discard(set);
  for (let i = 0; i < process.threads.length; i++) process.threads[i].pendingSignals.discard(set);
}

export function stop(process: Process, signal: i32): void {
  // On a terminal with no shell to continue it, the keyboard's stop would be for ever.
  if (process.isStopped || (signal !== Signal.STOP && process.session.terminal && isOrphaned(process.groupId))) return;
  process.isStopped = true;
  reportToParent(process, (signal << 8) | STATUS_STOPPED);
}

/** To one thread, or with null to whichever will take it. False when too many signals are queued. */
function send(process: Process, target: Thread | null, pending: Pending): bool {
  if (process.hasExited || process.isKilled) return true;
  const signal = pending.signal;
  if (signal === Signal.KILL || signal === Signal.CONT) {
    const wasStopped = process.isStopped;
    process.isKilled = signal === Signal.KILL;
    process.isStopped = false;
    discardSignals(process, STOPPING);
    process.wakeThreads();
    if (process.isKilled) return true;
    if (wasStopped) reportToParent(process, STATUS_CONTINUED);
  }
  if (STOPPING & bit(signal)) discardSignals(process, bit(Signal.CONT));

  if (!((target ? target : process.threads[0]).blockedSignals & bit(signal))) {
    if (process.actions.ignores(signal)) return true;
    if (STOPPING & bit(signal) && process.actions.of(signal).handler === SIG_DFL) {
      stop(process, signal);
      return true;
    }
  }
  if (!(target ? target.pendingSignals : process.pendingSignals).add(pending)) return false;
  process.signalArrived.wake();
  wakeSignalled(process);
  return true;
}

export function wakeSignalled(process: Process): void {
  for (let i = 0; i < process.threads.length; i++) if (process.threads[i].hasSignal()) process.threads[i].wake();
}

export function signalProcess(process: Process, pending: Pending): void {
  send(process, null, pending);
}

export function signalThread(thread: Thread, pending: Pending): void {
  if (!thread.hasExited) send(thread.process, thread, pending);
}

export function signalGroup(groupId: i32, pending: Pending): void {
  const members = membersOf(groupId);
  for (let i = 0; i < members.length; i++) signalProcess(members[i], pending);
}

/** A signal that the calling thread's own system call earned. */
export function signalCaller(signal: Signal): void {
  signalThread(Call.thread, new Pending(signal, Cause.USER, senderOf(Call.process), 0));
}

/** A signal for what the calling thread's instruction did, which it can neither block nor ignore. */
export function force(signal: Signal, cause: Cause, address: u64, what: string): void {
  const thread = Call.thread;
  const action = thread.process.actions.of(signal);
  if (thread.blockedSignals & bit(signal) || action.handler === SIG_IGN) action.handler = SIG_DFL;
  thread.blockedSignals &= ~bit(signal);
  thread.process.lastFault = action.handler === SIG_DFL ? what : "";
  thread.pendingSignals.add(new Pending(signal, cause, address, 0));
}

function sendFromCaller(process: Process, target: Thread | null, pending: Pending): Errno {
  if (u32(pending.signal) > u32(Signal.LAST)) return Errno.INVAL;
  const own = Call.process.credentials;
  const theirs = process.credentials.user;
  if (!own.isRoot && own.user !== theirs && own.effectiveUser !== theirs) return Errno.PERM;
  return pending.signal === 0 || send(process, target, pending) ? Errno.NONE : Errno.AGAIN;
}

export function kill(pid: i32, signal: i32): i64 {
  const pending = new Pending(signal, Cause.USER, senderOf(Call.process), 0);
  if (pid > 0) return signalById(pid, pending);
  const targets = pid === -1 ? processes.values() : membersOf(pid === 0 ? Call.process.groupId : -pid);
  let result = Errno.SRCH;
  for (let i = 0; i < targets.length; i++) {
    if (pid === -1 && targets[i] === Call.process) continue;
    const error = sendFromCaller(targets[i], null, pending);
    if (result) result = error;
  }
  return result;
}

function signalById(id: i32, pending: Pending): Errno {
  if (processes.has(id)) return sendFromCaller(processes.get(id), null, pending);
  return threads.has(id) ? sendFromCaller(threads.get(id).process, null, pending) : Errno.SRCH;
}

function signalThreadById(pid: i32, threadId: i32, pending: Pending): Errno {
  if (threadId <= 0) return Errno.INVAL;
  if (!threads.has(threadId)) return Errno.SRCH;
  const thread = threads.get(threadId);
  return pid === -1 || thread.process.id === pid ? sendFromCaller(thread.process, thread, pending) : Errno.SRCH;
}

/** A pid of -1 is any. */
export function tgkill(pid: i32, threadId: i32, signal: i32): i64 {
  return signalThreadById(pid, threadId, new Pending(signal, Cause.TKILL, senderOf(Call.process), 0));
}

/** With a thread id of 0, to the process. */
export function queueSignal(pid: i32, threadId: i32, signal: i32, address: u64): i64 {
  const info = fetch<Siginfo>(address);
  if (Call.fault) return Call.fault;
  if (info.cause >= 0 && pid !== Call.process.id) return Errno.PERM;
  const pending = new Pending(signal, info.cause, info.subject, info.value);
  return threadId ? signalThreadById(pid, threadId, pending) : signalById(pid, pending);
}
