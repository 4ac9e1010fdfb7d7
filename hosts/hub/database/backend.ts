// What a hub needs of its database. Hubs that share one serve the same rooms.

import type { Release } from "../../../worker/app/host.ts";
import type { TakeTurn } from "../../../worker/ledger/group-commit.ts";
import type { Row, Store } from "../../../worker/ports/store.ts";

/** Hands each key that is offered to one of the hubs that have room for it. */
export interface Queue {
  offer(key: string): Promise<void>;
  take(count: number): Promise<string[]>;
}

export interface Backend {
  /** Without a password. */
  readonly location: string;
  /** Other hubs may be writing to it. */
  readonly isShared: boolean;
  readonly queue: Queue;
  /** Closing it closes nothing. */
  store(space: string): Store;
  turns(space: string): TakeTurn;
  /** Every hub hears it, this one too, and all hear messages in one order. */
  post(message: unknown): void;
  /** After `onGap`, messages may have been missed and claims lost. */
  listen(onMessage: (message: unknown) => void, onGap: () => void): void;
  /** Undefined while it is held. It dies with its hub. */
  claim(name: string): Promise<Release | undefined>;
  isClaimed(name: string): Promise<boolean>;
  /** Of all spaces, as `SPACE/KEY`, at one moment. */
  everything(): AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
  close(): Promise<void>;
}

export const PAGE_ROWS = 200;

export const isPostgres = (database: string): boolean => /^postgres(ql)?:\/\//.test(database);

/** A PostgreSQL URL, or else the path of a SQLite file. A guest only copies rows, and may do so beside a hub. */
export async function openBackend(database: string, isGuest = false): Promise<Backend> {
  if (isPostgres(database)) return (await import("./postgres.ts")).openPostgres(database);
  return (await import("./sqlite.ts")).openSqlite(database, isGuest);
}
