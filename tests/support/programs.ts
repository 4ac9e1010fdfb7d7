// Finds the programs that tests need, and skips a test, saying what to install, where one is missing.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** For `describe.skipIf`. With CI set nothing may skip, so a missing program is a failure. */
export function lacks(found: unknown, toInstall: string) {
  if (found) return false;
  if (process.env.CI) throw new Error(`These tests need ${toInstall}.`);
  console.warn(`Skipped: install ${toInstall} to run these tests.`);
  return true;
}

export const lacksGit = () => lacks(findProgram("git"), "Git");
