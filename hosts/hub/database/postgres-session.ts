// The one connection on which a hub hears its peers and holds its claims. PostgreSQL ends those when it ends.

import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Release } from "../../../worker/app/host.ts";
import { fromWire, toWire } from "../../../worker/sync/wire.ts";
import { postgresFailure } from "./postgres-store.ts";

const CHANNEL = "bothy";
/** A notification holds under 8,000 bytes. */
const PIECE_CHARACTERS = 7900;
const RETRY_MS = 500;
/**
 * Together under the time in which PostgreSQL gives a silent hub's claims away.
 * It also keeps the session from idling out.
 */
const PING_MS = 5000;
const ANSWER_MS = 20_000;
/** A hub whose machine has vanished loses its claims in about half a minute. */
const SET_UP = `SET synchronous_commit = off; SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5;
  SET tcp_keepalives_count = 3; LISTEN ${CHANNEL}`;
const IS_CLAIMED = `SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND classid = $1 AND objid = $2 AND objsubid = 2
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

function lockOf(name: string): number[] {
  const digest = hash("sha256", name, "buffer");
  return [0, 4].map((at) => digest.readUInt32BE(at) >>> 1);
}

/** A connection whose other end has vanished gives no error, so one that stays silent is ended. */
function answered<T>(client: pg.Client, asked: Promise<T>): Promise<T> {
  let isAnswered = false;
  // If it was the hub that stalled, the answer is read before this.
  const giveUp = (): unknown => setImmediate(() => isAnswered || client.connection.stream.destroy());
  const patience = setTimeout(giveUp, ANSWER_MS);
  return asked.finally(() => {
    isAnswered = true;
    clearTimeout(patience);
  });
}

export class PostgresSession {
  onMessage = (_message: unknown): void => {};
  onGap = (): void => {};
  readonly #config: pg.ClientConfig;
  #client: pg.Client | undefined;
  /** A session may take its own lock twice, so it cannot be left to PostgreSQL to refuse that. */
  #held = new Set<string>();
  #unsent: unknown[] = [];
  #sending: Promise<void> | undefined;
  #lastQuery: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(config: pg.ClientConfig) {
    this.#config = config;
  }

  async connect(): Promise<void> {
    const client = new pg.Client(this.#config);
    let text = "";
    client.on("error", () => {});
    client.on("notification", ({ payload = "" }) => {
      // One transaction's notifications arrive together. Each is numbered, as equal ones would be folded.
      const [, mark, piece] = /^\d+([+.])(.*)$/s.exec(payload) ?? [];
      text += piece ?? "";
      if (mark !== ".") return;
      const whole = text;
      text = "";
      for (const message of fromWire<unknown[]>(whole)) this.onMessage(message);
    });
    await client.connect();
    await client.query(SET_UP).catch((error: unknown) => client.end().then(() => Promise.reject(error)));
    const pings = setInterval(() => this.#query("SELECT", []).catch(() => {}), PING_MS).unref();
    client.once("end", () => {
      clearInterval(pings);
      this.#reconnect();
    });
    this.#client = client;
    if (this.#isClosed) await client.end();
  }

  post(message: unknown): void {
    this.#unsent.push(message);
    this.#sending ??= this.#send();
  }

  async claim(name: string): Promise<Release | undefined> {
    const held = this.#held;
    if (held.has(name)) return undefined;
    held.add(name);
    let isOurs = false;
    try {
      isOurs = (await this.#query("SELECT pg_try_advisory_lock($1, $2) AS ours", lockOf(name)))[0]?.ours === true;
    } finally {
      if (!isOurs) held.delete(name);
    }
    const release = async (): Promise<void> => {
      if (held === this.#held) await this.#query("SELECT pg_advisory_unlock($1, $2)", lockOf(name)).catch(() => {});
      held.delete(name);
    };
    return isOurs ? release : undefined;
  }

  async isClaimed(name: string): Promise<boolean> {
    return this.#held.has(name) || (await this.#query(IS_CLAIMED, lockOf(name))).length > 0;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#sending;
    await this.#client?.end();
  }

  #query(text: string, values: unknown[]): Promise<Record<string, unknown>[]> {
    const rows = this.#lastQuery.then(async () => {
      const client = this.#client;
      if (!client) throw new Error("the connection has been lost");
      return (await answered(client, client.query(text, values))).rows;
    });
    this.#lastQuery = rows.catch(() => {});
    return rows.catch((error: unknown) => Promise.reject(postgresFailure(error)));
  }

  async #send(): Promise<void> {
    await Promise.resolve();
    while (this.#unsent.length > 0) {
      const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
      const text = toWire(this.#unsent.splice(0)).replace(/[^ -~]/g, escaped);
      const count = Math.ceil(text.length / PIECE_CHARACTERS);
      const pieces = Array.from({ length: count }, (_, at) => {
        const piece = text.slice(at * PIECE_CHARACTERS, (at + 1) * PIECE_CHARACTERS);
        return `${at}${at === count - 1 ? "." : "+"}${piece}`;
      });
      await this.#notify(pieces);
    }
    this.#sending = undefined;
  }

  /**
   * What a lost connection drops is made known after it is mended.
   * A refusal, as when the queue is full or a statement times out, ends no connection, so those pieces are sent again.
   */
  async #notify(pieces: readonly string[]): Promise<void> {
    for (;;) {
      try {
        await this.#query(`SELECT pg_notify('${CHANNEL}', unnest($1::text[]))`, [pieces]);
        return;
      } catch (error) {
        const isRefused = (error as Error).cause instanceof pg.DatabaseError;
        if (!isRefused || this.#isClosed) return;
        await sleep(RETRY_MS);
      }
    }
  }

  async #reconnect(): Promise<void> {
    this.#client = undefined;
    this.#held = new Set();
    if (!this.#isClosed) this.onGap();
    while (!this.#isClosed && !this.#client) await this.connect().catch(() => sleep(RETRY_MS));
    if (!this.#isClosed) this.onGap();
  }
}
