// A process's group, session, priority and other settings.

import { getSlot, Slot, setSlot } from "../../cpu/machine";
import { ADDRESS_LIMIT } from "../../memory/layout";
import { Errno } from "../abi/errno";
import { Signal } from "../abi/signals";
import { bytesOf, stringOf } from "../bytes";
import { Call } from "../call";
import { TIME_SLICE } from "../scheduler";
import { copyIn, copyOut, readI32, SCRATCH, writeDuration, writeI32, writeI64 } from "../user-memory";
import { INIT_PID, membersOf, Process, processes, Session, threads } from "./process";

export const MAX_NAME_LENGTH = 15;
const MAX_NICENESS = 19;
const MIN_NICENESS = -20;
const IO_PRIORITY_OF_PROCESS: u32 = 1;
const MAX_IO_PRIORITY: u32 = 0x7fff;
const QUERY_PERSONALITY = u32.MAX_VALUE;

const enum Setting {
  SET_PDEATHSIG = 1,
  GET_PDEATHSIG = 2,
  GET_DUMPABLE = 3,
  SET_DUMPABLE = 4,
  SET_NAME = 15,
  GET_NAME = 16,
  SET_CHILD_SUBREAPER = 36,
  GET_CHILD_SUBREAPER = 37,
  SET_NO_NEW_PRIVS = 38,
  GET_NO_NEW_PRIVS = 39,
}

const enum Segment {
  SET_GS = 0x1001,
  SET_FS = 0x1002,
  GET_FS = 0x1003,
  GET_GS = 0x1004,
}

/** 0 is the caller. A thread's id stands for its process. */
function processOf(id: i32): Process | null {
  if (id === 0) return Call.process;
  return processes.has(id) ? processes.get(id) : threads.has(id) ? threads.get(id).process : null;
}

export function getpgid(pid: i32): i64 {
  const process = processOf(pid);
  return process ? process.groupId : Errno.SRCH;
}

export function getsid(pid: i32): i64 {
  const process = processOf(pid);
  return process ? process.session.id : Errno.SRCH;
}

export function setpgid(pid: i32, wanted: i32): i64 {
  if (wanted < 0) return Errno.INVAL;
  const caller = Call.process;
  const process = processOf(pid);
  if (!process || (process !== caller && process.parent !== caller)) return Errno.SRCH;
  if (process !== caller && process.hasExecuted) return Errno.ACCES;
  if (process.session !== caller.session || process.session.id === process.id) return Errno.PERM;
  const groupId = wanted === 0 ? process.id : wanted;
  if (groupId !== process.id) {
    const members = membersOf(groupId);
    if (members.length === 0 || members[0].session !== caller.session) return Errno.PERM;
  }
  process.groupId = groupId;
  return 0;
}

export function setsid(): i64 {
  const process = Call.process;
  if (membersOf(process.id).length > 0) return Errno.PERM;
  process.session = new Session(process.id);
  process.groupId = process.id;
  return process.id;
}

export function umask(mask: i32): i64 {
  const old = Call.process.umask;
  Call.process.umask = mask & 0o777;
  return old;
}

export function getpriority(which: u32, who: i32): i64 {
  if (which > 2) return Errno.INVAL;
  const process = processOf(who);
  return process ? -MIN_NICENESS - process.niceness : Errno.SRCH;
}

export function setpriority(which: u32, who: i32, wanted: i32): i64 {
  if (which > 2) return Errno.INVAL;
  const process = processOf(who);
  if (!process) return Errno.SRCH;
  if (wanted < process.niceness && !Call.process.credentials.isRoot) return Errno.ACCES;
  process.niceness = max(MIN_NICENESS, min(MAX_NICENESS, wanted));
  return 0;
}

export function getIoPriority(which: u32, who: i32): i64 {
  const process = processOf(who);
  return which !== IO_PRIORITY_OF_PROCESS ? Errno.INVAL : process ? process.ioPriority : Errno.SRCH;
}

export function setIoPriority(which: u32, who: i32, wanted: u32): i64 {
  const process = processOf(who);
  if (which !== IO_PRIORITY_OF_PROCESS || wanted > MAX_IO_PRIORITY) return Errno.INVAL;
  if (process) process.ioPriority = wanted;
  return process ? 0 : Errno.SRCH;
}

export function personality(wanted: u32): i64 {
  const old = Call.process.personality;
  if (wanted !== QUERY_PERSONALITY) Call.process.personality = wanted;
  return old;
}

// Every thread is under the default policy, whose one priority is 0.

export function getScheduling(id: i32, parameters: u64): i64 {
  if (id < 0) return Errno.INVAL;
  if (parameters) writeI32(parameters, 0);
  return processOf(id) || id === INIT_PID ? 0 : Errno.SRCH;
}

export function setScheduling(id: i32, policy: i32, parameters: u64): i64 {
  if (!processOf(id)) return id < 0 ? Errno.INVAL : Errno.SRCH;
  return policy !== 0 ? Errno.PERM : readI32(parameters) !== 0 ? Errno.INVAL : 0;
}

export function timeSlice(id: i32, out: u64): i64 {
  const error = getScheduling(id, 0);
  if (!error) writeDuration(out, TIME_SLICE);
  return error;
}

export function priorityBound(policy: i32, ofRealTime: i32): i64 {
  return u32(policy) > 6 ? Errno.INVAL : policy === 1 || policy === 2 ? ofRealTime : 0;
}

function setName(address: u64): void {
  let length = 0;
  while (length < MAX_NAME_LENGTH && copyIn(SCRATCH + length, address + length, 1) && load<u8>(SCRATCH + length))
    length++;
  if (Call.fault) return;
  Call.thread.name = stringOf(SCRATCH, length);
  if (Call.thread.id === Call.process.id) Call.process.name = Call.thread.name;
}

export function prctl(setting: i32, value: u64): i64 {
  const process = Call.process;
  switch (setting) {
    case Setting.SET_PDEATHSIG:
      if (value > u64(Signal.LAST)) return Errno.INVAL;
      process.parentDeathSignal = i32(value);
      return 0;
    case Setting.GET_PDEATHSIG:
      writeI32(value, process.parentDeathSignal);
      return 0;
    case Setting.GET_DUMPABLE:
      return i64(process.isDumpable);
    case Setting.SET_DUMPABLE:
      process.isDumpable = value !== 0;
      return 0;
    case Setting.SET_NAME:
      setName(value);
      return 0;
    case Setting.GET_NAME:
      copyOut(value, bytesOf(Call.thread.name), Call.thread.name.length + 1);
      return 0;
    case Setting.SET_CHILD_SUBREAPER:
      process.adoptsOrphans = value !== 0;
      return 0;
    case Setting.GET_CHILD_SUBREAPER:
      writeI32(value, i32(process.adoptsOrphans));
      return 0;
    case Setting.SET_NO_NEW_PRIVS:
      process.gainsNoPrivileges = true;
      return 0;
    case Setting.GET_NO_NEW_PRIVS:
      return i64(process.gainsNoPrivileges);
  }
  return Errno.INVAL;
}

export function archPrctl(request: i32, value: u64): i64 {
  const slot = request === Segment.SET_FS || request === Segment.GET_FS ? Slot.FsBase : Slot.GsBase;
  if (request === Segment.GET_FS || request === Segment.GET_GS) writeI64(value, getSlot(slot));
  else if (request !== Segment.SET_FS && request !== Segment.SET_GS) return Errno.INVAL;
  else if (value >= ADDRESS_LIMIT) return Errno.PERM;
  else setSlot(slot, value);
  return 0;
}
