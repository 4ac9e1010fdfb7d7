// A commit as people and scripts see it: who, when, why, and what each file was before and after.

import type { Author, ChangeSet, Commit, Operation } from "../ledger/change-set.ts";
import { KEY, PREFIX } from "../ledger/keys.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, notable, partOfElement, pathOfElement } from "./file-state.ts";
import type { PartChange } from "./format.ts";
import type { Rebased } from "./operations.ts";
import { isWithin, relativeTo } from "./paths.ts";
import { type ChangeKind, changeKindOf } from "./preview.ts";

export interface Change {
  readonly path: string;
  readonly change: ChangeKind;
  readonly from?: string;
  readonly before?: FileState;
  readonly after?: FileState;
  readonly merged?: true;
  /** The Git-ignored folder, or `.git`, under which to summarise it. */
  readonly group?: string;
  readonly parts?: readonly PartChange[];
  readonly purged?: true;
}

export interface Receipt {
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  readonly author: Author;
  readonly reason: string;
  readonly run?: string;
  readonly via?: ChangeSet["via"];
  readonly approvedBy?: Author;
  readonly undoes?: readonly string[];
  /** The commit that has reversed this one, unless that was reversed in turn. */
  readonly undoneBy?: string;
  readonly changes: readonly Change[];
}

export type Recorded = Rebased & Pick<Operation, "group" | "purged">;

/** The commit's operations on files. */
export function editsOf({ operations }: Commit): Recorded[] {
  return (operations as unknown as readonly Operation<FileState>[]).flatMap(
    ({ element, base, from, evidence: _evidence, ...rest }) => {
      const path = pathOfElement(element);
      return path === undefined ? [] : [{ ...rest, path, version: base, from: from && pathOfElement(from) }];
    },
  );
}

export function touchesScope({ scope }: Engine, edits: readonly Edit[]): boolean {
  return scope === "" || edits.some(({ path }) => path !== scope && isWithin(scope, path));
}

export async function undoneBy(engine: Engine, commit: number): Promise<number | undefined> {
  const undo = await engine.records.get<number>(KEY.undoneBy(commit));
  return undo !== undefined && (await undoneBy(engine, undo)) === undefined ? undo : undefined;
}

export function changeOf({ scope }: Engine, edit: Edit & Partial<Recorded>, parts?: readonly PartChange[]): Change {
  const { before, after, merged, purged } = edit;
  const [path, from, group] = [edit.path, edit.from, edit.group].map((each) => each && relativeTo(scope, each));
  return {
    path: path as string,
    change: purged ? "changed" : changeKindOf(edit),
    from,
    before,
    after,
    merged,
    group,
    parts,
    purged,
  };
}

/** A commit, narrowed to one folder, file or part if those are given. */
export interface Excerpt {
  readonly commit: Commit;
  readonly folder?: string;
  readonly path?: string;
  readonly part?: string;
  /** What it did to that part, where the commit records its many parts as one. */
  readonly change?: PartChange;
}

/** Few commits are undone, so one scan usually settles them all, where IndexedDB would take a request for each. */
async function undoneAmong({ records: { store } }: Engine, keys: readonly string[]): Promise<boolean[]> {
  const all = new Set(await store.keys({ prefix: PREFIX.undone, limit: keys.length + 1 }));
  return all.size > keys.length ? store.has(keys) : keys.map((key) => all.has(key));
}

export async function receiptsOf(engine: Engine, excerpts: readonly Excerpt[]): Promise<Receipt[]> {
  const keys = excerpts.map(({ commit }) => KEY.undoneBy(commit.number));
  const mayBeUndone = await undoneAmong(engine, keys);
  const receipts: Receipt[] = [];
  for (const [index, excerpt] of excerpts.entries()) {
    const undo = mayBeUndone[index] ? await undoneBy(engine, excerpt.commit.number) : undefined;
    receipts.push(receiptOf(engine, excerpt, undo));
  }
  return receipts;
}

function receiptOf(engine: Engine, excerpt: Excerpt, undo?: number): Receipt {
  const { commit, folder = "", path: onlyPath, part: onlyPart } = excerpt;
  const parts = new Map<string, PartChange[]>();
  for (const { element, label, before, after, evidence } of commit.operations) {
    const named = partOfElement(element);
    if (!named || (onlyPart !== undefined && named.part !== onlyPart)) continue;
    const change = { part: named.part, label, before, after, evidence } as PartChange;
    if (!parts.get(named.fileId)?.push(change)) parts.set(named.fileId, [change]);
  }
  const edits = notable(
    editsOf(commit).filter(({ path }) => (onlyPath === undefined ? isWithin(folder, path) : path === onlyPath)),
  );
  const { number, timeMs, author, reason, via, approvedBy, undoes } = commit;
  return {
    id: String(number),
    time: new Date(timeMs).toISOString(),
    author,
    reason,
    run: author.run,
    via,
    approvedBy,
    undoes: undoes?.map(String),
    undoneBy: undo?.toString(),
    changes: edits.map((edit) =>
      changeOf(
        engine,
        edit,
        excerpt.change ? [excerpt.change] : parts.get((edit.after ?? edit.before)?.id ?? edit.path),
      ),
    ),
  };
}
