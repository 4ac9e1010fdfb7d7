// Takes the working tree and the index from one set of files to another, or refuses if that would lose work.

import { BothyError } from "../errors.ts";
import { nameFromBytes } from "../ports/names.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { joinPath, parentOf } from "../workspace/paths.ts";
import { Attributes } from "./attributes.ts";
import { differing, type Item, MODE, type Snapshot, sameItem } from "./objects.ts";
import { listed, type Repository, refused } from "./repository.ts";
import { settlingMs, WorkingTree } from "./working-tree.ts";

function* foldersOf(path: string): Generator<string> {
  for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder)) yield folder;
}

/** Sets these paths as `files` has them, in the working tree and in the index, whatever is there now. */
export async function putFiles(repository: Repository, paths: readonly string[], files: Snapshot): Promise<void> {
  const { view, draft, objects } = repository;
  const { entries, conflicts } = await repository.index();
  const attributes = new Attributes(repository, async (path) => {
    const item = files.get(path);
    return item && objects.read(item.oid);
  });
  // Any later edit then has a later time, so the stamp can be trusted at once.
  const mtimeMs = Date.now() - settlingMs(1);
  const removals = new Set<string>();
  const writes = new Map<string, FileChange>();
  const emptied = async (folder: string): Promise<void> => {
    for (const { name } of (await view.list(folder)).filter(({ kind }) => kind === "folder")) {
      removals.add(joinPath(folder, name));
      await emptied(joinPath(folder, name));
    }
  };
  for (const path of paths) {
    const item = files.get(path);
    if (item?.mode === MODE.submodule || entries.get(path)?.mode === MODE.submodule)
      throw new BothyError("git-unsupported", `${path} is a submodule, and submodules are not supported.`);
    if (entries.get(path)?.isSkipped)
      throw new BothyError("git-unsupported", `${path} is left out by a sparse checkout, which is not supported.`);
    const now = await view.stat(path);
    // It becomes the base of the write, in place of whatever older version an agent last read.
    if (now?.kind === "file" && view.mayRead(path)) await view.read(path, 0, 1);
    conflicts.delete(path);
    if (!item) {
      entries.delete(path);
      if (now && now.kind !== "folder") for (const gone of [path, ...foldersOf(path)]) removals.add(gone);
      continue;
    }
    if (now?.kind === "folder") await emptied(path);
    await attributes.check(path);
    const stored = await objects.read(item.oid);
    const content = item.mode === MODE.link ? stored : await attributes.outward(path, stored);
    const bits = now?.kind === "file" ? now.mode & 0o666 : 0o644;
    const mode = item.mode === MODE.program ? bits | ((bits & 0o444) >> 2) : bits;
    writes.set(
      path,
      item.mode === MODE.link
        ? { op: "link", path, target: nameFromBytes(content) }
        : { op: "write", path, content, mode, mtimeMs },
    );
    entries.set(path, { mode: item.mode, oid: item.oid, stamp: { sizeBytes: content.length, mtimeMs } });
  }
  // The ledger keeps a folder that still holds something.
  for (const path of removals) if (!writes.has(path)) draft.others.push({ op: "remove", path });
  for (const change of writes.values()) draft.others.push(change);
  await repository.saveIndex();
}

/** Changes that are not committed stay, unless they are in the way. `alsoClean` must have none either. */
export async function moveTo(
  repository: Repository,
  from: Snapshot,
  to: Snapshot,
  alsoClean: Iterable<string> = [],
): Promise<string[]> {
  const { view } = repository;
  const { entries } = await repository.index();
  const tree = new WorkingTree(repository);
  const paths = differing(from, to).filter((path) => !sameItem(entries.get(path), to.get(path)));
  const leaving = new Set(paths.filter((path) => !to.has(path)));
  const holdsMore = async (folder: string): Promise<boolean> => {
    for (const { name, kind } of await view.list(folder)) {
      const path = joinPath(folder, name);
      if (kind === "folder" ? await holdsMore(path) : !leaving.has(path)) return true;
    }
    return false;
  };
  const isInTheWay = async (path: string, wanted: Item | undefined): Promise<boolean> => {
    const tracked = entries.get(path);
    if (!sameItem(tracked, from.get(path))) return true;
    if (tracked?.mode === MODE.submodule || wanted?.mode === MODE.submodule) return false;
    const now = await view.stat(path);
    if (now?.kind === "folder") return wanted !== undefined && holdsMore(path);
    if (now && tracked) return (await tree.changeTo(path, { ...tracked, isAssumed: false })) !== undefined;
    // Git would overwrite an ignored file, which may be someone's only copy.
    if (now) return !view.mayRead(path) || !sameItem(await tree.read(path), wanted);
    for (const folder of wanted ? foldersOf(path) : [])
      if (!leaving.has(folder) && (entries.has(folder) || ((await view.stat(folder))?.kind ?? "folder") !== "folder"))
        return true;
    return false;
  };
  const blocked: string[] = [];
  for (const path of new Set([...paths, ...alsoClean])) if (await isInTheWay(path, to.get(path))) blocked.push(path);
  if (blocked.length > 0) throw refused(`That would overwrite changes that are not committed, in ${listed(blocked)}.`);
  await putFiles(repository, paths, to);
  return paths;
}
