// Every commit is a snapshot: this puts files back as one left them, by a new commit that can itself be undone.

import { BothyError } from "../../errors.ts";
import type { Author } from "../../ledger/change-set.ts";
import { standingOf } from "../engine.ts";
import { type FileState, notable, sameState } from "../file-state.ts";
import { fitToTree } from "../fit.ts";
import type { Rebased } from "../operations.ts";
import { gitFolderOf } from "../path-kinds.ts";
import { isWithin, relativeTo } from "../paths.ts";
import { editsOf, type Recorded } from "../receipts.ts";
import { type Current, refusalMessage, type Transaction } from "../transaction.ts";
import { inverseOf, NOT_KEPT, type Undone } from "../undo.ts";

export interface Rewound {
  /** Absent when nothing had to change, or could. */
  readonly commit?: string;
  readonly paths: readonly string[];
  readonly left: Undone["left"];
}

/** The first edit to each file after that commit, whose `before` is therefore the file as the commit left it. */
async function firstEditsAfter({ engine }: Transaction, number: number, folder: string): Promise<Recorded[]> {
  const first = new Map<string, Recorded>();
  for await (const commit of engine.ledger.commits()) {
    if (commit.number <= number) break;
    for (const edit of editsOf(commit)) {
      const { path } = edit;
      if (isWithin(folder, path) && path !== engine.scope && gitFolderOf(path) === undefined) first.set(path, edit);
    }
  }
  return [...first.values()];
}

/** A file that goes back to an earlier name is renamed, so that its history and its parts go with it. */
function withRenames(edits: readonly Rebased[]): Rebased[] {
  const idOf = (path: string, state?: FileState): string | undefined =>
    state?.kind === "file" ? (state.id ?? path) : undefined;
  const places = new Map(edits.map(({ path, before }) => [idOf(path, before), path]));
  places.delete(undefined);
  return edits.map((edit) => {
    const from = places.get(idOf(edit.path, edit.after));
    return from === edit.path ? edit : { ...edit, from };
  });
}

export async function rewind(transaction: Transaction, id: string, folder: string, author: Author): Promise<Rewound> {
  const { engine, contents } = transaction;
  const shown = (path: string): string => relativeTo(engine.scope, path) || ".";
  if (!/^\d{1,9}$/.test(id) || Number(id) > (await engine.ledger.head())) {
    throw new BothyError("not-in-history", `There is no commit ${id} here.`);
  }
  const later = await firstEditsAfter(transaction, Number(id), folder);
  const currents = await transaction.observe(later.map(({ path }) => path));
  const nowMs = engine.host.clock.nowMs();
  const left: { path: string; why: string }[] = [];
  const wanted: Rebased[] = [];
  for (const recorded of later) {
    const { path, before: then, purged } = recorded;
    const { version, state } = currents.get(path) as Current;
    if (purged && !then) left.push({ path: shown(path), why: NOT_KEPT });
    else if (sameState(then, state)) continue;
    else if (then && !(await contents.has(then))) left.push({ path: shown(path), why: NOT_KEPT });
    else wanted.push({ ...inverseOf({ ...recorded, after: state }, nowMs), version });
  }
  const { edits, obstacles } = await fitToTree(transaction, engine.files, withRenames(wanted));
  for (const [path, { message }] of obstacles) left.push({ path: shown(path), why: message });
  if (edits.length === 0) return { paths: [], left };

  const reason = `Restore ${shown(folder)} as it was ${Number(id) === 0 ? "at first" : `after commit ${id}`}`;
  const standing = standingOf(engine, author);
  const answer = await transaction.commit(edits, { author, reason, via: "restore", standing });
  if (!answer.ok) throw new BothyError("not-allowed", refusalMessage(answer, author));
  return { commit: String(answer.commit), paths: notable(edits).map(({ path }) => shown(path)), left };
}
