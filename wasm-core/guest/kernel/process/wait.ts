// How a parent learns that a child ended, stopped or went on.

import { Errno } from "../abi/errno";
import { Cause, SA_NOCLDSTOP, SA_NOCLDWAIT, SIG_IGN, Signal } from "../abi/signals";
import { removeFrom } from "../bytes";
import { Call } from "../call";
import { Pending, senderOf } from "../signals/pending";
import { signalProcess } from "../signals/send";
import { writeI32 } from "../user-memory";
import { block } from "../waiting";
import { writeUsage } from "./limits";
import { isReaped, processFileAt } from "./pidfd";
import { Process, processes } from "./process";

export const STATUS_STOPPED = 0x7f;
export const STATUS_CONTINUED = 0xffff;
const SIGNAL_MASK = 0x7f;

const enum Option {
  NOHANG = 1,
  STOPPED = 2,
  EXITED = 4,
  CONTINUED = 8,
  NOWAIT = 0x1000000,
  /** __WNOTHREAD, __WALL and __WCLONE. */
  WHICH_THREADS = 7 << 29,
}

const enum Among {
  ALL = 0,
  PID = 1,
  GROUP = 2,
  PIDFD = 3,
}

let zombies = 0;

export function countZombies(): i32 {
  return zombies;
}

export function becomeZombie(process: Process): void {
  process.hasExited = true;
  process.isStopped = false;
  zombies++;
}

export function reap(child: Process): void {
  const parent = child.parent;
  if (parent) {
    removeFrom<Process>(parent.children, child);
    parent.childrenCpuTime += child.cpuTime + child.childrenCpuTime;
  }
  processes.delete(child.id);
  zombies--;
}

/** The signal that ended a process, or 0 if it exited. */
export function killingSignal(status: i32): i32 {
  return status & SIGNAL_MASK;
}

function eventOf(status: i32): Option {
  return status === STATUS_CONTINUED
    ? Option.CONTINUED
    : (status & 0xff) === STATUS_STOPPED
      ? Option.STOPPED
      : Option.EXITED;
}

function describe(child: Process, status: i32, signal: i32): Pending {
  const event = eventOf(status);
  const sender = senderOf(child);
  if (event === Option.CONTINUED) return new Pending(signal, Cause.CHILD_CONTINUED, sender, Signal.CONT);
  if (event === Option.STOPPED) return new Pending(signal, Cause.CHILD_STOPPED, sender, status >> 8);
  if (killingSignal(status)) return new Pending(signal, Cause.CHILD_KILLED, sender, killingSignal(status));
  return new Pending(signal, Cause.CHILD_EXITED, sender, status >> 8);
}

export function reportToParent(child: Process, status: i32): void {
  const parent = child.parent;
  child.unreportedStatus = status;
  if (!parent) {
    if (child.hasExited) reap(child);
    return;
  }
  const action = parent.actions.of(Signal.CHLD);
  const signal = child.hasExited ? child.exitSignal : action.flags & SA_NOCLDSTOP ? 0 : Signal.CHLD;
  if (child.hasExited && (action.handler === SIG_IGN || action.flags & SA_NOCLDWAIT)) reap(child);
  if (signal) signalProcess(parent, describe(child, status, signal));
  parent.childChanged.wake();
}

/** A child with something to report. Otherwise null, and `Call.error` is the call's result. */
function findChanged(among: i32, id: i32, options: i32): Process | null {
  const children = Call.process.children;
  let hasCandidate = false;
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    if (among !== Among.ALL && id !== (among === Among.PID ? child.id : child.groupId)) continue;
    if (child.unreportedStatus >= 0 && options & eventOf(child.unreportedStatus)) return child;
    if (!child.hasExited) hasCandidate = true;
  }
  Call.error = !hasCandidate ? Errno.CHILD : options & Option.NOHANG ? Errno.NONE : block(Call.process.childChanged);
  return null;
}

function acknowledge(child: Process, options: i32, usageOut: u64): void {
  if (usageOut) writeUsage(usageOut, child.cpuTime + child.childrenCpuTime);
  if (Call.fault || options & Option.NOWAIT) return;
  if (child.hasExited) reap(child);
  else child.unreportedStatus = -1;
}

export function wait4(pid: i32, statusOut: u64, options: i32, usageOut: u64): i64 {
  if (options & ~(Option.NOHANG | Option.STOPPED | Option.CONTINUED | Option.WHICH_THREADS)) return Errno.INVAL;
  const among = pid === -1 ? Among.ALL : pid > 0 ? Among.PID : Among.GROUP;
  const child = findChanged(among, pid === 0 ? Call.process.groupId : abs(pid), options | Option.EXITED);
  if (!child) return Call.error;
  if (statusOut) writeI32(statusOut, child.unreportedStatus);
  acknowledge(child, options, usageOut);
  return child.id;
}

function waitForFile(fd: i32, infoOut: u64, options: i32, usageOut: u64): i64 {
  const file = processFileAt(fd);
  if (!file || isReaped(file.process)) return file ? Errno.CHILD : Call.error;
  const result = waitid(Among.PID, file.process.id, infoOut, options, usageOut);
  return result === Errno.BLOCKED && !file.isBlocking ? Errno.AGAIN : result;
}

export function waitid(among: i32, id: i32, infoOut: u64, options: i32, usageOut: u64): i64 {
  if (among === Among.PIDFD) return waitForFile(id, infoOut, options, usageOut);
  if (u32(among) > u32(Among.GROUP) || !(options & (Option.EXITED | Option.STOPPED | Option.CONTINUED)))
    return Errno.INVAL;
  const child = findChanged(among, among === Among.GROUP && id === 0 ? Call.process.groupId : id, options);
  if (!child && Call.error) return Call.error;
  if (infoOut)
    (child ? describe(child, child.unreportedStatus, Signal.CHLD) : new Pending(0, 0, 0, 0)).writeTo(infoOut);
  if (child) acknowledge(child, options, usageOut);
  return 0;
}
