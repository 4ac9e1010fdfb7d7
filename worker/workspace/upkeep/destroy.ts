// Works out what a purge or an erasure would destroy, so that a person can confirm exactly that.

import { randomHex, toBytes } from "../../core/bytes.ts";
import { eraseBody } from "../../core/gates.ts";
import { strictStringify } from "../../core/json.ts";
import { BothyError } from "../../errors.ts";
import type { Author, Commit, Operation } from "../../ledger/change-set.ts";
import { KEY, PREFIX } from "../../ledger/keys.ts";
import { rowOf, rowsIn } from "../../ledger/records.ts";
import type { Row } from "../../ports/store.ts";
import type { Engine } from "../engine.ts";
import { type Edit, type FileState, partOfElement, pathOfElement } from "../file-state.ts";
import { trackedFiles } from "../history.ts";
import { isWithin, relativeTo } from "../paths.ts";
import { allProposals, proposalRows } from "../proposals.ts";
import type { Seen } from "../reads.ts";
import { editsOf } from "../receipts.ts";
import type { Transaction } from "../transaction.ts";
import { chunkKeysOf, digestOfChunk, identitiesOf } from "./collect.ts";

export interface Doomed {
  /** How many of each would be destroyed, or have something taken out of them. */
  readonly versions: number;
  readonly commits: number;
  readonly proposals: number;
  readonly conversations: number;
  /** Files that still hold one of the versions, which therefore stays. */
  readonly stillHeldBy: readonly string[];
  /** Confirms exactly this. */
  readonly code: string;
}

export interface Destruction {
  readonly doomed: Doomed;
  destroy(): Promise<void>;
}

function codeFor({ core }: Engine, state: unknown): string {
  return core.digestJson("bothy/destruction", strictStringify(state), { maxNodes: 50_000_000 }).slice(0, 12);
}

function deleting(keys: readonly string[]): Row[] {
  return keys.map((key) => [key, undefined]);
}

export async function planErasure(transaction: Transaction): Promise<Destruction> {
  const { engine } = transaction;
  const { records, ledger, host } = engine;
  const keys = (await records.store.keys({ prefix: "" })).filter((key) => key !== KEY.format);
  const proposals = (await allProposals(engine)).map(({ id, edits }) => [id, edits]);
  const logs = await records.scan({ prefix: PREFIX.logName });
  const commits = await ledger.head();
  const versions = new Set(keys.filter((key) => key.startsWith(PREFIX.blob)).map(digestOfChunk)).size;
  const conversations = logs.filter(([key]) => key.startsWith(KEY.logName("run/"))).length;
  const code = codeFor(engine, [await ledger.commit(commits), proposals, logs]);
  return {
    doomed: { versions, commits, proposals: proposals.length, conversations, stillHeldBy: [], code },
    destroy: async () => {
      await transaction.write([...deleting(keys), rowOf(KEY.generation, randomHex(8))]);
      engine.documents.clear();
      await host.forget?.();
    },
  };
}

/** Every content and file id that has been at or under the path, also under earlier names. */
async function pastOf(engine: Engine, path: string): Promise<{ digests: Set<string | undefined>; ids: Set<string> }> {
  const digests = new Set<string | undefined>();
  const ids = new Set<string>();
  const earlierNames = new Set<string>();
  const note = (edit: Edit): void => {
    if (!isWithin(path, edit.path) && !earlierNames.has(edit.path)) return;
    for (const state of [edit.before, edit.after]) {
      digests.add(state?.digest);
      if (state) ids.add(state.id ?? edit.path);
    }
  };
  for (const { edits } of await allProposals(engine)) edits.forEach(note);
  for (const [key, { state }] of await engine.records.scan<Seen>({ prefix: PREFIX.seen })) {
    note({ path: key.slice(key.indexOf("/", PREFIX.seen.length) + 1), after: state });
  }
  for await (const commit of engine.ledger.commits()) {
    const edits = editsOf(commit);
    for (const edit of edits) {
      if (edit.from !== undefined && (isWithin(path, edit.path) || earlierNames.has(edit.path)))
        earlierNames.add(edit.from);
    }
    edits.forEach(note);
  }
  digests.delete(undefined);
  return { digests, ids };
}

export async function planPurge(transaction: Transaction, path: string, author: Author): Promise<Destruction> {
  const { engine } = transaction;
  const { records, ledger, core, scope } = engine;
  const { digests, ids } = await pastOf(engine, path);
  if (ids.size === 0)
    throw new BothyError("not-in-history", `The history holds nothing of ${relativeTo(scope, path)}.`);
  const held: [string, FileState][] = [];
  for await (const [file, { value }] of trackedFiles(engine))
    if (value && digests.has(value.digest)) held.push([file, value]);
  for (const [, { digest }] of held) digests.delete(digest);

  const isDoomed = (state: unknown): boolean => digests.has((state as FileState | undefined)?.digest);
  const redacted = async (operation: Operation, { number }: Commit): Promise<Operation> => {
    const { element, before, after } = operation;
    if (pathOfElement(element) !== undefined) {
      if (!isDoomed(before) && !isDoomed(after)) return operation;
      return {
        ...operation,
        before: isDoomed(before) ? undefined : before,
        after: isDoomed(after) ? undefined : after,
        purged: true,
      };
    }
    if (!ids.has(partOfElement(element)?.fileId ?? "")) return operation;
    const isCurrent = (await ledger.elements([element]))[0]?.version === number;
    if (before === undefined && (isCurrent || after === undefined)) return operation;
    return { ...operation, before: undefined, after: isCurrent ? after : undefined, evidence: undefined, purged: true };
  };

  const rows: Row[] = [];
  const erases: Record<number, string> = {};
  for await (const [key, record] of rowsIn(records.store, { prefix: PREFIX.commit })) {
    const commit = ledger.parseCommit(key, record);
    const operations = await Promise.all(commit.operations.map((operation) => redacted(operation, commit)));
    if (operations.every((operation, index) => operation === commit.operations[index])) continue;
    // The reason may be the very command that wrote the content.
    const { number, timeMs: _timeMs, ...changeSet } = commit;
    const body = toBytes(strictStringify({ ...changeSet, reason: "(purged)", operations }));
    erases[number] = core.sha256(body);
    rows.push([key, eraseBody(record, body)]);
  }
  const proposals = (await allProposals(engine)).flatMap((proposal) => {
    const edits = proposal.edits.filter(({ before, after }) => !isDoomed(before) && !isDoomed(after));
    return edits.length < proposal.edits.length ? [{ ...proposal, reason: "(purged)", edits }] : [];
  });
  const seen = (await records.scan<Seen>({ prefix: PREFIX.seen })).filter(([, { state }]) => isDoomed(state));
  const chunks = await chunkKeysOf(engine, (digest) => digests.has(digest));
  const backups = await records.store.keys({ prefix: PREFIX.backup });

  const doomed: Doomed = {
    versions: digests.size,
    commits: rows.length,
    proposals: proposals.length,
    conversations: 0,
    stillHeldBy: held.map(([file]) => relativeTo(scope, file)),
    code: codeFor(engine, [[...digests], erases, proposals.map(({ id }) => id)]),
  };
  const destroy = async (): Promise<void> => {
    engine.documents.clear();
    const removed = deleting([
      ...chunks,
      ...backups,
      ...(await identitiesOf(engine, (digest) => digests.has(digest))),
      ...seen.map(([key]) => key),
    ]);
    const reason = `Purge the past versions of ${relativeTo(scope, path) || "every file"}`;
    const alongside = async (): Promise<Row[]> => [...rows, ...proposals.flatMap(proposalRows), ...removed];
    await transaction.commit(
      [],
      { author, reason, via: "purge", erases, standing: { mayWrite: true }, alongside },
      false,
    );
  };
  return { doomed, destroy };
}
