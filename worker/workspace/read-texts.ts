// Reads many files for a search: several at once, which a browser's store needs, and never many large ones.

import type { Tree } from "../ports/tree.ts";
import { unlessRefused } from "./files.ts";
import { isBinary } from "./rebase.ts";

const FILES_AT_ONCE = 256;
const HEAD_BYTES = 64 * 1024;
const FULL_BATCH_BYTES = 4 * 2 ** 20;

/** By path, in the order given. */
export type Texts = Map<string, Uint8Array>;

/** Gives at most `maxBytes` of each. It leaves out a file that has gone, is refused, or does not start as text. */
export async function* readTexts(
  tree: Pick<Tree, "read">,
  paths: readonly string[],
  maxBytes: number,
): AsyncGenerator<Texts> {
  const read = (path: string, lengthBytes: number): Promise<Uint8Array | undefined> =>
    unlessRefused(() => tree.read(path, 0, lengthBytes));
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    const some = paths.slice(start, start + FILES_AT_ONCE);
    const heads = await Promise.all(some.map((path) => read(path, HEAD_BYTES)));
    let batch: Texts = new Map();
    let batchBytes = 0;
    for (const [at, path] of some.entries()) {
      let bytes = heads[at] && !isBinary(heads[at]) ? heads[at] : undefined;
      if (bytes?.length === HEAD_BYTES) bytes = await read(path, maxBytes);
      if (bytes) batch.set(path, bytes);
      batchBytes += bytes?.length ?? 0;
      if (batchBytes < FULL_BATCH_BYTES && at < some.length - 1) continue;
      yield batch;
      [batch, batchBytes] = [new Map(), 0];
    }
  }
}
