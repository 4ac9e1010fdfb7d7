// One thread: its registers while it is off the CPU, its signals, and the system call that it is in.

import { Context } from "../../cpu/machine";
import { NEVER, Timer } from "../clock";
import { File } from "../io/file";
import { schedule } from "../scheduler";
import { Pending, PendingSignals } from "../signals/pending";
import { FutexWait } from "./futex";
import { Launch } from "./launch";
import { Process } from "./process";

class WakeTimer extends Timer {
  thread: Thread | null = null;

  fire(_times: i64): void {
    this.thread!.wake();
  }
}

export class Thread {
  name: string = "";
  context: Context = new Context();
  isParked: bool = false;
  hasExited: bool = false;
  /** In the scheduler's queue, where `next` follows it. */
  isQueued: bool = false;
  next: Thread | null = null;
  cpuTime: i64 = 0;
  /** A job's first thread has this to do before it has a program. */
  launch: Launch | null = null;

  // The system call in progress. Its number and arguments stay in the registers.
  isInCall: bool = false;
  deadline: i64 = NEVER;
  /** What earlier tries achieved, such as the bytes that they wrote. */
  progress: i64 = 0;
  heldFile: File | null = null;
  futexWait: FutexWait | null = null;
  /** The child of `vfork` that still uses this thread's memory. */
  borrower: Process | null = null;
  wakeTimer: WakeTimer = new WakeTimer();

  blockedSignals: u64 = 0;
  /** The mask to go back to after a call that waited under another. */
  savedMask: u64 = 0;
  hasSavedMask: bool = false;
  pendingSignals: PendingSignals = new PendingSignals();
  signalStackBase: u64 = 0;
  signalStackBytes: u64 = 0;

  /** Cleared and woken when the thread exits. */
  exitFutex: u64 = 0;
  robustList: u64 = 0;

  constructor(
    public id: i32,
    public process: Process,
  ) {
    this.wakeTimer.thread = this;
  }

  get canRun(): bool {
    return !this.isParked && !this.hasExited && !this.process.isStopped;
  }

  wake(): void {
    this.isParked = false;
    if (this.canRun) schedule(this);
  }

  /**
   * The signals that it should handle now.
   * Those sent to the process go to its first thread unless that blocks them.
   */
  deliverable(): u64 {
    const shared = this.process.pendingSignals.set;
    if ((shared | this.pendingSignals.set) === 0) return 0;
    const first = this.process.threads[0];
    return (this.pendingSignals.set | (first === this ? shared : shared & first.blockedSignals)) & ~this.blockedSignals;
  }

  hasSignal(): bool {
    return this.deliverable() !== 0;
  }

  firstPending(among: u64): Pending | null {
    const own = this.pendingSignals.first(among);
    return own ? own : this.process.pendingSignals.first(among);
  }

  /** Takes a signal that `firstPending` gave off its queue. */
  accept(pending: Pending): void {
    if (!this.pendingSignals.remove(pending)) this.process.pendingSignals.remove(pending);
  }

  isOnSignalStack(stackPointer: u64): bool {
    return stackPointer > this.signalStackBase && stackPointer - this.signalStackBase <= this.signalStackBytes;
  }

  /** Keeps a file open until the call ends. */
  hold(file: File): void {
    if (!this.heldFile) this.heldFile = file.retain();
  }

  endCall(): void {
    this.isInCall = false;
    this.progress = 0;
    if (this.deadline !== NEVER) this.wakeTimer.cancel();
    this.deadline = NEVER;
    const file = this.heldFile;
    const futexWait = this.futexWait;
    if (!file && !futexWait) return;
    this.heldFile = null;
    this.futexWait = null;
    if (file) file.release();
    if (futexWait) futexWait.leave();
  }
}
