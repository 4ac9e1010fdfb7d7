// The calls that set what a thread does with signals, and those that wait for one.

import { getSlot, Slot } from "../../cpu/machine";
import { Errno } from "../abi/errno";
import { bit, Sigaction, Signal, SignalStack, StackFlag, UNBLOCKABLE } from "../abi/signals";
import { Call } from "../call";
import { readTimeout } from "../io/poll";
import { Thread } from "../process/thread";
import { blank, fetch, put, readI64, writeI64 } from "../user-memory";
import { block, isWaitOver, limitWait } from "../waiting";
import { discardSignals, wakeSignalled } from "./send";

const SET_BYTES: u64 = 8;
const MIN_SIGNAL_STACK_BYTES: u64 = 2048;

const enum How {
  BLOCK = 0,
  UNBLOCK = 1,
  SET = 2,
}

export function setMask(thread: Thread, mask: u64): void {
  thread.blockedSignals = mask & ~UNBLOCKABLE;
  // What this thread now blocks may fall to another.
  if (thread.process.pendingSignals.set) wakeSignalled(thread.process);
}

/** Waits under the mask at `address`, if there is one, until the call ends or a handler has run. */
export function maskForThisCall(address: u64): void {
  const thread = Call.thread;
  if (!address || thread.hasSavedMask) return;
  const mask = readI64(address);
  if (Call.fault) return;
  thread.savedMask = thread.blockedSignals;
  thread.hasSavedMask = true;
  setMask(thread, mask);
}

export function sigaction(signal: i32, wanted: u64, old: u64, setBytes: u64): i64 {
  if (setBytes !== SET_BYTES || signal < 1 || signal > Signal.LAST || (wanted && UNBLOCKABLE & bit(signal)))
    return Errno.INVAL;
  const process = Call.process;
  const action = process.actions.of(signal);
  const next = wanted ? fetch<Sigaction>(wanted) : action;
  if (old && !Call.fault) put<Sigaction>(old, action);
  if (!wanted || Call.fault) return 0;
  memory.copy(changetype<usize>(action), changetype<usize>(next), offsetof<Sigaction>());
  action.mask &= ~UNBLOCKABLE;
  if (process.actions.ignores(signal)) discardSignals(process, bit(signal));
  return 0;
}

export function sigprocmask(how: i32, wanted: u64, old: u64, setBytes: u64): i64 {
  if (setBytes !== SET_BYTES || (wanted && u32(how) > u32(How.SET))) return Errno.INVAL;
  const mask = Call.thread.blockedSignals;
  const set: u64 = wanted ? readI64(wanted) : 0;
  if (old) writeI64(old, mask);
  if (wanted && !Call.fault)
    setMask(Call.thread, how === How.BLOCK ? mask | set : how === How.UNBLOCK ? mask & ~set : set);
  return 0;
}

export function sigpending(out: u64): i64 {
  writeI64(out, (Call.thread.pendingSignals.set | Call.process.pendingSignals.set) & Call.thread.blockedSignals);
  return 0;
}

/** With a null mask, this is `pause`. */
export function sigsuspend(mask: u64): i64 {
  maskForThisCall(mask);
  return block(null, Errno.RESTART_UNHANDLED);
}

export function sigtimedwait(set: u64, infoOut: u64, timeout: u64): i64 {
  const wanted = u64(readI64(set)) & ~UNBLOCKABLE;
  limitWait(readTimeout(timeout));
  if (Call.fault) return Call.fault;
  const pending = Call.thread.firstPending(wanted);
  if (!pending) return isWaitOver() ? Errno.AGAIN : block(Call.process.signalArrived, Errno.INTR);
  if (!infoOut || pending.writeTo(infoOut)) Call.thread.accept(pending);
  return pending.signal;
}

export function signalStackFlags(thread: Thread): i32 {
  if (thread.signalStackBytes === 0) return StackFlag.DISABLE;
  return thread.isOnSignalStack(getSlot(Slot.Rsp)) ? StackFlag.ONSTACK : 0;
}

export function sigaltstack(wanted: u64, old: u64): i64 {
  const thread = Call.thread;
  const asked = wanted ? fetch<SignalStack>(wanted) : blank<SignalStack>();
  const isDisabled = asked.flags === StackFlag.DISABLE;
  const base = isDisabled ? 0 : asked.base;
  const sizeBytes = isDisabled ? 0 : asked.size;
  if (wanted && !Call.fault) {
    if (signalStackFlags(thread) === StackFlag.ONSTACK) return Errno.PERM;
    if (u32(asked.flags) > u32(StackFlag.DISABLE)) return Errno.INVAL;
    if (!isDisabled && sizeBytes < MIN_SIGNAL_STACK_BYTES) return Errno.NOMEM;
  }
  const current = blank<SignalStack>();
  current.base = thread.signalStackBase;
  current.flags = signalStackFlags(thread);
  current.size = thread.signalStackBytes;
  if (old) put<SignalStack>(old, current);
  if (!wanted || Call.fault) return 0;
  thread.signalStackBase = base;
  thread.signalStackBytes = sizeBytes;
  return 0;
}
