// The file system's failures: those that are only an answer, and the words for the rest.

import { BothyError } from "../../../worker/errors.ts";

export const NOT_THERE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"];
/** Node gives EISDIR for what a FAT disk cannot do on Windows. */
export const UNSUPPORTED = ["EPERM", "ENOTSUP", "ENOSYS", "EISDIR"];

/** Gives undefined for these failures, and throws any other. */
export function unless<T>(codes: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Gives false for these failures, and throws any other. */
export function succeeds(codes: readonly string[], work: () => void): boolean {
  const isDone = unless(codes, () => {
    work();
    return true;
  });
  return isDone ?? false;
}

/** Words a system call's failure without the host's own paths, which an agent has no need to see. */
export function worded(cause: unknown, shownPath: string): unknown {
  const { code, message, syscall } = cause as NodeJS.ErrnoException;
  if (cause instanceof BothyError || !syscall) return cause;
  if (code === "ENOSPC" || code === "EDQUOT") {
    return new BothyError("disk-full", `The disk has no room for ${shownPath}.`, { cause });
  }
  const why = code === "ELOOP" ? "it is a link" : (/: (.*?),/.exec(message)?.[1] ?? code);
  return new BothyError("file-refused", `${shownPath} could not be used: ${why}.`, { cause });
}
