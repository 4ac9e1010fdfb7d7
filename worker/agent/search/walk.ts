// Goes through a workspace's folders, passing over what Git ignores and over dependency folders.

import type { ListedEntry } from "../../ports/tree.ts";
import { unlessRefused } from "../../workspace/files.ts";
import { IgnoredFiles } from "../../workspace/ignored.ts";
import { cacheFolderOf, gitFolderOf } from "../../workspace/path-kinds.ts";
import { joinPath, relativeTo } from "../../workspace/paths.ts";
import { pacer } from "../pacer.ts";
import type { ToolContext } from "../tool.ts";

export interface Found {
  readonly path: string;
  readonly kind: ListedEntry["kind"];
}

export interface Scope {
  readonly path?: string | null;
  readonly glob?: string | null;
}

/** A glob may be meant for a file's name, its path from the folder that was named, or its whole path. */
async function matcherOf(glob: string, root: string): Promise<(name: string, path: string) => boolean> {
  const isMatch = (await import("picomatch")).default(glob, { dot: true });
  if (!glob.includes("/") && !glob.includes("**")) return (name) => isMatch(name);
  return (name, path) => isMatch(path) || isMatch(name) || isMatch(relativeTo(root, path));
}

/** Yields a folder at a time. Shallow ones come first, so a list that is cut short still shows the outline. */
export async function* walk(scope: Scope, { view, signal, redactor }: ToolContext): AsyncGenerator<Found[]> {
  const root = await view.resolve(scope.path ?? "");
  const entry = await view.stat(root);
  if (!entry) throw new Error(`${scope.path} does not exist.`);
  if (entry.kind !== "folder") return yield [{ path: root, kind: entry.kind }];

  const fits = scope.glob ? await matcherOf(scope.glob, root) : undefined;
  const ignored = new IgnoredFiles(view.peek);
  // Naming an ignored folder is asking to see inside it.
  const showsAll = (cacheFolderOf(root) ?? (await ignored.groupOf(root, true))) !== undefined;
  const rest = pacer();
  const folders = [root];
  for (const folder of folders) {
    await rest();
    signal.throwIfAborted();
    const entries = (await unlessRefused(() => view.list(folder))) ?? [];
    await redactor.note(folder, entries);
    const isIgnored = showsAll ? undefined : await ignored.testFor(folder, entries);
    const found: Found[] = [];
    for (const { name, kind } of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = joinPath(folder, name);
      const isFolder = kind === "folder";
      if (!isFolder && fits?.(name, path) === false) continue;
      const isApart = (kind !== "file" && cacheFolderOf(name)) || (name[0] === "." && gitFolderOf(name));
      if (isIgnored && (isApart || isIgnored(name, isFolder))) continue;
      if (isFolder) folders.push(path);
      if (!isFolder || !fits) found.push({ path, kind });
    }
    yield found;
  }
}
