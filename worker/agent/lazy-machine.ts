// An agent's sandbox, which is started only when a command needs it.

import { BothyError } from "../errors.ts";
import type { Machine, SandboxOptions, SandboxPort } from "../sandbox/port.ts";
import type { Mode } from "./journal.ts";

export interface LazyMachine {
  /** A start that failed is tried again by the next call. */
  get(signal: AbortSignal): Promise<Machine>;
  /** Undefined until one has started. */
  started(): Machine | undefined;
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
  let started: Machine | undefined;
  return {
    get: async (signal) => {
      starting ??= sandboxes.open(options).catch((error: unknown) => {
        starting = undefined;
        throw error;
      });
      started = await untilAborted(starting, signal);
      return started;
    },
    started: () => started,
    close: () => {
      started = undefined;
      starting?.then((machine) => machine.close()).catch(() => {});
    },
  };
}

const CANNOT_BE_HAD = /^(?:mirror|environment)-(?:unreachable|missing)$/;

/** An environment that the files merely suggest must not keep commands from running where it cannot be downloaded. */
export function withWhatCanBeHad(sandboxes: SandboxPort, named: readonly string[] = []): SandboxPort {
  const canBeHad = (options: SandboxOptions, name: string): Promise<boolean> =>
    sandboxes.open({ environments: options.environments, with: [name] }).then(
      (machine) => machine.close().then(() => true),
      () => false,
    );
  return {
    open: (options) =>
      sandboxes.open(options).catch(async (error: unknown) => {
        if (!(error instanceof BothyError && CANNOT_BE_HAD.test(error.code))) throw error;
        const names: string[] = [];
        for (const name of options.with ?? [])
          if (named.includes(name) || (await canBeHad(options, name))) names.push(name);
        if (names.length === options.with?.length) throw error;
        return sandboxes.open({ ...options, with: names });
      }),
  };
}
