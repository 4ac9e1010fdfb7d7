// Turns what a tool or command did, step by step, into one edit for each path.

import { BothyError } from "../errors.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Tree } from "../ports/tree.ts";
import type { FileChange } from "./file-change.ts";
import {
  type Edit,
  FILE_MODE,
  type FileState,
  folderState,
  linkState,
  MODE_BITS,
  sameContent,
  sameState,
} from "./file-state.ts";
import { stagesTheSame } from "./git.ts";
import type { Workings } from "./operations.ts";
import { cacheFolderOf, gitFolderOf, isGitIndex } from "./path-kinds.ts";
import { checkPath, joinPath, leavesTree, nameOf, parentOf, relativeTo, STAGING_PREFIX } from "./paths.ts";

/** What an author started from at one path. */
export type Base = Pick<Edit, "before" | "asOf" | "unknownBase">;

export function pathsOf(change: FileChange): string[] {
  return change.op === "rename" ? [change.from, change.path] : [change.path];
}

/** Checks each path, and puts it under the scope. */
export function rooted(scope: string, changes: readonly FileChange[]): FileChange[] {
  const root = (path: string): string => {
    if (checkPath(path) === "" || nameOf(path).startsWith(STAGING_PREFIX)) {
      throw new BothyError("bad-path", `${path || "The workspace itself"} cannot be changed.`);
    }
    return joinPath(scope, path);
  };
  return changes
    .filter(({ op, path }) => path !== "" || (op !== "attributes" && op !== "folder"))
    .map((change) => ({
      ...change,
      path: root(change.path),
      ...(change.op === "rename" && { from: root(change.from) }),
    }));
}

/** Takes out a command's writes to dependency and cache folders, and names those folders. */
export async function setCachesAside(
  tree: Tree,
  changes: readonly FileChange[],
): Promise<{ rest: FileChange[]; caches: string[] }> {
  const written = new Set(changes.map(({ path }) => path));
  const targets = new Map<string, boolean>();
  const cacheOf = async (path: string): Promise<string | undefined> => {
    // It is refused later, with the rest of its change set.
    if (leavesTree(path)) return undefined;
    const target = /^(?:.*?\/)??target(?=\/|$)/.exec(path)?.[0];
    if (target !== undefined && !targets.has(target)) {
      const manifest = joinPath(parentOf(target), "Cargo.toml");
      targets.set(target, written.has(manifest) || (await tree.stat(manifest)) !== undefined);
    }
    if (target !== undefined && targets.get(target)) return target;
    return gitFolderOf(path) === undefined ? cacheFolderOf(path) : undefined;
  };
  const rest: FileChange[] = [];
  const caches = new Set<string>();
  for (const change of changes) {
    const cache = await cacheOf(change.path);
    const source = change.op === "rename" ? await cacheOf(change.from) : undefined;
    if (cache !== undefined) caches.add(cache);
    if (source !== undefined) caches.add(source);
    if (change.op !== "rename" || (cache === undefined) === (source === undefined)) {
      if (cache === undefined) rest.push(change);
    } else if (source === undefined) rest.push({ op: "remove", path: change.from });
    else rest.push({ ...change, copies: true } as FileChange);
  }
  return { rest, caches: [...caches] };
}

export async function draftEdits(
  { engine, contents }: Workings,
  changes: readonly FileChange[],
  baseOf: (path: string) => Base,
  currentOf: (path: string) => FileState | undefined,
  onProgress?: OnProgress,
): Promise<Edit[]> {
  const edits = new Map<string, Edit>();
  const editAt = (path: string): Edit => {
    const edit = edits.get(path);
    if (edit) return edit;
    const base = baseOf(path);
    return { path, ...base, after: base.before };
  };
  /** Renaming a file or setting its mode does not depend on its content, so it is based on what is there now. */
  const freshAt = (path: string): Edit => edits.get(path) ?? { path, before: currentOf(path), after: currentOf(path) };
  const nowMs = engine.host.clock.nowMs();

  for (const [done, change] of changes.entries()) {
    onProgress?.(done / changes.length);
    const { path } = change;
    let edit = editAt(path);
    if (change.op === "write") {
      const old = edit.after?.kind === "file" ? edit.after : currentOf(path);
      const mode = change.mode ?? (old?.kind === "file" ? old.mode : FILE_MODE);
      if (change.base) edit = { path, before: await contents.hold(path, change.base, old ?? { mode, mtimeMs: 0 }) };
      if (change.basedOn) edit = { path, ...change.basedOn };
      let after = await contents.hold(path, change.content, { mode, mtimeMs: change.mtimeMs ?? nowMs });
      if (change.mtimeMs === undefined && sameContent(after, edit.before))
        after = { ...(edit.before as FileState), mode };
      // Once the moved file is rewritten, what it held at its old path matters again.
      const source = edit.from === undefined ? undefined : edits.get(edit.from);
      if (source) edits.set(source.path, { ...source, ...baseOf(source.path) });
      edit = { ...edit, after, evidence: change.evidence };
    } else if (change.op === "folder") {
      const old = currentOf(path)?.kind === "folder" ? currentOf(path) : undefined;
      edit = { ...edit, from: undefined, after: folderState(change.mode ?? old?.mode) };
    } else if (change.op === "link") edit = { ...edit, from: undefined, after: linkState(change.target, nowMs) };
    else if (change.op === "remove") edit = { ...edit, from: undefined, after: undefined };
    else if (change.op === "attributes") {
      edit = freshAt(path);
      if (!edit.after || edit.after.kind === "link") continue;
      const mtimeMs = edit.after.kind === "file" ? (change.mtimeMs ?? edit.after.mtimeMs) : 0;
      edit = { ...edit, after: { ...edit.after, mode: (change.mode ?? edit.after.mode) & MODE_BITS, mtimeMs } };
    } else if (change.from !== path) {
      const source = freshAt(change.from);
      if (!source.after) {
        throw new BothyError("bad-path", `${relativeTo(engine.scope, change.from)} is no longer there to be renamed.`);
      }
      const isCopy = "copies" in change;
      if (!isCopy) edits.set(change.from, { ...source, from: undefined, after: undefined });
      const from = isCopy || !source.before ? source.from : (source.from ?? change.from);
      edit = { ...edit, from: from === path ? undefined : from, after: await contents.moved(source.after, path) };
    }
    edits.set(path, edit);
  }

  const drafted: Edit[] = [];
  for (const edit of edits.values()) {
    const { path, before, after } = edit;
    const now = currentOf(path);
    const isIndex = isGitIndex(path) && after?.kind === "file" && now?.kind === "file";
    if (isIndex && stagesTheSame(await contents.bytes(after), await contents.bytes(now))) continue;
    // Git touches objects that it finds it already has.
    if (gitFolderOf(path) !== undefined && !edit.unknownBase && sameState(before, after)) continue;
    drafted.push(edit);
  }
  return drafted;
}
