// The workspace as a sandbox's worker sees it. A file that is read in order is asked for ahead of the guest, in buffers
// that pass back and forth, so that both threads work at once and neither allocates.

import { transfer } from "comlink";
import type { Entry, ListedEntry, Tree } from "../ports/tree.ts";

/** What the guest asks for at a time, except at the end of a file. */
const GUEST_BYTES = 1 << 20;
/** A message costs as much as copying a good part of a megabyte, so each carries several. */
const PIECE_BYTES = 4 * GUEST_BYTES;
const PIECES_AHEAD = 3;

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
  bytes?: Uint8Array;
}

/** Only if all of it is there. The end of a file may move, and a failure is for the real read to report. */
function partOf(early: Early | undefined, offsetBytes: number, lengthBytes: number): Uint8Array | undefined {
  const start = offsetBytes - (early?.offsetBytes ?? 0);
  return early?.bytes && start + lengthBytes <= early.bytes.length
    ? early.bytes.subarray(start, start + lengthBytes)
    : undefined;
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
    const bytes = partOf(this.#pieceAt(path, offsetBytes), offsetBytes, into.length);
    if (bytes) into.set(bytes);
    return bytes?.length;
  }

  async read(path: string, offsetBytes: number, lengthBytes: number): Promise<Uint8Array> {
    const early = this.#pieceAt(path, offsetBytes);
    if (early) {
      await early.settled;
      const bytes = partOf(early, offsetBytes, lengthBytes);
      if (bytes) return bytes.slice();
    } else if (lengthBytes === GUEST_BYTES) {
      const isInOrder = this.#last?.path === path && this.#last.endBytes === offsetBytes;
      this.#last = { path, endBytes: offsetBytes + lengthBytes };
      this.#early = Array.from({ length: isInOrder ? PIECES_AHEAD : 0 }, (_, index) =>
        this.#ask(path, offsetBytes + lengthBytes + index * PIECE_BYTES, new Uint8Array(PIECE_BYTES)),
      );
    }
    return this.#owner.read(path, offsetBytes, lengthBytes);
  }

  /** Once the guest has gone on to the second piece, the first one's buffer is sent for another. */
  #pieceAt(path: string, offsetBytes: number): Early | undefined {
    const [first, second] = this.#early;
    const holds = (early?: Early): boolean =>
      early?.path === path && early.offsetBytes <= offsetBytes && offsetBytes < early.offsetBytes + PIECE_BYTES;
    if (holds(first)) return first;
    if (!first || !holds(second)) return undefined;
    this.#early.shift();
    if (first.bytes?.length === PIECE_BYTES) {
      const next = (this.#early.at(-1) as Early).offsetBytes + PIECE_BYTES;
      this.#early.push(this.#ask(path, next, first.bytes));
    }
    return second;
  }

  #ask(path: string, offsetBytes: number, buffer: Uint8Array): Early {
    const filling = this.#owner.fill(path, offsetBytes, transfer(buffer, [buffer.buffer as ArrayBuffer]));
    const keep = (bytes: Uint8Array): void => {
      early.bytes = bytes;
    };
    const early: Early = { path, offsetBytes, settled: filling.then(keep, () => undefined) };
    return early;
  }
}
