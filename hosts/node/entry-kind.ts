// What Node's file system says that an entry is, in the engine's words.

import type { Dirent, Stats } from "node:fs";
import type { Entry } from "../../worker/ports/tree.ts";

/** Pipes, sockets and devices have no kind: they are no part of a workspace or of a root. */
export function kindOf(entry: Stats | Dirent<string | Buffer>): Entry["kind"] | undefined {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "folder";
  return entry.isSymbolicLink() ? "link" : undefined;
}
