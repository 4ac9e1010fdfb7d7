// Turns what has changed on this device into queued change sets. The ledger has them first, so none can be lost.

import { randomHex } from "../core/bytes.ts";
import type { Commit } from "../ledger/change-set.ts";
import { rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import { type Edit, type FileState, partOfElement, sameState } from "../workspace/file-state.ts";
import { unlessRefused } from "../workspace/files.ts";
import { editsOf } from "../workspace/receipts.ts";
import type { Current, Transaction } from "../workspace/transaction.ts";
import { isSyncable, MAX_SYNCED_BYTES, portable, type QueuedEdit } from "./protocol.ts";
import { type Progress, queueKey, SYNC, type Tracked } from "./replica-rows.ts";

const MAX_REASON_CHARACTERS = 10_000;
const MAX_PATH_CHARACTERS = 2048;
/** More new files than this go in groups, and not each in a change set of its own. */
const FEW_ADDITIONS = 20;
const GROUP_EDITS = 1000;
/** Its small contents then fit in the push itself. */
const GROUP_BYTES = 2 ** 20;

type Meant = Pick<Edit, "path" | "after" | "from" | "evidence">;

function evidenceIn({ operations }: Commit, { path, after }: Edit): Edit["evidence"] {
  const notes = operations.flatMap(({ element, evidence }) => {
    const named = partOfElement(element);
    return evidence && named?.fileId === (after?.id ?? path)
      ? [[named.part, evidence.slice(0, MAX_REASON_CHARACTERS).toWellFormed()]]
      : [];
  });
  return notes.length > 0 ? Object.fromEntries(notes) : undefined;
}

class Collector {
  readonly rows: Row[] = [];
  readonly #transaction: Transaction;
  readonly #tracked = new Map<string, Tracked | undefined>();
  progress: Progress;

  constructor(transaction: Transaction, progress: Progress) {
    this.#transaction = transaction;
    this.progress = progress;
  }

  /** Each is based on what the hub was last told of its path. Those that sync does not carry are left out. */
  async editsFor(meant: readonly Meant[]): Promise<QueuedEdit[]> {
    const { engine, ignored } = this.#transaction;
    const unread = meant.map(({ path }) => path).filter((path) => !this.#tracked.has(path));
    const found = await engine.records.getAll<Tracked>(unread.map((path) => SYNC.path + path));
    for (const [index, path] of unread.entries()) this.#tracked.set(path, found[index]);
    const edits: QueuedEdit[] = [];
    for (const { path, after, from, evidence } of meant) {
      const { state: before, version = 0, pending } = this.#tracked.get(path) ?? {};
      if (sameState(before, after) || !isSyncable(path, (after ?? before)?.kind)) continue;
      if ((after?.sizeBytes ?? 0) > MAX_SYNCED_BYTES || path.length > MAX_PATH_CHARACTERS) continue;
      if (!before && (await ignored.groupOf(path, after?.kind === "folder"))) continue;
      const recipe = engine.recipes.get(after?.digest ?? "");
      const steps = recipe?.base.digest === before?.digest ? recipe?.steps : undefined;
      edits.push({ path, steps, before, after: portable(after), from, evidence, asOf: version, follows: pending });
    }
    return edits;
  }

  /** Where the edits may be of any kind, one that conflicts must not hold up the rest. */
  queueApart(edits: readonly QueuedEdit[], reason: string): void {
    const isAddition = ({ before }: QueuedEdit): boolean => !before;
    const additions = edits.filter(isAddition);
    const size = additions.length > FEW_ADDITIONS ? GROUP_EDITS : 1;
    const others = edits.filter((edit) => !isAddition(edit));
    // A folder goes after what it held, and what takes its place after that.
    for (const edit of others.sort((a, b) => (a.path < b.path ? 1 : -1))) this.queue([edit], reason);
    additions.sort((a, b) => (a.path < b.path ? -1 : 1));
    let [group, sizeBytes]: [QueuedEdit[], number] = [[], 0];
    for (const edit of additions) {
      sizeBytes += edit.after?.sizeBytes ?? 0;
      if (group.push(edit) < size && sizeBytes < GROUP_BYTES && edit !== additions.at(-1)) continue;
      this.queue(group, reason);
      [group, sizeBytes] = [[], 0];
    }
  }

  queue(edits: readonly QueuedEdit[], reason: string, name = randomHex(8)): void {
    if (edits.length === 0) return;
    const id = `${this.progress.replica}-${name}`;
    const paths = new Set(edits.map(({ path }) => path));
    const whole = edits.map((edit) => (paths.has(edit.from ?? "") ? edit : { ...edit, from: undefined }));
    this.progress = { ...this.progress, queued: this.progress.queued + 1 };
    const change = { id, reason: reason.slice(0, MAX_REASON_CHARACTERS).toWellFormed(), edits: whole };
    this.rows.push(rowOf(queueKey(this.progress.queued), change));
    for (const { path, after, asOf = 0 } of edits) {
      const tracked = { state: after, version: asOf, pending: id };
      this.#tracked.set(path, tracked);
      this.rows.push(rowOf(SYNC.path + path, tracked));
    }
  }
}

/** A file that may not be read is left out. */
async function observeEach(transaction: Transaction, paths: readonly string[]): Promise<Map<string, Current>> {
  const all = await unlessRefused(() => transaction.observe(paths));
  if (all) return all;
  const each = new Map<string, Current>();
  for (const path of paths)
    for (const pair of (await unlessRefused(() => transaction.observe([path]))) ?? []) each.set(...pair);
  return each;
}

/** Queues the new commits, and whatever else differs at these paths. Gives what is at them now. */
export async function collect(transaction: Transaction, suspects: readonly string[]): Promise<Map<string, Current>> {
  const { engine, contents } = transaction;
  const { records, ledger } = engine;
  const currents = await observeEach(transaction, suspects);
  const [stored, head] = await Promise.all([records.get<Progress>(SYNC.progress), ledger.head()]);
  // The history from before a workspace was shared stays on its device.
  const collector = new Collector(transaction, stored ?? { replica: randomHex(8), collected: head, queued: 0 });
  for (let number = collector.progress.collected + 1; number <= head; number++) {
    const commit = (await ledger.commit(number)) as Commit;
    if (commit.via === "sync" || commit.via === "purge") continue;
    const meant = editsOf(commit).filter(({ purged }) => !purged);
    const edits = await collector.editsFor(meant.map((edit) => ({ ...edit, evidence: evidenceIn(commit, edit) })));
    if (commit.author.kind === "outside") collector.queueApart(edits, commit.reason);
    else collector.queue(edits, commit.reason, String(number));
  }
  const unseen = await collector.editsFor(Array.from(currents, ([path, { state }]) => ({ path, after: state })));
  await contents.keep(unseen.map(({ after }): FileState | undefined => after));
  collector.queueApart(unseen, engine.host.folder ? "Changed outside Bothy" : "Shared with the room");
  if (collector.rows.length > 0 || stored?.collected !== head) {
    const progress = rowOf(SYNC.progress, { ...collector.progress, collected: head });
    // A commit's change set comes out the same if it has to be made again. Any other must not be forgotten once sent.
    await records.store.write([...collector.rows, progress], {
      relaxed: stored !== undefined && unseen.length === 0 && !engine.host.folder,
    });
  }
  return currents;
}
