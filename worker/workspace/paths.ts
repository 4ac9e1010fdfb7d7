// Workspace paths: relative, separated by `/`, with the root as "".

import { BothyError } from "../errors.ts";
import type { Tree } from "../ports/tree.ts";

/** Files with names that start so exist only while a change is landing. */
export const STAGING_PREFIX = ".bothy-landing-";
const GUEST_ROOT = /^\/workspace(\/|$)/;
const LEAVES_TREE = /^\/|(^|\/)\.\.(\/|$)/;
const NOT_NORMAL = /(^|\/)\.(\/|$)|\/\/|\/$|\0/;
const MAX_LINKS = 40;

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function joinPath(folder: string, path: string): string {
  return folder && path ? `${folder}/${path}` : folder || path;
}

export function isWithin(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The path as seen from a folder, going up with `..` where it lies elsewhere. */
export function relativeTo(folder: string, path: string): string {
  if (isWithin(folder, path)) return folder === "" ? path : path.slice(folder.length + 1);
  return joinPath("..", relativeTo(parentOf(folder), path));
}

/** Puts each folder before what it holds. */
export function byPath(a: { readonly path: string }, b: { readonly path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

function outside(path: string): BothyError {
  return new BothyError("outside-workspace", `${path} is outside the workspace.`);
}

export function leavesTree(path: string): boolean {
  return LEAVES_TREE.test(path);
}

export function checkPath(path: string): string {
  if (leavesTree(path)) throw outside(path);
  if (NOT_NORMAL.test(path) || !path.isWellFormed()) {
    throw new BothyError("bad-path", `${JSON.stringify(path)} is not a valid path.`);
  }
  return path;
}

/** Turns a path as someone typed it into a workspace path, following links for as long as they stay inside. */
export async function resolvePath(tree: Tree, typed: string, followsLast = true): Promise<string> {
  let resolved = "";
  const names: string[] = [];
  const enter = (path: string): void => {
    if (GUEST_ROOT.test(path)) resolved = "";
    else if (path.startsWith("/")) throw outside(typed);
    names.unshift(...path.replace(GUEST_ROOT, "").split("/"));
  };
  enter(typed);
  for (let links = 0, name = names.shift(); name !== undefined; name = names.shift()) {
    if (name === "..") {
      if (resolved === "") throw outside(typed);
      resolved = parentOf(resolved);
    } else if (name !== "" && name !== ".") {
      const next = checkPath(joinPath(resolved, name));
      const target = followsLast || names.length > 0 ? (await tree.stat(next))?.target : undefined;
      if (target === undefined) resolved = next;
      else if (++links > MAX_LINKS) throw new BothyError("bad-path", `${typed} leads through too many links.`);
      else enter(target);
    }
  }
  return resolved;
}
