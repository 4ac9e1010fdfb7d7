// Where Bothy keeps its state.

import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The one folder in there that holds workspaces: those of builders. */
export const WORKTREES = "worktrees";

/** BOTHY_HOME, or else the platform's data folder. It may not exist yet. */
export function bothyHome(): string {
  const { BOTHY_HOME, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (BOTHY_HOME) return resolve(BOTHY_HOME);
  if (process.platform === "win32") return join(LOCALAPPDATA || join(homedir(), "AppData", "Local"), "Bothy");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "Bothy");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "bothy");
}
