// Reads parts of packs and their indexes, which never change and may be far larger than memory.

import { LRUCache } from "lru-cache";
import { joinBytes } from "../core/bytes.ts";
import { CHUNK_BYTES } from "../ledger/blobs.ts";
import type { Draft } from "./draft.ts";

/** A store reads no less. */
const WINDOW_BYTES = CHUNK_BYTES;
const MAX_WINDOWS = 256;

/** Gives fewer bytes only at the end of the file. They are shared, and must not be changed. */
export type ReadPart = (offsetBytes: number, lengthBytes: number) => Promise<Uint8Array>;

export class Windows {
  readonly #draft: Draft;
  readonly #open = new LRUCache<string, Promise<Uint8Array>>({ max: MAX_WINDOWS });

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  onto(name: string): ReadPart {
    return async (offsetBytes, lengthBytes) => {
      if (lengthBytes > WINDOW_BYTES) return this.#draft.readPart(name, offsetBytes, lengthBytes);
      const inner = offsetBytes % WINDOW_BYTES;
      const start = offsetBytes - inner;
      const first = (await this.#window(name, start)).subarray(inner, inner + lengthBytes);
      const restBytes = inner + lengthBytes - WINDOW_BYTES;
      if (restBytes <= 0) return first;
      return joinBytes([first, (await this.#window(name, start + WINDOW_BYTES)).subarray(0, restBytes)]);
    };
  }

  #window(name: string, start: number): Promise<Uint8Array> {
    const key = `${start} ${name}`;
    const window = this.#open.get(key) ?? this.#draft.readPart(name, start, WINDOW_BYTES);
    this.#open.set(key, window);
    return window;
  }
}
