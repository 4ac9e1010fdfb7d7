// Shows a repository that lies outside the opened folder as that folder's `.git`: from a worktree, a submodule or a
// subfolder, `.git` alone would lead nowhere.

import { accessSync, constants, existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { foldersAbove } from "./folders-above.ts";

export interface BorrowedGit {
  /** From a subfolder the repository's other files are out of sight, so Git may only read its history. */
  readonly isSubfolder: boolean;
  /** The repository's settings, amended for where the guest sees it. */
  readonly config: Buffer;
  /** The folders that it is made of. */
  readonly folders: readonly string[];
  /** The host's path for a path inside `.git`; undefined for the files that link its two folders. */
  locate(path: string): string | undefined;
}

// After gitrepository-layout(5): what a worktree shares with its repository, and the exceptions within that.
const SHARED = /^(?:objects|refs|packed-refs|config|hooks|info|logs|shallow|branches|remotes|rr-cache|lfs)(?:\/|$)/;
const NOT_SHARED = /^(?:logs\/HEAD|(?:logs\/)?refs\/(?:bisect|rewritten|worktree)|info\/sparse-checkout)(?:\/|$)/;
const PLUMBING = /^(?:commondir|gitdir|worktrees|config\.worktree)(?:\/|$)/;

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return lstatSync(file).isFile();
  } catch {
    return false;
  }
}

function readPointer(file: string, prefix = ""): string | undefined {
  if (!isReadable(file)) return undefined;
  const text = readFileSync(file, "utf8").trim();
  const target = resolve(dirname(file), text.slice(prefix.length));
  return text.startsWith(prefix) && existsSync(target) ? realpathSync.native(target) : undefined;
}

/** A `.git` file could name any folder at all, so the repository must name it back. */
function claims(gitFolder: string, top: string, config: string): boolean {
  if (readPointer(join(gitFolder, "gitdir")) === join(top, ".git")) return true;
  const worktree = /^\s*worktree = (.+)$/m.exec(config)?.[1];
  return worktree !== undefined && resolve(gitFolder, worktree) === top;
}

export function borrowGit(opened: string): BorrowedGit | undefined {
  const top = [opened, ...foldersAbove(opened)].find((folder) => existsSync(join(folder, ".git")));
  if (top === undefined) return undefined;
  const isSubfolder = top !== opened;
  const isPlain = lstatSync(join(top, ".git")).isDirectory();
  if (isPlain && !isSubfolder) return undefined;
  const own = isPlain ? join(top, ".git") : readPointer(join(top, ".git"), "gitdir: ");
  if (own === undefined || !existsSync(join(own, "HEAD"))) return undefined;
  const shared = readPointer(join(own, "commondir")) ?? own;
  if (!isReadable(join(shared, "config"))) return undefined;
  const config = readFileSync(join(shared, "config"), "utf8");
  if (!isPlain && !claims(own, top, config)) return undefined;
  return {
    isSubfolder,
    config: Buffer.from(`${config.replace(/^\s*worktree = .*$/gm, "")}\n[core]\n\tbare = ${isSubfolder}\n`),
    folders: [...new Set([own, shared])],
    locate: (path) =>
      PLUMBING.test(path) ? undefined : join(SHARED.test(path) && !NOT_SHARED.test(path) ? shared : own, path),
  };
}
