// Acts on a thread's signals before it runs again.

import { getRip, Slot, setRip, setSlot } from "../../cpu/machine";
import { Errno } from "../abi/errno";
import { bit, Cause, SA_NODEFER, SA_RESETHAND, SA_RESTART, SIG_DFL, Signal, STOPPING } from "../abi/signals";
import { Call } from "../call";
import { exitProcess } from "../process/exit";
import { Thread } from "../process/thread";
import { setMask } from "./calls";
import { enterHandler } from "./frame";
import { Pending } from "./pending";
import { force, stop } from "./send";

const SYSCALL_INSTRUCTION_BYTES = 2;
const FAULTS: u64 = bit(Signal.SEGV) | bit(Signal.BUS) | bit(Signal.ILL) | bit(Signal.TRAP) | bit(Signal.FPE);

/** A fault comes first, since its handler must see the registers that caused it. */
function nextSignal(thread: Thread): Pending | null {
  const set = thread.deliverable();
  return thread.firstPending(set & FAULTS ? set & FAULTS : set);
}

/** Decides whether a call that a signal cut short fails with EINTR or starts again. */
export function settleInterruptedCall(thread: Thread, interruption: i32): void {
  const actions = thread.process.actions;
  const handled = thread.deliverable() & actions.caught();
  const mayRestart = interruption === Errno.RESTART && handled && actions.of(i32(ctz(handled)) + 1).flags & SA_RESTART;
  if (handled && !mayRestart && interruption !== Errno.RESTART_ALWAYS) setSlot(Slot.Rax, i64(Errno.INTR));
  else setRip(getRip() - SYSCALL_INSTRUCTION_BYTES);
}

export function restoreSavedMask(thread: Thread): void {
  if (!thread.hasSavedMask) return;
  thread.hasSavedMask = false;
  setMask(thread, thread.savedMask);
}

/** Handles one signal. False when the handler's stack is in a page that the host has yet to give. */
export function deliverSignal(thread: Thread): bool {
  const process = thread.process;
  const pending = nextSignal(thread)!;
  const signal = pending.signal;
  const action = process.actions.of(signal);
  if (process.actions.ignores(signal) || action.handler === SIG_DFL) {
    thread.accept(pending);
    if (process.actions.ignores(signal)) return true;
    if (STOPPING & bit(signal)) stop(process, signal);
    else exitProcess(signal);
    return true;
  }
  Call.fault = Errno.NONE;
  enterHandler(thread, pending, action, thread.hasSavedMask ? thread.savedMask : thread.blockedSignals);
  if (Call.fault === Errno.PENDING) return false;
  thread.accept(pending);
  if (Call.fault) {
    if (signal === Signal.SEGV) action.handler = SIG_DFL;
    force(Signal.SEGV, Cause.KERNEL, 0, "its stack had no room for a signal handler");
    return true;
  }
  thread.hasSavedMask = false;
  setMask(thread, thread.blockedSignals | action.mask | (action.flags & SA_NODEFER ? 0 : bit(signal)));
  if (action.flags & SA_RESETHAND) action.handler = SIG_DFL;
  return true;
}
