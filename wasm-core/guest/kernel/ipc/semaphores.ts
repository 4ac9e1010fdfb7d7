// System V's semaphores.

import { Errno } from "../abi/errno";
import { Access } from "../abi/files";
import { Call, refuse } from "../call";
import { readTimeout } from "../io/poll";
import { blank, copyIn, copyOut, put, SCRATCH } from "../user-memory";
import { isWaitOver, limitWait } from "../waiting";
import { IpcCommand, IpcFlag, IpcObject, IpcStatus, IpcTable, nowSeconds } from "./objects";

const enum Command {
  GETPID = 11,
  GETVAL = 12,
  GETALL = 13,
  SETVAL = 16,
  SETALL = 17,
}

const UNDO = 0x1000;
const MAX_VALUE = 32767;
const MAX_IN_SET: u64 = 32000;
const MAX_IN_ALL = 1 << 20;
const MAX_OPERATIONS: u64 = 500;
const MAX_ADJUSTMENTS = 1 << 16;

const sets = new IpcTable();
let semaphoreCount = 0;

@unmanaged
class SetStatus extends IpcStatus {
  operationSeconds: i64;
  unused2: u64;
  changeSeconds: i64;
  unused3: u64;
  count: u64;
  unused4: u64;
  unused5: u64;
}

@unmanaged
class Operation {
  index: u16;
  change: i16;
  flags: i16;
}

/** What a process's end adds to one semaphore. */
class Adjustment {
  amount: i32 = 0;

  constructor(
    public pid: i32,
    public set: SemaphoreSet,
    public index: i32,
  ) {}
}

let adjustments: Adjustment[] = [];

/** An index of -1 is all of them. */
function forgetAdjustments(set: SemaphoreSet, index: i32): void {
  const kept: Adjustment[] = [];
  for (let i = 0; i < adjustments.length; i++) {
    const each = adjustments[i];
    if (each.set !== set || (index >= 0 && each.index !== index)) kept.push(each);
  }
  adjustments = kept;
}

function adjust(set: SemaphoreSet, index: i32, amount: i32): void {
  const pid = Call.process.id;
  let at = 0;
  for (; at < adjustments.length; at++) {
    if (adjustments[at].pid === pid && adjustments[at].set === set && adjustments[at].index === index) break;
  }
  if (at === adjustments.length) adjustments.push(new Adjustment(pid, set, index));
  adjustments[at].amount += amount;
  if (adjustments[at].amount === 0) adjustments.splice(at, 1);
}

class SemaphoreSet extends IpcObject {
  values: Uint16Array = new Uint16Array(0);
  lastPids: Int32Array = new Int32Array(0);
  operationSeconds: i64 = 0;

  size(): u64 {
    return this.values.length;
  }

  remove(): void {
    semaphoreCount -= this.values.length;
    forgetAdjustments(this, -1);
    sets.objects.delete(this.id);
  }

  assign(index: i32, value: i32): void {
    this.values[index] = value;
    this.lastPids[index] = Call.process.id;
    this.changed.wake();
  }
}

function makeSet(count: u64): IpcObject | null {
  if (count === 0 || count > MAX_IN_SET) return refuse<IpcObject>(Errno.INVAL);
  if (semaphoreCount + i32(count) > MAX_IN_ALL) return refuse<IpcObject>(Errno.NOSPC);
  const set = new SemaphoreSet();
  set.values = new Uint16Array(i32(count));
  set.lastPids = new Int32Array(i32(count));
  semaphoreCount += i32(count);
  return set;
}

export function semget(key: i32, count: u32, flags: i32): i64 {
  return sets.get(key, count, flags, makeSet);
}

function operationAt(index: i32): Operation {
  return changetype<Operation>(SCRATCH + index * offsetof<Operation>());
}

/** Does all of the operations or none. Gives the index of the one that cannot be done, else their count. */
function attempt(values: Uint16Array, count: i32): i32 {
  for (let i = 0; i < count; i++) {
    const operation = operationAt(i);
    const value = i32(values[operation.index]) + operation.change;
    if (value >= 0 && value <= MAX_VALUE && (operation.change !== 0 || value === 0)) {
      values[operation.index] = value;
      continue;
    }
    Call.error = value > MAX_VALUE ? Errno.RANGE : Errno.AGAIN;
    for (let done = i - 1; done >= 0; done--) values[operationAt(done).index] -= operationAt(done).change;
    return i;
  }
  return count;
}

export function semtimedop(id: i32, address: u64, askedCount: u64, timeout: u64): i64 {
  if (askedCount === 0 || askedCount > MAX_OPERATIONS) return askedCount ? Errno.TOOBIG : Errno.INVAL;
  const count = i32(askedCount);
  const patience = readTimeout(timeout);
  if (Call.fault || !copyIn(SCRATCH, address, count * offsetof<Operation>())) return Call.fault;
  const set = sets.at(id, 0) as SemaphoreSet | null;
  if (!set) return Call.error;
  for (let i = 0; i < count; i++) {
    if (i32(operationAt(i).index) >= set.values.length) return Errno.FBIG;
    if (!set.permits(operationAt(i).change ? Access.WRITE : Access.READ)) return Errno.ACCES;
    if (operationAt(i).flags & UNDO && adjustments.length >= MAX_ADJUSTMENTS) return Errno.NOMEM;
  }
  const stuck = attempt(set.values, count);
  if (stuck < count) {
    limitWait(patience);
    const mayWait = Call.error === Errno.AGAIN && !(operationAt(stuck).flags & IpcFlag.NOWAIT) && !isWaitOver();
    return mayWait ? set.wait() : Call.error;
  }
  for (let i = 0; i < count; i++) {
    const operation = operationAt(i);
    set.lastPids[operation.index] = Call.process.id;
    if (operation.flags & UNDO) adjust(set, operation.index, -i32(operation.change));
  }
  set.operationSeconds = nowSeconds();
  set.changed.wake();
  return 0;
}

/** For the calling process, which is ending. */
export function undoSemaphores(): void {
  for (let i = adjustments.length - 1; i >= 0; i--) {
    const each = adjustments[i];
    if (each.pid !== Call.process.id) continue;
    each.set.assign(each.index, max(0, min(MAX_VALUE, i32(each.set.values[each.index]) + each.amount)));
    adjustments.splice(i, 1);
  }
}

function setAll(set: SemaphoreSet, address: u64): i64 {
  const wanted = new Uint16Array(set.values.length);
  if (!copyIn(wanted.dataStart, address, wanted.byteLength)) return Call.fault;
  for (let i = 0; i < wanted.length; i++) if (i32(wanted[i]) > MAX_VALUE) return Errno.RANGE;
  for (let i = 0; i < wanted.length; i++) set.assign(i, wanted[i]);
  forgetAdjustments(set, -1);
  return 0;
}

export function semctl(id: i32, index: i32, command: i32, argument: u64): i64 {
  const access = command < IpcCommand.STAT ? 0 : command >= Command.SETVAL ? Access.WRITE : Access.READ;
  const set = sets.at(id, access) as SemaphoreSet | null;
  if (!set) return Call.error;
  if (command === Command.SETALL) return setAll(set, argument);
  if (command === Command.GETALL)
    return copyOut(argument, set.values.dataStart, set.values.byteLength) ? 0 : Call.fault;
  if (command === IpcCommand.STAT) {
    const status = blank<SetStatus>();
    set.describe(status);
    status.operationSeconds = set.operationSeconds;
    status.changeSeconds = set.changeSeconds;
    status.count = set.size();
    return put<SetStatus>(argument, status) ? 0 : Call.fault;
  }
  if (command !== Command.GETPID && command !== Command.GETVAL && command !== Command.SETVAL) {
    return set.control(command, argument);
  }
  if (u32(index) >= u32(set.values.length)) return Errno.INVAL;
  if (command !== Command.SETVAL) return command === Command.GETPID ? set.lastPids[index] : i32(set.values[index]);
  if (u32(argument) > u32(MAX_VALUE)) return Errno.RANGE;
  set.assign(index, i32(argument));
  forgetAdjustments(set, index);
  return 0;
}
