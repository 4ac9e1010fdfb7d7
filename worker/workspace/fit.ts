// Makes a set of edits leave a sound tree: every entry in a folder, and no two names that the host takes for one.

import { folderState } from "./file-state.ts";
import type { Files } from "./files.ts";
import type { Rebased } from "./operations.ts";
import { byPath, joinPath, nameOf, parentOf, relativeTo } from "./paths.ts";
import type { Transaction } from "./transaction.ts";

export interface Fitted {
  readonly edits: Rebased[];
  /** By path, edits that cannot be part of any tree, each with a sentence that says why. They are not in `edits`. */
  readonly obstacles: Map<string, { readonly code: "outside-workspace" | "bad-path"; readonly message: string }>;
}

function fold(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase();
}

/** Adds missing folders, and keeps a folder that is to be removed but still holds something. */
export async function fitToTree(transaction: Transaction, files: Files, given: readonly Rebased[]): Promise<Fitted> {
  const { scope, host } = transaction.engine;
  const edits = new Map(given.map((edit) => [edit.path, edit]));
  const obstacles: Fitted["obstacles"] = new Map();
  const block = (path: string, why: string, isLink = false): void => {
    edits.delete(path);
    obstacles.set(path, {
      code: isLink ? "outside-workspace" : "bad-path",
      message: `${relativeTo(scope, path)} ${why}.`,
    });
  };

  for (const { path, before, after } of given.toSorted(byPath).reverse()) {
    if (before?.kind !== "folder" || after?.kind === "folder") continue;
    const left = (await files.list(path)).some(({ name }) => {
      const child = edits.get(joinPath(path, name));
      return !child || child.after !== undefined;
    });
    if (left && after) block(path, "is a folder that is not empty");
    else if (left) edits.delete(path);
  }

  const kinds = new Map([["", "folder"]]);
  const missing = new Set<string>();
  /** The kind of the first thing above the path that is not a folder, else "folder". */
  const kindAt = async (path: string): Promise<string> => {
    let kind = kinds.get(path);
    if (kind !== undefined) return kind;
    kind = await kindAt(parentOf(path));
    if (kind === "folder") {
      const entry = edits.has(path) ? edits.get(path)?.after : await files.stat(path);
      if (entry) kind = entry.kind;
      else missing.add(path);
    }
    kinds.set(path, kind);
    return kind;
  };
  for (const { path, after } of [...edits.values()]) {
    const kind = after ? await kindAt(parentOf(path)) : "folder";
    if (kind !== "folder") block(path, `lies beyond a ${kind}, not in a folder of the workspace`, kind === "link");
  }
  for (const [path, { version }] of await transaction.observe(missing)) {
    const removal = edits.get(path);
    if (removal?.before?.kind === "folder") edits.delete(path);
    else edits.set(path, { ...removal, path, version, after: folderState() });
  }

  const added = [...edits.values()].filter(({ before, after }) => after && !before);
  if (added.length > 0 && (await host.folder?.foldsNames())) {
    const spellings = new Map<string, string>();
    for (const folder of new Set(added.map(({ path }) => parentOf(path)))) {
      for (const { name } of await files.list(folder)) {
        const edit = edits.get(joinPath(folder, name));
        if (!edit || edit.after) spellings.set(joinPath(folder, fold(name)), name);
      }
    }
    for (const { path } of added.sort(byPath)) {
      const folded = joinPath(parentOf(path), fold(nameOf(path)));
      const other = spellings.get(folded);
      if (obstacles.has(parentOf(path))) block(path, "is in a folder that cannot be made");
      else if (other === undefined) spellings.set(folded, nameOf(path));
      else block(path, `and ${other} are one name on this computer`);
    }
  }
  return { edits: [...edits.values()].sort(byPath), obstacles };
}
