// Git's diffs, in the same form as the ledger's, so a workbook shows its cells and a secret file nothing.

import { toBytes } from "../core/bytes.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import type { Diff, DiffLimits } from "../workspace/preview.ts";
import type { Compared, ComparedFile } from "../workspace/workspace-view.ts";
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

async function sideOf({ objects }: Repository, item?: Side): Promise<ComparedFile | undefined> {
  if (!item) return undefined;
  const content = item.mode === MODE.submodule ? toBytes(`Subproject commit ${item.oid}\n`) : item.content;
  return {
    content: content ?? (await objects.read(item.oid)),
    mode: item.mode & 0o777 || 0o644,
    isLink: item.mode === MODE.link,
  };
}

async function committed(repository: Repository, name: string): Promise<[Snapshot, Snapshot]> {
  const { id, parents } = await commitOf(repository, await repository.commitAt(name));
  return [await repository.objects.snapshotOf(parents[0]), await repository.objects.snapshotOf(id)];
}

export async function diffOf(
  repository: Repository,
  { staged, commit, paths = [], limits }: DiffOptions,
): Promise<Diff> {
  const { view } = repository;
  const index = await repository.index();
  const isChosen = chosenBy(paths);
  const pairs: Compared[] = [];
  const add = async (path: string, before?: Item, after?: Side): Promise<void> => {
    // A file can be secret under another name, which the comparison would not know.
    if (view.mayRead(path) || isSecret(path))
      pairs.push({ path, before: await sideOf(repository, before), after: await sideOf(repository, after) });
  };
  if (commit !== undefined || staged) {
    const [from, to] =
      commit === undefined ? [await headFiles(repository), stagedIn(index)] : await committed(repository, commit);
    for (const path of differing(from, to).filter(isChosen))
      if (commit !== undefined || !index.conflicts.has(path)) await add(path, from.get(path), to.get(path));
  } else {
    const tree = new WorkingTree(repository);
    const files = stagedIn(index);
    const changed = (await unstagedChanges(repository, paths)).map(({ path }) => path);
    for (const path of [...[...index.conflicts.keys()].filter(isChosen), ...changed]) {
      const before = files.get(path) ?? index.conflicts.get(path)?.[1];
      const entry = await view.stat(path);
      const unread = { mode: before?.mode ?? MODE.file, oid: "" };
      if (!view.mayRead(path)) await add(path, before, entry && { ...unread, content: toBytes("\0") });
      else if (entry && entry.sizeBytes > MAX_OBJECT_BYTES)
        await add(path, before, { ...unread, content: entry.sizeBytes });
      else await add(path, before, await tree.read(path, before));
    }
  }
  return view.compare(pairs, limits);
}
