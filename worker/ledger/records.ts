// Reads and writes the store's rows as JSON. All that is read back passes the strict scanner.

import { toBytes } from "../core/bytes.ts";
import type { Core } from "../core/core.ts";
import { HIGHEST_LIMITS, strictStringify } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { Range, Row, Store } from "../ports/store.ts";

const PAGE_ROWS = 256;

/** An undefined value deletes the row. */
export function rowOf(key: string, value: unknown): Row {
  return [key, value === undefined ? undefined : toBytes(strictStringify(value))];
}

/** Scans a range of any length a page at a time. */
export async function* rowsIn(store: Store, range: Range, pageRows = PAGE_ROWS): AsyncGenerator<[string, Uint8Array]> {
  // Pages start small, since many readers want only the first row or two.
  for (let after = range.after, limit = 2; ; limit = Math.min(limit * 4, pageRows)) {
    const page = await store.scan({ ...range, after, limit });
    yield* page;
    if (page.length < limit) return;
    after = page.at(-1)?.[0];
  }
}

export class Records {
  readonly store: Store;
  readonly core: Core;

  constructor(store: Store, core: Core) {
    this.store = store;
    this.core = core;
  }

  parse<T>(key: string, bytes: Uint8Array): T {
    try {
      return this.core.parseJson(bytes, HIGHEST_LIMITS) as T;
    } catch (cause) {
      throw new BothyError("damaged", `The stored record ${key} is damaged.`, { cause });
    }
  }

  async get<T>(key: string): Promise<T | undefined> {
    return (await this.getAll<T>([key]))[0];
  }

  async getAll<T>(keys: readonly string[]): Promise<(T | undefined)[]> {
    const values = await this.store.get(keys);
    return values.map((bytes, index) => bytes && this.parse<T>(keys[index] as string, bytes));
  }

  async scan<T>(range: Range): Promise<[key: string, value: T][]> {
    return (await this.store.scan(range)).map(([key, bytes]) => [key, this.parse<T>(key, bytes)]);
  }
}
