// File contents in the store, in chunks, under their digests.

import { joinBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Row, Store } from "../ports/store.ts";
import { KEY } from "./keys.ts";

export const CHUNK_BYTES = 256 * 1024;
const BATCH_BYTES = 16 * 2 ** 20;
const BATCH_ROWS = 4096;

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface BlobName {
  readonly digest: string;
  readonly sizeBytes: number;
}

/** Empty content has one empty chunk. */
export function* chunksOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at === 0 || at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

export class Blobs {
  readonly #store: Store;
  /** A replica sets it: it stores a content that is being read and is not here. */
  fetchMissing: ((name: BlobName) => Promise<void>) | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  has(digests: readonly string[]): Promise<boolean[]> {
    return this.#store.has(digests.map((digest) => KEY.chunk(digest, 0)));
  }

  /** Undefined for each that is not here. */
  firstChunks(digests: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    return this.#store.get(digests.map((digest) => KEY.chunk(digest, 0)));
  }

  /**
   * A blob's first chunk is written last, so a blob exists only once it is whole. A download holds no lock, and what
   * it has written may be freed meanwhile, so each batch goes in only if both ends of that are still there.
   */
  async put(blobs: readonly (readonly [digest: string, chunks: Chunks])[], onProgress?: OnProgress): Promise<void> {
    let rows: Row[] = [];
    let sizeBytes = 0;
    let expected: Row[] = [];
    const flush = async (ends: Row[]): Promise<void> => {
      if (!(await this.#store.write(rows, { relaxed: true, expected })))
        throw new BothyError("busy", "Part of a file was freed while the rest was being stored.");
      [rows, sizeBytes, expected] = [[], 0, ends];
    };
    const add = async (row: Row, earliest?: Row): Promise<void> => {
      rows.push(row);
      sizeBytes += row[1]?.length ?? 0;
      if (sizeBytes >= BATCH_BYTES || rows.length >= BATCH_ROWS) await flush(earliest ? [earliest, row] : []);
    };
    for (const [done, [digest, chunks]] of blobs.entries()) {
      onProgress?.(done / blobs.length);
      let first: Uint8Array = new Uint8Array();
      let second: Row | undefined;
      let index = 0;
      for await (const chunk of chunks) {
        if (index === 0) first = chunk;
        else {
          const row: Row = [KEY.chunk(digest, index), chunk];
          second ??= row;
          await add(row, second);
        }
        index++;
      }
      await add([KEY.chunk(digest, 0), first]);
    }
    if (rows.length > 0) await flush([]);
  }

  /** Frees what a `put` that failed had written of this blob. */
  async dropUnfinished(digest: string): Promise<void> {
    const keys = await this.#store.keys({ prefix: KEY.chunks(digest) });
    const rows = keys.map((key): Row => [key, undefined]);
    if (rows.length > 0) await this.#store.write(rows, { expected: [[KEY.chunk(digest, 0), undefined]] });
  }

  async *chunks(name: BlobName): AsyncGenerator<Uint8Array> {
    for (let index = 0; index === 0 || index * CHUNK_BYTES < name.sizeBytes; index++) {
      yield* await this.#get(name, index, 1);
    }
  }

  async read(name: BlobName, offsetBytes: number, lengthBytes: number): Promise<Uint8Array> {
    const end = Math.min(name.sizeBytes, offsetBytes + lengthBytes);
    if (end <= offsetBytes) return new Uint8Array();
    const first = Math.floor(offsetBytes / CHUNK_BYTES);
    const chunks = await this.#get(name, first, Math.ceil(end / CHUNK_BYTES) - first);
    return joinBytes(
      chunks.map((chunk, index) => {
        const start = (first + index) * CHUNK_BYTES;
        return chunk.subarray(Math.max(0, offsetBytes - start), end - start);
      }),
    );
  }

  async #get(name: BlobName, first: number, count: number, mayFetch = true): Promise<Uint8Array[]> {
    const { digest } = name;
    const chunks = await this.#store.get(Array.from({ length: count }, (_, index) => KEY.chunk(digest, first + index)));
    if (chunks.every((chunk) => chunk !== undefined)) return chunks;
    if (mayFetch && this.fetchMissing) return this.fetchMissing(name).then(() => this.#get(name, first, count, false));
    throw new BothyError("damaged", `The stored content ${digest.slice(0, 12)} is missing.`);
  }
}
