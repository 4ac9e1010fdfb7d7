// An agent's sandbox, which is started only when a command needs it.

import type { Machine, SandboxOptions, SandboxPort } from "../sandbox/port.ts";
import type { Mode } from "./journal.ts";

export interface LazyMachine {
  /** A start that failed is tried again by the next call. */
  get(signal: AbortSignal): Promise<Machine>;
  /** Does not wait for one that is still being prepared. */
  close(): void;
}

export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** What it installs stays with its run, unless the run's changes land at once. */
export function lazyMachine(sandboxes: SandboxPort, given: SandboxOptions, id: string, mode: Mode): LazyMachine {
  const run = { id, isAccepted: mode === "automatic" };
  const options = { ...given, installed: given.installed && { ...given.installed, run } };
  let starting: Promise<Machine> | undefined;
  return {
    get: (signal) => {
      starting ??= sandboxes.open(options).catch((error: unknown) => {
        starting = undefined;
        throw error;
      });
      return untilAborted(starting, signal);
    },
    close: () => void starting?.then((started) => started.close()).catch(() => {}),
  };
}
