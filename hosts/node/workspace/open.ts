// Opens a real folder as a workspace. Its state is kept under BOTHY_HOME, never in the folder.

import { mkdirSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { Logs } from "../../../worker/ledger/logs.ts";
import { Records } from "../../../worker/ledger/records.ts";
import type { WorkspaceHost } from "../../../worker/ports/host.ts";
import type { WorkspaceOptions } from "../../../worker/workspace/engine.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { compileCore, createSha256, loadCore } from "../core.ts";
import { bothyHome, WORKTREES } from "../home.ts";
import { installedPlace } from "../installed.ts";
import { borrowGit } from "./borrowed-git.ts";
import { FileLock } from "./file-lock.ts";
import { HostFolder } from "./host-folder.ts";
import { register } from "./registry.ts";
import { storeFailure } from "./sqlite.ts";
import { Database } from "./sqlite-store.ts";

export interface OpenOptions extends WorkspaceOptions {
  /** In place of BOTHY_HOME. */
  readonly home?: string;
  /** Gives the folder a ledger of its own, even inside a known workspace. */
  readonly standsAlone?: boolean;
}

export async function openWorkspace(folder: string, options: OpenOptions = {}): Promise<Workspace> {
  return Workspace.open(await folderHost(folder, options), options);
}

export async function folderHost(folder: string, options: OpenOptions = {}): Promise<WorkspaceHost> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new BothyError("no-folder", `${folder} is not a folder.`);
  }
  const opened = realpathSync.native(folder);
  const home = prepareHome(options.home ?? bothyHome());
  const worktree = relative(join(home, WORKTREES), opened).split(sep);
  const isBuilders = worktree.length >= 2 && worktree[0] !== ".." && !isAbsolute(worktree.join(sep));
  if (!isBuilders && (opened + sep).startsWith(home + sep)) {
    throw new BothyError("no-folder", `${folder} is where Bothy keeps its own state, so it cannot be a workspace.`);
  }
  const [core, database] = await Promise.all([compileCore(), Database.open(join(home, "state", "bothy.db"))]);
  const { id, root, scope, forget } = await register(
    database.store("folders"),
    opened,
    options.standsAlone || (isBuilders && worktree.length === 2),
  );
  const installed = installedPlace(id, home);
  return {
    id,
    core,
    store: database.store(id),
    lock: new FileLock(join(home, "state", `${id}.lock`)),
    clock: { nowMs: Date.now },
    person: personName(),
    folder: new HostFolder(root, { hidden: isBuilders ? join(home, "state") : home, scope, git: borrowGit(opened) }),
    scope,
    createSha256,
    installed,
    forget: () => installed.clear().then(forget),
  };
}

/** The logs of a workspace whose folder has gone. */
export async function openLogs(id: string, home = bothyHome()): Promise<{ logs: Logs; close(): Promise<void> }> {
  const state = join(prepareHome(home), "state");
  const store = (await Database.open(join(state, "bothy.db"))).store(id);
  const lock = new FileLock(join(state, `${id}.lock`));
  return { logs: new Logs(new Records(store, await loadCore()), lock), close: () => lock.close().then(store.close) };
}

/** History holds copies of private files, so only its owner may enter. */
function prepareHome(home: string): string {
  try {
    mkdirSync(join(home, "state"), { recursive: true, mode: 0o700 });
    return realpathSync.native(home);
  } catch (error) {
    throw storeFailure(home, error);
  }
}

export function personName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no name.
    return "you";
  }
}
