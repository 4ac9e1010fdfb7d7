// Merges a commit into HEAD. Conflicts are left as Git leaves them, so either program can finish the merge.

import { MAX_TEXT_BYTES } from "../core/core.ts";
import { parentOf } from "../workspace/paths.ts";
import { isBinary } from "../workspace/rebase.ts";
import { moveTo, putFiles } from "./checkout.ts";
import { writeCommit } from "./commit.ts";
import { diverge } from "./graph.ts";
import { type Sides, stagedIn } from "./index-file.ts";
import { withMarkers } from "./markers.ts";
import { differing, type Item, isRegular, type Snapshot, sameItem } from "./objects.ts";
import { listed, type Repository, refused } from "./repository.ts";
import { WorkingTree } from "./working-tree.ts";

export interface Merged {
  readonly merge: "up-to-date" | "fast-forward" | "merged" | "conflicts";
  /** The files that it changed. */
  readonly paths: readonly string[];
  readonly conflicts: readonly string[];
}

type Files = Map<string, Item>;

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** A file that one side only moved takes the other side's edits with it. */
function followMoves(base: Files, mover: Files, other: Files): void {
  const added = new Map<string, string | undefined>();
  for (const [path, { oid }] of mover) if (!base.has(path)) added.set(oid, added.has(oid) ? undefined : path);
  // One empty file is like any other.
  added.delete(EMPTY_BLOB);
  for (const [path, item] of [...base]) {
    const to = added.get(item.oid);
    const edited = other.get(path);
    if (to === undefined || mover.has(path) || !edited || sameItem(edited, item) || other.has(to)) continue;
    for (const files of [base, other]) {
      files.set(to, files.get(path) as Item);
      files.delete(path);
    }
  }
}

async function mergeFile(
  { objects, view }: Repository,
  [base, ours, theirs]: Sides,
  name: string,
  mergesByLine: () => Promise<boolean>,
): Promise<{ item: Item | undefined; isClean: boolean }> {
  if (sameItem(ours, theirs) || sameItem(base, theirs)) return { item: ours, isClean: true };
  if (sameItem(base, ours)) return { item: theirs, isClean: true };
  if (!ours || !theirs || !isRegular(ours) || !isRegular(theirs)) return { item: ours ?? theirs, isClean: false };
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (ours.oid === base?.oid || theirs.oid === base?.oid)
    return { item: { mode, oid: ours.oid === base?.oid ? theirs.oid : ours.oid }, isClean: true };
  if (!(await mergesByLine())) return { item: ours, isClean: false };
  const old = base && isRegular(base) ? await objects.read(base.oid) : new Uint8Array();
  const texts = [old, await objects.read(ours.oid), await objects.read(theirs.oid)] as const;
  if (texts.some((text) => isBinary(text) || text.length > MAX_TEXT_BYTES)) return { item: ours, isClean: false };
  const merge = view.core.merge(...texts);
  const oid = await objects.write("blob", merge.ok ? merge.merged : withMarkers(view.core, texts, name));
  return { item: { mode, oid }, isClean: merge.ok };
}

async function mergeFiles(
  repository: Repository,
  snapshots: readonly [base: Snapshot, ours: Snapshot, theirs: Snapshot],
  name: string,
): Promise<{ files: Files; conflicts: Map<string, Sides> }> {
  const [base, ours, theirs] = snapshots.map((files) => new Map(files)) as [Files, Files, Files];
  followMoves(base, ours, theirs);
  followMoves(base, theirs, ours);
  const files = new Map(ours);
  const conflicts = new Map<string, Sides>();
  const { attributes } = new WorkingTree(repository);
  for (const path of differing(ours, theirs)) {
    const sides: Sides = [base.get(path), ours.get(path), theirs.get(path)];
    const { item, isClean } = await mergeFile(repository, sides, name, () => attributes.mergesByLine(path));
    if (item) files.set(path, item);
    else files.delete(path);
    if (!isClean) conflicts.set(path, sides);
  }
  return { files, conflicts };
}

/** Where two lines have been merged into each other there are several bases, which are themselves merged. */
async function baseOf(repository: Repository, [first, ...others]: readonly string[]): Promise<Snapshot> {
  let files = await repository.objects.snapshotOf(first);
  for (const other of others) {
    const below = await baseOf(repository, (await diverge(repository, first as string, other)).bases);
    ({ files } = await mergeFiles(repository, [below, files, await repository.objects.snapshotOf(other)], "base"));
  }
  return files;
}

export async function checkNotMerging(repository: Repository): Promise<void> {
  if ((await repository.merging()).length > 0 || (await repository.index()).conflicts.size > 0)
    throw refused("A merge is under way: commit it, or abort it.");
}

export async function merge(repository: Repository, theirId: string, name: string): Promise<Merged> {
  const { objects, draft } = repository;
  await checkNotMerging(repository);
  const { oid: ourId, branch } = await repository.head();
  const apart = ourId ? await diverge(repository, ourId, theirId) : undefined;
  if (apart?.bases.includes(theirId)) return { merge: "up-to-date", paths: [], conflicts: [] };
  const ours = await objects.snapshotOf(ourId);
  const theirs = await objects.snapshotOf(theirId);
  if (!ourId || !apart || apart.bases.includes(ourId)) {
    const paths = await moveTo(repository, ours, theirs);
    await repository.advance(theirId, `merge ${name}: Fast-forward`);
    return { merge: "fast-forward", paths, conflicts: [] };
  }
  if (apart.bases.length === 0) throw refused(`${name} has no history in common with ${branch ?? "HEAD"}.`);
  const index = await repository.index();
  const staged = differing(ours, stagedIn(index));
  if (staged.length > 0) throw refused(`A merge would commit what is staged, so commit or unstage ${listed(staged)}.`);

  const { files, conflicts } = await mergeFiles(
    repository,
    [await baseOf(repository, apart.bases), ours, theirs],
    name,
  );
  for (const path of files.keys())
    for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder))
      if (files.has(folder)) throw refused(`${folder} is a file on one side and a folder on the other: rename one.`);
  const paths = await moveTo(repository, ours, files, conflicts.keys());
  const message = `Merge ${name}${branch ? ` into ${branch}` : ""}`;
  if (conflicts.size === 0) {
    await writeCommit(repository, files, [ourId, theirId], message);
    return { merge: "merged", paths, conflicts: [] };
  }
  for (const [path, sides] of conflicts) {
    index.entries.delete(path);
    index.conflicts.set(path, sides);
  }
  await repository.saveIndex();
  await draft.write("MERGE_HEAD", `${theirId}\n`);
  await draft.write("MERGE_MSG", `${message}\n`);
  return { merge: "conflicts", paths, conflicts: [...conflicts.keys()] };
}

/** Settles conflicts by taking one side's whole file. */
export async function takeSide(
  repository: Repository,
  paths: readonly string[],
  side: "ours" | "theirs",
): Promise<void> {
  const { conflicts } = await repository.index();
  const files = new Map<string, Item>(stagedIn(await repository.index()));
  for (const path of paths) {
    if (!conflicts.has(path)) throw refused(`${path} is not in conflict.`);
    const item = conflicts.get(path)?.[side === "ours" ? 1 : 2];
    if (item) files.set(path, item);
  }
  await putFiles(repository, paths, files);
}

export async function abortMerge(repository: Repository): Promise<void> {
  if ((await repository.merging()).length === 0) throw refused("No merge is under way.");
  const index = await repository.index();
  const files = await repository.objects.snapshotOf((await repository.head()).oid);
  const staged = differing(files, stagedIn(index));
  const tree = new WorkingTree(repository);
  for (const path of staged) {
    const entry = index.entries.get(path);
    if (entry && (await tree.changeTo(path, entry)))
      throw refused(`${path} has been edited since the merge, so discard that first.`);
  }
  await putFiles(repository, [...new Set([...staged, ...index.conflicts.keys()])], files);
  await repository.endMerge();
}
