// The bytes of an archive: a line that names its format, then rows, then an empty key whose value is the SHA-256 of
// all before it. A row is the sizes of its key and its value, as 32-bit little-endian numbers, and then those two.

import { joinBytes, toBytes, toText } from "../../core/bytes.ts";
import { BothyError } from "../../errors.ts";
import type { Chunks } from "../../ledger/blobs.ts";
import { newerFormat } from "../../ledger/migrate.ts";
import type { Hasher } from "../../ports/host.ts";

const MAGIC = "bothy-archive 1\n";
const SIZES_BYTES = 8;
const MAX_ROW_BYTES = 512 * 2 ** 20;

export type ArchiveRow = readonly [key: string, value: Uint8Array];

export function badArchive(why: string): BothyError {
  return new BothyError("bad-archive", `Nothing was imported: ${why}`);
}

function framed([key, value]: ArchiveRow): Uint8Array {
  const name = toBytes(key);
  const row = joinBytes([new Uint8Array(SIZES_BYTES), name, value]);
  new DataView(row.buffer).setUint32(0, name.length, true);
  new DataView(row.buffer).setUint32(4, value.length, true);
  return row;
}

export async function* archiveOf(rows: AsyncIterable<ArchiveRow>, hasher: Hasher): AsyncGenerator<Uint8Array> {
  yield toBytes(MAGIC);
  for await (const row of rows) {
    const bytes = framed(row);
    hasher.update(bytes);
    yield bytes;
  }
  yield framed(["", toBytes(hasher.digest())]);
}

/** Throws at the end if the archive is cut short or damaged, so its rows must not be trusted until then. */
export async function* rowsOfArchive(archive: Chunks, hasher: Hasher): AsyncGenerator<ArchiveRow> {
  const chunks = (async function* (): AsyncGenerator<Uint8Array> {
    yield* archive;
  })();
  let unread: Uint8Array = new Uint8Array();
  const take = async (sizeBytes: number): Promise<Uint8Array> => {
    const parts: Uint8Array[] = [];
    for (let left = sizeBytes; left > 0; ) {
      if (unread.length === 0) {
        const { value } = await chunks.next();
        if (!value) throw badArchive("the archive is cut short.");
        unread = value;
      }
      const part = unread.subarray(0, left);
      unread = unread.subarray(part.length);
      left -= part.length;
      parts.push(part);
    }
    return joinBytes(parts);
  };

  const magic = toText(await take(MAGIC.length));
  if (magic !== MAGIC) {
    throw magic.startsWith(MAGIC.slice(0, -2))
      ? newerFormat("The archive")
      : badArchive("that is not a Bothy archive.");
  }
  for (;;) {
    const sizes = await take(SIZES_BYTES);
    const [keyBytes, valueBytes] = [0, 4].map((at) => new DataView(sizes.buffer).getUint32(at, true)) as [
      number,
      number,
    ];
    if (keyBytes + valueBytes > MAX_ROW_BYTES) throw badArchive("the archive is damaged.");
    const key = await take(keyBytes);
    const value = await take(valueBytes);
    if (keyBytes === 0) {
      if (toText(value) !== hasher.digest()) throw badArchive("the archive is damaged.");
      return;
    }
    for (const bytes of [sizes, key, value]) hasher.update(bytes);
    yield [toText(key), value];
  }
}
