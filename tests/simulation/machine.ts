// One simulated computer: a store, a folder, a clock and a lock, shared by processes that can be made to fail.

import { BothyError } from "../../worker/errors.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import type { Random } from "../support/random.ts";
import { SimulatedFolder } from "./folder.ts";

export const FAULTS = ["crash-before", "crash-after", "disk-full", "write-failed", "write-unknown"] as const;
export type Fault = (typeof FAULTS)[number];

const NEEDS_ROOM = ["write", "createFile", "createFolder", "place"];

export class Injected extends Error {}

export function isInjected(error: unknown) {
  return error instanceof Injected || (error instanceof BothyError && error.cause instanceof Injected);
}

export class Machine {
  readonly store = new MemoryStore();
  readonly folder: SimulatedFolder | undefined;
  /** How many faults of each kind have struck. */
  readonly struck: Partial<Record<Fault, number>> = {};
  readonly #core: WebAssembly.Module;
  readonly #random: Random;
  #timeMs = 1_000_000.5;
  #lastTurn: Promise<unknown> = Promise.resolve();
  /** Each comes due after this many more calls to a port. */
  #faults: { fault: Fault; calls: number }[] = [];
  #events: { act(): void; calls: number }[] = [];

  constructor(core: WebAssembly.Module, random: Random, hasFolder: boolean) {
    this.#core = core;
    this.#random = random;
    this.folder = hasFolder ? new SimulatedFolder(() => this.#timeMs) : undefined;
  }

  pass(timeMs: number) {
    this.#timeMs += timeMs;
  }

  failAfter(calls: number, fault: Fault) {
    this.#faults.push({ fault, calls });
  }

  actAfter(calls: number, act: () => void) {
    this.#events.push({ act, calls });
  }

  /** Calls off whatever has not come due. */
  calm() {
    this.#faults = [];
    this.#events = [];
  }

  /** A process that has crashed can do nothing more, whatever its error handlers try. Its lock is freed as it unwinds. */
  async start() {
    const process = { hasCrashed: false };
    const workspace = await Workspace.open({
      core: this.#core,
      store: this.#port(this.store, process),
      folder: this.folder && this.#port(this.folder, process),
      clock: { nowMs: () => Math.floor(this.#timeMs) },
      person: "person",
      lock: {
        hold: (work) => {
          const turn = this.#lastTurn.then(work);
          this.#lastTurn = turn.catch(() => {});
          return turn;
        },
      },
    });
    return Object.assign(process, { workspace });
  }

  #port<Port extends object>(real: Port, process: { hasCrashed: boolean }): Port {
    const call = async (name: string, args: unknown[]) => {
      for (let turns = this.#random.below(3); turns > 0; turns--) await undefined;
      if (process.hasCrashed) throw new Injected("crashed");
      this.pass(1);
      for (const event of this.#events) if (event.calls-- === 0) event.act();
      const fault = this.#dueFault(name);
      if (!fault) return real[name](...args);
      this.struck[fault] = (this.struck[fault] ?? 0) + 1;
      if (fault === "crash-after" || fault === "write-unknown") await real[name](...args);
      // A full disk leaves part of a file behind.
      else if (name === "createFile") await real[name](args[0], [new Uint8Array(1)], args[2]);
      process.hasCrashed = fault.startsWith("crash");
      const cause = new Injected(fault);
      throw process.hasCrashed
        ? cause
        : new BothyError(fault === "disk-full" ? fault : "store-failed", fault, { cause });
    };
    return new Proxy(real, { get: (_, name: string) => (name === "then" ? undefined : (...args) => call(name, args)) });
  }

  #dueFault(name: string) {
    const fits = (fault: Fault) =>
      fault.startsWith("crash") || (fault === "disk-full" ? NEEDS_ROOM.includes(name) : name === "write");
    for (const each of this.#faults) each.calls--;
    const index = this.#faults.findIndex(({ fault, calls }) => calls < 0 && fits(fault));
    return index < 0 ? undefined : this.#faults.splice(index, 1)[0].fault;
  }
}
