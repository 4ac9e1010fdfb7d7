// Opens SQLite databases. The native add-on is loaded only here, and only on first use.

import { createRequire } from "node:module";
import type Libsql from "libsql";
import { BothyError } from "../../../worker/errors.ts";

export type Connection = Libsql.Database;
export type Statement = Libsql.Statement<[unknown[]]>;

export function connect(path: string): Connection {
  const Database: typeof Libsql = createRequire(import.meta.url)("libsql");
  return new Database(path);
}

function codeOf(error: unknown): string {
  return String((error as { code?: unknown }).code);
}

export function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith("SQLITE_BUSY");
}

export function storeFailure(path: string, cause: unknown): BothyError {
  if (cause instanceof BothyError) return cause;
  const code = codeOf(cause);
  if (code === "SQLITE_FULL" || code === "ENOSPC") {
    return new BothyError("disk-full", `The disk that holds ${path} is full.`, { cause });
  }
  if (code.startsWith("SQLITE_CORRUPT") || code === "SQLITE_NOTADB") {
    return new BothyError("damaged-database", `${path} is damaged, and is left as it is.`, { cause });
  }
  return new BothyError(
    isBusy(cause) ? "busy" : "store-failed",
    `${path} could not be used: ${(cause as Error).message}.`,
    { cause },
  );
}
