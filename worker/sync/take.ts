// Takes what the hub has into a replica. A path with changes of this device's own waits until those are answered.

import { BothyError } from "../errors.ts";
import { rowOf } from "../ledger/records.ts";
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

/** One file that a real folder cannot take must not hold up all the others. */
async function canWrite({ engine: { host }, contents }: Transaction, { path, state }: SyncEntry): Promise<boolean> {
  const { folder } = host;
  if (!folder) return true;
  try {
    for (let at = path; at !== "" && (at === path || !(await folder.stat(at))); at = parentOf(at)) {
      const above = (await folder.stat(parentOf(at)))?.kind === "folder" ? parentOf(at) : "";
      await folder.checkWritable(at, above, at === path ? state?.target : undefined);
    }
  } catch (error) {
    if (isHostsRefusal(error)) return false;
    throw error;
  }
  return !state || contents.has(state);
}

export async function take(transaction: Transaction, arrived: Arrived): Promise<void> {
  const { engine } = transaction;
  const { records } = engine;
  const { answered = [], cursor, isNewGeneration } = arrived;
  const waiting = (await records.scan<SyncEntry>({ prefix: SYNC.waiting })).map(([, entry]) => entry);
  const entries = new Map(isNewGeneration ? [] : waiting.map((entry) => [entry.path, entry]));
  for (const entry of arrived.entries) {
    const isWanted = isSyncable(checkPath(entry.path), entry.state?.kind ?? "folder");
    if (isWanted && entry.version >= (entries.get(entry.path)?.version ?? 0)) entries.set(entry.path, entry);
  }
  const currents = await collect(transaction, [...entries.keys()]);

  const paths = [
    ...new Set([...entries.keys(), ...answered.flatMap(([, { edits }]) => edits.map(({ path }) => path))]),
  ];
  const stored = await records.getAll<Tracked>(paths.map((path) => SYNC.path + path));
  const ids = new Set(answered.map(([, { id }]) => id));
  const tracked = new Map<string, Tracked>();
  for (const [index, path] of paths.entries()) {
    const { state, version = 0, pending } = stored[index] ?? {};
    tracked.set(path, {
      state,
      version: isNewGeneration ? 0 : version,
      pending: ids.has(pending ?? "") ? undefined : pending,
    });
  }

  const due: SyncEntry[] = [];
  const later: SyncEntry[] = [];
  const edits: Rebased[] = [];
  for (const entry of entries.values()) {
    const { path, version, state } = entry;
    const [own, current] = [tracked.get(path) as Tracked, currents.get(path)];
    if (version < own.version) continue;
    if (own.pending || !current) later.push(entry);
    else if (sameState(current.state, state)) due.push(entry);
    else if (await isOwnAlone(transaction, entry, current, own)) continue;
    else if (!(await canWrite(transaction, entry))) later.push(entry);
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
    ...waiting.map(({ path }): Row => [SYNC.waiting + path, undefined]),
    ...later.map((entry) => rowOf(SYNC.waiting + entry.path, { ...entry, recipes: undefined })),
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
