// What System V's shared memory, semaphores and message queues have in common: keys, ids and permissions.

import { Errno } from "../abi/errno";
import { Access } from "../abi/files";
import { SECOND } from "../abi/time";
import { Call, refuse } from "../call";
import { wallClock } from "../clock";
import { fetch } from "../user-memory";
import { block, WaitQueue } from "../waiting";

export const enum IpcFlag {
  CREAT = 0o1000,
  EXCL = 0o2000,
  NOWAIT = 0o4000,
}

export const enum IpcCommand {
  REMOVE = 0,
  SET = 1,
  STAT = 2,
}

const PRIVATE_KEY = 0;
const PERMISSIONS = 0o777;
/** Of each kind. */
const MAX_OBJECTS = 4096;

/** `struct ipc64_perm`, with which each kind's status begins. */
@unmanaged
export class IpcStatus {
  key: i32;
  user: u32;
  group: u32;
  creator: u32;
  creatorGroup: u32;
  mode: u32;
  sequence: u32;
  unused0: u64;
  unused1: u64;
}

export function nowSeconds(): i64 {
  return wallClock() / SECOND;
}

export abstract class IpcObject {
  id: i32 = 0;
  key: i32 = PRIVATE_KEY;
  mode: i32 = 0;
  changeSeconds: i64 = nowSeconds();
  changed: WaitQueue = new WaitQueue();
  private user: u32 = Call.process.credentials.effectiveUser;
  private group: u32 = Call.process.credentials.effectiveGroup;
  private creator: u32 = Call.process.credentials.effectiveUser;
  private creatorGroup: u32 = Call.process.credentials.effectiveGroup;

  /** In bytes or semaphores. Asking for an object by its key fails if more is wanted. */
  abstract size(): u64;

  /** Its owner has removed it. */
  abstract remove(): void;

  get isOwnedByCaller(): bool {
    const user = Call.process.credentials.effectiveUser;
    return user === 0 || user === this.user || user === this.creator;
  }

  permits(access: i32): bool {
    const who = Call.process.credentials;
    const shift = this.isOwnedByCaller ? 6 : who.isInGroup(this.group) || who.isInGroup(this.creatorGroup) ? 3 : 0;
    return who.isRoot || ((this.mode >> shift) & access) === access;
  }

  describe(status: IpcStatus): void {
    status.key = this.key;
    status.user = this.user;
    status.group = this.group;
    status.creator = this.creator;
    status.creatorGroup = this.creatorGroup;
    status.mode = this.mode;
  }

  /** Removes it, or sets its owner and mode. */
  control(command: i32, address: u64): i64 {
    if (command !== IpcCommand.REMOVE && command !== IpcCommand.SET) return Errno.INVAL;
    if (!this.isOwnedByCaller) return Errno.PERM;
    if (command === IpcCommand.REMOVE) {
      this.key = PRIVATE_KEY;
      this.remove();
      this.changed.wake();
      return 0;
    }
    const wanted = fetch<IpcStatus>(address);
    if (Call.fault) return Call.fault;
    this.user = wanted.user;
    this.group = wanted.group;
    this.mode = (this.mode & ~PERMISSIONS) | (wanted.mode & PERMISSIONS);
    this.changeSeconds = nowSeconds();
    return 0;
  }

  /** These calls are never started again after a signal's handler. */
  wait(): i32 {
    Call.thread.progress = 1;
    return block(this.changed, Errno.RESTART_UNHANDLED);
  }
}

export class IpcTable {
  readonly objects: Map<i32, IpcObject> = new Map();
  private lastId: i32 = -1;

  at(id: i32, access: i32): IpcObject | null {
    // A call that has waited found it on its first try.
    if (!this.objects.has(id)) return refuse<IpcObject>(Call.thread.progress ? Errno.IDRM : Errno.INVAL);
    const found = this.objects.get(id);
    return found.permits(access) ? found : refuse<IpcObject>(Errno.ACCES);
  }

  /** Its id. `make` gives null, with `Call.error`, for a size that cannot be had. */
  get(key: i32, size: u64, flags: i32, make: (size: u64) => IpcObject | null): i64 {
    const all = this.objects.values();
    for (let i = 0; key !== PRIVATE_KEY && i < all.length; i++) {
      if (all[i].key !== key) continue;
      if (flags & IpcFlag.CREAT && flags & IpcFlag.EXCL) return Errno.EXIST;
      if (size > all[i].size()) return Errno.INVAL;
      const wanted = ((flags >> 6) | (flags >> 3) | flags) & (Access.READ | Access.WRITE);
      return all[i].permits(wanted) ? all[i].id : Errno.ACCES;
    }
    if (key !== PRIVATE_KEY && !(flags & IpcFlag.CREAT)) return Errno.NOENT;
    const made: IpcObject | null = all.length < MAX_OBJECTS ? make(size) : refuse<IpcObject>(Errno.NOSPC);
    if (!made) return Call.error;
    do this.lastId = (this.lastId + 1) & i32.MAX_VALUE;
    while (this.objects.has(this.lastId));
    made.id = this.lastId;
    made.key = key;
    made.mode = flags & PERMISSIONS;
    this.objects.set(made.id, made);
    return made.id;
  }
}
