// Copies one hub's database into an empty one. That is a backup, a restore, or a move to PostgreSQL.

import { randomHex } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import { KEY } from "../../../worker/ledger/keys.ts";
import { rowOf } from "../../../worker/ledger/records.ts";
import type { Row } from "../../../worker/ports/store.ts";
import type { Backend } from "./backend.ts";
import { HUB_SPACE, Table } from "./table.ts";

const UNFINISHED = "unfinished-copy";

export async function checkFinished(backend: Backend): Promise<void> {
  if (await new Table(backend.store(HUB_SPACE)).get(UNFINISHED))
    throw new BothyError("damaged-database", `A copy into ${backend.location} was cut short, so it is not whole.`);
}

/** Gives the number of rooms. After a restore, replicas must not take it that the history is the one that they read. */
export async function copyHub(from: Backend, to: Backend, isRestore: boolean): Promise<number> {
  const [source, target] = [from, to].map((backend) => new Table(backend.store(HUB_SPACE))) as [Table, Table];
  if (!(await source.get("format"))) throw new BothyError("usage", `${from.location} is not a hub's database.`);
  await checkFinished(from);
  if ((await target.keys("room/")).length > 0)
    throw new BothyError("usage", `${to.location} already has rooms. Move it aside, or name an empty database.`);
  await target.put({ [UNFINISHED]: true });
  const rooms = new Set<string>();
  for await (const page of from.everything()) {
    const bySpace = new Map<string, Row[]>();
    for (const [key, value] of page) {
      const space = key.slice(0, key.indexOf("/"));
      if (!bySpace.has(space)) bySpace.set(space, []);
      bySpace.get(space)?.push([key.slice(space.length + 1), value]);
      if (space !== HUB_SPACE) rooms.add(space);
    }
    for (const [space, rows] of bySpace) await to.store(space).write(rows, { relaxed: true });
  }
  if (isRestore) for (const room of rooms) await to.store(room).write([rowOf(KEY.generation, randomHex(8))]);
  await target.put({ [UNFINISHED]: undefined });
  // That leaves all of a SQLite database in its one file.
  await to.store(HUB_SPACE).compact();
  return (await target.keys("room/")).length;
}
