// The end of a sandbox that its owner holds: a machine whose guest runs in a worker.

import { type Endpoint, proxy, type Remote, wrap } from "comlink";
import { BothyError } from "../errors.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { MemoryTree } from "./memory-tree.ts";
import type { GuestRequest, GuestResponse } from "./network/http.ts";
import type { Command, Exit, Job, Kept, Machine, SandboxOptions } from "./port.ts";
import { fillFrom } from "./remote-tree.ts";
import type { Owner, Refusal, WorkerSide } from "./worker-side.ts";

/** A worker that has called `serveMachine`, or soon will. */
export interface SandboxWorker {
  readonly endpoint: Endpoint;
  /** Called, with the cause, if the worker dies. */
  onDeath(listener: (cause: unknown) => void): void;
  terminate(): Promise<unknown> | unknown;
}

interface Streams {
  readonly command: Command;
  readonly input: AsyncIterator<Uint8Array> | undefined;
}

export async function connectMachine(
  worker: SandboxWorker,
  core: Promise<WebAssembly.Module>,
  options: SandboxOptions,
): Promise<Machine> {
  const machine = new RemoteMachine(worker);
  try {
    await machine.open(await core, options);
    return machine;
  } catch (error) {
    await machine.close();
    throw error;
  }
}

function unlessRefused<T extends FileChange[] | GuestResponse | number | undefined>(answer: Refusal | T): T {
  if (typeof answer === "object" && "code" in answer) throw new BothyError(answer.code, answer.message);
  return answer;
}

class RemoteMachine implements Machine {
  readonly #worker: SandboxWorker;
  readonly #remote: Remote<WorkerSide>;
  readonly #streams = new Map<number, Streams>();
  /** Rejects each call that is still waiting for the worker. */
  readonly #waiting = new Set<(error: BothyError) => void>();
  #workspace: Tree = new MemoryTree();
  #lastJob = 0;
  #death: BothyError | undefined;

  constructor(worker: SandboxWorker) {
    this.#worker = worker;
    this.#remote = wrap<WorkerSide>(worker.endpoint);
    worker.onDeath((cause) => this.#die("The sandbox stopped unexpectedly.", cause));
  }

  async open(core: WebAssembly.Module, { onProgress, signal, ...options }: SandboxOptions): Promise<void> {
    const owner: Owner = {
      stat: (path) => this.#workspace.stat(path),
      list: (path) => this.#workspace.list(path),
      read: (path, offsetBytes, lengthBytes) => this.#workspace.read(path, offsetBytes, lengthBytes),
      fill: (path, offsetBytes, buffer) => fillFrom(this.#workspace, path, offsetBytes, buffer),
      progress: (progress) => onProgress?.(progress),
      output: async (job, stream, bytes) => {
        await this.#streams.get(job)?.command[stream]?.(bytes);
      },
      checkpoint: async (job, text) => {
        await this.#streams.get(job)?.command.onCheckpoint?.(text);
      },
      askHost: async (job, wanted) => (await this.#streams.get(job)?.command.askHost?.(wanted)) === true,
      input: async (job) => (await this.#streams.get(job)?.input?.next())?.value,
    };
    const cancel = (): void => void this.#remote.cancelOpening();
    signal?.throwIfAborted();
    signal?.addEventListener("abort", cancel);
    try {
      unlessRefused(await this.#call(() => this.#remote.open(core, options, proxy(owner))));
    } finally {
      signal?.removeEventListener("abort", cancel);
      signal?.throwIfAborted();
    }
  }

  mount(workspace: Tree): Promise<void> {
    this.#workspace = workspace;
    return this.#call(() => this.#remote.mount());
  }

  start(command: Command): Job {
    const id = ++this.#lastJob;
    const { argv, cwd, env, stdin, terminal, timeoutMs, lingerMs, signal } = command;
    const isPulled = stdin !== undefined && !(stdin instanceof Uint8Array);
    const canAsk = command.askHost !== undefined;
    const plain = {
      canAsk,
      argv,
      cwd,
      env,
      terminal,
      timeoutMs,
      lingerMs,
      stdin: isPulled ? ("pulled" as const) : stdin,
    };
    const cancel = (): void => void this.#remote.cancel(id);
    this.#streams.set(id, { command, input: isPulled ? stdin[Symbol.asyncIterator]() : undefined });
    const finished = this.#call(() => this.#remote.run(id, plain))
      .catch((error: Error): Exit => ({ exitCode: 125, interrupted: "fault", notices: [error.message] }))
      .finally(() => {
        this.#streams.delete(id);
        signal?.removeEventListener("abort", cancel);
      });
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel);
    return {
      finished,
      kill: (number) => void this.#remote.kill(id, number),
      resize: (size) => void this.#remote.resize(id, size),
    };
  }

  takeChanges(): Promise<FileChange[]> {
    return this.#call<Refusal | FileChange[]>(() => this.#remote.takeChanges()).then(unlessRefused);
  }

  takeSystemChanges(): Promise<FileChange[]> {
    return this.#call<Refusal | FileChange[]>(() => this.#remote.takeSystemChanges()).then(unlessRefused);
  }

  keep(folders: readonly string[], wasCutShort?: boolean): Promise<Kept> {
    return this.#call(() => this.#remote.keep(folders, wasCutShort));
  }

  translations(): Promise<number> {
    return this.#call(() => this.#remote.translations());
  }

  ports(): Promise<number[]> {
    return this.#call(() => this.#remote.ports());
  }

  request(port: number, request: GuestRequest): Promise<GuestResponse> {
    return this.#call<Refusal | GuestResponse>(() => this.#remote.request(port, request)).then(unlessRefused);
  }

  forward(guestPort: number, hostPort: number): Promise<number> {
    return this.#call<Refusal | number>(() => this.#remote.forward(guestPort, hostPort)).then(unlessRefused);
  }

  async unforward(hostPort: number): Promise<void> {
    if (!this.#death) await this.#call(() => this.#remote.unforward(hostPort));
  }

  async close(): Promise<void> {
    this.#die("The sandbox was closed.");
    await this.#worker.terminate();
  }

  #die(message: string, cause?: unknown): void {
    this.#death ??= new BothyError("sandbox-stopped", message, { cause });
    for (const reject of this.#waiting) reject(this.#death);
    this.#waiting.clear();
  }

  #call<T>(send: () => Promise<T>): Promise<T> {
    if (this.#death) return Promise.reject(this.#death);
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      send()
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }
}
