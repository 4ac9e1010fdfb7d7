// The store port, and what else is kept in it, on the platform's SQLite.

import { toBytes, toText } from "../../worker/core/bytes.ts";
import type { Shelf } from "../../worker/environments/shelf.ts";
import { BothyError } from "../../worker/errors.ts";
import { boundsOf, type Range, type Row, type Store } from "../../worker/ports/store.ts";
import type { Native, Params } from "../channel/capabilities.ts";

function failure(cause: { code?: string; message: string }): never {
  if (cause.code === "disk-full") throw new BothyError("disk-full", "The device's storage is full.", { cause });
  throw new BothyError("store-failed", `The device's storage failed: ${cause.message}`, { cause });
}

const withNulls = (rows: readonly Row[]): Params<"store.write">["rows"] =>
  rows.map(([key, value]) => [key, value ?? null]);

/** Each `space` is a store of its own. */
export function nativeStore(native: Native, space: string): Store {
  const within = (range: Range): Params<"store.scan"> => ({
    space,
    ...boundsOf(range),
    reverse: range.reverse ?? false,
    limit: range.limit ?? -1,
  });
  return {
    get: async (keys) =>
      keys.length === 0
        ? []
        : (await native("store.get", { space, keys: [...keys] }).catch(failure)).map((value) => value ?? undefined),
    has: async (keys) => (keys.length === 0 ? [] : native("store.has", { space, keys: [...keys] }).catch(failure)),
    scan: (range) => native("store.scan", within(range)).catch(failure),
    keys: (range) => native("store.keys", within(range)).catch(failure),
    write: (rows, { expected = [], relaxed = false } = {}) =>
      native("store.write", { space, rows: withNulls(rows), expected: withNulls(expected), relaxed }).catch(failure),
    compact: async () => void (await native("store.compact", {}).catch(failure)),
    close: async () => {},
  };
}

export function storeShelf(store: Store): Shelf {
  return {
    location: "this device",
    get: async (file) => (await store.get([file]))[0],
    has: async (file) => (await store.has([file]))[0] === true,
    put: async (file, content) => void (await store.write([[file, content]], { relaxed: true })),
    delete: async (file) => void (await store.write([[file, undefined]])),
    list: async (folder) => (await store.keys({ prefix: `${folder}/` })).map((file) => file.slice(folder.length + 1)),
  };
}

/** Small JSON values of one kind that belong to the device, and to no workspace's history. */
export interface Records<Value> {
  get(key: string): Promise<Value | undefined>;
  all(prefix?: string): Promise<[key: string, value: Value][]>;
  /** With no value, it is deleted. */
  set(key: string, value?: Value): Promise<void>;
}

export function recordsOf<Value>(native: Native, kind: string): Records<Value> {
  const store = nativeStore(native, `device.${kind}`);
  return {
    get: async (key) => {
      const [found] = await store.get([key]);
      return found && JSON.parse(toText(found));
    },
    all: async (prefix = "") => (await store.scan({ prefix })).map(([key, value]) => [key, JSON.parse(toText(value))]),
    set: async (key, value) =>
      void (await store.write([[key, value === undefined ? undefined : toBytes(JSON.stringify(value))]])),
  };
}
