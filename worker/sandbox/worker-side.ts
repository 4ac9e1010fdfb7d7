// The end of a sandbox that runs in its worker: one machine, served over messages.

import { type Endpoint, expose, transfer } from "comlink";
import { BothyError, type ErrorCode } from "../errors.ts";
import type { Network } from "../ports/network.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { startMachine } from "./machine.ts";
import type { GuestRequest, GuestResponse } from "./network/http.ts";
import type { WantedHost } from "./network/policy.ts";
import type { Command, Exit, Job, Kept, Machine, Progress, SandboxOptions, TerminalSize } from "./port.ts";
import { RemoteTree, type TreeOwner } from "./remote-tree.ts";
import type { System } from "./system.ts";

type Promised<T> = {
  [Key in keyof T]: T[Key] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never;
};

/** What the worker may ask of the thread that owns it. The tree is the mounted workspace. */
export interface Owner extends Tree, Pick<TreeOwner, "fill"> {
  progress(progress: Progress): void;
  output(job: number, stream: "onStdout" | "onStderr", bytes: Uint8Array): Promise<void>;
  checkpoint(job: number, text: string): Promise<void>;
  askHost(job: number, wanted: WantedHost): Promise<boolean>;
  /** Undefined at the end. */
  input(job: number): Promise<Uint8Array | undefined>;
}

export type PlainOptions = Omit<SandboxOptions, "onProgress" | "signal">;
export type PlainCommand = Omit<Command, "stdin" | "signal" | "onStdout" | "onStderr" | "onCheckpoint" | "askHost"> & {
  readonly canAsk: boolean;
  readonly stdin: Uint8Array | "pulled" | undefined;
};
/** A message drops an error's class and fields, so a BothyError crosses as data. */
export type Refusal = { readonly code: ErrorCode; readonly message: string };
export type NetworkFor = (options: PlainOptions) => Network | undefined;
export type OpenSystem = (options: SandboxOptions) => Promise<System>;

async function orRefusal<T>(work: () => Promise<T>): Promise<Refusal | T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof BothyError) return { code: error.code, message: error.message };
    throw error;
  }
}

function handedOver(changes: FileChange[]): FileChange[] {
  const contents = changes.flatMap((change) => (change.op === "write" ? [change.content.buffer] : []));
  return transfer(changes, [...new Set(contents)] as ArrayBuffer[]);
}

export class WorkerSide {
  readonly #openSystem: OpenSystem;
  readonly #networkFor: NetworkFor;
  readonly #jobs = new Map<number, { job: Job; canceller: AbortController }>();
  readonly #opening = new AbortController();
  #owner!: Promised<Owner>;
  #machine!: Machine;

  constructor(openSystem: OpenSystem, networkFor: NetworkFor) {
    this.#networkFor = networkFor;
    this.#openSystem = openSystem;
  }

  open(core: WebAssembly.Module, options: PlainOptions, owner: Owner): Promise<Refusal | undefined> {
    this.#owner = owner as Promised<Owner>;
    return orRefusal(async () => {
      const onProgress = (progress: Progress): void => void owner.progress(progress);
      const { tree, installed } = await this.#openSystem({ ...options, onProgress, signal: this.#opening.signal });
      this.#machine = await startMachine(core, tree, { ...options, installed, hostNetwork: this.#networkFor(options) });
      return undefined;
    });
  }

  cancelOpening(): void {
    this.#opening.abort();
  }

  mount(): Promise<void> {
    return this.#machine.mount(new RemoteTree(this.#owner));
  }

  async run(id: number, command: PlainCommand): Promise<Exit> {
    const owner = this.#owner;
    const canceller = new AbortController();
    async function* pulled(): AsyncGenerator<Uint8Array> {
      for (let bytes = await owner.input(id); bytes; bytes = await owner.input(id)) yield bytes;
    }
    const job = this.#machine.start({
      ...command,
      stdin: command.stdin === "pulled" ? pulled() : command.stdin,
      signal: canceller.signal,
      askHost: command.canAsk ? (wanted) => owner.askHost(id, wanted) : undefined,
      onCheckpoint: (text) => owner.checkpoint(id, text),
      onStdout: (bytes) => owner.output(id, "onStdout", transfer(bytes, [bytes.buffer as ArrayBuffer])),
      onStderr: (bytes) => owner.output(id, "onStderr", transfer(bytes, [bytes.buffer as ArrayBuffer])),
    });
    this.#jobs.set(id, { job, canceller });
    const exit = await job.finished;
    this.#jobs.delete(id);
    return exit;
  }

  cancel(id: number): void {
    this.#jobs.get(id)?.canceller.abort();
  }

  kill(id: number, signal: number): void {
    this.#jobs.get(id)?.job.kill(signal);
  }

  resize(id: number, size: TerminalSize): void {
    this.#jobs.get(id)?.job.resize(size);
  }

  takeChanges(): Promise<Refusal | FileChange[]> {
    return orRefusal(async () => handedOver(await this.#machine.takeChanges()));
  }

  takeSystemChanges(): Promise<Refusal | FileChange[]> {
    return orRefusal(() => this.#machine.takeSystemChanges());
  }

  forward(guestPort: number, hostPort: number): Promise<Refusal | number> {
    return orRefusal(() => this.#machine.forward(guestPort, hostPort));
  }

  unforward(hostPort: number): Promise<void> {
    return this.#machine.unforward(hostPort);
  }

  translations(): Promise<number> {
    return this.#machine.translations();
  }

  ports(): Promise<number[]> {
    return this.#machine.ports();
  }

  request(port: number, request: GuestRequest): Promise<Refusal | GuestResponse> {
    return orRefusal(() => this.#machine.request(port, request));
  }

  keep(folders: readonly string[], wasCutShort?: boolean): Promise<Kept> {
    return this.#machine.keep(folders, wasCutShort);
  }
}

export function serveMachine(endpoint: Endpoint, openSystem: OpenSystem, networkFor: NetworkFor): void {
  expose(new WorkerSide(openSystem, networkFor), endpoint);
}
