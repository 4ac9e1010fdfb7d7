// A workspace on this device that follows one on a hub. Edits land here at once, and are queued for the hub.
// All its state is in the store, so any number of tabs may drive it, and any step may be cut short and made again.

import { inParallel } from "../environments/in-parallel.ts";
import type { BlobName } from "../ledger/blobs.ts";
import { rowOf } from "../ledger/records.ts";
import type { Engine } from "../workspace/engine.ts";
import { type FileState, fileElement } from "../workspace/file-state.ts";
import { looksLike, unlessRefused } from "../workspace/files.ts";
import { follow } from "../workspace/recipes.ts";
import { type Transaction, transact } from "../workspace/transaction.ts";
import { Workspace } from "../workspace/workspace.ts";
import { collect } from "./outbox.ts";
import {
  type Cursor,
  type InlineContents,
  MAX_PUSHED_CHANGES,
  MAX_SYNCED_BYTES,
  type News,
  type PushAnswer,
  type QueuedChange,
  SMALL_SHEET_BYTES,
  type SyncEntry,
  type Upstream,
} from "./protocol.ts";
import { SYNC, type Tracked } from "./replica-rows.ts";
import { syncablePaths } from "./survey.ts";
import { take } from "./take.ts";
import { download, downloadOne, storeContents, upload } from "./transfer.ts";

/** Larger files are fetched when they are first opened, unless the person asks for all to be kept. */
const SMALL_BYTES = 256 * 1024;
const MAX_SMALL_TOTAL_BYTES = 128 * 2 ** 20;
const MAX_PUSH_BYTES = 3 * 2 ** 20;
const MAX_PUSH_EDITS = 2000;
const UPLOADS_AT_ONCE = 6;
const SCAN_PATHS = 1000;
/** The coarsest file systems keep times to two seconds. */
const COARSE_TIME_MS = 2100;

const isContent = (state: FileState | undefined): state is FileState & BlobName => state?.digest !== undefined;

export class Replica {
  readonly #engine: Engine;
  readonly #upstream: Upstream;

  constructor(workspace: Workspace, upstream: Upstream) {
    this.#engine = Workspace.engineOf(workspace);
    this.#upstream = upstream;
    this.#engine.blobs.fetchMissing = (name) => downloadOne(this.#engine, upstream, name);
  }

  /** Undefined until the hub has first been heard. */
  cursor(): Promise<Cursor | undefined> {
    return this.#engine.records.get<Cursor>(SYNC.cursor);
  }

  /** How many change sets the hub has not answered. */
  async pending(): Promise<number> {
    return (await this.#engine.records.store.keys({ prefix: SYNC.queue })).length;
  }

  async keepsAll(): Promise<boolean> {
    return this.#engine.host.folder !== undefined || (await this.#engine.records.get(SYNC.keepsAll)) === true;
  }

  async keepAll(isWanted: boolean): Promise<void> {
    await this.#engine.records.store.write([rowOf(SYNC.keepsAll, isWanted)]);
  }

  /** Queues the commits that are new, and what has changed in a real folder at or below these paths. It needs no hub. */
  async collect(suspects: readonly string[] = []): Promise<void> {
    const { records } = this.#engine;
    const paths = new Set(suspects);
    for (const path of suspects) {
      for (const key of await records.store.keys({ prefix: `${SYNC.path}${path}/` }))
        paths.add(key.slice(SYNC.path.length));
    }
    await this.#collect([...paths]);
  }

  /** Compares every file with what the hub has been told. That is how a workspace is first shared. */
  async scan(): Promise<void> {
    const { records, host } = this.#engine;
    const scannedMs = await records.get<number>(SYNC.scanned);
    if (!host.folder && scannedMs !== undefined) return this.collect();
    const tracked = await records.scan<Tracked>({ prefix: SYNC.path });
    const paths = new Set(tracked.flatMap(([key, { state }]) => (state ? key.slice(SYNC.path.length) : [])));
    for await (const { path } of syncablePaths(this.#engine)) paths.add(path);
    const startMs = host.clock.nowMs();
    const settledMs = (scannedMs ?? 0) - COARSE_TIME_MS;
    for (const [key, { state }] of tracked) {
      const path = key.slice(SYNC.path.length);
      const probe = state && (await unlessRefused(() => this.#engine.files.stat(path)));
      if (probe && looksLike(probe, state) && (probe.changedMs ?? Infinity) < settledMs) paths.delete(path);
    }
    await this.#collect([...paths]);
    await records.store.write([rowOf(SYNC.scanned, startMs)], { relaxed: true });
    // What was in the way may have gone, as when another program has closed the file.
    if (host.folder && (await this.heldBack()).length > 0)
      await transact(this.#engine, (transaction) => take(transaction, { entries: [] }));
  }

  /** The room's paths that a real folder could not take. */
  async heldBack(): Promise<string[]> {
    const { records } = this.#engine;
    const blocked = (await records.scan<SyncEntry>({ prefix: SYNC.blocked })).map(([, entry]) => entry);
    const tracked = await records.getAll<Tracked>(blocked.map(({ path }) => SYNC.path + path));
    const isHeld = ({ state }: SyncEntry, index: number): boolean =>
      !tracked[index]?.pending && (state ?? tracked[index]?.state)?.kind !== "folder";
    return blocked.filter(isHeld).map(({ path }) => path);
  }

  async pull(): Promise<void> {
    const cursor = await this.cursor();
    await this.#take(await this.#upstream.pull(cursor), cursor);
  }

  /** News may come late, twice or out of order. Where some is missing, it asks. */
  async hear(all: readonly News[]): Promise<void> {
    const cursor = await this.cursor();
    if (!cursor) return this.pull();
    const fresh: News[] = [];
    let { head } = cursor;
    for (const news of all) {
      if (news.generation !== cursor.generation || (news.from ?? Infinity) > head) return this.pull();
      if (news.head > head) fresh.push(news);
      head = Math.max(head, news.head);
    }
    const [only] = fresh;
    if (!only) return;
    const entries = fresh.flatMap((news) => news.entries);
    const contents = Object.assign({}, ...fresh.map((news) => news.contents));
    await this.#take(fresh.length === 1 ? only : { ...cursor, from: cursor.head, head, entries, contents }, cursor);
  }

  /** Sends the first of the queue. Gives the answers, or undefined when nothing waited. */
  async push(): Promise<readonly PushAnswer[] | undefined> {
    const engine = this.#engine;
    const queued = await engine.records.scan<QueuedChange>({ prefix: SYNC.queue, limit: MAX_PUSHED_CHANGES });
    if (queued.length === 0) return undefined;
    const { changes, contents } = await this.#pack(queued.map(([, change]) => change));
    const { answers, missing, entries, generation } = await this.#upstream.push({ changes, contents });
    const isKnown = generation === (await this.cursor())?.generation;
    // Until it has the hub's new snapshot, it could not tell what the answered paths should hold.
    if (!isKnown) await this.pull();
    else {
      const answered = queued.slice(0, answers.length);
      await this.#withContents({ entries }, false, async (transaction) => {
        if (generation === (await this.cursor())?.generation) await take(transaction, { entries, answered });
      });
    }
    const [stuck] = changes.slice(answers.length);
    const states = (stuck?.edits ?? []).flatMap(({ before, after }) => [before, after]).filter(isContent);
    const byDigest = new Map(states.map((state) => [state.digest, state]));
    const wanted = [...new Set(missing)].flatMap((digest) => byDigest.get(digest) ?? []);
    const isHere = await engine.blobs.has(wanted.map(({ digest }) => digest));
    const [row] = queued.slice(answers.length);
    if (row && isHere.includes(false))
      await this.#leaveOut(
        row,
        wanted.filter((_, index) => !isHere[index]),
      );
    else await inParallel(wanted, UPLOADS_AT_ONCE, (state) => upload(engine, this.#upstream, state));
    return isKnown ? answers : [];
  }

  /** Fetches the contents that should be here for working offline. */
  async fill(): Promise<void> {
    if (this.#engine.host.folder) return;
    const tracked = await this.#engine.records.scan<Tracked>({ prefix: SYNC.path });
    const all = tracked.map(([, { state }]) => state).filter(isContent);
    let leftBytes = MAX_SMALL_TOTAL_BYTES;
    const isSmall = ({ sizeBytes }: BlobName): boolean => {
      if (sizeBytes <= SMALL_BYTES) leftBytes -= sizeBytes;
      return sizeBytes <= SMALL_BYTES && leftBytes >= 0;
    };
    await download(this.#engine, this.#upstream, (await this.keepsAll()) ? all : all.filter(isSmall));
  }

  /** A version that has been purged here can never be sent, and must not hold up the queue. */
  async #leaveOut([key, change]: [string, QueuedChange], purged: readonly BlobName[]): Promise<void> {
    const { store } = this.#engine.records;
    const edits = change.edits.map((edit) =>
      purged.some(({ digest }) => digest === edit.after?.digest)
        ? { ...edit, after: edit.before, steps: undefined }
        : edit,
    );
    await store.write([rowOf(key, { ...change, edits })], { expected: [rowOf(key, change)] });
  }

  async #collect(suspects: readonly string[]): Promise<void> {
    const { files } = this.#engine;
    const paths: string[] = [];
    for (const path of suspects) {
      if (((await unlessRefused(() => files.stat(path)))?.sizeBytes ?? 0) <= MAX_SYNCED_BYTES) paths.push(path);
    }
    for (let at = 0; at === 0 || at < paths.length; at += SCAN_PATHS) {
      await transact(this.#engine, (transaction) => collect(transaction, paths.slice(at, at + SCAN_PATHS)));
    }
  }

  /** As many as fit in one request, with their small contents. */
  async #pack(queued: readonly QueuedChange[]): Promise<{ changes: QueuedChange[]; contents: InlineContents }> {
    const { blobs } = this.#engine;
    const changes: QueuedChange[] = [];
    const contents: InlineContents = {};
    let [leftBytes, leftEdits] = [MAX_PUSH_BYTES, MAX_PUSH_EDITS];
    for (const change of queued) {
      const states = change.edits.flatMap(({ before, after }) => [before, after]).filter(isContent);
      const stored = await blobs.has(states.map(({ digest }) => digest));
      const here = new Set(states.filter((_, index) => stored[index]).map(({ digest }) => digest));
      changes.push({
        ...change,
        edits: change.edits.map((edit) => ({ ...edit, hasBase: here.has(edit.before?.digest ?? "") })),
      });
      for (const { after, steps } of change.edits) {
        if (!isContent(after) || !here.has(after.digest) || after.digest in contents) continue;
        if (after.sizeBytes > Math.min(steps ? SMALL_SHEET_BYTES : SMALL_BYTES, leftBytes)) continue;
        contents[after.digest] = await blobs.read(after, 0, after.sizeBytes);
        leftBytes -= after.sizeBytes;
      }
      leftEdits -= change.edits.length;
      if (leftBytes < MAX_PUSH_BYTES / 2 || leftEdits <= 0) break;
    }
    return { changes, contents };
  }

  /** Does the work once what the entries need is here. Their recipes and contents mostly give that, in the same turn. */
  async #withContents(
    { entries, contents = {} }: Pick<News, "entries" | "contents">,
    isFirst: boolean,
    work: (transaction: Transaction) => Promise<void>,
  ): Promise<void> {
    const engine = this.#engine;
    const workIfReady = async (transaction: Transaction): Promise<BlobName[]> => {
      const names = await this.#lackingFor(entries, isFirst);
      if (names.length === 0) await work(transaction);
      return names;
    };
    let lacking = await transact(engine, async (transaction) => {
      for (const { path, recipes = [] } of entries) {
        for (const recipe of recipes) {
          if ((await engine.blobs.has([recipe.digest]))[0]) continue;
          const [current] = await engine.ledger.elements<FileState>([fileElement(path)]);
          await follow(transaction, path, recipe, current?.value);
        }
      }
      await storeContents(engine, contents);
      return workIfReady(transaction);
    });
    if (lacking.length === 0) return;
    await download(engine, this.#upstream, lacking);
    // Nothing needed them yet, so `gc` may have freed some. No request is made under the lock, which edits wait for.
    lacking = await transact(engine, workIfReady);
    if (lacking.length === 0) return;
    await download(engine, this.#upstream, lacking);
    await transact(engine, work);
  }

  /** A file that has been opened here stays current. */
  async #lackingFor(entries: readonly SyncEntry[], isFirst: boolean): Promise<BlobName[]> {
    const { records, blobs } = this.#engine;
    const tracked = await records.getAll<Tracked>(entries.map(({ path }) => SYNC.path + path));
    const keepsAll = await this.keepsAll();
    const hadBefore = keepsAll ? [] : await blobs.has(tracked.map((each) => each?.state?.digest ?? ""));
    const wanted = entries.flatMap(({ state }, index) =>
      isContent(state) &&
      state.digest !== tracked[index]?.state?.digest &&
      (keepsAll || hadBefore[index] || (!isFirst && state.sizeBytes <= SMALL_BYTES))
        ? state
        : [],
    );
    const isHere = await blobs.has(wanted.map(({ digest }) => digest));
    return wanted.filter((_, index) => !isHere[index]);
  }

  async #take(news: News, asked: Cursor | undefined): Promise<void> {
    const { generation, head, from, author, reason } = news;
    if (from === head && asked?.head === head) return;
    await this.#withContents(news, from === undefined, async (transaction) => {
      const now = await this.cursor();
      const isNewGeneration = now?.generation !== generation;
      // Another tab has got further meanwhile.
      if (isNewGeneration ? now?.generation !== asked?.generation : now.head > head) return;
      const entries = from === undefined ? await this.#withRemovals(news) : news.entries;
      await take(transaction, { entries, author, reason, isNewGeneration, cursor: { generation, head } });
    });
  }

  /** A snapshot names only what exists. */
  async #withRemovals({ entries, head }: News): Promise<SyncEntry[]> {
    const there = new Set(entries.map(({ path }) => path));
    const tracked = await this.#engine.records.store.keys({ prefix: SYNC.path });
    const gone = tracked.map((key) => key.slice(SYNC.path.length)).filter((path) => !there.has(path));
    return [...entries, ...gone.map((path) => ({ path, version: head }))];
  }
}
