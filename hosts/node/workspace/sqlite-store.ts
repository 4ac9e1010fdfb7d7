// The store on SQLite: one database for each user, in which each workspace has a space of keys.

import { setTimeout as sleep } from "node:timers/promises";
import { sameBytes, toBytes } from "../../../worker/core/bytes.ts";
import { newerFormat } from "../../../worker/ledger/migrate.ts";
import { boundsOf, type Range, type Row, type Store, type WriteOptions } from "../../../worker/ports/store.ts";
import { type Connection, connect, isBusy, type Statement, storeFailure } from "./sqlite.ts";

/** The layout of the tables. What is in the rows has a format of its own. */
const LAYOUT = 1;
const BUSY_TIMEOUT_MS = 120_000;
const MAX_SET_UP_ATTEMPTS = 500;
/** A call into the add-on costs more than a row does, so rows go in groups of these sizes. */
const GROUP_SIZES = [128, 16, 4, 1];

function* groupsOf<T>(items: readonly T[]): Generator<readonly T[]> {
  let at = 0;
  for (const size of GROUP_SIZES) for (; at + size <= items.length; at += size) yield items.slice(at, at + size);
}

function placeholders(count: number, each: string): string {
  return Array(count).fill(each).join(",");
}

function bytesOf(value: unknown): Uint8Array {
  if (typeof value === "string") return toBytes(value);
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value as ArrayBuffer);
}

export class Database {
  readonly #path: string;
  readonly #connection: Connection;
  readonly #statements = new Map<string, Statement>();
  #isRelaxed: boolean | undefined;

  private constructor(path: string) {
    this.#path = path;
    this.#connection = connect(path);
  }

  /** A hub's is written to all the time, a few small rows at once. */
  static async open(path: string, isHubs = false): Promise<Database> {
    for (let attempt = 1; ; attempt++) {
      let database: Database | undefined;
      try {
        database = new Database(path);
        database.#setUp(isHubs);
        return database;
      } catch (error) {
        database?.close();
        // Changing the journal mode does not wait for another process that is doing the same.
        if (!isBusy(error) || attempt === MAX_SET_UP_ATTEMPTS) throw storeFailure(path, error);
        await sleep(10);
      }
    }
  }

  /** Closing the store closes the database. */
  store(space: string): Store {
    const spaced = (key: string): string => `${space}/${key}`;
    const unspaced = (key: unknown): string => (key as string).slice(space.length + 1);
    const spacedRows = (rows: readonly Row[]): Row[] => rows.map(([key, value]) => [spaced(key), value]);
    const select = (columns: string, { prefix, after, ...rest }: Range): unknown[][] =>
      this.#select(columns, { ...rest, prefix: spaced(prefix), after: after === undefined ? after : spaced(after) });
    return {
      get: (keys) => this.#guard(() => this.#get(keys.map(spaced))),
      has: (keys) => this.#guard(() => this.#lookUp("1", keys.map(spaced)).map((found) => found !== undefined)),
      scan: (range) =>
        this.#guard(() => select("key, value", range).map(([key, value]) => [unspaced(key), bytesOf(value)])),
      keys: (range) => this.#guard(() => select("key", range).map(([key]) => unspaced(key))),
      write: (rows, options) =>
        this.#guard(() => this.#write(spacedRows(rows), { ...options, expected: spacedRows(options?.expected ?? []) })),
      compact: () => this.#guard(() => void this.#connection.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")),
      close: async () => this.close(),
    };
  }

  /** Every space's rows as they are at one moment, though others go on writing. Use it for nothing else meanwhile. */
  *everything(pageRows: number): Generator<[key: string, value: Uint8Array][]> {
    this.#connection.exec("BEGIN");
    try {
      for (let after = ""; ; ) {
        const page = this.#select("key, value", { prefix: "", after, limit: pageRows });
        if (page.length === 0) return;
        yield page.map(([key, value]) => [key as string, bytesOf(value)]);
        after = page.at(-1)?.[0] as string;
      }
    } finally {
      this.#connection.exec("ROLLBACK");
    }
  }

  close(): void {
    this.#statements.clear();
    if (this.#connection.open) this.#connection.close();
  }

  #setUp(isHubs: boolean): void {
    this.#connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const layout = this.#rows("PRAGMA user_version", [])[0]?.[0] as number;
    if (layout > LAYOUT) throw newerFormat(this.#path);
    // The system caches the file too. A small cache reuses its memory, where a large one faults in more at each read.
    this.#connection.exec("PRAGMA journal_size_limit = 33554432; PRAGMA cache_size = -2048");
    if (isHubs) this.#connection.exec("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 6000");
    if (layout === LAYOUT) return;
    this.#connection.exec(`
      PRAGMA page_size = ${isHubs ? 4096 : 8192};
      PRAGMA journal_mode = WAL;
      BEGIN IMMEDIATE;
      CREATE TABLE IF NOT EXISTS entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL);
      PRAGMA user_version = ${LAYOUT};
      COMMIT;`);
  }

  async #guard<T>(work: () => T): Promise<T> {
    try {
      if (!this.#connection.open) throw new Error("it has been closed");
      return work();
    } catch (error) {
      throw storeFailure(this.#path, error);
    }
  }

  #statement(sql: string, givesRows = false): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      if (givesRows) statement.raw();
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #rows(sql: string, values: unknown[]): unknown[][] {
    return this.#statement(sql, true).all(values) as unknown[][];
  }

  #lookUp(column: string, keys: readonly string[]): unknown[] {
    if (keys.length === 1) {
      const row = this.#statement(`SELECT ${column} FROM entries WHERE key = ?`, true).get([...keys]);
      return [(row as unknown[] | undefined)?.[0]];
    }
    const sql = `SELECT wanted.key, ${column} FROM json_each(?) AS wanted CROSS JOIN entries ON entries.key = wanted.value`;
    const found = Array<unknown>(keys.length).fill(undefined);
    for (const [index, value] of this.#rows(sql, [JSON.stringify(keys)])) found[index as number] = value;
    return found;
  }

  #get(keys: readonly string[]): (Uint8Array | undefined)[] {
    return this.#lookUp("entries.value", keys).map((value) => (value === undefined ? value : bytesOf(value)));
  }

  #select(columns: string, range: Range): unknown[][] {
    const { lower, skipsLower, upper } = boundsOf(range);
    const where = `key ${skipsLower ? ">" : ">="} ? AND key < ?`;
    const sql = `SELECT ${columns} FROM entries WHERE ${where} ORDER BY key ${range.reverse ? "DESC" : ""} LIMIT ?`;
    return this.#rows(sql, [lower, upper, range.limit ?? -1]);
  }

  #write(rows: readonly Row[], { expected = [], relaxed = false }: WriteOptions): boolean {
    if (this.#isRelaxed !== relaxed) this.#connection.exec(`PRAGMA synchronous = ${relaxed ? "NORMAL" : "FULL"}`);
    this.#isRelaxed = relaxed;
    this.#connection.exec("BEGIN IMMEDIATE");
    try {
      if (!expected.every(([key, value]) => sameBytes(this.#get([key])[0], value))) return false;
      const latest = [...new Map(rows)];
      for (const group of groupsOf(latest.filter(([, value]) => !value))) {
        this.#statement(`DELETE FROM entries WHERE key IN (${placeholders(group.length, "?")})`).run(
          group.map(([key]) => key),
        );
      }
      for (const group of groupsOf(latest.filter(([, value]) => value))) {
        const sql = `INSERT INTO entries VALUES ${placeholders(group.length, "(?,?)")}
          ON CONFLICT (key) DO UPDATE SET value = excluded.value`;
        this.#statement(sql).run(group.flat());
      }
      this.#connection.exec("COMMIT");
      return true;
    } finally {
      if (this.#connection.inTransaction) this.#connection.exec("ROLLBACK");
    }
  }
}
