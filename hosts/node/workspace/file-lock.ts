// A lock between processes that dies with its holder. Node has no flock, so it borrows SQLite's, on an empty file.

import { setTimeout as sleep } from "node:timers/promises";
import type { Lock } from "../../../worker/ports/host.ts";
import { type Connection, connect, isBusy, storeFailure } from "./sqlite.ts";

const MAX_PAUSE_MS = 20;

export class FileLock implements Lock {
  readonly #path: string;
  #connection: Connection | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(path: string) {
    this.#path = path;
  }

  hold<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(async () => {
      const connection = await this.#acquire();
      try {
        return await work();
      } finally {
        connection.exec("ROLLBACK");
      }
    });
    this.#lastTurn = turn.catch(() => undefined);
    return turn;
  }

  /** Takes it until `close`, unless someone has it. */
  seize(): boolean {
    try {
      this.#connection ??= connect(this.#path);
      this.#connection.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
      return true;
    } catch (error) {
      if (!isBusy(error)) throw storeFailure(this.#path, error);
      return false;
    }
  }

  async close(): Promise<void> {
    await this.#lastTurn;
    if (this.#connection?.inTransaction) this.#connection.exec("ROLLBACK");
    this.#connection?.close();
    this.#connection = undefined;
  }

  /** It polls, because waiting inside SQLite would stop this process's event loop. */
  async #acquire(): Promise<Connection> {
    for (let pauseMs = 1; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
      if (this.seize()) return this.#connection as Connection;
      await sleep(pauseMs * Math.random());
    }
  }
}
