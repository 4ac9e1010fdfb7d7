// The store on PostgreSQL: one table, in which each workspace has a space of keys.

import type { Pool, PoolClient, QueryArrayResult } from "pg";
import { sameBytes } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import { boundsOf, type Range, type Row, type Store } from "../../../worker/ports/store.ts";

/** Keys are bytes, since text could hold no zero and would sort by a locale. */
export const TABLES = `
  CREATE TABLE IF NOT EXISTS bothy_entries (key bytea PRIMARY KEY, value bytea NOT NULL);
  CREATE TABLE IF NOT EXISTS bothy_spaces (name text PRIMARY KEY, turn bigint NOT NULL)`;

/**
 * A stricter isolation, were it the database's default, would fail whoever had waited for a space's row.
 * A hub that freezes in its turn holds a room up for a minute. Poolers refuse that setting when a connection opens.
 */
const BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '60s'";
const GET = `SELECT (SELECT value FROM bothy_entries WHERE key = wanted)
  FROM unnest($1::bytea[]) WITH ORDINALITY AS given (wanted, place) ORDER BY place`;
const HAS = GET.replace("SELECT value", "SELECT true");
/** Values go as one run of bytes, since the driver would spell an array of them in hexadecimal. */
const WRITE = `WITH gone AS (DELETE FROM bothy_entries WHERE key = ANY ($1::bytea[]))
  INSERT INTO bothy_entries SELECT key, substring($5::bytea FROM start FOR size)
  FROM unnest($2::bytea[], $3::int[], $4::int[]) AS given (key, start, size)
  ON CONFLICT (key) DO UPDATE SET value = excluded.value`;
const LOCK =
  "INSERT INTO bothy_spaces VALUES ($1, 1) ON CONFLICT (name) DO UPDATE SET turn = bothy_spaces.turn + 1 RETURNING turn";

export function postgresFailure(cause: unknown): BothyError {
  if (cause instanceof BothyError) return cause;
  const { code, message } = cause as { code?: string; message: string };
  return new BothyError(code === "53100" ? "disk-full" : "database-failed", `PostgreSQL failed: ${message || code}.`, {
    cause,
  });
}

async function rowsOf(on: Pool | PoolClient, name: string, text: string, values: unknown[]): Promise<unknown[][]> {
  const result: QueryArrayResult = await on.query({ name, text, values, rowMode: "array" }).catch((error: unknown) => {
    throw postgresFailure(error);
  });
  return result.rows;
}

export const plainBytes = (value: unknown): Uint8Array => {
  const { buffer, byteOffset, length } = value as Buffer;
  return new Uint8Array(buffer, byteOffset, length);
};

/** Commits if the work gives true. Whoever has a space's row locked has the space. */
export async function inSpace(
  pool: Pool,
  space: string,
  work: (client: PoolClient, turn: number) => Promise<boolean>,
): Promise<boolean> {
  const client = await pool.connect().catch((error: unknown) => Promise.reject(postgresFailure(error)));
  try {
    await client.query(BEGIN);
    const isKept = await work(client, Number((await rowsOf(client, "lock", LOCK, [space]))[0]?.[0]));
    const { command } = await client.query(isKept ? "COMMIT" : "ROLLBACK");
    if (isKept && command !== "COMMIT") throw new Error("the transaction was rolled back");
    client.release();
    return isKept;
  } catch (error) {
    client.release(true);
    throw postgresFailure(error);
  }
}

/** On a client, it works inside that client's transaction, which has the space. */
export function postgresStore(pool: Pool, space: string, client?: PoolClient): Store {
  const spaced = (key: string): Buffer => Buffer.from(`${space}/${key}`);
  const unspaced = (key: unknown): string => String(key).slice(space.length + 1);
  const select = (columns: string, range: Range): Promise<unknown[][]> => {
    const { lower, skipsLower, upper } = boundsOf(range);
    const where = `key ${skipsLower ? ">" : ">="} $1 AND key < $2`;
    const text = `SELECT ${columns} FROM bothy_entries WHERE ${where} ORDER BY key ${range.reverse ? "DESC" : ""} LIMIT $3`;
    const end = range.prefix === "" && upper === "\uffff" ? Buffer.from(`${space}0`) : spaced(upper);
    return rowsOf(client ?? pool, `${columns}/${skipsLower}/${range.reverse}`, text, [spaced(lower), end, range.limit]);
  };
  const get = async (on: Pool | PoolClient, keys: readonly string[]): Promise<(Uint8Array | undefined)[]> =>
    (await rowsOf(on, "get", GET, [keys.map(spaced)])).map(([value]) => (value ? plainBytes(value) : undefined));
  const write = async (on: PoolClient, rows: readonly Row[], expected: readonly Row[]): Promise<boolean> => {
    const found =
      expected.length > 0
        ? await get(
            on,
            expected.map(([key]) => key),
          )
        : [];
    if (!expected.every(([, value], index) => sameBytes(found[index], value))) return false;
    const gone: Buffer[] = [];
    const keys: Buffer[] = [];
    const starts: number[] = [];
    const values: Uint8Array[] = [];
    let start = 1;
    for (const [key, value] of new Map(rows)) {
      (value ? keys : gone).push(spaced(key));
      if (!value) continue;
      starts.push(start);
      values.push(value);
      start += value.length;
    }
    await rowsOf(on, "write", WRITE, [gone, keys, starts, values.map(({ length }) => length), Buffer.concat(values)]);
    return true;
  };
  return {
    get: (keys) => get(client ?? pool, keys),
    has: async (keys) =>
      (await rowsOf(client ?? pool, "has", HAS, [keys.map(spaced)])).map(([found]) => found === true),
    scan: async (range) =>
      (await select("key, value", range)).map(([key, value]) => [unspaced(key), plainBytes(value)]),
    keys: async (range) => (await select("key", range)).map(([key]) => unspaced(key)),
    write: (rows, { expected = [] } = {}) =>
      client ? write(client, rows, expected) : inSpace(pool, space, (own) => write(own, rows, expected)),
    // Autovacuum gives the space back.
    compact: async () => {},
    close: async () => {},
  };
}
