// Tries a thread's system call once, and turns what its handler returned into registers or a wait.

import { getSlot, Slot, setSlot } from "../cpu/machine";
import { Profile, Table } from "../profile/profile";
import { Errno } from "./abi/errno";
import { Call } from "./call";
import { NEVER } from "./clock";
import { tell } from "./jobs";
import { Thread } from "./process/thread";
import { parkForHost } from "./scheduler";
import { restoreSavedMask, settleInterruptedCall } from "./signals/deliver";
import { Support, systemCallAt } from "./system-calls/registry";

function invoke(thread: Thread): i64 {
  const launch = thread.launch;
  if (launch) {
    const result = launch.attempt();
    if (result !== Errno.PENDING) thread.launch = null;
    return result;
  }
  const number = u32(getSlot(Slot.Rax));
  const call = systemCallAt(number);
  if (!call || call.support === Support.MISSING) {
    const name = call ? call.name : `number ${number}`;
    if (!call || call.note.length === 0)
      tell(thread.process, `${thread.name} made a system call that the sandbox lacks: ${name}.`);
    return Errno.NOSYS;
  }
  const handler = call.handler;
  const startMs = Profile.nowMs();
  const result = handler(
    getSlot(Slot.Rdi),
    getSlot(Slot.Rsi),
    getSlot(Slot.Rdx),
    getSlot(Slot.R10),
    getSlot(Slot.R8),
    getSlot(Slot.R9),
  );
  Profile.time(Table.SystemCalls, number, startMs);
  return result;
}

export function attemptCall(thread: Thread): void {
  Call.fault = Errno.NONE;
  let result = invoke(thread);
  if (Call.fault) result = Call.fault;
  if (result === Errno.PENDING) {
    parkForHost(thread);
  } else if (result === Errno.BLOCKED) {
    thread.isParked = true;
    if (thread.deadline !== NEVER) thread.wakeTimer.set(thread.deadline);
  } else {
    thread.endCall();
    if (result <= Errno.RESTART && result >= Errno.RESTART_UNHANDLED) settleInterruptedCall(thread, i32(result));
    else if (result !== Errno.NO_RESULT) setSlot(Slot.Rax, result);
    // An interrupted call keeps its mask until the handler has been entered.
    if (result !== Errno.RESTART_UNHANDLED && result !== Errno.INTR) restoreSavedMask(thread);
  }
}
