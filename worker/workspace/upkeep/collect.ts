// Frees the stored contents that nothing recent needs. Commits stay, so history can still be read and verified.

import { KEY, PREFIX } from "../../ledger/keys.ts";
import { rowOf } from "../../ledger/records.ts";
import type { Row } from "../../ports/store.ts";
import type { QueuedChange, SyncEntry } from "../../sync/protocol.ts";
import { SYNC } from "../../sync/replica-rows.ts";
import type { Engine } from "../engine.ts";
import type { Edit } from "../file-state.ts";
import { trackedFiles } from "../history.ts";
import { allProposals } from "../proposals.ts";
import type { Seen, Start } from "../reads.ts";
import { editsOf } from "../receipts.ts";

export interface Collected {
  readonly keepDays: number;
  /** How many stored versions of files were freed. */
  readonly freed: number;
}

const DEFAULT_KEEP_DAYS = 90;
const DAY_MS = 86_400_000;

export function digestOfChunk(key: string): string {
  return key.slice(PREFIX.blob.length, key.lastIndexOf("/"));
}

/** A download may end after the listing. Its first chunk goes too, or what is left would pass for whole. */
export async function chunkKeysOf({ records }: Engine, isMeant: (digest: string) => boolean): Promise<string[]> {
  const keys = (await records.store.keys({ prefix: PREFIX.blob })).filter((key) => isMeant(digestOfChunk(key)));
  return [...new Set(keys.flatMap((key) => [KEY.chunk(digestOfChunk(key), 0), key]))];
}

/** The keys of the identities that were kept for these contents. */
export async function identitiesOf({ records }: Engine, isMeant: (digest: string) => boolean): Promise<string[]> {
  return (await records.store.keys({ prefix: PREFIX.identities })).filter((key) => isMeant(key.split("/")[1] ?? ""));
}

async function keepDaysOf({ records }: Engine): Promise<number> {
  return (await records.get<number>(KEY.retentionDays)) ?? DEFAULT_KEEP_DAYS;
}

interface Needs {
  readonly needed: ReadonlySet<string | undefined>;
  /** The first commit whose contents are among them. */
  readonly retainedFrom: number;
}

async function needsOf(engine: Engine, keepDays: number): Promise<Needs> {
  const { records, ledger, host } = engine;
  const oldestMs = host.clock.nowMs() - keepDays * DAY_MS;
  const needed = new Set<string | undefined>();
  const need = (edits: readonly Edit[]): void => {
    for (const { before, after } of edits) needed.add(before?.digest).add(after?.digest);
  };

  let retainedFrom = (await ledger.head()) + 1;
  for await (const commit of ledger.commits()) {
    if (commit.timeMs <= oldestMs) break;
    retainedFrom = commit.number;
    need(editsOf(commit));
  }
  for await (const [, { value }] of trackedFiles(engine)) needed.add(value?.digest);
  for (const { edits } of await allProposals(engine)) need(edits);
  for (const [, { edits }] of await records.scan<QueuedChange>({ prefix: SYNC.queue })) need(edits);
  // News that was put by is not fetched a second time.
  for (const prefix of [SYNC.waiting, SYNC.blocked])
    for (const [, { state }] of await records.scan<SyncEntry>({ prefix })) needed.add(state?.digest);
  // What an old run read is still known by its digest; losing the bytes only turns a merge into a conflict.
  let isRecentRun = false;
  for (const [key, seen] of await records.scan<Seen & Start>({ prefix: PREFIX.seen })) {
    if (key.endsWith("/")) isRecentRun = seen.timeMs > oldestMs;
    else if (isRecentRun) needed.add(seen.state?.digest);
  }
  return { needed, retainedFrom };
}

/** Of these contents only, whole or not. It only deletes, which a full store still allows. */
export async function freeUnneeded(engine: Engine, digests: ReadonlySet<string>): Promise<void> {
  const { needed } = await needsOf(engine, await keepDaysOf(engine));
  const chunks = await chunkKeysOf(engine, (digest) => digests.has(digest) && !needed.has(digest));
  await engine.records.store.write(chunks.map((key): Row => [key, undefined]));
}

export async function collect(engine: Engine, wantedDays: number | undefined): Promise<Collected> {
  const { records } = engine;
  const keepDays = wantedDays ?? (await keepDaysOf(engine));
  const { needed, retainedFrom } = await needsOf(engine, keepDays);
  const chunks = await chunkKeysOf(engine, (digest) => !needed.has(digest));
  const identities = await identitiesOf(engine, (digest) => !needed.has(digest));
  engine.documents.clear();
  await records.store.write([
    rowOf(KEY.retentionDays, keepDays),
    rowOf(KEY.retainedFrom, Math.max(retainedFrom, (await records.get<number>(KEY.retainedFrom)) ?? 0)),
    ...[...chunks, ...identities].map((key): Row => [key, undefined]),
  ]);
  if (chunks.length > 0) await records.store.compact();
  return { keepDays, freed: new Set(chunks.map(digestOfChunk)).size };
}
