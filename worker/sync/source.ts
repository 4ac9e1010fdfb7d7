// The hub's end of sync for one workspace. A feed says what its files are and how they change; this does the rest.

import { BothyError } from "../errors.ts";
import { CHUNK_BYTES, chunksOf } from "../ledger/blobs.ts";
import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Row } from "../ports/store.ts";
import type { Engine } from "../workspace/engine.ts";
import { accept } from "./accept.ts";
import { type ContentRange, type Cursor, type News, PART_BYTES, type Pushed, type Upstream } from "./protocol.ts";

export interface Feed {
  /** What has changed since the cursor, or else a snapshot. */
  since(cursor?: Cursor): Promise<News>;
  entriesAt(paths: readonly string[]): Promise<Pick<Pushed, "generation" | "entries">>;
  /** A content that is not in the store. */
  read?(range: ContentRange): Promise<Uint8Array | undefined>;
}

/** Parts wait apart from the stored contents, so that wrong bytes can never get under a digest. */
async function upload(engine: Engine, { name }: Author, range: ContentRange, bytes: Uint8Array): Promise<void> {
  const { records, blobs, core, host } = engine;
  const { digest, sizeBytes, offsetBytes } = range;
  const keyAt = (index: number): string => KEY.upload(name, digest, index);
  if (offsetBytes % PART_BYTES !== 0 || bytes.length !== Math.min(PART_BYTES, sizeBytes - offsetBytes))
    throw new BothyError("bad-request", "A content is uploaded in parts of 4 MiB.");
  await host.lock.hold(async () => {
    if ((await blobs.has([digest]))[0]) return;
    const rows = Array.from(chunksOf(bytes), (chunk, index): Row => [keyAt(offsetBytes / CHUNK_BYTES + index), chunk]);
    await records.store.write(rows, { relaxed: true });
    if (offsetBytes + bytes.length < sizeBytes) return;
    const keys = Array.from({ length: Math.max(1, Math.ceil(sizeBytes / CHUNK_BYTES)) }, (_, index) => keyAt(index));
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (const key of keys) yield (await records.store.get([key]))[0] ?? new Uint8Array();
    }
    const hasher = core.createSha256();
    let isWhole = true;
    let index = 0;
    for await (const chunk of chunks()) {
      isWhole &&= chunk.length === Math.min(CHUNK_BYTES, sizeBytes - CHUNK_BYTES * index++);
      hasher.update(chunk);
    }
    isWhole &&= hasher.digest() === digest;
    if (isWhole) await blobs.put([[digest, chunks()]]);
    // The commit that needs it waits for the disk.
    await records.store.write(
      keys.map((key): Row => [key, undefined]),
      { relaxed: true },
    );
    if (!isWhole) throw new BothyError("bad-request", "What was uploaded does not match its digest.");
  });
}

export function sourceFor(engine: Engine, feed: Feed, author: Author): Upstream {
  const { blobs } = engine;
  return {
    pull: (cursor) => feed.since(cursor),
    push: async (push) => {
      const { answers, missing } = await accept(engine, author, push);
      const paths = push.changes.slice(0, answers.length).flatMap(({ edits }) => edits.map(({ path }) => path));
      return { answers, missing, ...(await feed.entriesAt([...new Set(paths)])) };
    },
    download: async (ranges) => {
      const sizeOf = ({ sizeBytes, offsetBytes }: ContentRange): number =>
        Math.max(0, Math.min(PART_BYTES, sizeBytes - offsetBytes));
      if (ranges.reduce((sum, range) => sum + sizeOf(range), 0) > PART_BYTES)
        throw new BothyError("too-large", "At most 4 MiB can be downloaded at once.");
      const stored = await blobs.has(ranges.map(({ digest }) => digest));
      return Promise.all(
        ranges.map((range, at) => (stored[at] ? blobs.read(range, range.offsetBytes, PART_BYTES) : feed.read?.(range))),
      );
    },
    upload: (range, bytes) => upload(engine, author, range, bytes),
  };
}
