// Lists everything under a folder.

import type { ListedEntry, Tree } from "../ports/tree.ts";
import { joinPath } from "../workspace/paths.ts";

export interface Walked {
  readonly path: string;
  readonly kind: ListedEntry["kind"];
}

const FOLDERS_AT_ONCE = 64;

/** Each folder comes before what it holds. A path that is not wanted is left out with all below it. */
export async function walk(tree: Tree, root: string, isWanted = (_path: string): boolean => true): Promise<Walked[]> {
  const found: Walked[] = [];
  const folders = [root];
  while (folders.length > 0) {
    const batch = folders.splice(0, FOLDERS_AT_ONCE);
    for (const [index, entries] of (await Promise.all(batch.map((folder) => tree.list(folder)))).entries()) {
      for (const { name, kind } of entries) {
        const path = joinPath(batch[index] as string, name);
        if (!isWanted(path)) continue;
        found.push({ path, kind });
        if (kind === "folder") folders.push(path);
      }
    }
  }
  return found;
}
