// Which room a real folder follows. It is noted in the folder's own store, which is private and never exported.

import { BothyError } from "../../../worker/errors.ts";
import { PREFIX } from "../../../worker/ledger/keys.ts";
import { rowOf } from "../../../worker/ledger/records.ts";
import type { HubAddress } from "../../../worker/sync/client.ts";
import { SYNC } from "../../../worker/sync/replica-rows.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";

/** A watch can miss a change, as on a network's file system. */
export const RESCAN_MS = 60_000;

/** With no address, the room is on the hub that serves the folder. */
export interface Followed extends Partial<HubAddress> {
  readonly room: string;
}

export const followedBy = (workspace: Workspace): Promise<Followed | undefined> =>
  Workspace.engineOf(workspace).records.get<Followed>(SYNC.room);

export async function checkUnshared(workspace: Workspace): Promise<void> {
  if (await followedBy(workspace))
    throw new BothyError(
      "usage",
      "This folder already follows a room. `bothy sync` goes on with it, and `bothy unshare` ends that.",
    );
}

/** With none, it forgets all that it knew of its room. */
export async function follow(workspace: Workspace, followed: Followed | undefined): Promise<void> {
  const { store } = Workspace.engineOf(workspace).records;
  const forgotten = followed ? [] : await store.keys({ prefix: PREFIX.sync });
  await store.write([...forgotten.map((key) => rowOf(key, undefined)), rowOf(SYNC.room, followed)]);
}
