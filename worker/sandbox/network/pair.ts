// Two connections in memory that lead to each other.

import type { Connection } from "../../ports/network.ts";

/** Bytes that go one way. A write settles once they have been read. */
class Lane {
  readonly #parts: { bytes: Uint8Array; onRead(): void }[] = [];
  #state: "open" | "ended" | "broken" = "open";
  #wake = (): void => {};

  async read(): Promise<Uint8Array | undefined> {
    while (this.#parts.length === 0 && this.#state === "open") {
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
    if (this.#state === "broken") throw new Error("The connection was reset.");
    const part = this.#parts.shift();
    part?.onRead();
    return part?.bytes;
  }

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((onRead) => {
      this.#parts.push({ bytes, onRead });
      this.#wake();
    });
  }

  stop(state: "ended" | "broken"): void {
    if (this.#state !== "broken") this.#state = state;
    this.#wake();
  }
}

export function connectionPair(): [Connection, Connection] {
  const end = (incoming: Lane, outgoing: Lane): Connection => ({
    read: () => incoming.read(),
    write: (bytes) => outgoing.write(bytes),
    end: () => outgoing.stop("ended"),
    close: () => outgoing.stop("ended"),
    reset: () => {
      outgoing.stop("broken");
      incoming.stop("ended");
    },
  });
  const there = new Lane();
  const back = new Lane();
  return [end(back, there), end(there, back)];
}
