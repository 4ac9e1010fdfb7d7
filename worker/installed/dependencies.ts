// The dependency folders that commands make in /workspace, kept so that a build can follow an install. They never land
// in the real folder, so they go into the workspace's layer, under a name that the guest cannot see.

import type { LayeredTree } from "../environments/layered-tree.ts";
import type { Awaitable, ListedEntry, Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { andThen } from "../workspace/files.ts";
import { isWithin, joinPath } from "../workspace/paths.ts";

export const DEPENDENCIES_FOLDER = "workspace";
/** Other caches are soon made again, and saving them would slow every command. */
const NAMES = /(?<=^|\/)(?:node_modules|\.venv|\.tox|target)(?=\/|$)/g;

/** The outermost of those that hold or are the path. */
function dependenciesOf(path: string, isWanted: (folder: string) => boolean = () => true): string | undefined {
  for (const { 0: name, index } of path.matchAll(NAMES)) {
    const folder = path.slice(0, index + name.length);
    if (isWanted(folder)) return folder;
  }
  return undefined;
}

/** A workspace with its kept folders. One that the real folder has is shown as it is there, and none of it is kept. */
export class WithDependencies implements Tree {
  readonly #real: Tree;
  readonly #layer: LayeredTree;
  readonly #top: string;

  constructor(real: Tree, layer: LayeredTree, scope: string) {
    this.#real = real;
    this.#layer = layer;
    this.#top = joinPath(DEPENDENCIES_FOLDER, scope);
  }

  stat(path: string): ReturnType<Tree["stat"]> {
    return this.#ask(path, (tree, at) => tree.stat(at));
  }

  list(path: string): Awaitable<readonly ListedEntry[]> {
    const isKept = ({ name }: ListedEntry): boolean => this.#keptAt(joinPath(path, name)) === joinPath(path, name);
    const kept = this.#layer.list(joinPath(this.#top, path)).filter(isKept);
    const listing = this.#ask(path, (tree, at) => tree.list(at));
    if (kept.length === 0) return listing;
    return andThen(listing, (listed) => [
      ...new Map([...kept, ...listed].map((entry) => [entry.name, entry])).values(),
    ]);
  }

  read(path: string, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array> {
    return this.#ask(path, (tree, at) => tree.read(at, offsetBytes, lengthBytes));
  }

  readInto(path: string, offsetBytes: number, into: Uint8Array): number | undefined {
    return this.#keptAt(path) ? undefined : this.#real.readInto?.(path, offsetBytes, into);
  }

  mayKeep(path: string): boolean {
    return dependenciesOf(path) !== undefined;
  }

  /** Of the folders that a landing left in the sandbox, those that are to be kept, and their changes in the layer. */
  async toKeep(
    left: readonly string[],
    changes: readonly FileChange[],
  ): Promise<{ folders: string[]; changes: FileChange[] }> {
    const folders: string[] = [];
    for (const folder of left) {
      if (dependenciesOf(folder, (found) => found === folder) && !(await this.#real.stat(folder))) folders.push(folder);
    }
    const inside = changes.filter(({ path }) => folders.some((folder) => isWithin(folder, path)));
    return { folders, changes: inside.map((change) => ({ ...change, path: joinPath(this.#top, change.path) })) };
  }

  /** Neither the ledger nor the layer has both ends of such a move, so it must be told as a write and a removal. */
  async isCrossing({ from, path }: { readonly from: string; readonly path: string }): Promise<boolean> {
    for (const end of [from, path]) {
      for (const { 0: name, index } of end.matchAll(NAMES)) {
        if (!(await this.#real.stat(end.slice(0, index + name.length)))) return true;
      }
    }
    return false;
  }

  /** A `target` that is not Cargo's lands, and is in the layer only as the parent of something else. */
  #keptAt(path: string): string | undefined {
    const isKept = (folder: string): boolean => this.#layer.stat(joinPath(this.#top, folder)) !== undefined;
    return (
      dependenciesOf(path, (folder) => !folder.endsWith("target") && isKept(folder)) ?? dependenciesOf(path, isKept)
    );
  }

  #ask<T>(path: string, question: (tree: Tree, path: string) => Awaitable<T>): Awaitable<T> {
    const folder = this.#keptAt(path);
    if (folder === undefined) return question(this.#real, path);
    return andThen(this.#real.stat(folder), (own) =>
      own ? question(this.#real, path) : question(this.#layer, joinPath(this.#top, path)),
    );
  }
}
