// The hub's own records, outside any room: people, devices, rooms, invitations, jobs and notices.

import { toBytes, toText } from "../../../worker/core/bytes.ts";
import type { Row, Store } from "../../../worker/ports/store.ts";
import { fromWire, toWire } from "../../../worker/sync/wire.ts";

export const HUB_SPACE = "hub";

const rowOf = (key: string, value: unknown): Row => [key, value === undefined ? undefined : toBytes(toWire(value))];
const parsed = <T>(bytes: Uint8Array | undefined): T | undefined => bytes && fromWire<T>(toText(bytes));

export class Table {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async get<T>(key: string): Promise<T | undefined> {
    return parsed<T>((await this.#store.get([key]))[0]);
  }

  /** By what follows the prefix. */
  async list<T>(prefix: string): Promise<[name: string, value: T][]> {
    return (await this.#store.scan({ prefix })).map(([key, bytes]) => [key.slice(prefix.length), parsed(bytes) as T]);
  }

  keys(prefix: string): Promise<string[]> {
    return this.#store.keys({ prefix });
  }

  /** All or none. An undefined value deletes its key. */
  async put(values: Readonly<Record<string, unknown>>): Promise<void> {
    await this.#store.write(Object.entries(values).map(([key, value]) => rowOf(key, value)));
  }

  /** `change` gives what to put, and runs again if another hub changed any of the keys first. */
  async update<Values extends unknown[]>(
    keys: readonly string[],
    change: (...values: Partial<Values>) => Readonly<Record<string, unknown>>,
  ): Promise<void> {
    for (;;) {
      const stored = await this.#store.get(keys);
      const rows = Object.entries(change(...(stored.map(parsed) as Partial<Values>))).map((pair) => rowOf(...pair));
      const expected = keys.map((key, index): Row => [key, stored[index]]);
      if (rows.length === 0 || (await this.#store.write(rows, { expected }))) return;
    }
  }
}
