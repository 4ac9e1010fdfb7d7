// The feed of a real folder that a hub serves. It reads the folder, and adds nothing to the ledger.

import { randomHex } from "../core/bytes.ts";
import { Contents } from "../workspace/contents.ts";
import type { Engine } from "../workspace/engine.ts";
import type { FileState } from "../workspace/file-state.ts";
import { type Probe, sameProbe, unlessRefused } from "../workspace/files.ts";
import { IgnoredFiles } from "../workspace/ignored.ts";
import { isWithin, joinPath } from "../workspace/paths.ts";
import {
  type ContentRange,
  type Cursor,
  isSyncable,
  type News,
  PART_BYTES,
  type Pushed,
  type SyncEntry,
} from "./protocol.ts";
import type { Feed } from "./source.ts";
import { syncablePaths } from "./survey.ts";

// The copy is only for when the hub is away, so a huge folder is copied in part.
const MAX_ENTRIES = 20_000;
const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_SNAPSHOT_BYTES = 512 * 2 ** 20;
const TURN_MS = 10;

export class FolderFeed implements Feed {
  readonly #engine: Engine;
  readonly #generation = randomHex(8);
  readonly #known = new Map<string, { readonly probe: Probe; readonly state: FileState }>();
  readonly #paths = new Map<string, string>();
  #head = 0;
  #isFollowed = false;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  since(cursor?: Cursor): Promise<News> {
    return this.#inTurn(async () => {
      const now = { generation: this.#generation, head: this.#head };
      if (cursor?.generation === now.generation && cursor.head === now.head)
        return { ...now, from: now.head, entries: [] };
      this.#isFollowed = true;
      const entries: SyncEntry[] = [];
      let leftBytes = MAX_SNAPSHOT_BYTES;
      let restedMs = Date.now();
      for await (const { path } of syncablePaths(this.#engine)) {
        const entry = await this.#entryAt(path);
        leftBytes -= entry.state?.sizeBytes ?? 0;
        if (entry.state && (entries.push(entry) === MAX_ENTRIES || leftBytes < 0)) break;
        if (Date.now() - restedMs < TURN_MS) continue;
        // A folder answers without waiting, so nothing else would be served meanwhile.
        await new Promise((resume) => setTimeout(resume));
        restedMs = Date.now();
      }
      return { ...now, entries };
    });
  }

  entriesAt(paths: readonly string[]): Promise<Pick<Pushed, "generation" | "entries">> {
    return this.#inTurn(async () => ({ generation: this.#generation, entries: await this.#entriesAt(paths) }));
  }

  /** These paths may have changed. There is no news until someone has asked for a snapshot. */
  changed(paths: readonly string[]): Promise<News | undefined> {
    return this.#inTurn(async () => {
      if (!this.#isFollowed) return undefined;
      const { files, scope } = this.#engine;
      const ignored = new IgnoredFiles(files);
      const wanted = new Set<string>();
      for (const path of paths) {
        const kind = (await unlessRefused(() => files.stat(joinPath(scope, path))))?.kind;
        if (!isSyncable(path, kind) || (await ignored.groupOf(joinPath(scope, path), kind === "folder"))) continue;
        wanted.add(path);
        if (this.#known.get(path)?.state.kind !== "folder" || kind === "folder") continue;
        for (const inner of this.#known.keys()) if (isWithin(path, inner)) wanted.add(inner);
      }
      if (wanted.size === 0) return undefined;
      const from = this.#head++;
      return { generation: this.#generation, from, head: this.#head, entries: await this.#entriesAt([...wanted]) };
    });
  }

  async read({ digest, offsetBytes }: ContentRange): Promise<Uint8Array | undefined> {
    const { files, scope } = this.#engine;
    const path = this.#paths.get(digest);
    if (path === undefined || (await this.#entryAt(path)).state?.digest !== digest) return undefined;
    return files.read(joinPath(scope, path), offsetBytes, PART_BYTES);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => undefined);
    return turn;
  }

  async #entriesAt(paths: readonly string[]): Promise<SyncEntry[]> {
    const entries: SyncEntry[] = [];
    for (const path of paths) entries.push(await this.#entryAt(path));
    return entries;
  }

  async #entryAt(path: string): Promise<SyncEntry> {
    const rooted = joinPath(this.#engine.scope, path);
    const known = this.#known.get(path);
    const found = await unlessRefused(async () => {
      const probe = await this.#engine.files.stat(rooted);
      if (!probe || probe.sizeBytes > MAX_FILE_BYTES) return undefined;
      if (sameProbe(known?.probe, probe)) return known;
      return { probe, state: (await new Contents(this.#engine).capture(rooted, probe)) as FileState };
    });
    if (this.#paths.get(known?.state.digest ?? "") === path) this.#paths.delete(known?.state.digest ?? "");
    if (found) this.#known.set(path, found);
    else this.#known.delete(path);
    if (found?.state.digest) this.#paths.set(found.state.digest, path);
    return { path, version: this.#head, state: found?.state };
  }
}
