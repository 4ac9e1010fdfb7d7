// What differs between HEAD, the index and the working tree, and moving changes among the three.

import { BothyError } from "../errors.ts";
import { isSecret } from "../workspace/path-kinds.ts";
import { byPath, checkPath, isWithin, parentOf } from "../workspace/paths.ts";
import { putFiles } from "./checkout.ts";
import { stagedIn } from "./index-file.ts";
import { hasMarkers } from "./markers.ts";
import { differing, type Snapshot } from "./objects.ts";
import { type Repository, refused } from "./repository.ts";
import { WorkingTree } from "./working-tree.ts";

export interface Change {
  readonly path: string;
  readonly change: "added" | "changed" | "removed" | "untracked";
}

/** Tells whether a path is one of these files, or in one of these folders. With none given, every path is. */
export function chosenBy(given: readonly string[]): (path: string) => boolean {
  const chosen = new Set(given.map(checkPath));
  const isChosen = (path: string): boolean => chosen.has(path) || (path !== "" && isChosen(parentOf(path)));
  return (path) => chosen.size === 0 || isChosen(path);
}

export const changesBetween = (from: Snapshot, to: Snapshot): Change[] =>
  differing(from, to).map((path) => {
    if (!to.has(path)) return { path, change: "removed" };
    return { path, change: from.has(path) ? "changed" : "added" };
  });

export const headFiles = async (repository: Repository): Promise<Snapshot> =>
  repository.objects.snapshotOf((await repository.head()).oid);

export async function stagedChanges(repository: Repository): Promise<Change[]> {
  const index = await repository.index();
  return changesBetween(await headFiles(repository), stagedIn(index)).filter(({ path }) => !index.conflicts.has(path));
}

export async function unstagedChanges(repository: Repository, given: readonly string[] = []): Promise<Change[]> {
  const tree = new WorkingTree(repository);
  const isChosen = chosenBy(given);
  const tracked = [...(await repository.index()).entries.keys()].filter(isChosen);
  const changes = Array.from(await tree.changesTo(tracked), ([path, change]): Change => ({ path, change }));
  for (const path of (await tree.untracked()).filter(isChosen)) changes.push({ path, change: "untracked" });
  return changes.sort(byPath);
}

/** A mistyped or ignored path must not pass for one that has no changes. */
async function checkKnown(repository: Repository, given: readonly string[], found: readonly string[]): Promise<void> {
  const known = new Set([...found, ...(await repository.index()).entries.keys()]);
  for (const path of given) {
    if (path === "" || known.has(path) || [...known].some((other) => isWithin(path, other))) continue;
    if (!(await repository.view.stat(path))) throw new BothyError("no-file", `There is no ${path}.`);
    throw refused(`${path} is ignored, empty, or in another repository.`);
  }
}

/** A new secret file is staged only when it is named itself. The others are given as `left`. */
export async function stage(
  repository: Repository,
  given: readonly string[],
): Promise<{ paths: string[]; left: string[] }> {
  const { entries, conflicts } = await repository.index();
  const tree = new WorkingTree(repository);
  const changes = await unstagedChanges(repository, given);
  const named = new Set(given);
  const isHeld = ({ path, change }: Change): boolean =>
    !named.has(path) && ((change === "untracked" && isSecret(path)) || !repository.view.mayRead(path));
  const left = changes.filter(isHeld).map(({ path }) => path);
  const paths = changes.filter((change) => !isHeld(change)).map(({ path }) => path);
  paths.push(...[...conflicts.keys()].filter(chosenBy(given)));
  await checkKnown(repository, given, [...paths, ...left]);
  await repository.objects.writeMany(async (write) => {
    for await (const [path, file] of tree.readAll(paths)) {
      if (conflicts.delete(path) && file && hasMarkers(file.content))
        throw refused(`${path} still has conflict markers.`);
      entries.delete(path);
      if (!file) continue;
      await tree.attributes.check(path);
      await write("blob", file.content, file.oid);
      entries.set(path, { mode: file.mode, oid: file.oid, stamp: file.stamp });
      for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder)) entries.delete(folder);
    }
  });
  if (paths.length > 0) await repository.saveIndex();
  return { paths, left };
}

export async function unstage(repository: Repository, given: readonly string[]): Promise<string[]> {
  const { entries } = await repository.index();
  const head = await headFiles(repository);
  const paths = (await stagedChanges(repository)).map(({ path }) => path).filter(chosenBy(given));
  await checkKnown(repository, given, paths);
  for (const path of paths) {
    const item = head.get(path);
    if (item) entries.set(path, item);
    else entries.delete(path);
  }
  if (paths.length > 0) await repository.saveIndex();
  return paths;
}

/** Puts files back as the index has them. An untracked file is removed only when it is named itself. */
export async function discard(repository: Repository, given: readonly string[]): Promise<string[]> {
  const changes = await unstagedChanges(repository, given);
  await checkKnown(
    repository,
    given,
    changes.map(({ path }) => path),
  );
  const named = new Set(given);
  const paths = changes
    .filter(({ path, change }) => named.has(path) || change === "changed" || change === "removed")
    .map(({ path }) => path);
  if (paths.length > 0) await putFiles(repository, paths, stagedIn(await repository.index()));
  return paths;
}
