// What the interpreter, the routines and translated code share while the CPU runs.

import { Stop } from "./stop";

/** Translated code counts this down in place. Below zero, everything returns to the kernel. */
export const BUDGET: usize = memory.data(4, 64);

export class Run {
  /** Set when the nested calls are returning because the CPU must stop; RIP is then in the state. */
  static stopping: bool = false;
  static stop: Stop = Stop.Budget;

  @inline
  static get budget(): i32 {
    return load<i32>(BUDGET);
  }

  @inline
  static set budget(units: i32) {
    store<i32>(BUDGET, units);
  }

  static fail(stop: Stop): bool {
    Run.stop = stop;
    return false;
  }
}
