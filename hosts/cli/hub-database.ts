// Which database a hub's command means.

import { resolve } from "node:path";
import { BothyError } from "../../worker/errors.ts";
import { hubFile } from "../hub/background.ts";
import { isPostgres } from "../hub/database/backend.ts";

export function databaseOf(folder: string, flag: string | undefined): string {
  const named = flag ?? (process.env.BOTHY_DATABASE || hubFile("hub.db"));
  if (isPostgres(named)) return named;
  if (/^\w\w+:\/\//.test(named))
    throw new BothyError("usage", "A database is a postgres:// URL, or the path of a SQLite file.");
  return resolve(folder, named);
}
