// One process, and the tables that find processes, threads and groups.

import { AddressSpace } from "../../memory/address-space";
import { Access } from "../../memory/fault";
import { PAGE_BITS } from "../../memory/frames";
import { Signal } from "../abi/signals";
import { monotonic } from "../clock";
import { Folder } from "../fs/folder";
import { Inode } from "../fs/inode";
import { Descriptors } from "../io/descriptors";
import { Terminal } from "../io/terminal";
import { Actions, PendingSignals } from "../signals/pending";
import { ProcessTimers } from "../signals/timers";
import { WaitQueue } from "../waiting";
import { Credentials } from "./credentials";
import { Limits } from "./limits";
import { Thread } from "./thread";

export const MAX_PID = 1 << 22;
/** Stands for the parent of a job's first process and of orphans. No such process exists. */
export const INIT_PID = 1;
/** The largest mapping whose resident pages are counted; a larger one is a reservation. */
const MAX_COUNTED_BYTES: u64 = u64(1) << 32;

/** Living processes and zombies. */
export const processes = new Map<i32, Process>();
export const threads = new Map<i32, Thread>();
let lastId = INIT_PID;

export function nextId(): i32 {
  do lastId = lastId + 1 < MAX_PID ? lastId + 1 : INIT_PID + 1;
  while (processes.has(lastId) || threads.has(lastId));
  return lastId;
}

export class Session {
  terminal: Terminal | null = null;

  constructor(public id: i32) {}
}

/** A loaded program: its address space, and where its parts lie. */
export class Image {
  /** The processes that share it, as after `vfork`. */
  users: i32 = 1;
  program: Inode | null = null;
  heapStart: u64 = 0;
  heapEnd: u64 = 0;
  stackBytes: u64 = 0;
  stackStart: u64 = 0;
  argumentsStart: u64 = 0;
  environmentStart: u64 = 0;
  environmentEnd: u64 = 0;
  auxiliaryStart: u64 = 0;
  auxiliaryEnd: u64 = 0;

  constructor(public space: AddressSpace) {}

  fork(): Image {
    const copy = new Image(this.space);
    memory.copy(changetype<usize>(copy), changetype<usize>(this), offsetof<Image>());
    copy.space = this.space.fork();
    copy.users = 1;
    if (this.program) this.program!.runs++;
    return copy;
  }

  leave(): void {
    if (--this.users > 0) return;
    if (this.program) this.program!.runs--;
    this.space.destroy();
  }
}

export class Process {
  name: string = "";
  parent: Process | null = null;
  children: Process[] = [];
  threads: Thread[] = [];
  groupId: i32 = 0;
  /** The host's command that it descends from. */
  jobId: i32 = 0;
  /** Its end is the end of its job. */
  leadsJob: bool = false;
  umask: i32 = 0o022;
  niceness: i32 = 0;
  ioPriority: i32 = 0;
  personality: u32 = 0;
  credentials: Credentials = new Credentials();
  limits: Limits = new Limits();

  actions: Actions = new Actions();
  pendingSignals: PendingSignals = new PendingSignals();
  /** Woken by every signal, blocked or not. */
  signalArrived: WaitQueue = new WaitQueue();
  timers: ProcessTimers | null = null;
  /** What its parent gets when it ends, and what it gets when its parent ends. */
  exitSignal: i32 = Signal.CHLD;
  parentDeathSignal: i32 = 0;
  adoptsOrphans: bool = false;
  isDumpable: bool = true;
  gainsNoPrivileges: bool = false;

  isStopped: bool = false;
  isKilled: bool = false;
  hasExited: bool = false;
  hasExecuted: bool = false;
  /** The status that `wait` has yet to report, or -1. */
  unreportedStatus: i32 = -1;
  childChanged: WaitQueue = new WaitQueue();
  ended: WaitQueue = new WaitQueue();
  /** The thread that waits in `vfork` for it. */
  lender: Thread | null = null;
  /** What caused the last signal that the kernel forced on it, for a report of its crash. */
  lastFault: string = "";

  startTime: i64 = monotonic();
  cpuTime: i64 = 0;
  childrenCpuTime: i64 = 0;
  peakPages: u64 = 0;

  constructor(
    public id: i32,
    public image: Image,
    public descriptors: Descriptors,
    public root: Folder,
    /** The current folder. */
    public folder: Folder,
    public session: Session,
  ) {}

  get space(): AddressSpace {
    return this.image.space;
  }

  get parentId(): i32 {
    const parent = this.parent;
    return parent ? parent.id : INIT_PID;
  }

  addThread(id: i32): Thread {
    const thread = new Thread(id, this);
    this.threads.push(thread);
    threads.set(id, thread);
    return thread;
  }

  wakeThreads(): void {
    for (let i = 0; i < this.threads.length; i++) this.threads[i].wake();
  }

  /** Its private pages. */
  residentPages(): u64 {
    const mappings = this.space.mappings.items;
    let count: u64 = 0;
    for (let i = 0; i < mappings.length; i++) {
      const mapping = mappings[i];
      if (!(mapping.protection & Access.Write) || mapping.end - mapping.start > MAX_COUNTED_BYTES) continue;
      for (let page = mapping.start >> PAGE_BITS; page < mapping.end >> PAGE_BITS; page++) {
        if (this.space.frames.get(page)) count++;
      }
    }
    return count;
  }
}

export function membersOf(groupId: i32): Process[] {
  const all = processes.values();
  const members: Process[] = [];
  for (let i = 0; i < all.length; i++) if (all[i].groupId === groupId) members.push(all[i]);
  return members;
}

/** No shell is left in the session that could continue the group after a stop. */
export function isOrphaned(groupId: i32): bool {
  return !membersOf(groupId).some((member: Process): bool => {
    const parent = member.parent;
    return (
      !member.hasExited && parent !== null && parent.groupId !== member.groupId && parent.session === member.session
    );
  });
}
