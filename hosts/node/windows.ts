// Where Windows differs: the names that it refuses, and files that another program holds open.

import { closeSync, openSync, type PathLike, renameSync } from "node:fs";

const FORBIDDEN_CHARACTER = /[\\:*?"<>|]|[^\P{Cc}\x7f-\x9f]/u;
const DROPPED_ENDING = /[. ]$/;
const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;
/** Such as `GIT~1`, which can be a second name for another file. */
const SHORT_NAME = /^(?=[^.]{3,8}(?:\.|$))[^.]+~\d+(?:\.[^.]{1,3})?$/;
const IN_USE = ["EBUSY", "EPERM", "EACCES"];
const PAUSES_MS = [10, 20, 40, 80, 160, 320];

export const isWindows = (): boolean => process.platform === "win32";

/** `path` is separated by `/`. */
export function windowsRefuses(path: string): boolean {
  const patterns = [FORBIDDEN_CHARACTER, DROPPED_ENDING, DEVICE, SHORT_NAME];
  return path.split("/").some((name) => patterns.some((pattern) => pattern.test(name)));
}

/** Virus scanners and indexers hold each new file for a moment. */
export function renamePatiently(from: PathLike, to: PathLike, pausesMs = isWindows() ? PAUSES_MS : []): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (pausesMs.length === 0 || !IN_USE.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pausesMs[0]);
    renamePatiently(from, to, pausesMs.slice(1));
  }
}

/** As Excel holds a workbook. Such a file cannot be replaced or removed. */
export function isHeldOpen(file: PathLike): boolean {
  try {
    closeSync(openSync(file, "r+"));
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EBUSY";
  }
}
