// The hub's end of sync for one workspace. A feed says what its files are and how they change; this does the rest.

import { BothyError } from "../errors.ts";
import { CHUNK_BYTES, chunksOf } from "../ledger/blobs.ts";
import type { Author } from "../ledger/change-set.ts";
import { KEY, PREFIX } from "../ledger/keys.ts";
import type { Row } from "../ports/store.ts";
import type { Engine } from "../workspace/engine.ts";
import { release, withheldAmong } from "../workspace/withheld.ts";
import { accept } from "./accept.ts";
import { type ContentRange, type Cursor, type News, PART_BYTES, type Pushed, type Upstream } from "./protocol.ts";

/** The store gives whole chunks, however little of one is asked for, so a false size must be found out early. */
const RANGES_AT_ONCE = 16;
/** For each member, whose devices each send several at once. Parts that wait count towards no limit on size. */
const MAX_UNFINISHED_UPLOADS = 24;

export interface Feed {
  /** What has changed since the cursor, or else a snapshot. */
  since(cursor?: Cursor): Promise<News>;
  entriesAt(paths: readonly string[]): Promise<Pick<Pushed, "generation" | "entries">>;
  /** A content that is not in the store. */
  read?(range: ContentRange): Promise<Uint8Array | undefined>;
}

/** Any that is in fact still under way fails at its end, and is sent again. */
async function dropAbandoned({ records }: Engine, sender: string): Promise<void> {
  const all = await records.store.keys({ prefix: PREFIX.upload });
  const parts = all.map((key) => ({ key, names: key.split("/") }));
  const own = parts.filter(({ names }) => names.slice(3).join("/") === sender);
  if (new Set(own.map(({ names: [, digest] }) => digest)).size < MAX_UNFINISHED_UPLOADS) return;
  await records.store.write(
    own.map(({ key }): Row => [key, undefined]),
    { relaxed: true },
  );
}

/** Parts wait apart from the stored contents, so that wrong bytes can never get under a digest. */
async function upload(engine: Engine, { name }: Author, range: ContentRange, bytes: Uint8Array): Promise<void> {
  const { records, blobs, core, host } = engine;
  const { digest, sizeBytes, offsetBytes } = range;
  const keyAt = (index: number): string => KEY.upload(name, digest, index);
  if (offsetBytes % PART_BYTES !== 0 || bytes.length !== Math.min(PART_BYTES, sizeBytes - offsetBytes))
    throw new BothyError("bad-request", "A content is uploaded in parts of 4 MiB.");
  await host.lock.hold(async () => {
    const [isStored] = await blobs.has([digest]);
    if (isStored && (await withheldAmong(engine, [digest])).size === 0) return;
    if (sizeBytes > PART_BYTES) await dropAbandoned(engine, name);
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
    try {
      if (!isWhole) throw new BothyError("bad-request", "What was uploaded does not match its digest.");
      if (!isStored) await blobs.put([[digest, chunks()]]);
      await release(engine, [digest]);
    } finally {
      // The commit that needs it waits for the disk.
      await records.store.write(
        keys.map((key): Row => [key, undefined]),
        { relaxed: true },
      );
    }
  });
}

const sizeOf = ({ sizeBytes, offsetBytes }: ContentRange): number =>
  Math.max(0, Math.min(PART_BYTES, sizeBytes - offsetBytes));

async function download(
  engine: Engine,
  feed: Feed,
  ranges: readonly ContentRange[],
): Promise<(Uint8Array | undefined)[]> {
  if (ranges.some(({ offsetBytes }) => offsetBytes % PART_BYTES !== 0))
    throw new BothyError("bad-request", "A content is downloaded in parts of 4 MiB.");
  if (ranges.reduce((sum, range) => sum + sizeOf(range), 0) > PART_BYTES)
    throw new BothyError("too-large", "At most 4 MiB can be downloaded at once.");
  const digests = ranges.map(({ digest }) => digest);
  const stored = await engine.blobs.has(digests);
  const withheld = await withheldAmong(engine, digests);
  const read = async (range: ContentRange, isStored = false): Promise<Uint8Array | undefined> => {
    const { digest, sizeBytes, offsetBytes } = range;
    if (withheld.has(digest)) return undefined;
    const inChunks = { digest, sizeBytes: Math.ceil(sizeBytes / CHUNK_BYTES) * CHUNK_BYTES };
    const bytes = await (isStored ? engine.blobs.read(inChunks, offsetBytes, PART_BYTES) : feed.read?.(range));
    if (bytes && bytes.length > sizeOf(range))
      throw new BothyError("bad-request", "A content is larger than the size that is given for it.");
    return bytes;
  };
  const found: (Uint8Array | undefined)[] = [];
  for (let from = 0; from < ranges.length; from += RANGES_AT_ONCE) {
    const group = ranges.slice(from, from + RANGES_AT_ONCE);
    found.push(...(await Promise.all(group.map((range, at) => read(range, stored[from + at])))));
  }
  return found;
}

export function sourceFor(engine: Engine, feed: Feed, author: Author): Upstream {
  return {
    pull: (cursor) => feed.since(cursor),
    push: async (push) => {
      const { answers, missing } = await accept(engine, author, push);
      const paths = push.changes.slice(0, answers.length).flatMap(({ edits }) => edits.map(({ path }) => path));
      return { answers, missing, ...(await feed.entriesAt([...new Set(paths)])) };
    },
    download: (ranges) => download(engine, feed, ranges),
    upload: (range, bytes) => upload(engine, author, range, bytes),
  };
}
