// Follows one command: feeds its input, delivers its output in order, and decides when and how it ended.

import { joinBytes } from "../core/bytes.ts";
import { type Guest, SIGKILL, STREAM, withText } from "./guest.ts";
import { type AskHost, askingOnce } from "./network/policy.ts";
import type { Command, Exit, Job, TerminalSize } from "./port.ts";

const BASE_ENVIRONMENT = {
  PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
  HOME: "/root",
  LANG: "C.UTF-8",
};
const STATUS = { timeout: 124, fault: 125, cancel: 130 } as const;
const DEFAULT_LINGER_MS = 1000;
/** The longest delay that setTimeout honours: about 25 days. */
const MAX_DELAY_MS = 2 ** 31 - 1;
/** Past this much undelivered output, the guest's pipe fills and its writer waits. */
const MAX_QUEUED_BYTES = 1 << 20;
const MAX_NOTICES = 20;
export const TRANSFER_BYTES = 1 << 16;

type Output = typeof STREAM.stdout | typeof STREAM.stderr;

export interface JobContext {
  readonly guest: Guest;
  /** TRANSFER_BYTES of the core's memory, free for use within a call. */
  readonly transfer: number;
  /** The guest may have work to do again. */
  wake(): void;
}

export class RunningJob implements Job {
  readonly finished: Promise<Exit>;
  /** It remembers each answer for as long as the command runs, or in a shell until its next prompt. */
  askHost: AskHost | undefined;
  readonly #id: number;
  readonly #context: JobContext;
  readonly #command: Command;
  readonly #notices = new Set<string>();
  readonly #openOutputs = new Set<Output>([STREAM.stdout, STREAM.stderr]);
  readonly #queue: { stream: Output; parts: Uint8Array[] }[] = [];
  readonly #timers: ReturnType<typeof setTimeout>[] = [];
  readonly #cancel = (): void => this.interrupt("cancel", "The command was cancelled.");
  #finish!: (exit: Exit) => void;
  #queuedBytes = 0;
  #isDelivering = false;
  #input: Uint8Array = new Uint8Array();
  #moreInput: AsyncIterator<Uint8Array> | undefined;
  #inputState: "open" | "waiting" | "closed" = "open";
  #exitCode = -1;
  #interrupted: Exit["interrupted"];
  #isOver = false;

  constructor(id: number, context: JobContext, command: Command) {
    this.#id = id;
    this.#context = context;
    this.#command = command;
    this.askHost = command.askHost && askingOnce(command.askHost);
    this.finished = new Promise((resolve) => {
      this.#finish = resolve;
    });
    const { argv, cwd = "", env, stdin, terminal, timeoutMs, signal } = command;
    if (stdin instanceof Uint8Array) this.#input = stdin;
    else this.#moreInput = stdin?.[Symbol.asyncIterator]();

    const variables = Object.entries({ ...BASE_ENVIRONMENT, TERM: terminal ? "xterm-256color" : "dumb", ...env });
    const words = [cwd, `${argv.length}`, ...argv, ...variables.map(([name, value]) => `${name}=${value}`)];
    const isValid = argv.length > 0 && !words.some((word) => word.includes("\0"));
    withText(context.guest, isValid ? `${words.join("\0")}\0` : "", (pointer, sizeBytes) =>
      context.guest.exports.guestStart(id, pointer, sizeBytes, terminal?.columns ?? 0, terminal?.rows ?? 0),
    );
    if (timeoutMs !== undefined) {
      const sentence = `The command was stopped at its time limit of ${timeoutMs / 1000} s.`;
      this.#after(timeoutMs, () => this.interrupt("timeout", sentence));
    }
    if (signal?.aborted) this.#cancel();
    else signal?.addEventListener("abort", this.#cancel);
  }

  kill(signal: number): void {
    this.#context.guest.exports.guestKill(this.#id, signal);
    this.#context.wake();
  }

  resize({ columns, rows }: TerminalSize): void {
    this.#context.guest.exports.guestResize(this.#id, columns, rows);
    this.#context.wake();
  }

  note(sentence: string): void {
    if (this.#notices.size < MAX_NOTICES) this.#notices.add(sentence);
  }

  async checkpoint(text: string): Promise<void> {
    // The guest is inside a system call, and must not be called until it has returned.
    await Promise.resolve();
    this.askHost = this.#command.askHost && askingOnce(this.#command.askHost);
    try {
      await this.#command.onCheckpoint?.(text);
    } catch (error) {
      this.interrupt("fault", error instanceof Error ? error.message : `${error}`);
    }
    this.#context.guest.exports.guestCheckpointed(this.#id);
    this.#context.wake();
  }

  /** Kills all that the command started. If its program had ended already, that status stands. */
  interrupt(why: NonNullable<Exit["interrupted"]>, sentence: string): void {
    if (this.#isOver) return;
    if (this.#exitCode < 0 && !this.#interrupted) {
      this.#interrupted = why;
      this.#notices.add(sentence);
    }
    this.kill(SIGKILL);
  }

  /** Ends the job without the guest's help, when the machine is closed or broken. */
  abandon(why: NonNullable<Exit["interrupted"]>, sentence: string): void {
    if (this.#isOver) return;
    this.#interrupted ??= why;
    this.#notices.add(sentence);
    this.#end();
    this.deliver();
  }

  /** Moves bytes between the host and the guest's streams. True when that may have let a thread run. */
  exchange(): boolean {
    if (this.#isOver) return false;
    const moved = [this.#feed(), this.#drain(MAX_QUEUED_BYTES)].includes(true);
    if (this.#exitCode < 0) {
      this.#exitCode = this.#context.guest.exports.guestExitCode(this.#id);
      if (this.#exitCode < 0) return moved;
      // Children such as the `tee` of `> >(tee log)` may still be writing.
      if (this.#openOutputs.size > 0) this.#after(this.#command.lingerMs ?? DEFAULT_LINGER_MS, () => this.#leave());
    }
    if (this.#openOutputs.size === 0) this.#leave();
    return moved;
  }

  /** Hands gathered output to the listeners, and settles `finished` after the last of it. */
  deliver(): void {
    if (this.#isDelivering || (this.#queue.length === 0 && !this.#isOver)) return;
    this.#isDelivering = true;
    void this.#deliverQueue();
  }

  async #deliverQueue(): Promise<void> {
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) {
      const bytes = joinBytes(next.parts);
      const sizeBytes = bytes.length;
      try {
        await (next.stream === STREAM.stdout ? this.#command.onStdout : this.#command.onStderr)?.(bytes);
      } catch {
        if (this.#openOutputs.delete(next.stream)) this.#context.guest.exports.guestCloseStream(this.#id, next.stream);
      }
      this.#queuedBytes -= sizeBytes;
      this.#context.wake();
    }
    this.#isDelivering = false;
    if (!this.#isOver) return;
    const interrupted = this.#interrupted;
    const notices = [...this.#notices];
    this.#finish(
      interrupted ? { exitCode: STATUS[interrupted], interrupted, notices } : { exitCode: this.#exitCode, notices },
    );
  }

  #drain(limitBytes: number): boolean {
    const { guest, transfer } = this.#context;
    const queuedBefore = this.#queuedBytes;
    for (const stream of this.#openOutputs) {
      while (this.#queuedBytes < limitBytes) {
        const sizeBytes = guest.exports.guestRead(this.#id, stream, transfer, TRANSFER_BYTES);
        if (sizeBytes === 0) this.#openOutputs.delete(stream);
        if (sizeBytes <= 0) break;
        const part = guest.view(transfer, sizeBytes).slice();
        const last = this.#queue.at(-1);
        if (last?.stream === stream) last.parts.push(part);
        else this.#queue.push({ stream, parts: [part] });
        this.#queuedBytes += sizeBytes;
      }
    }
    return this.#queuedBytes > queuedBefore;
  }

  #feed(): boolean {
    if (this.#inputState !== "open") return false;
    const { guest, transfer } = this.#context;
    if (this.#input.length > 0) {
      const part = this.#input.subarray(0, TRANSFER_BYTES);
      guest.view(transfer, part.length).set(part);
      const accepted = guest.exports.guestWrite(this.#id, transfer, part.length);
      if (accepted > 0) this.#input = this.#input.subarray(accepted);
      return accepted > 0;
    }
    if (!this.#moreInput) {
      this.#inputState = "closed";
      guest.exports.guestCloseStream(this.#id, STREAM.stdin);
      return true;
    }
    if (guest.exports.guestWantsInput(this.#id)) void this.#pull(this.#moreInput);
    return false;
  }

  async #pull(source: AsyncIterator<Uint8Array>): Promise<void> {
    this.#inputState = "waiting";
    const next = await source.next().catch(() => undefined);
    if (!next || next.done) this.#moreInput = undefined;
    else this.#input = next.value;
    this.#inputState = "open";
    this.#context.wake();
  }

  #after(delayMs: number, act: () => void): void {
    this.#timers.push(setTimeout(act, Math.min(delayMs, MAX_DELAY_MS)));
  }

  #leave(): void {
    this.#drain(Number.POSITIVE_INFINITY);
    this.#context.guest.exports.guestForget(this.#id);
    this.#end();
    this.#context.wake();
  }

  #end(): void {
    this.#isOver = true;
    this.#openOutputs.clear();
    for (const timer of this.#timers) clearTimeout(timer);
    this.#command.signal?.removeEventListener("abort", this.#cancel);
  }
}
