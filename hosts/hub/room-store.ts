// A room's store, held to the room's limits. A write that is refused here changes nothing, and harms no other.

import { BothyError } from "../../worker/errors.ts";
import { PREFIX } from "../../worker/ledger/keys.ts";
import type { Row, Store } from "../../worker/ports/store.ts";

const SIZE_KEY = "size";
/** PostgreSQL indexes no key of over 2,692 bytes, and would fail the whole batch that held one. */
const MAX_KEY_BYTES = 2600;
const MAX_CHARACTER_BYTES = 3;
const PAGE_CHUNKS = 64;

/** The size of every version of a file that the room keeps. */
export async function sizeOfRoom(store: Store): Promise<number> {
  const [bytes] = await store.get([SIZE_KEY]);
  return bytes ? Number(Buffer.from(bytes).toString()) : 0;
}

const isTooLong = ([key, value]: Row): boolean =>
  value !== undefined && key.length * MAX_CHARACTER_BYTES > MAX_KEY_BYTES && Buffer.byteLength(key) > MAX_KEY_BYTES;

const bytesIn = (values: readonly (Uint8Array | undefined)[]): number =>
  values.reduce((sum, value) => sum + (value?.length ?? 0), 0);

async function storedBytes(store: Store, keys: readonly string[]): Promise<number> {
  let sizeBytes = 0;
  for (let at = 0; at < keys.length; at += PAGE_CHUNKS)
    sizeBytes += bytesIn(await store.get(keys.slice(at, at + PAGE_CHUNKS)));
  return sizeBytes;
}

/** Contents are written only under the room's lock, so their count needs no condition. */
export function roomStore(store: Store, maxBytes: () => number): Store {
  const write: Store["write"] = async (rows, options) => {
    if (rows.some(isTooLong)) throw new BothyError("bad-path", "A room takes paths of up to 2,500 bytes.");
    const chunks = rows.filter(([key]) => key.startsWith(PREFIX.blob));
    if (chunks.length === 0) return store.write(rows, options);
    const removed = chunks.flatMap(([key, value]) => (value ? [] : key));
    const growthBytes = bytesIn(chunks.map(([, value]) => value)) - (await storedBytes(store, removed));
    const sizeBytes = Math.max(0, (await sizeOfRoom(store)) + growthBytes);
    if (growthBytes > 0 && sizeBytes > maxBytes())
      throw new BothyError(
        "room-full",
        `A room holds ${maxBytes().toLocaleString("en")} bytes, old versions included.`,
      );
    return store.write([...rows, [SIZE_KEY, Buffer.from(String(sizeBytes))]], options);
  };
  return {
    get: (keys) => store.get(keys),
    has: (keys) => store.has(keys),
    scan: (range) => store.scan(range),
    keys: (range) => store.keys(range),
    write,
    compact: () => store.compact(),
    close: () => store.close(),
  };
}
