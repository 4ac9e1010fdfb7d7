// Takes what the hub has into a replica. A path with changes of this device's own waits until those are answered.

import { BothyError } from "../errors.ts";
import { type Records, rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import { OUTSIDE } from "../workspace/engine.ts";
import { sameState } from "../workspace/file-state.ts";
import { fitToTree } from "../workspace/fit.ts";
import type { Rebased } from "../workspace/operations.ts";
import { checkPath, parentOf } from "../workspace/paths.ts";
import { type Current, refusalMessage, type Transaction } from "../workspace/transaction.ts";
import { collect } from "./outbox.ts";
import {
  type Cursor,
  isHostsRefusal,
  isSyncable,
  type News,
  portable,
  type QueuedChange,
  type SyncEntry,
} from "./protocol.ts";
import { type Progress, SYNC, type Tracked } from "./replica-rows.ts";

export interface Arrived extends Pick<News, "entries" | "author" | "reason"> {
  /** The queued change sets that the hub has answered, by key. */
  readonly answered?: readonly (readonly [key: string, change: QueuedChange])[];
  readonly cursor?: Cursor;
  /** No version that is known here can be compared with these. */
  readonly isNewGeneration?: boolean;
}

interface Gathered {
  readonly entries: readonly SyncEntry[];
  readonly usedKeys: readonly string[];
}

/** What is here and was not queued is ignored or too large. So is a new path that a real folder ignores. */
async function isOwnAlone(
  { engine, ignored }: Transaction,
  { path, state }: SyncEntry,
  current: Current,
  own: Tracked,
): Promise<boolean> {
  if (!sameState(current.state, own.state)) return true;
  return Boolean(engine.host.folder && !own.state && (await ignored.groupOf(path, state?.kind === "folder")));
}

/** One file that a real folder cannot take must not hold up all the others. What is learnt of their folders is kept. */
function writingTest({ engine: { host }, contents }: Transaction): (entry: SyncEntry) => Promise<boolean> {
  const { folder } = host;
  if (!folder) return async () => true;
  /** Of each folder, the one whose rights decide what may be put in it. */
  const deciding = new Map<string, Promise<string>>();
  const check = async (path: string, linkTarget?: string): Promise<void> => {
    const parent = parentOf(path);
    if (!deciding.has(parent)) deciding.set(parent, decidingFor(parent));
    await folder.checkWritable(path, (await deciding.get(parent)) as string, linkTarget);
  };
  const decidingFor = async (path: string): Promise<string> => {
    const kind = (await folder.stat(path))?.kind;
    if (!kind && path !== "") await check(path);
    return kind === "folder" ? path : "";
  };
  return async ({ path, state }) => {
    try {
      await check(path, state?.target);
    } catch (error) {
      if (isHostsRefusal(error)) return false;
      throw error;
    }
    return !state || contents.has(state);
  };
}

/** The newest entry for each path that this arrival bears on, and the keys of those that had been put by. */
async function entriesFor(records: Records, arrived: Arrived, answeredPaths: readonly string[]): Promise<Gathered> {
  const keys = arrived.isNewGeneration
    ? await records.store.keys({ prefix: SYNC.waiting })
    : [...answeredPaths, ...arrived.entries.map(({ path }) => path)].map((path) => SYNC.waiting + path);
  const waiting = await records.getAll<SyncEntry>(keys);
  const putBy = [
    ...(await records.scan<SyncEntry>({ prefix: SYNC.blocked })),
    ...waiting.flatMap((entry, index) => (entry ? [[keys[index] as string, entry] as const] : [])),
  ];
  const entries = new Map(arrived.isNewGeneration ? [] : putBy.map(([, entry]) => [entry.path, entry]));
  for (const entry of arrived.entries) {
    const isWanted = isSyncable(checkPath(entry.path), entry.state?.kind ?? "folder");
    if (isWanted && entry.version >= (entries.get(entry.path)?.version ?? 0)) entries.set(entry.path, entry);
  }
  return { entries: [...entries.values()], usedKeys: putBy.map(([key]) => key) };
}

/** What is known of each path, once the arrival's answers count. */
async function trackedAt(records: Records, arrived: Arrived, paths: readonly string[]): Promise<Map<string, Tracked>> {
  const stored = await records.getAll<Tracked>(paths.map((path) => SYNC.path + path));
  const answeredIds = new Set(arrived.answered?.map(([, { id }]) => id));
  const tracked = new Map<string, Tracked>();
  for (const [index, path] of paths.entries()) {
    const { state, version = 0, pending } = stored[index] ?? {};
    tracked.set(path, {
      state,
      version: arrived.isNewGeneration ? 0 : version,
      pending: answeredIds.has(pending ?? "") ? undefined : pending,
    });
  }
  return tracked;
}

/** Such as the news of this device's own change set, after its answer. */
function isTaken({ version, state }: SyncEntry, own: Tracked): boolean {
  return version < own.version || (version === own.version && !own.pending && sameState(state, own.state));
}

export async function take(transaction: Transaction, arrived: Arrived): Promise<void> {
  const { engine } = transaction;
  const { records } = engine;
  const { answered = [], cursor } = arrived;
  const answeredPaths = answered.flatMap(([, { edits }]) => edits.map(({ path }) => path));
  const { entries, usedKeys } = await entriesFor(records, arrived, answeredPaths);
  const paths = [...new Set([...answeredPaths, ...entries.map(({ path }) => path)])];
  // Looking at a file means hashing it, so only those that may be written are looked at. That may queue more.
  const before = await trackedAt(records, arrived, paths);
  const mayBeWritten = (entry: SyncEntry): boolean => {
    const own = before.get(entry.path) as Tracked;
    return !own.pending && !isTaken(entry, own);
  };
  const currents = await collect(
    transaction,
    entries.filter(mayBeWritten).map(({ path }) => path),
  );
  const tracked = await trackedAt(records, arrived, paths);

  const canWrite = writingTest(transaction);
  const due: SyncEntry[] = [];
  const later: SyncEntry[] = [];
  const edits: Rebased[] = [];
  for (const entry of entries) {
    const { path, state } = entry;
    const [own, current] = [tracked.get(path) as Tracked, currents.get(path)];
    if (isTaken(entry, own)) continue;
    if (own.pending || !current) later.push(entry);
    else if (sameState(current.state, state)) due.push(entry);
    else if (await isOwnAlone(transaction, entry, current, own)) continue;
    else if (!(await canWrite(entry))) later.push(entry);
    else {
      due.push(entry);
      edits.push({ path, version: current.version, before: current.state, after: state });
    }
  }
  const fitted = await fitToTree(transaction, engine.files, edits);
  const outcome = new Map(edits.map(({ path, before }) => [path, before]));
  for (const { path, after } of fitted.edits) outcome.set(path, after);
  for (const entry of due) {
    const { path, version } = entry;
    const state = outcome.has(path) ? portable(outcome.get(path)) : entry.state;
    // A folder that still holds something stays for now.
    if (sameState(state, entry.state)) tracked.set(path, { state, version });
    else later.push(entry);
  }

  const rows: Row[] = [
    ...answered.map(([key]): Row => [key, undefined]),
    ...usedKeys.map((key): Row => [key, undefined]),
    ...later.map((entry) => {
      const prefix = tracked.get(entry.path)?.pending ? SYNC.waiting : SYNC.blocked;
      return rowOf(prefix + entry.path, { ...entry, recipes: undefined });
    }),
    ...Array.from(tracked, ([path, each]) => rowOf(SYNC.path + path, each)),
    ...(cursor ? [rowOf(SYNC.cursor, cursor)] : []),
  ];
  // Were these lost, the hub would be asked again and would say the same.
  if (fitted.edits.length === 0) return void (await records.store.write(rows, { relaxed: true }));
  const author = arrived.author ? { kind: arrived.author.kind, name: arrived.author.name } : OUTSIDE;
  const answer = await transaction.commit(fitted.edits, {
    author,
    reason: arrived.reason ?? "Changed in the room",
    via: "sync",
    standing: { mayWrite: true, hasHappened: true },
    // Nothing of it is for the hub, so the outbox need not look at it.
    alongside: async (collected) => [
      ...rows,
      rowOf(SYNC.progress, { ...(await records.get<Progress>(SYNC.progress)), collected }),
    ],
  });
  if (!answer.ok) throw new BothyError("busy", refusalMessage(answer, author));
}
