// Moves contents between a replica's store and its hub.

import { BothyError } from "../errors.ts";
import { type BlobName, chunksOf } from "../ledger/blobs.ts";
import type { Engine } from "../workspace/engine.ts";
import { type InlineContents, PART_BYTES, type Upstream } from "./protocol.ts";

const MAX_RANGES = 1024;

const gone = (): BothyError => new BothyError("no-file", "The hub no longer has that version of the file.");

/** Those that are not what their digests say are left out. */
export async function storeContents({ core, blobs }: Engine, contents: InlineContents): Promise<void> {
  const given = Object.entries(contents);
  if (given.length === 0) return;
  const stored = await blobs.has(given.map(([digest]) => digest));
  const sound = given.filter(([digest, bytes], index) => !stored[index] && core.sha256(bytes) === digest);
  await blobs.put(sound.map(([digest, bytes]) => [digest, chunksOf(bytes)]));
}

export async function downloadOne(
  { core, blobs }: Engine,
  upstream: Upstream,
  { digest, sizeBytes }: BlobName,
): Promise<void> {
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const hasher = core.createSha256();
    for (let offsetBytes = 0; offsetBytes === 0 || offsetBytes < sizeBytes; offsetBytes += PART_BYTES) {
      const [bytes] = await upstream.download([{ digest, sizeBytes, offsetBytes }]);
      if (!bytes) throw gone();
      hasher.update(bytes);
      yield* chunksOf(bytes);
    }
    if (hasher.digest() !== digest) throw gone();
  }
  try {
    await blobs.put([[digest, chunks()]]);
  } catch (error) {
    // What had come would otherwise take up room for nothing, and may be what has filled the disk.
    await blobs.dropUnfinished(digest).catch(() => {});
    throw error;
  }
}

/** Small ones go many to a request. One that the hub no longer has is passed over: news of its path will follow. */
export async function download(engine: Engine, upstream: Upstream, wanted: readonly BlobName[]): Promise<void> {
  const names = [...new Map(wanted.map((name) => [name.digest, name])).values()];
  const stored = names.length > 0 ? await engine.blobs.has(names.map(({ digest }) => digest)) : [];
  let [group, groupBytes]: [BlobName[], number] = [[], 0];
  const fetchGroup = async (): Promise<void> => {
    if (group.length === 0) return;
    const found = await upstream.download(
      group.map(({ digest, sizeBytes }) => ({ digest, sizeBytes, offsetBytes: 0 })),
    );
    await storeContents(
      engine,
      Object.fromEntries(group.flatMap(({ digest }, at) => (found[at] ? [[digest, found[at]]] : []))),
    );
    [group, groupBytes] = [[], 0];
  };
  for (const name of names.filter((_, index) => !stored[index])) {
    if (name.sizeBytes > PART_BYTES) {
      await downloadOne(engine, upstream, name).catch(
        (error: BothyError) => error.code === "no-file" || Promise.reject(error),
      );
      continue;
    }
    if (groupBytes + name.sizeBytes > PART_BYTES || group.length === MAX_RANGES) await fetchGroup();
    group.push(name);
    groupBytes += name.sizeBytes;
  }
  await fetchGroup();
}

export async function upload({ blobs }: Engine, upstream: Upstream, name: BlobName): Promise<void> {
  const { digest, sizeBytes } = name;
  for (let offsetBytes = 0; offsetBytes === 0 || offsetBytes < sizeBytes; offsetBytes += PART_BYTES) {
    await upstream.upload({ digest, sizeBytes, offsetBytes }, await blobs.read(name, offsetBytes, PART_BYTES));
  }
}
