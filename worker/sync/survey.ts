// Finds the paths of a workspace that sync carries.

import type { ListedEntry } from "../ports/tree.ts";
import type { Engine } from "../workspace/engine.ts";
import { unlessRefused } from "../workspace/files.ts";
import { IgnoredFiles } from "../workspace/ignored.ts";
import { joinPath, relativeTo } from "../workspace/paths.ts";
import { isSyncable } from "./protocol.ts";

/** All below a folder, the shallowest first, from the opened folder. What Git ignores is left out. */
export async function* syncablePaths(
  { files, scope }: Engine,
  root = "",
): AsyncGenerator<{ readonly path: string; readonly kind: ListedEntry["kind"] }> {
  const ignored = new IgnoredFiles(files);
  const folders = [joinPath(scope, root)];
  for (const folder of folders) {
    const entries = (await unlessRefused(() => files.list(folder))) ?? [];
    const isIgnored = await ignored.testFor(folder, entries);
    const isCrate = entries.some(({ name }) => name === "Cargo.toml");
    for (const { name, kind } of entries) {
      const path = relativeTo(scope, joinPath(folder, name));
      if (!isSyncable(path, kind) || isIgnored(name, kind === "folder") || (isCrate && name === "target")) continue;
      if (kind === "folder") folders.push(joinPath(folder, name));
      yield { path, kind };
    }
  }
}
