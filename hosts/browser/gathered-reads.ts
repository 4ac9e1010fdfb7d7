// Joins the reads that are asked for at one moment, such as by `Promise.all` over files, into one.

import type { Store } from "../../worker/ports/store.ts";

type Values = (Uint8Array | undefined)[];

interface Waiting {
  readonly keys: readonly string[];
  readonly settle: (values: Promise<Values>) => void;
}

export class GatheredReads {
  readonly #get: Store["get"];
  readonly #waiting: Waiting[] = [];

  constructor(get: Store["get"]) {
    this.#get = get;
  }

  get(keys: readonly string[]): Promise<Values> {
    if (this.#waiting.length === 0) queueMicrotask(() => this.send());
    return new Promise((settle) => this.#waiting.push({ keys, settle }));
  }

  /** A write calls it first, so that it cannot overtake a read. */
  send(): void {
    const waiting = this.#waiting.splice(0);
    if (waiting.length === 0) return;
    const answer = this.#get(waiting.flatMap(({ keys }) => keys));
    let next = 0;
    for (const { keys, settle } of waiting) {
      const start = next;
      next += keys.length;
      settle(answer.then((values) => values.slice(start, start + keys.length)));
    }
  }
}
