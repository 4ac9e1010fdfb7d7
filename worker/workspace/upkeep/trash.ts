// The trash is a view of history: the files whose latest commit removed them.

import { BothyError } from "../../errors.ts";
import type { Author, Commit } from "../../ledger/change-set.ts";
import { Contents } from "../contents.ts";
import { type Engine, standingOf } from "../engine.ts";
import { type FileState, notable } from "../file-state.ts";
import { fitToTree } from "../fit.ts";
import { trackedFiles } from "../history.ts";
import { gitFolderOf } from "../path-kinds.ts";
import { isWithin, relativeTo } from "../paths.ts";
import { editsOf } from "../receipts.ts";
import { refusalMessage, type Transaction } from "../transaction.ts";

export interface TrashEntry {
  readonly path: string;
  readonly sizeBytes: number;
  /** The commit that removed it, its time in ISO 8601, and its author. */
  readonly commit: string;
  readonly time: string;
  readonly author: Author;
}

interface Removal {
  readonly path: string;
  readonly state: FileState;
  readonly commit: Commit;
}

/** Newest first. A file that was renamed is not removed, and Git's own files are Git's to manage. */
async function removalsIn(engine: Engine, folder: string): Promise<Removal[]> {
  const gone = new Map<string, number>();
  for await (const [path, { version, value }] of trackedFiles(engine)) {
    if (!value && isWithin(folder, path) && gitFolderOf(path) === undefined) gone.set(path, version);
  }
  const contents = new Contents(engine);
  const removals: Removal[] = [];
  for (const version of [...new Set(gone.values())].sort((a, b) => b - a)) {
    const commit = (await engine.ledger.commit(version)) as Commit;
    const edits = editsOf(commit);
    const renamed = new Set(edits.map(({ from }) => from));
    const removed = edits.filter(({ path }) => gone.get(path) === version && !renamed.has(path));
    const missing = await contents.missingAmong(removed.map(({ before }) => before));
    for (const { path, before } of removed) {
      if (before && !missing.has(before)) removals.push({ path, state: before, commit });
    }
  }
  return removals;
}

export async function trash(engine: Engine): Promise<TrashEntry[]> {
  return (await removalsIn(engine, engine.scope))
    .filter(({ state }) => state.kind !== "folder")
    .map(({ path, state, commit }) => ({
      path: relativeTo(engine.scope, path),
      sizeBytes: state.sizeBytes,
      commit: String(commit.number),
      time: new Date(commit.timeMs).toISOString(),
      author: commit.author,
    }));
}

export async function restore(
  transaction: Transaction,
  path: string,
  author: Author,
): Promise<{ commit: string; paths: string[] }> {
  const { engine } = transaction;
  const shown = relativeTo(engine.scope, path) || ".";
  const removals = await removalsIn(engine, path);
  const latest = removals.filter(({ commit }) => commit === removals[0]?.commit);
  const currents = await transaction.observe(latest.map((removal) => removal.path));
  const mtimeMs = engine.host.clock.nowMs();
  const wanted = latest
    .filter((removal) => !currents.get(removal.path)?.state)
    .map((removal) => ({ path: removal.path, version: removal.commit.number, after: { ...removal.state, mtimeMs } }));
  if (wanted.length === 0) throw new BothyError("not-in-history", `${shown} is not in the trash.`);
  const { edits, obstacles } = await fitToTree(transaction, engine.files, wanted);
  for (const { code, message } of obstacles.values()) throw new BothyError(code, message);
  const standing = standingOf(engine, author);
  const answer = await transaction.commit(edits, { author, reason: `Restore ${shown}`, via: "restore", standing });
  if (!answer.ok) throw new BothyError("not-allowed", refusalMessage(answer, author));
  return { commit: String(answer.commit), paths: notable(edits).map((edit) => relativeTo(engine.scope, edit.path)) };
}
