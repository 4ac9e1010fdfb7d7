// A room's store and lock. Work that queues for the lock is done in a batch, which reaches the disk in one write.

import { setImmediate as nextTurn } from "node:timers/promises";
import { sameBytes } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import { PREFIX } from "../../../worker/ledger/keys.ts";
import type { Lock } from "../../../worker/ports/host.ts";
import type { Range, Row, Store, WriteOptions } from "../../../worker/ports/store.ts";
import type { TakeTurn } from "./backend.ts";

/** A batch takes no more work after this long, so that the first in it is not kept waiting. */
const BATCH_MS = 15;
const MAX_PENDING_BYTES = 16 * 2 ** 20;
const MAX_CACHED_VALUE_BYTES = 2048;
const MAX_CACHED_ROWS = 20_000;
/** Written to wait for the disk when all else has already gone ahead. */
const syncRow = (): Row => ["synced", crypto.getRandomValues(new Uint8Array(8))];

type Value = Uint8Array | undefined;

interface Waiting {
  readonly work: () => Promise<unknown>;
  readonly settle: (outcome: Promise<unknown>) => void;
}

export class GroupCommit implements Store, Lock {
  readonly #settled: Store;
  readonly #takeTurn: TakeTurn;
  readonly #isShared: boolean;
  readonly #onFailure: (error: unknown) => void;
  readonly #waiting: Waiting[] = [];
  readonly #cache = new Map<string, Value>();
  #pending = new Map<string, Value>();
  #pendingBytes = 0;
  /** Commits have no gaps, so none from this key on exists, and the ledger's look for the next needs no read. */
  #noCommitsFrom: string | undefined;
  #mustSync = false;
  /** Counts changes, so that a read which one has overtaken is not kept. */
  #changes = 0;
  /** The store of the batch that is open. */
  #open: Store | undefined;
  #batch: Promise<void> = Promise.resolve();
  #isRunning = false;
  #failure: unknown;

  /** Once a batch has failed, what was decided on it is unsound. Everything then fails, and the room must be reopened. */
  constructor(settled: Store, takeTurn: TakeTurn, isShared: boolean, onFailure: (error: unknown) => void) {
    this.#settled = settled;
    this.#takeTurn = takeTurn;
    this.#isShared = isShared;
    this.#onFailure = onFailure;
  }

  /** Resolves once what the work wrote is durable. */
  hold<T>(work: () => Promise<T>): Promise<T> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (!this.#isRunning) this.#run();
    return new Promise((settle) => this.#waiting.push({ work, settle: settle as Waiting["settle"] }));
  }

  /** A reader without the lock may see a batch that is still open. It waits for this before telling anyone. */
  durable(): Promise<void> {
    return this.#batch;
  }

  async get(keys: readonly string[]): Promise<Value[]> {
    const store = this.#reader();
    if (this.#isShared && !this.#open) return store.get(keys);
    const values = keys.map((key) => this.#known(key));
    const unknown = keys.filter((key, index) => !values[index] && !this.#knows(key));
    if (unknown.length === 0) return values;
    const [changes, known] = [this.#changes, new Map(keys.map((key, index) => [key, values[index]]))];
    for (const [index, value] of (await store.get(unknown)).entries()) {
      known.set(unknown[index] as string, value);
      if (changes === this.#changes) this.#remember(unknown[index] as string, value);
    }
    return keys.map((key) => known.get(key));
  }

  async has(keys: readonly string[]): Promise<boolean[]> {
    const store = this.#reader();
    if (this.#isShared && !this.#open) return store.has(keys);
    const known = keys.map((key) => (this.#knows(key) ? this.#known(key) !== undefined : undefined));
    const unknown = keys.filter((_, index) => known[index] === undefined);
    const found = unknown.length > 0 ? await store.has(unknown) : [];
    let next = 0;
    return known.map((isThere) => isThere ?? (found[next++] as boolean));
  }

  async scan(range: Range): Promise<[string, Uint8Array][]> {
    return (await Promise.all([this.#drain(), this.#reader().scan(range)]))[1];
  }

  async keys(range: Range): Promise<string[]> {
    return (await Promise.all([this.#drain(), this.#reader().keys(range)]))[1];
  }

  async write(rows: readonly Row[], options: WriteOptions = {}): Promise<boolean> {
    const { expected = [], relaxed } = options;
    const open = this.#open;
    if (!open) return this.hold(() => this.write(rows, options));
    if (expected.length > 0) {
      const changes = this.#changes;
      const found = await this.get(expected.map(([key]) => key));
      if (changes !== this.#changes || open !== this.#open) return this.write(rows, options);
      if (!expected.every(([, value], index) => sameBytes(found[index], value))) return false;
    }
    // A value may be a window on memory that its owner goes on to use.
    const copies = rows.map(([key, value]): Row => [key, value && Uint8Array.prototype.slice.call(value)]);
    this.#changes++;
    this.#mustSync ||= !relaxed;
    for (const [key, value] of copies) {
      this.#pending.set(key, value);
      this.#pendingBytes += value?.length ?? 0;
      this.#remember(key, value);
    }
    if (this.#pendingBytes > MAX_PENDING_BYTES) await this.#drain();
    return true;
  }

  async compact(): Promise<void> {}

  /** Waits for the work that has been asked for, and refuses any more. */
  async close(): Promise<void> {
    await this.hold(async () => {}).catch(() => {});
    this.#failure ??= new BothyError("busy", "The room has been closed on this hub.");
  }

  #reader(): Store {
    if (this.#failure) throw this.#failure;
    return this.#open ?? this.#settled;
  }

  #knows(key: string): boolean {
    return this.#cache.has(key) || this.#pending.has(key) || this.#isUnmade(key);
  }

  #isUnmade(key: string): boolean {
    return this.#noCommitsFrom !== undefined && key.startsWith(PREFIX.commit) && key >= this.#noCommitsFrom;
  }

  #known(key: string): Value {
    return this.#cache.get(key) ?? this.#pending.get(key);
  }

  #remember(key: string, value: Value): void {
    if (value ? this.#isUnmade(key) : key.startsWith(PREFIX.commit)) this.#noCommitsFrom = value ? `${key}\0` : key;
    if ((value?.length ?? 0) <= MAX_CACHED_VALUE_BYTES) this.#cache.set(key, value);
    else this.#cache.delete(key);
  }

  /** A store answers in the order in which it is asked, so a read that is made after this call sees the rows. */
  async #drain(store = this.#open, isLast = false): Promise<void> {
    const syncs = isLast && this.#mustSync;
    if (!store || (this.#pending.size === 0 && !syncs)) return;
    const rows: Row[] = this.#pending.size > 0 ? [...this.#pending] : [syncRow()];
    [this.#pending, this.#pendingBytes] = [new Map(), 0];
    await store.write(rows, { relaxed: !syncs }).catch((error: unknown) => {
      this.#failure ??= error;
      throw error;
    });
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    do {
      // The requests that have arrived meanwhile get to join.
      await nextTurn();
      const done: [Waiting, Promise<unknown>][] = [];
      this.#batch = Promise.resolve().then(() => this.#takeTurn((store, isStale) => this.#work(store, isStale, done)));
      try {
        await this.#batch;
        for (const [{ settle }, outcome] of done) settle(outcome);
      } catch (error) {
        this.#failure ??= error;
        for (const { settle } of [...done.map(([each]) => each), ...this.#waiting.splice(0)])
          settle(Promise.reject(error));
        this.#onFailure(error);
      }
    } while (this.#waiting.length > 0);
    this.#isRunning = false;
  }

  async #work(store: Store, isStale: boolean, done: [Waiting, Promise<unknown>][]): Promise<void> {
    if (isStale) this.#noCommitsFrom = undefined;
    if (isStale || this.#cache.size > MAX_CACHED_ROWS) this.#cache.clear();
    this.#changes++;
    this.#mustSync = false;
    this.#open = store;
    const endMs = performance.now() + BATCH_MS;
    do {
      const waiting = this.#waiting.shift() as Waiting;
      const outcome = Promise.resolve().then(waiting.work);
      done.push([waiting, outcome]);
      await outcome.catch(() => {});
    } while (this.#waiting.length > 0 && performance.now() < endMs);
    this.#open = undefined;
    if (this.#failure) throw this.#failure;
    await this.#drain(store, true);
  }
}
