// The workspace as a sandbox's worker sees it. A file that is read in order is asked for ahead of the guest, in buffers
// that pass back and forth, so that both threads work at once and neither allocates.

import { transfer } from "comlink";
import type { Entry, ListedEntry, Tree } from "../ports/tree.ts";

const READS_AHEAD = 4;
/** What the guest asks for at a time, except at the end of a file. */
const PIECE_BYTES = 1 << 20;

export interface TreeOwner {
  stat(path: string): Promise<Entry | undefined>;
  list(path: string): Promise<readonly ListedEntry[]>;
  read(path: string, offsetBytes: number, lengthBytes: number): Promise<Uint8Array>;
  /** Gives the buffer back, cut to what was read. */
  fill(path: string, offsetBytes: number, buffer: Uint8Array): Promise<Uint8Array>;
}

/** The owner's side of `fill`. */
export async function fillFrom(tree: Tree, path: string, offsetBytes: number, buffer: Uint8Array): Promise<Uint8Array> {
  let count = tree.readInto?.(path, offsetBytes, buffer);
  if (count === undefined) {
    const bytes = await tree.read(path, offsetBytes, buffer.length);
    buffer.set(bytes);
    count = bytes.length;
  }
  return transfer(buffer.subarray(0, count), [buffer.buffer as ArrayBuffer]);
}

interface Early {
  readonly path: string;
  readonly offsetBytes: number;
  readonly settled: Promise<unknown>;
  /** Set only if it was filled. The end of a file may move, and a failure is for the real read to report. */
  bytes?: Uint8Array;
}

export class RemoteTree implements Tree {
  readonly #owner: TreeOwner;
  /** In order of offset. */
  #early: Early[] = [];
  #last: { path: string; endBytes: number } | undefined;

  constructor(owner: TreeOwner) {
    this.#owner = owner;
  }

  stat(path: string): Promise<Entry | undefined> {
    return this.#owner.stat(path);
  }

  list(path: string): Promise<readonly ListedEntry[]> {
    return this.#owner.list(path);
  }

  readInto(path: string, offsetBytes: number, into: Uint8Array): number | undefined {
    const bytes = this.#nextAt(path, offsetBytes)?.bytes;
    if (bytes?.length !== into.length) return undefined;
    into.set(bytes);
    this.#advance(path, offsetBytes, bytes);
    return into.length;
  }

  async read(path: string, offsetBytes: number, lengthBytes: number): Promise<Uint8Array> {
    const early = this.#nextAt(path, offsetBytes);
    if (early) {
      this.#advance(path, offsetBytes, new Uint8Array(PIECE_BYTES));
      await early.settled;
      if (early.bytes?.length === lengthBytes) return early.bytes;
    } else if (lengthBytes === PIECE_BYTES) {
      const isInOrder = this.#last?.path === path && this.#last.endBytes === offsetBytes;
      this.#last = { path, endBytes: offsetBytes + lengthBytes };
      this.#early = Array.from({ length: isInOrder ? READS_AHEAD : 0 }, (_, index) =>
        this.#ask(path, offsetBytes + (index + 1) * lengthBytes, new Uint8Array(lengthBytes)),
      );
    }
    return this.#owner.read(path, offsetBytes, lengthBytes);
  }

  #nextAt(path: string, offsetBytes: number): Early | undefined {
    const [first] = this.#early;
    return first?.path === path && first.offsetBytes === offsetBytes ? first : undefined;
  }

  #advance(path: string, offsetBytes: number, spare: Uint8Array): void {
    this.#early.shift();
    this.#early.push(this.#ask(path, offsetBytes + READS_AHEAD * spare.length, spare));
  }

  #ask(path: string, offsetBytes: number, buffer: Uint8Array): Early {
    const filling = this.#owner.fill(path, offsetBytes, transfer(buffer, [buffer.buffer as ArrayBuffer]));
    const keep = (bytes: Uint8Array): void => {
      if (bytes.length === PIECE_BYTES) early.bytes = bytes;
    };
    const early: Early = { path, offsetBytes, settled: filling.then(keep, () => undefined) };
    return early;
  }
}
