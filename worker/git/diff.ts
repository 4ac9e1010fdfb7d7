// Git's diffs, in the same form as the ledger's, so a workbook shows its cells and a secret file nothing.

import { toBytes } from "../core/bytes.ts";
import { MAX_TEXT_BYTES } from "../core/core.ts";
import type { Compared, ComparedFile } from "../workspace/compare.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import type { Diff, DiffLimits } from "../workspace/preview.ts";
import { hasParts } from "../workspace/versions.ts";
import { chosenBy, headFiles, unstagedChanges } from "./changes.ts";
import { commitOf } from "./graph.ts";
import { stagedIn } from "./index-file.ts";
import { differing, type Item, MODE, type Snapshot } from "./objects.ts";
import { MAX_OBJECT_BYTES } from "./oids.ts";
import type { Repository } from "./repository.ts";
import { WorkingTree } from "./working-tree.ts";

export interface DiffOptions {
  /** By default, the changes that are not staged, with untracked files. */
  readonly staged?: boolean;
  /** What this commit changed. */
  readonly commit?: string;
  readonly paths?: readonly string[];
  readonly limits?: DiffLimits;
}

type Side = Item & Partial<Pick<ComparedFile, "content">>;

/** A sheet's cells can be compared where its lines are too many. */
const isTooLarge = (path: string, sizeBytes: number): boolean =>
  sizeBytes > (hasParts(path) ? MAX_OBJECT_BYTES : MAX_TEXT_BYTES);

async function storedContent(
  { objects }: Repository,
  path: string,
  { mode, oid }: Item,
): Promise<ComparedFile["content"]> {
  if (mode === MODE.submodule) return toBytes(`Subproject commit ${oid}\n`);
  const sizeBytes = (await objects.sizeOf(oid)) ?? 0;
  return isTooLarge(path, sizeBytes) ? { sizeBytes, digest: oid } : objects.read(oid);
}

async function sideOf(repository: Repository, path: string, item?: Side): Promise<ComparedFile | undefined> {
  if (!item) return undefined;
  return {
    content: item.content ?? (await storedContent(repository, path, item)),
    mode: item.mode & 0o777 || 0o644,
    isLink: item.mode === MODE.link,
  };
}

async function committed(repository: Repository, name: string): Promise<[Snapshot, Snapshot]> {
  const { id, parents } = await commitOf(repository, await repository.commitAt(name));
  return [await repository.objects.snapshotOf(parents[0]), await repository.objects.snapshotOf(id)];
}

type Sides = AsyncGenerator<[path: string, before: Item | undefined, after: Side | undefined]>;

async function* storedSides(repository: Repository, { commit, paths = [] }: DiffOptions): Sides {
  const index = await repository.index();
  const [from, to] =
    commit === undefined ? [await headFiles(repository), stagedIn(index)] : await committed(repository, commit);
  for (const path of differing(from, to).filter(chosenBy(paths)))
    if (commit !== undefined || !index.conflicts.has(path)) yield [path, from.get(path), to.get(path)];
}

async function* workingSides(repository: Repository, { paths = [] }: DiffOptions): Sides {
  const { view } = repository;
  const index = await repository.index();
  const tree = new WorkingTree(repository);
  const files = stagedIn(index);
  const changed = (await unstagedChanges(repository, paths)).map(({ path }) => path);
  for (const path of [...[...index.conflicts.keys()].filter(chosenBy(paths)), ...changed]) {
    const before = files.get(path) ?? index.conflicts.get(path)?.[1];
    const entry = await view.stat(path);
    const unread = { mode: entry ? await tree.modeOf(entry, before) : MODE.file, oid: "" };
    if (!view.mayRead(path)) yield [path, before, entry && { ...unread, content: toBytes("\0") }];
    else if (entry && isTooLarge(path, entry.sizeBytes))
      yield [path, before, { ...unread, content: { sizeBytes: entry.sizeBytes, digest: "unread" } }];
    else yield [path, before, await tree.read(path, before)];
  }
}

async function* pairsOf(repository: Repository, options: DiffOptions): AsyncGenerator<Compared> {
  const sidesOf = options.commit !== undefined || options.staged ? storedSides : workingSides;
  for await (const [path, before, after] of sidesOf(repository, options)) {
    // A file can be secret under another name, which the comparison would not know.
    if (repository.view.mayRead(path) || isSecret(path))
      yield { path, before: await sideOf(repository, path, before), after: await sideOf(repository, path, after) };
  }
}

export const diffOf = (repository: Repository, options: DiffOptions): Promise<Diff> =>
  repository.view.compare(pairsOf(repository, options), options.limits);
