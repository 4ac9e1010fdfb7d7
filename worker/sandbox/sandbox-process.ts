// A command started through the library's `Sandbox`: its input, its gathered output and its result.

import { joinBytes, toBytes } from "../core/bytes.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { SIGTERM } from "./guest.ts";
import type { Command, Job, Machine, TerminalSize } from "./port.ts";

const DEFAULT_MAX_OUTPUT_BYTES = 16 << 20;

export interface ExecOptions {
  /** Absolute, or relative to /workspace. */
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly stdin?: string | Uint8Array;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Runs it on a terminal of this size; all its output then comes as stdout. */
  readonly terminal?: TerminalSize;
  /** How much of each stream the result keeps, 16 MiB by default. The listeners get all of it. */
  readonly maxOutputBytes?: number;
  readonly onStdout?: (text: string, bytes: Uint8Array) => void;
  readonly onStderr?: (text: string, bytes: Uint8Array) => void;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Uint8Array;
  readonly stderrBytes: Uint8Array;
  readonly exitCode: number;
  readonly timedOut: boolean;
  /** Output past `maxOutputBytes` was left out. */
  readonly truncated: boolean;
  /** The sandbox's own remarks, one sentence each: a missing program, a crash, a timeout. */
  readonly notices: readonly string[];
  /** What changed in /workspace since the last result. */
  readonly changes: readonly FileChange[];
}

const encode = (data: string | Uint8Array): Uint8Array => (typeof data === "string" ? toBytes(data) : data);

class Gathered {
  isTruncated = false;
  readonly #parts: Uint8Array[] = [];
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #listener: ExecOptions["onStdout"];
  #roomBytes: number;

  constructor(roomBytes: number, listener: ExecOptions["onStdout"]) {
    this.#roomBytes = roomBytes;
    this.#listener = listener;
  }

  add(bytes: Uint8Array): void {
    if (this.#roomBytes > 0) this.#parts.push(bytes.subarray(0, this.#roomBytes));
    this.#roomBytes -= bytes.length;
    this.isTruncated = this.#roomBytes < 0;
    this.#listener?.(this.#decoder.decode(bytes, { stream: true }), bytes);
  }

  whole(): [text: string, bytes: Uint8Array] {
    const bytes = joinBytes(this.#parts);
    // A character that the limit cut in two is left out.
    return [new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes, { stream: this.isTruncated }), bytes];
  }
}

async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  // Safari cannot iterate a stream.
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

export class SandboxProcess {
  readonly #job: Job;
  readonly #result: Promise<ExecResult>;
  #input: ReadableStreamDefaultController<Uint8Array> | undefined;

  constructor(
    machine: Machine,
    command: string | readonly string[],
    options: ExecOptions & Pick<Command, "askHost">,
    finish: (wasCutShort: boolean) => Promise<{ changes: FileChange[]; problem?: string }>,
  ) {
    const { stdin, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES, onStdout, onStderr, ...rest } = options;
    const out = new Gathered(maxOutputBytes, onStdout);
    const err = new Gathered(maxOutputBytes, onStderr);
    this.#job = machine.start({
      ...rest,
      argv: typeof command === "string" ? ["bash", "-c", command] : command,
      stdin: stdin === undefined ? this.#openInput() : encode(stdin),
      onStdout: (bytes) => out.add(bytes),
      onStderr: (bytes) => err.add(bytes),
    });
    this.#result = this.#job.finished.then(async ({ exitCode, interrupted, notices }) => {
      this.closeStdin();
      const [stdout, stdoutBytes] = out.whole();
      const [stderr, stderrBytes] = err.whole();
      const truncated = out.isTruncated || err.isTruncated;
      const timedOut = interrupted === "timeout";
      const { changes, problem } = await finish(interrupted !== undefined);
      return {
        stdout,
        stderr,
        stdoutBytes,
        stderrBytes,
        exitCode,
        timedOut,
        truncated,
        notices: problem ? [...notices, problem] : notices,
        changes,
      };
    });
    // Closing the sandbox under a process that nobody waits for is no unhandled error.
    this.#result.catch(() => undefined);
  }

  write(data: string | Uint8Array): void {
    this.#input?.enqueue(encode(data));
  }

  closeStdin(): void {
    this.#input?.close();
    this.#input = undefined;
  }

  /** Sends a Linux signal, by number, to every process that the command started. */
  kill(signal = SIGTERM): void {
    this.#job.kill(signal);
  }

  resize(size: TerminalSize): void {
    this.#job.resize(size);
  }

  /** Rejects only if the sandbox is closed first. */
  wait(): Promise<ExecResult> {
    return this.#result;
  }

  #openInput(): AsyncIterable<Uint8Array> {
    const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
      this.#input = controller;
    };
    return chunksOf(new ReadableStream<Uint8Array>({ start }));
  }
}
