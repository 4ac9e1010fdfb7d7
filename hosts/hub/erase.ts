// Erases what deleted rooms leave behind.
// A row names each until that is done, so a hub that dies does not cut it short.

import type { Row, Store } from "../../worker/ports/store.ts";
import { installedPlace } from "../node/installed.ts";
import { PAGE_ROWS } from "./database/backend.ts";
import { HUB_SPACE } from "./database/table.ts";
import type { Hub } from "./hub.ts";

/** Its value is the time. */
export const DELETED = "deleted/";
/** By then every hub has closed the room, and nothing more can be written to it. */
export const SETTLED_MS = 60_000;

async function clear(store: Store, prefix: string): Promise<void> {
  for (;;) {
    const keys = await store.keys({ prefix, limit: PAGE_ROWS });
    if (keys.length === 0) return;
    await store.write(
      keys.map((key): Row => [key, undefined]),
      { relaxed: true },
    );
    // SQLite answers at once, so other requests would not get a turn.
    await new Promise(setImmediate);
  }
}

export async function eraseDeletedRooms({ table, backend, workspaces }: Hub): Promise<void> {
  for (const [id, timeMs] of await table.list<number>(DELETED)) {
    const isSettled = Date.now() - timeMs > SETTLED_MS;
    await workspaces.closeRoom(id);
    for (const kind of ["job", "notices", "spent"]) await clear(backend.store(HUB_SPACE), `${kind}/${id}/`);
    await clear(backend.store(id), "");
    await installedPlace(id).clear();
    if (isSettled) await table.put({ [DELETED + id]: undefined });
  }
}
