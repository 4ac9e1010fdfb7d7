// The store on IndexedDB: one database for each workspace.

import { type IDBPDatabase, unwrap } from "idb";
import { sameBytes } from "../../worker/core/bytes.ts";
import { newerFormat } from "../../worker/ledger/migrate.ts";
import { boundsOf, type Range, type Row, type Store, type WriteOptions } from "../../worker/ports/store.ts";
import { connectTo, storageFailure } from "./database.ts";
import { GatheredReads } from "./gathered-reads.ts";
import { getMany, hasMany } from "./many-keys.ts";

/** The layout of the database. What is in the rows has a format of its own. */
const LAYOUT = 1;
const TABLE = "entries";
const ROWS_PER_REPORT = 512;

type Schema = { [TABLE]: { key: string; value: Uint8Array } };
type Database = IDBPDatabase<Schema>;

async function guard<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw (cause as DOMException).name === "VersionError" ? newerFormat("This workspace") : storageFailure(cause);
  }
}

/** IndexedDB copies the whole buffer behind a view, however small the view is. */
function trimmed(value: Uint8Array): Uint8Array {
  return value.length === value.buffer.byteLength ? value : value.slice();
}

const tableOf = (database: Database): IDBObjectStore => unwrap(database).transaction(TABLE).objectStore(TABLE);

async function select(database: Database, range: Range, withValues: boolean): Promise<[string, Uint8Array][]> {
  const { lower, skipsLower, upper } = boundsOf(range);
  if (lower >= upper || range.limit === 0) return [];
  const bounds = IDBKeyRange.bound(lower, upper, skipsLower, true);
  const { store } = database.transaction(TABLE);
  let keys: string[] = [];
  if (range.reverse) {
    for (let cursor = await store.openKeyCursor(bounds, "prev"); cursor; cursor = await cursor.continue()) {
      if (keys.push(cursor.key) === range.limit) break;
    }
    keys.reverse();
  } else keys = await store.getAllKeys(bounds, range.limit);
  const values = withValues && keys.length > 0 ? await store.getAll(IDBKeyRange.bound(keys[0], keys.at(-1))) : [];
  const rows = keys.map((key, index): [string, Uint8Array] => [key, values[index] as Uint8Array]);
  return range.reverse ? rows.reverse() : rows;
}

/** When a request fails, idb's own promise is rejected before the transaction knows why it is to be aborted. */
function ended(transaction: IDBTransaction): Promise<void> {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error ?? new Error("a write was aborted."));
  });
}

async function write(
  database: Database,
  rows: readonly Row[],
  { expected = [], relaxed, onProgress }: WriteOptions,
): Promise<boolean> {
  const transaction = database.transaction(TABLE, "readwrite", { durability: relaxed ? "relaxed" : "strict" });
  const apply = async (): Promise<boolean> => {
    const found = await Promise.all(expected.map(([key]) => transaction.store.get(key)));
    if (!expected.every(([, value], index) => sameBytes(found[index], value))) return false;
    // The transaction reports a failure, so each request needs no promise of its own.
    const table = unwrap(transaction.store);
    try {
      for (const [done, [key, value]] of rows.entries()) {
        const request = value ? table.put(trimmed(value), key) : table.delete(key);
        if (done % ROWS_PER_REPORT === 0) request.onsuccess = () => onProgress?.(done / rows.length);
      }
    } catch (error) {
      transaction.abort();
      throw error;
    }
    return true;
  };
  transaction.done.catch(() => {});
  return (await Promise.all([apply(), ended(unwrap(transaction))]))[0];
}

export async function openIndexedDbStore(name: string): Promise<Store> {
  const connection = connectTo<Schema>(name, { table: TABLE, version: LAYOUT, isMadeOnce: true });
  const on = <T>(work: (database: Database) => Promise<T>): Promise<T> => guard(() => connection.get().then(work));
  await guard(connection.get);
  // A read that follows from another joins its transaction. Writers wait for that, so it is never stale.
  let reading: IDBObjectStore | undefined;
  const get = async (database: Database, keys: readonly string[]): Promise<(Uint8Array | undefined)[]> => {
    try {
      if (reading) return await getMany(reading, keys);
    } catch {
      // It has ended.
    }
    reading = tableOf(database);
    return getMany(reading, keys);
  };
  const reads = new GatheredReads((keys) => on((database) => get(database, keys)));
  return {
    get: (keys) => reads.get(keys),
    has: (keys) => on((database) => hasMany(tableOf(database), keys)),
    scan: (range) => on((database) => select(database, range, true)),
    keys: (range) => on(async (database) => (await select(database, range, false)).map(([key]) => key)),
    write: (rows, options = {}) => {
      reads.send();
      return on((database) => {
        // A read that is asked for after this must come after it.
        reading = undefined;
        return write(database, rows, options);
      });
    },
    // The browser reclaims space when it sees fit, and offers no way to ask.
    compact: async () => {},
    close: connection.close,
  };
}
