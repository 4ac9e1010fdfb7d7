// What one view has read, which is what its writes are based on.

import type { BlobName } from "../ledger/blobs.ts";
import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import type { Awaitable } from "../ports/tree.ts";
import { Contents } from "./contents.ts";
import type { Engine } from "./engine.ts";
import type { FileState } from "./file-state.ts";
import { andThen, type Files, type Probe } from "./files.ts";

/** A file is known again by its state, else by its bytes, else by its probe. With neither, it was absent. */
export interface Seen {
  /** The ledger's head at the time. */
  readonly asOf: number;
  readonly state?: FileState;
  readonly bytes?: Uint8Array;
  readonly probe?: Probe;
}

/** The base of a write to a file that was never read. */
export interface Start {
  readonly head: number;
  readonly timeMs: number;
}

// A stale write can be merged only if its base was kept. These bound what is kept; past them it is a conflict.
const MAX_KEPT_FILE_BYTES = 4 * 2 ** 20;
const MAX_KEPT_BYTES = 48 * 2 ** 20;

/** Whether the file could change again without its time of change moving on. Some file systems count in seconds. */
function isRecent({ changedMs }: Probe, nowMs: number): boolean {
  return changedMs !== undefined && nowMs - changedMs < (changedMs % 1000 === 0 ? 2100 : 30);
}

export class Reads {
  readonly #engine: Engine;
  /** A run's reads are stored, so that it can be resumed. */
  readonly #run: string | undefined;
  readonly #seen = new Map<string, Seen>();
  /** Paths where a write was refused as stale. The next read of any kind replaces what was seen. */
  readonly #stale = new Set<string>();
  #keptBytes = 0;

  constructor(engine: Engine, run?: string) {
    this.#engine = engine;
    this.#run = run;
  }

  /** Loads what the run read before, and gives its first start if it has had one. */
  async resume(start: Start): Promise<Start | undefined> {
    if (this.#run === undefined) return undefined;
    const { records } = this.#engine;
    const prefix = KEY.seen(this.#run);
    // The start is kept under the root's path, which is never read as a file.
    const [first, ...rows] = await records.scan<Seen>({ prefix });
    if (!first) await records.store.write([rowOf(prefix, start)], { relaxed: true });
    for (const [key, seen] of rows) this.#seen.set(key.slice(prefix.length), seen);
    return first?.[1] as Start | undefined;
  }

  get(path: string): Seen | undefined {
    return this.#seen.get(path);
  }

  isOpenTo(path: string): boolean {
    return !this.#seen.has(path) || this.#stale.has(path);
  }

  isStale(path: string): boolean {
    return this.#stale.has(path);
  }

  markStale(path: string): void {
    this.#stale.add(path);
  }

  set(path: string, seen: Seen): void {
    this.#keptBytes -= this.#seen.get(path)?.bytes?.length ?? 0;
    const sizeBytes = seen.bytes?.length ?? 0;
    const fits = this.#keptBytes + sizeBytes <= MAX_KEPT_BYTES;
    if (fits) this.#keptBytes += sizeBytes;
    this.#seen.set(path, fits ? seen : { ...seen, bytes: undefined });
    this.#stale.delete(path);
  }

  rowsFor(path: string, { asOf, state, probe }: Seen): Row[] {
    return this.#run === undefined ? [] : [rowOf(KEY.seen(this.#run, path), { asOf, state, probe })];
  }

  /** Reads a range and notes the file as seen. It hashes only where a probe could not tell the file again. */
  read(files: Files, path: string, asOf: number, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array> {
    return andThen(files.stat(path), (probe) => {
      if (probe?.kind !== "file") return files.read(path, offsetBytes, lengthBytes);
      const needsState = this.#run !== undefined || isRecent(probe, this.#engine.host.clock.nowMs());
      const hasRoom = needsState || this.#keptBytes + probe.sizeBytes <= MAX_KEPT_BYTES;
      const seen: Seen = { asOf, probe, state: probe.state };
      if (probe.state || probe.sizeBytes > MAX_KEPT_FILE_BYTES || !hasRoom) {
        // Stored content is read by its digest, so it is the very version that was noted.
        const stored = probe.state as BlobName | undefined;
        return andThen(this.#note(path, seen, needsState), () =>
          stored
            ? this.#engine.blobs.read(stored, offsetBytes, lengthBytes)
            : files.read(path, offsetBytes, lengthBytes),
        );
      }
      return andThen(files.read(path, 0, probe.sizeBytes + 1), (bytes) => {
        if (bytes.length > probe.sizeBytes) return this.#readGrowing(files, path, seen, offsetBytes, lengthBytes);
        const range = new Uint8Array(bytes.subarray(offsetBytes, offsetBytes + lengthBytes));
        return andThen(this.#note(path, { ...seen, bytes }, needsState), () => range);
      });
    });
  }

  /** The probe is already out of date, so a write based on it will be a conflict. */
  #readGrowing(files: Files, path: string, seen: Seen, ...range: [number, number]): Awaitable<Uint8Array> {
    this.set(path, seen);
    return files.read(path, ...range);
  }

  #note(path: string, seen: Seen, needsState: boolean): Awaitable<void> {
    return needsState ? this.#noteState(path, seen) : this.set(path, seen);
  }

  async #noteState(path: string, { asOf, probe, bytes }: Seen): Promise<void> {
    const contents = new Contents(this.#engine);
    const state = await (bytes ? contents.hold(path, bytes, probe as Probe) : contents.capture(path, probe));
    const seen = { asOf, probe, state, bytes };
    this.set(path, seen);
    if (this.#run === undefined) return;
    if (bytes) await contents.keep([state]);
    await this.#engine.records.store.write(this.rowsFor(path, seen), { relaxed: true });
  }
}
