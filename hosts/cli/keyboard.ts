// The person's side of a conversation on a terminal: what they answer when asked, and what they say unasked.

import { createInterface, type Interface } from "node:readline";

/** Lines that arrive this close together were pasted, and are one message. */
const PASTE_GAP_MS = 30;

export class Keyboard {
  /** What was typed while nothing was being asked. It never answers a later question. */
  readonly inbox: string[] = [];
  readonly #terminal: Interface;
  #answer: ((text: string | undefined) => void) | undefined;
  #isClosed = false;

  constructor() {
    this.#terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: "" });
    const lines: string[] = [];
    let timer: NodeJS.Timeout | undefined;
    this.#terminal.on("line", (line) => {
      lines.push(line);
      clearTimeout(timer);
      timer = setTimeout(() => {
        // A paste whose last line has no end is still being typed.
        if (this.#terminal.line === "") this.#deliver(lines.splice(0).join("\n").trim());
      }, PASTE_GAP_MS);
    });
    // Readline takes Ctrl-C for itself. It stops a run that is working, and otherwise leaves.
    this.#terminal.on("SIGINT", () => process.emit("SIGINT") || this.close());
    this.#terminal.on("close", () => {
      this.#isClosed = true;
      this.#withdraw();
    });
  }

  /** Undefined once the person has left, or the signal has withdrawn the question. */
  ask(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    if (this.#isClosed || signal?.aborted) return Promise.resolve(undefined);
    this.#terminal.setPrompt(prompt);
    this.#terminal.prompt(true);
    return new Promise((resolve) => {
      this.#answer = resolve;
      signal?.addEventListener("abort", () => this.#answer === resolve && this.#withdraw(), { once: true });
    });
  }

  close(): void {
    this.#terminal.close();
  }

  #withdraw(): void {
    if (this.#answer) process.stderr.write("\n");
    this.#deliver(undefined);
  }

  #deliver(text: string | undefined): void {
    this.#terminal.setPrompt("");
    if (this.#answer) this.#answer(text);
    else if (text) this.inbox.push(text);
    this.#answer = undefined;
  }
}
