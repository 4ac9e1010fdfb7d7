// The system call in progress: who makes it, and how its helpers report failure.

import { Errno } from "./abi/errno";
import { Process } from "./process/process";
import { Thread } from "./process/thread";

export class Call {
  static thread: Thread = changetype<Thread>(0);
  static process: Process = changetype<Process>(0);
  /** Why the last helper that returned null did so. */
  static error: i32 = Errno.NONE;
  /**
   * The first failed access to the guest's memory. It becomes the call's result whatever the handler returns, so a
   * handler need only check it before an effect. It may be PENDING: write results before effects that a retry repeats.
   */
  static fault: i32 = Errno.NONE;
}

export function refuse<T>(error: i32): T | null {
  Call.error = error;
  return null;
}
