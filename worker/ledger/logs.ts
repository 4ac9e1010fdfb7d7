// Named, append-only lists that are kept beside the ledger and out of it: run journals and conversations.

import { HIGHEST_LIMITS } from "../core/json.ts";
import type { Lock } from "../ports/host.ts";
import type { Row, WriteOptions } from "../ports/store.ts";
import { KEY, PREFIX } from "./keys.ts";
import { type Records, rowOf } from "./records.ts";

export class Logs {
  readonly #records: Records;
  readonly #lock: Lock;
  readonly #space: string;

  /** Logs of one `space` are out of reach of another's, which keeps a room's members' conversations apart. */
  constructor(records: Records, lock: Lock, space = "") {
    this.#space = space;
    this.#records = records;
    this.#lock = lock;
  }

  /** Durable once it resolves. Entries are JSON values; all of them are added, or none. */
  append(name: string, ...entries: readonly unknown[]): Promise<void> {
    return this.#lock.hold(async () => {
      await this.#records.store.write(await this.rowsToAppend(name, entries));
    });
  }

  /** Appends only if the log is this long. Resolves to the length that it found. */
  appendAt(name: string, index: number, entry: unknown, options?: Pick<WriteOptions, "relaxed">): Promise<number> {
    return this.#lock.hold(async () => {
      const length = await this.lengthOf(name);
      if (length === index) await this.#records.store.write(this.#rowsFrom(name, length, [entry]), options);
      return length;
    });
  }

  /** For a caller that holds the workspace's lock, and writes these with its own rows. */
  async rowsToAppend(name: string, entries: readonly unknown[]): Promise<Row[]> {
    return this.#rowsFrom(name, await this.lengthOf(name), entries);
  }

  async lengthOf(name: string): Promise<number> {
    return (await this.#records.get<number>(KEY.logName(this.#space + name))) ?? 0;
  }

  #rowsFrom(name: string, length: number, entries: readonly unknown[]): Row[] {
    const rows = entries.map((entry, index) => rowOf(KEY.logEntry(this.#space + name, length + index), entry ?? null));
    // Refuse now what could not be read back.
    for (const [, bytes] of rows) this.#records.core.scanJson(bytes as Uint8Array, HIGHEST_LIMITS);
    return [...rows, rowOf(KEY.logName(this.#space + name), length + entries.length)];
  }

  /** Oldest first, from the entry at this index. */
  async read<Entry>(name: string, from = 0, limit?: number): Promise<Entry[]> {
    const after = from > 0 ? KEY.logEntry(this.#space + name, from - 1) : undefined;
    return (await this.#records.scan<Entry>({ prefix: KEY.logEntries(this.#space + name), after, limit })).map(
      ([, entry]) => entry,
    );
  }

  async last<Entry>(name: string): Promise<Entry | undefined> {
    return (
      await this.#records.scan<Entry>({ prefix: KEY.logEntries(this.#space + name), reverse: true, limit: 1 })
    )[0]?.[1];
  }

  /** The names that start so, in order. */
  async names(prefix = ""): Promise<string[]> {
    const keys = await this.#records.store.keys({ prefix: KEY.logName(this.#space + prefix) });
    return keys.map((key) => key.slice(PREFIX.logName.length + this.#space.length));
  }

  remove(name: string): Promise<void> {
    return this.truncate(name, 0);
  }

  /** Keeps only the first entries. */
  truncate(name: string, length: number): Promise<void> {
    return this.#lock.hold(async () => {
      const { store } = this.#records;
      const keys = await store.keys({ prefix: KEY.logEntries(this.#space + name) });
      const dropped = keys.slice(length).map((key): Row => [key, undefined]);
      await store.write([
        ...dropped,
        rowOf(KEY.logName(this.#space + name), Math.min(length, keys.length) || undefined),
      ]);
    });
  }
}
