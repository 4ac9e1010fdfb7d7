// Where a run stood at one moment, and the way back there: its commits, its proposals, and what it had read.

import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import type { Engine } from "./engine.ts";
import { notable, sameState } from "./file-state.ts";
import { commitsOf } from "./history.ts";
import { relativeTo } from "./paths.ts";
import { allProposals, type Proposal, proposalRows } from "./proposals.ts";
import { undoneBy } from "./receipts.ts";
import { type Transaction, transact } from "./transaction.ts";
import { NOT_KEPT, type Undone, undoCommits } from "./undo.ts";

export interface Checkpoint {
  readonly head: number;
  readonly proposals: readonly Proposal[];
  /** The store's rows for what the run had read, each without the run's prefix. */
  readonly seen: readonly (readonly [path: string, seen: unknown])[];
}

export type Returned = Pick<Undone, "reversed" | "left">;

const proposalsOf = async (engine: Engine, run: string): Promise<Proposal[]> =>
  (await allProposals(engine)).filter(({ author }) => author.run === run);

export async function checkpointOf(engine: Engine, run: string): Promise<Checkpoint> {
  const prefix = KEY.seen(run);
  const rows = await engine.records.scan({ prefix });
  // A run that has read nothing has only the time of its start there, and may as well start afresh.
  const seen = rows.length > 1 ? rows.map(([key, value]) => [key.slice(prefix.length), value] as const) : [];
  return { head: await engine.ledger.head(), proposals: await proposalsOf(engine, run), seen };
}

/**
 * One that is no longer waiting comes back only if its approval has just been undone. Otherwise the person rejected
 * it, or has built on it, and either stands.
 */
async function restoreProposals(
  transaction: Transaction,
  run: string,
  then: readonly Proposal[],
  { reversed, left }: Returned,
): Promise<Returned> {
  const { engine, contents } = transaction;
  const now = await proposalsOf(engine, run);
  const shown = (path: string): string => relativeTo(engine.scope, path);
  const waiting = new Map(now.flatMap(({ edits }) => edits.map((edit) => [edit.path, edit] as const)));
  const undone = new Set(reversed);
  const lost: Returned["left"][number][] = [];
  const rows = now.flatMap((proposal) => proposalRows({ ...proposal, edits: [] }));
  for (const proposal of then) {
    const isLive = now.some(({ id }) => id === proposal.id);
    const edits = [];
    for (const edit of proposal.edits) {
      if (!isLive && !undone.has(shown(edit.path))) continue;
      if (edit.after && !(await contents.has(edit.after))) lost.push({ path: shown(edit.path), why: NOT_KEPT });
      else edits.push(edit);
      if (sameState(waiting.get(edit.path)?.after, edit.after)) waiting.delete(edit.path);
    }
    rows.push(...proposalRows({ ...proposal, edits, shown: undefined }));
  }
  await transaction.write(rows);
  const withdrawn = notable([...waiting.values()]).map(({ path }) => shown(path));
  return { reversed: [...new Set([...reversed, ...withdrawn])], left: [...left, ...lost] };
}

export function returnTo(engine: Engine, run: string, checkpoint: Checkpoint, by: Author): Promise<Returned> {
  return transact(engine, async (transaction) => {
    const later = [];
    for (const commit of await commitsOf(engine, run)) {
      if (commit.number > checkpoint.head && (await undoneBy(engine, commit.number)) === undefined) later.push(commit);
    }
    const undone =
      later.length > 0 ? await undoCommits(transaction, later, by, `Rewind run ${run}`) : { reversed: [], left: [] };
    const returned = await restoreProposals(transaction, run, checkpoint.proposals, undone);
    // The model forgets what it read since, so a write of its must again be based on what it knew then.
    const forgotten = (await engine.records.store.keys({ prefix: KEY.seen(run) })).map((key): Row => [key, undefined]);
    await transaction.write([...forgotten, ...checkpoint.seen.map(([path, seen]) => rowOf(KEY.seen(run, path), seen))]);
    return returned;
  });
}
