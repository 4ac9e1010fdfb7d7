// Opens the workspace for one command, and reads the paths that the person typed.

import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { BothyError } from "../../worker/errors.ts";
import { leavesTree } from "../../worker/workspace/paths.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import { openWorkspace } from "../node/workspace/open.ts";
import { harnessed } from "./harnessed.ts";
import { whileBusy } from "./progress.ts";

export async function withWorkspace<T>(folder: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const agent = harnessed();
  const workspace = await openWorkspace(folder, { actor: agent && { kind: "agent", name: agent.address } });
  try {
    return await work(workspace);
  } finally {
    await workspace.close();
  }
}

/** The same, for work that can take long and prints nothing. */
export function busyIn<T>(folder: string, doing: string, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  return whileBusy(doing, () => withWorkspace(folder, work));
}

/** Takes a path from the workspace's folder, or an absolute one. Undefined if it lies outside. */
export function pathWithin(folder: string, typed: string): string | undefined {
  const roots = existsSync(folder) ? [folder, realpathSync.native(folder)] : [folder];
  return roots
    .map((root) => relative(root, resolve(folder, typed)).replaceAll(sep, "/"))
    .find((inside) => !leavesTree(inside) && !isAbsolute(inside));
}

export function workspacePath(folder: string, typed: string): string {
  const path = pathWithin(folder, typed);
  if (path === undefined) throw new BothyError("outside-workspace", `${typed} is outside the workspace.`);
  return path;
}
