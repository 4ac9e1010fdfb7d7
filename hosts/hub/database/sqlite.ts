// A hub's database in one SQLite file, which only that hub uses.

import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { FileLock } from "../../node/workspace/file-lock.ts";
import { storeFailure } from "../../node/workspace/sqlite.ts";
import { Database } from "../../node/workspace/sqlite-store.ts";
import { type Backend, PAGE_ROWS } from "./backend.ts";

export async function openSqlite(path: string, isGuest: boolean): Promise<Backend> {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  } catch (error) {
    throw storeFailure(path, error);
  }
  const lock = new FileLock(`${path}.lock`);
  if (!isGuest && !lock.seize()) {
    await lock.close();
    throw new BothyError("hub-running", `A hub is already running on ${path}.`);
  }
  const database = await Database.open(path, true);
  const claims = new Set<string>();
  const queued = new Set<string>();
  let hear = (_message: unknown): void => {};
  const store: Backend["store"] = (space) => ({ ...database.store(space), close: async () => {} });
  return {
    location: path,
    isShared: false,
    store,
    turns: (space) => {
      const own = store(space);
      return (work) => work(own, false);
    },
    queue: {
      offer: async (key) => void queued.add(key),
      take: async (count) => [...queued].slice(0, count).filter((key) => queued.delete(key)),
    },
    post: (message) => hear(message),
    listen: (onMessage) => {
      hear = onMessage;
    },
    claim: async (name) => (claims.has(name) ? undefined : claims.add(name) && (async () => void claims.delete(name))),
    isClaimed: async (name) => claims.has(name),
    everything: () => database.everything(PAGE_ROWS),
    close: async () => {
      database.close();
      await lock.close();
    },
  };
}
