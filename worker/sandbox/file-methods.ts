// What the library's file methods do to a sandbox's files. Paths are as a program typed them.

import { toBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { isWithin, joinPath, parentOf, resolvePath } from "../workspace/paths.ts";
import type { MemoryTree } from "./memory-tree.ts";

async function foldersFor(tree: MemoryTree, path: string): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (let folder = path; folder !== ""; folder = parentOf(folder)) {
    const kind = (await tree.stat(folder))?.kind;
    if (kind === "file") throw new BothyError("bad-path", `${folder} is a file, so it cannot hold anything.`);
    if (!kind) changes.unshift({ op: "folder", path: folder });
  }
  return changes;
}

/** Each folder comes before what it holds. */
async function* walk(tree: MemoryTree, path: string): AsyncGenerator<string> {
  yield path;
  if ((await tree.stat(path))?.kind !== "folder") return;
  for (const { name } of await tree.list(path)) yield* walk(tree, joinPath(path, name));
}

/** A link stands for itself. */
async function allAt(tree: MemoryTree, typed: string): Promise<[top: string, ...inside: string[]]> {
  const top = await resolvePath(tree, typed, false);
  if (top === "") throw new BothyError("bad-path", `${typed} is the workspace itself.`);
  if (!(await tree.stat(top))) throw new BothyError("no-file", `${typed} is not in the sandbox's files.`);
  const paths: string[] = [];
  for await (const path of walk(tree, top)) paths.push(path);
  return [top, ...paths.slice(1)];
}

const removals = (paths: readonly string[]): FileChange[] => paths.toReversed().map((path) => ({ op: "remove", path }));

export async function write(tree: MemoryTree, typed: string, content: string | Uint8Array): Promise<void> {
  const path = await resolvePath(tree, typed);
  if ((await tree.stat(path))?.kind === "folder") throw new BothyError("bad-path", `${typed} is a folder.`);
  const bytes = typeof content === "string" ? toBytes(content) : new Uint8Array(content);
  await tree.apply([...(await foldersFor(tree, parentOf(path))), { op: "write", path, content: bytes }]);
}

export async function makeFolder(tree: MemoryTree, typed: string): Promise<void> {
  await tree.apply(await foldersFor(tree, await resolvePath(tree, typed)));
}

export async function remove(tree: MemoryTree, typed: string): Promise<void> {
  await tree.apply(removals(await allAt(tree, typed)));
}

/** As in Linux, a file takes the place of another file. */
export async function move(tree: MemoryTree, typedFrom: string, typedTo: string): Promise<void> {
  const paths = await allAt(tree, typedFrom);
  const [top] = paths;
  const to = await resolvePath(tree, typedTo, false);
  if (to === top) return;
  const kinds = [(await tree.stat(top))?.kind, (await tree.stat(to))?.kind];
  if (isWithin(top, to) || (kinds[1] && kinds.includes("folder"))) {
    throw new BothyError("bad-path", `${typedFrom} cannot take the place of ${typedTo}.`);
  }
  const renames = paths.map((from): FileChange => ({ op: "rename", from, path: to + from.slice(top.length) }));
  await tree.apply([...(await foldersFor(tree, parentOf(to))), ...renames]);
}
