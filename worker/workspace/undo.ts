// Undo: a new commit of inverse edits, through the same gates. It reverses what it can, and names the rest.

import { BothyError } from "../errors.ts";
import type { Author, Commit } from "../ledger/change-set.ts";
import { type Engine, standingOf } from "./engine.ts";
import { type Edit, notable, sameContent, sameState } from "./file-state.ts";
import { fitToTree } from "./fit.ts";
import { commitsOf, unknownId } from "./history.ts";
import type { Rebased } from "./operations.ts";
import { gitFolderOf, isGitIndex } from "./path-kinds.ts";
import { relativeTo } from "./paths.ts";
import { rebase } from "./rebase.ts";
import { editsOf, type Recorded, touchesScope, undoneBy } from "./receipts.ts";
import { type Current, refusalMessage, type Transaction, transact } from "./transaction.ts";

export interface Undone {
  /** The run or commit that was asked for. */
  readonly target: { readonly kind: "run" | "commit"; readonly id: string; readonly reason: string };
  /** The new commit. Undoing that one is redo. Absent when nothing was reversed. */
  readonly commit?: string;
  readonly reversed: readonly string[];
  /** What stays as it is, each with a sentence that says why. */
  readonly left: readonly { readonly path: string; readonly why: string }[];
}

export const NOT_KEPT = "Its earlier content is no longer kept.";

/** The latest work of an agent or a command, `restore` among them, that still stands. */
async function latestId(engine: Engine): Promise<string> {
  for await (const commit of engine.ledger.commits()) {
    const { author, via, number } = commit;
    const isWanted = via === "command" || via === "restore" || (author.kind === "agent" && via !== "undo");
    const edits = editsOf(commit);
    if (isWanted && edits.length > 0 && touchesScope(engine, edits) && (await undoneBy(engine, number)) === undefined) {
      return author.run ?? String(number);
    }
  }
  throw new BothyError("not-in-history", "No agent or command has made a change here that could be undone.");
}

/**
 * Old content comes back with a new time, so that build tools notice. Git's index keeps its old one: Git reads again
 * only the files that are as new as the index, and would miss an edit that was made in that same second.
 */
export function inverseOf({ path, before, after }: Recorded, nowMs: number): Edit {
  const needsNewTime = before?.kind === "file" && !sameContent(before, after) && !isGitIndex(path);
  const restored = needsNewTime ? { ...before, mtimeMs: nowMs } : before;
  return { path, before: after, after: restored };
}

interface Reversal {
  readonly edits: Rebased[];
  readonly left: Map<string, string>;
}

/** Takes each file back through the commits, newest first. One that cannot go all the way is not touched. */
async function reverse(transaction: Transaction, commits: readonly Commit[]): Promise<Reversal> {
  const { engine, contents } = transaction;
  const steps = commits.toReversed().map(editsOf);
  const currents = await transaction.observe(steps.flat().map(({ path }) => path));
  const missing = await contents.missingAmong(steps.flat().map(({ before }) => before));
  const edits = new Map<string, Rebased>();
  const left = new Map<string, string>();
  const nowMs = engine.host.clock.nowMs();
  for (const step of steps) {
    const movedTo = new Map(step.map(({ path, from }) => [from, edits.get(path)?.from ?? path]));
    for (const recorded of step) {
      const { path, before } = recorded;
      const { version, state } = currents.get(path) as Current;
      const sofar = edits.get(path);
      if (recorded.purged || missing.has(before)) left.set(path, NOT_KEPT);
      if (left.has(path)) continue;
      const result = await rebase(
        transaction,
        inverseOf(recorded, nowMs),
        sofar ? { version, state: sofar.after } : { version, state },
      );
      if (result?.conflict) left.set(path, "It has been changed since, in a way that the undo would overwrite.");
      else if (result) {
        const from = result.after && (movedTo.get(path) ?? sofar?.from);
        edits.set(path, {
          ...result,
          before: state,
          from: from === path ? undefined : from,
          merged: result.merged ?? sofar?.merged,
        });
      }
    }
  }

  // A Git folder goes back whole or not at all, and only while its refs are as these commits left them.
  const refs: Record<string, string> = Object.assign({}, ...commits.map((commit) => commit.refs));
  const stuck = new Set([...left.keys()].map(gitFolderOf));
  for (const [folder, digest] of Object.entries(refs)) {
    if (digest !== (await transaction.refsDigest(folder))) stuck.add(folder);
  }
  for (const path of currents.keys()) {
    const folder = gitFolderOf(path);
    if (folder === undefined || !stuck.has(folder)) continue;
    edits.delete(path);
    left.delete(path);
  }
  for (const folder of stuck) if (folder !== undefined) left.set(folder, "The repository has moved on since.");

  const isChange = ({ path, before, after }: Rebased): boolean =>
    !left.has(path) && (!sameState(before, after) || (after?.kind === "file" && after.mtimeMs !== before?.mtimeMs));
  const wanted = [...edits.values()].filter(isChange);
  const vacated = new Set(wanted.filter(({ before }) => before).map(({ path }) => path));
  const sound = wanted.map((edit) => (vacated.has(edit.from ?? "") ? edit : { ...edit, from: undefined }));
  const fitted = await fitToTree(transaction, engine.files, sound);
  for (const [path, { message }] of fitted.obstacles) left.set(path, message);
  return { edits: fitted.edits, left };
}

export function undo(engine: Engine, wanted: string | undefined, author: Author): Promise<Undone> {
  return transact(engine, async (transaction) => {
    const id = wanted ?? (await latestId(engine));
    const all = await commitsOf(engine, id);
    const [first] = all;
    if (!first) throw unknownId(id);
    if (first.via === "purge") throw new BothyError("not-in-history", "A purge cannot be undone.");
    const kind = first.author.run === id ? "run" : "commit";
    const undos = await Promise.all(all.map(({ number }) => undoneBy(engine, number)));
    const commits = all.filter((_, index) => undos[index] === undefined);
    if (commits.length === 0) {
      throw new BothyError("not-in-history", `The ${kind} ${id} has already been undone, by commit ${undos.at(-1)}.`);
    }

    const target = { kind, id, reason: first.reason } as const;
    return { target, ...(await undoCommits(transaction, commits, author, `Undo ${kind} ${id}`)) };
  });
}

export async function undoCommits(
  transaction: Transaction,
  commits: readonly Commit[],
  author: Author,
  reason: string,
): Promise<Omit<Undone, "target">> {
  const { engine } = transaction;
  const { edits, left } = await reverse(transaction, commits);
  const result = {
    reversed: notable(edits).map(({ path }) => relativeTo(engine.scope, path)),
    left: Array.from(left, ([path, why]) => ({ path: relativeTo(engine.scope, path), why })),
  };
  if (edits.length === 0 && left.size > 0) return result;
  // Even with nothing left to reverse it is committed, so that the next undo moves on.
  const answer = await transaction.commit(edits, {
    author,
    reason,
    via: "undo",
    undoes: commits.map(({ number }) => number),
    standing: standingOf(engine, author),
  });
  if (answer.ok) return { ...result, commit: String(answer.commit) };
  const refused = result.reversed.map((path) => ({ path, why: refusalMessage(answer, author) }));
  return { reversed: [], left: [...refused, ...result.left] };
}
