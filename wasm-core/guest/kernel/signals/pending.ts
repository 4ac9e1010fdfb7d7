// Signals that wait to be handled, and what a process does with each.

import { bit, IGNORED_BY_DEFAULT, SIG_DFL, SIG_IGN, SIGINFO_BYTES, Sigaction, Siginfo, Signal } from "../abi/signals";
import { removeFrom } from "../bytes";
import { Process } from "../process/process";
import { copyOut } from "../user-memory";

const MAX_QUEUED = 4096;
const INFO: usize = memory.data(SIGINFO_BYTES, 8);

/** A process's id and user, as `siginfo_t` holds them. */
export function senderOf(process: Process): u64 {
  return u64(process.id) | (u64(process.credentials.user) << 32);
}

export class Pending {
  constructor(
    public signal: i32,
    public cause: i32,
    public subject: u64,
    public value: u64,
  ) {}

  writeTo(address: u64): bool {
    const info = changetype<Siginfo>(INFO);
    info.signal = this.signal;
    info.cause = this.cause;
    info.subject = this.subject;
    info.value = this.value;
    return copyOut(address, INFO, SIGINFO_BYTES);
  }
}

export class PendingSignals {
  set: u64 = 0;
  private queue: Pending[] | null = null;

  /** An ordinary signal is pending at most once; real-time signals queue. False when the queue is full. */
  add(pending: Pending): bool {
    if (!this.queue) this.queue = [];
    const queue = this.queue!;
    if (this.set & bit(pending.signal)) {
      if (pending.signal < Signal.FIRST_REALTIME) return true;
      if (queue.length >= MAX_QUEUED) return false;
    }
    queue.push(pending);
    this.set |= bit(pending.signal);
    return true;
  }

  /** The oldest of the lowest number in a set. */
  first(among: u64): Pending | null {
    if (!(this.set & among)) return null;
    const signal = i32(ctz(this.set & among)) + 1;
    const queue = this.queue!;
    let index = 0;
    while (queue[index].signal !== signal) index++;
    return queue[index];
  }

  has(pending: Pending): bool {
    return this.set !== 0 && this.queue!.includes(pending);
  }

  remove(pending: Pending): bool {
    if (!this.has(pending)) return false;
    const queue = this.queue!;
    removeFrom<Pending>(queue, pending);
    this.set = 0;
    for (let i = 0; i < queue.length; i++) this.set |= bit(queue[i].signal);
    return true;
  }

  discard(among: u64): void {
    while (this.set & among) this.remove(this.first(among)!);
  }
}

export class Actions {
  private table: ArrayBuffer = new ArrayBuffer(Signal.LAST * i32(offsetof<Sigaction>()));

  of(signal: i32): Sigaction {
    return changetype<Sigaction>(changetype<usize>(this.table) + (signal - 1) * offsetof<Sigaction>());
  }

  ignores(signal: i32): bool {
    const handler = this.of(signal).handler;
    return handler === SIG_IGN || (handler === SIG_DFL && (IGNORED_BY_DEFAULT & bit(signal)) !== 0);
  }

  ignored(): u64 {
    let set: u64 = 0;
    for (let signal = 1; signal <= Signal.LAST; signal++) if (this.of(signal).handler === SIG_IGN) set |= bit(signal);
    return set;
  }

  caught(): u64 {
    let set: u64 = 0;
    for (let signal = 1; signal <= Signal.LAST; signal++) if (this.of(signal).handler > SIG_IGN) set |= bit(signal);
    return set;
  }

  copy(): Actions {
    const copy = new Actions();
    memory.copy(changetype<usize>(copy.table), changetype<usize>(this.table), this.table.byteLength);
    return copy;
  }

  /** Handlers go with the old program; what was ignored stays so. */
  afterExec(): Actions {
    const next = new Actions();
    for (let signal = 1; signal <= Signal.LAST; signal++) {
      if (this.of(signal).handler === SIG_IGN) next.of(signal).handler = SIG_IGN;
    }
    return next;
  }
}
