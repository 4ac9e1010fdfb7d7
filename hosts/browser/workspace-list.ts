// The workspaces that this browser holds.

import { deleteDB } from "idb";
import type { HubWorkspace } from "../../worker/sync/api.ts";
import type { HubAddress } from "../../worker/sync/client.ts";
import { connectTo, storageFailure } from "./database.ts";

/** Where a hub has a workspace, and this device's standing there when it last heard. */
export interface OnHub extends Pick<HubWorkspace, "id" | "kind" | "role" | "member">, Required<HubAddress> {}

export interface ListedWorkspace {
  readonly id: string;
  readonly name: string;
  /** The person's own folder, when it was opened in place. */
  readonly folder?: FileSystemDirectoryHandle;
  /** What is in this browser is then a replica. */
  readonly hub?: OnHub;
}

const TABLE = "workspaces";
const { get: database } = connectTo("bothy/workspaces", { table: TABLE, keyPath: "id" });

/** Names its database, its lock and its channel. */
export const storageKeyOf = (id: string): string => `bothy/workspace/${id}`;

export const listWorkspaces = async (): Promise<ListedWorkspace[]> => (await database()).getAll(TABLE);

export const findWorkspace = async (id: string): Promise<ListedWorkspace | undefined> =>
  (await database()).get(TABLE, id);

export async function putWorkspace(workspace: ListedWorkspace): Promise<void> {
  try {
    await (await database()).put(TABLE, workspace);
  } catch (cause) {
    throw storageFailure(cause);
  }
}

/** Its files and history go. A folder that was opened in place keeps its files. */
export async function deleteWorkspace(id: string): Promise<void> {
  await deleteDB(storageKeyOf(id));
  await (await database()).delete(TABLE, id);
}
