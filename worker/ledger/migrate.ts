// Brings a store up to the format that this version writes.

import { BothyError } from "../errors.ts";
import type { Row } from "../ports/store.ts";
import { KEY, PREFIX } from "./keys.ts";
import { type Records, rowOf } from "./records.ts";

/** Reads a store of one format, and gives the rows that make it the next. */
export type Migration = (records: Records) => Promise<readonly Row[]>;

/** The first takes format 1 to format 2. */
const MIGRATIONS: readonly Migration[] = [];

export function newerFormat(what: string): BothyError {
  return new BothyError("newer-format", `${what} was written by a newer version of Bothy, and is left untouched.`);
}

/** Each step is one conditional write, which also copies the rows that it replaces to `backup/<format>/`. */
export async function migrate(records: Records, migrations = MIGRATIONS): Promise<void> {
  const { store } = records;
  const latest = migrations.length + 1;
  for (;;) {
    const [stored] = await store.get([KEY.format]);
    const expected: Row[] = [[KEY.format, stored]];
    if (!stored) {
      await store.write([rowOf(KEY.format, latest)], { expected, relaxed: true });
      continue;
    }
    const format = records.parse<number>(KEY.format, stored);
    if (format === latest) return;
    const migration = migrations[format - 1];
    if (!migration) throw newerFormat("This workspace's history");
    const rows = await migration(records);
    const replaced = await store.get(rows.map(([key]) => key));
    const backup = rows.map(([key], index): Row => [`${PREFIX.backup}${format}/${key}`, replaced[index]]);
    await store.write([...backup, ...rows, rowOf(KEY.format, format + 1)], { expected });
  }
}
