// A store and its lock in one. Work that queues for the lock is done in a batch, which reaches the disk in one write.

import { sameBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Lock } from "../ports/host.ts";
import type { Range, Row, Store, WriteOptions } from "../ports/store.ts";
import { RowCache, type Value } from "./row-cache.ts";

/** A batch takes no more work after this long, so that the first in it is not kept waiting. */
const BATCH_MS = 15;
/** On a busy machine that would leave a sync for every few commits, so a small batch may go on for longer. */
const SMALL_BATCH = 64;
const SMALL_BATCH_MS = 100;
const MAX_PENDING_BYTES = 16 * 2 ** 20;
/** Written to wait for the disk when all else has already gone ahead. */
const syncRow = (): Row => ["synced", crypto.getRandomValues(new Uint8Array(8))];

/** Work that has the store to itself. `isStale` says that another writer has had it since. */
export type TakeTurn = (work: (store: Store, isStale: boolean) => Promise<void>) => Promise<void>;

export interface GroupOptions {
  /** For reading between batches. It, and the store of a turn, answer in the order in which they are asked. */
  readonly store: Store;
  readonly takeTurn: TakeTurn;
  /** Others write to it unheard, so between batches nothing is answered from memory. */
  readonly isShared?: boolean;
  /** Before each batch, for more work to arrive. */
  pause?(): Promise<unknown>;
  /** What was decided on a batch that failed is unsound, so everything fails from then on, until `recover`. */
  onFailure(): void;
}

interface Waiting {
  readonly work: () => Promise<unknown>;
  readonly settle: (outcome: Promise<unknown>) => void;
}

export class GroupCommit implements Store, Lock {
  readonly #options: GroupOptions;
  readonly #waiting: Waiting[] = [];
  readonly #cache = new RowCache();
  #pending = new Map<string, Value>();
  #pendingBytes = 0;
  #mustSync = false;
  /** Counts changes, so that a read which one has overtaken is not kept. */
  #changes = 0;
  /** The store of the batch that is open. */
  #open: Store | undefined;
  #batch: Promise<void> = Promise.resolve();
  #isRunning = false;
  #failure: unknown;

  constructor(options: GroupOptions) {
    this.#options = options;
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

  /** Another writer has changed the store. */
  forget(): void {
    this.#cache.clear();
    this.#changes++;
  }

  recover(): void {
    [this.#failure, this.#pending, this.#pendingBytes, this.#batch] = [undefined, new Map(), 0, Promise.resolve()];
    this.forget();
  }

  async get(keys: readonly string[]): Promise<Value[]> {
    const store = this.#reader();
    if (this.#isBypassed) return store.get(keys);
    const values = keys.map((key) => this.#known(key));
    const unknown = keys.filter((key, index) => !values[index] && !this.#knows(key));
    if (unknown.length === 0) return values;
    const changes = this.#changes;
    const found = new Map((await store.get(unknown)).map((value, index) => [unknown[index] as string, value]));
    if (changes === this.#changes) for (const [key, value] of found) this.#cache.note(key, value);
    return keys.map((key, index) => values[index] ?? found.get(key));
  }

  async has(keys: readonly string[]): Promise<boolean[]> {
    const store = this.#reader();
    if (this.#isBypassed) return store.has(keys);
    const known = keys.map((key) => (this.#knows(key) ? this.#known(key) !== undefined : undefined));
    const unknown = keys.filter((_, index) => known[index] === undefined);
    const changes = this.#changes;
    const found = unknown.length > 0 ? await store.has(unknown) : [];
    for (const [index, key] of unknown.entries())
      if (!found[index] && changes === this.#changes) this.#cache.note(key, undefined);
    let next = 0;
    return known.map((isThere) => isThere ?? (found[next++] as boolean));
  }

  async scan(range: Range): Promise<[string, Uint8Array][]> {
    const store = this.#reader();
    const listed = this.#isBypassed ? undefined : this.#cache.keysIn(range);
    if (listed?.every((key) => this.#known(key))) return listed.map((key) => [key, this.#known(key) as Uint8Array]);
    const changes = this.#changes;
    const isBypassed = this.#isBypassed;
    const [, rows] = await Promise.all([this.#drain(), store.scan(range)]);
    if (isBypassed || changes !== this.#changes) return rows;
    this.#cache.noteKeys(
      range,
      rows.map(([key]) => key),
    );
    if (this.#cache.keysIn(range)) for (const [key, value] of rows) this.#cache.note(key, value);
    return rows;
  }

  async keys(range: Range): Promise<string[]> {
    const store = this.#reader();
    const changes = this.#changes;
    const isBypassed = this.#isBypassed;
    const listed = isBypassed ? undefined : this.#cache.keysIn(range);
    if (listed) return listed;
    const [, keys] = await Promise.all([this.#drain(), store.keys(range)]);
    if (!isBypassed && changes === this.#changes) this.#cache.noteKeys(range, keys);
    return keys;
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
      this.#cache.written(key, value);
    }
    if (this.#pendingBytes > MAX_PENDING_BYTES) await this.#drain();
    return true;
  }

  async compact(): Promise<void> {}

  /** Waits for the work that has been asked for, and refuses any more. */
  async close(): Promise<void> {
    await this.hold(async () => {}).catch(() => {});
    this.#failure ??= new BothyError("busy", "The workspace has been closed.");
    await this.#options.store.close();
  }

  get #isBypassed(): boolean {
    return this.#options.isShared === true && !this.#open;
  }

  #reader(): Store {
    if (this.#failure) throw this.#failure;
    return this.#open ?? this.#options.store;
  }

  #knows(key: string): boolean {
    return this.#cache.knows(key) || this.#pending.has(key);
  }

  #known(key: string): Value {
    return this.#cache.get(key) ?? this.#pending.get(key);
  }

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
    const { pause, takeTurn, onFailure } = this.#options;
    this.#isRunning = true;
    do {
      await pause?.();
      const done: [Waiting, Promise<unknown>][] = [];
      this.#batch = Promise.resolve().then(() => takeTurn((store, isStale) => this.#work(store, isStale, done)));
      try {
        await this.#batch;
        for (const [{ settle }, outcome] of done) settle(outcome);
      } catch (error) {
        this.#failure ??= error;
        for (const { settle } of [...done.map(([each]) => each), ...this.#waiting.splice(0)])
          settle(Promise.reject(error));
        onFailure();
      }
    } while (this.#waiting.length > 0);
    this.#isRunning = false;
  }

  async #work(store: Store, isStale: boolean, done: [Waiting, Promise<unknown>][]): Promise<void> {
    if (isStale) this.forget();
    this.#mustSync = false;
    this.#open = store;
    const startMs = performance.now();
    const hasTime = (): boolean =>
      performance.now() - startMs < (done.length < SMALL_BATCH ? SMALL_BATCH_MS : BATCH_MS);
    do {
      const waiting = this.#waiting.shift() as Waiting;
      const outcome = Promise.resolve().then(waiting.work);
      done.push([waiting, outcome]);
      await outcome.catch(() => {});
    } while (this.#waiting.length > 0 && hasTime());
    this.#open = undefined;
    if (this.#failure) throw this.#failure;
    await this.#drain(store, true);
  }
}
