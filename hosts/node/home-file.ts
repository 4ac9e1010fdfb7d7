// The small JSON files of a person's settings, in BOTHY_HOME.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BothyError } from "../../worker/errors.ts";
import { bothyHome } from "./home.ts";
import { renamePatiently } from "./windows.ts";

/** `read` is given the parsed file, or `{}` when there is none, and throws if that is not what it should be. */
export function readHomeFile<T>(name: string, read: (value: Record<string, unknown>) => T): T {
  const path = join(bothyHome(), name);
  try {
    return read(existsSync(path) ? JSON.parse(readFileSync(path, "utf8").replace(/^\ufeff/, "")) : {});
  } catch (cause) {
    throw new BothyError("bad-settings", `${path} cannot be used: ${(cause as Error).message}`, { cause });
  }
}

/** A crash leaves the old file or the new one. */
export function writeHomeFile(name: string, value: object): void {
  const path = join(bothyHome(), name);
  mkdirSync(bothyHome(), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.${process.pid}`, `${JSON.stringify(value, undefined, 2)}\n`, { mode: 0o600 });
  renamePatiently(`${path}.${process.pid}`, path);
}
