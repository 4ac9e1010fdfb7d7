// The folders that a folder may belong to.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";

/**
 * Nearest first, stopping short of the home folder and the root. Those hold unrelated projects, which should neither
 * share a ledger nor see a repository of dotfiles.
 */
export function foldersAbove(folder: string): string[] {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : undefined;
  const found: string[] = [];
  for (let above = dirname(folder); above !== home && above !== dirname(above); above = dirname(above))
    found.push(above);
  return found;
}
