// Unpacks chunks on demand, and keeps the latest ones in memory.

import type { Awaitable } from "../ports/tree.ts";
import { andThen } from "../workspace/files.ts";
import { CHUNK_BYTES, chunkFile, damaged } from "./format.ts";
import type { Source } from "./shelf.ts";

/** Undoes gzip, and throws when the checksum is wrong. */
export type Gunzip = (compressed: Uint8Array) => Awaitable<Uint8Array>;
export type ReadChunk = (digest: string) => Awaitable<Uint8Array>;

/** A guest caches the pages that it reads, so this only has to cover neighbouring reads. */
const MAX_CACHED_CHUNKS = (32 * 1024 * 1024) / CHUNK_BYTES;

/** Is given a function that empties a cache, and says how many bytes it held. */
export type OnCache = (drop: () => number) => void;

export function chunkReader(source: Source, gunzip: Gunzip, onCache?: OnCache): ReadChunk {
  const cached = new Map<string, Awaitable<Uint8Array>>();
  onCache?.(() => {
    const heldBytes = [...cached.values()].reduce((sum, chunk) => sum + ("length" in chunk ? chunk.length : 0), 0);
    cached.clear();
    return heldBytes;
  });

  const unpack = (digest: string, compressed: Uint8Array | undefined): Awaitable<Uint8Array> => {
    const fail = (cause?: unknown): never => {
      throw damaged(`Chunk ${digest.slice(0, 12)} of an environment is ${compressed ? "corrupt" : "missing"}.`, cause);
    };
    if (!compressed) return fail();
    try {
      const bytes = gunzip(compressed);
      return bytes instanceof Promise ? bytes.catch(fail) : bytes;
    } catch (cause) {
      return fail(cause);
    }
  };

  const load = (digest: string): Awaitable<Uint8Array> => {
    const chunk = andThen(source.get(chunkFile(digest)), (compressed) => unpack(digest, compressed));
    if (chunk instanceof Promise) {
      chunk.then(
        (bytes) => cached.has(digest) && cached.set(digest, bytes),
        () => cached.delete(digest),
      );
    }
    return chunk;
  };

  return (digest) => {
    const chunk = cached.get(digest) ?? load(digest);
    // A Map keeps the order of insertion, so its first key is the one least recently used.
    cached.delete(digest);
    cached.set(digest, chunk);
    if (cached.size > MAX_CACHED_CHUNKS) cached.delete(cached.keys().next().value as string);
    return chunk;
  };
}
