// How a system call waits. It never sleeps: it parks its thread, returns BLOCKED, and is tried again on each wake.

import { Errno } from "./abi/errno";
import { Poll } from "./abi/files";
import { Signal } from "./abi/signals";
import { Call } from "./call";
import { after, monotonic, NEVER } from "./clock";
import { signalOwner } from "./io/async-signals";
import { File } from "./io/file";
import { Thread } from "./process/thread";

export class WaitQueue {
  private threads: Thread[] | null = null;
  /** How often the queue was woken for readers and for writers, for edge-triggered epoll. */
  readableEdges: u32 = 0;
  writableEdges: u32 = 0;
  /** Its owner gets SIGIO whenever there is more to read. */
  signalledFile: File | null = null;

  /** A thread stays until the next wake, even if something else wakes it first: a needless wake is harmless. */
  add(thread: Thread): void {
    const threads = this.threads;
    if (!threads) this.threads = [thread];
    else if (!threads.includes(thread)) threads.push(thread);
  }

  wake(events: i32 = Poll.BOTH): void {
    if (events & Poll.IN) this.readableEdges++;
    if (events & Poll.OUT) this.writableEdges++;
    if (this.signalledFile && events & Poll.IN) signalOwner(this.signalledFile!, Signal.IO);
    const threads = this.threads;
    if (!threads) return;
    for (let i = 0; i < threads.length; i++) threads[i].wake();
    threads.length = 0;
  }
}

/** Threads whose call needs an answer from the host. */
export const hostAnswers = new WaitQueue();

/** Parks the calling thread, unless it has a signal to handle. */
export function block(queue: WaitQueue | null, whenInterrupted: Errno = Errno.RESTART): i32 {
  if (Call.thread.hasSignal()) return whenInterrupted;
  if (queue) queue.add(Call.thread);
  return Errno.BLOCKED;
}

/** Gives the call a time limit, counted from its first try. */
export function limitWait(duration: i64): void {
  const thread = Call.thread;
  if (thread.deadline === NEVER && duration !== NEVER) thread.deadline = duration === 0 ? 0 : after(duration);
}

export function isWaitOver(): bool {
  const deadline = Call.thread.deadline;
  return deadline !== NEVER && (deadline <= 0 || deadline <= monotonic());
}

export function waitRemaining(): i64 {
  return max(Call.thread.deadline - monotonic(), 0);
}
