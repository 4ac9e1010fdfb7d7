// Unsaved text, kept on the device so that it outlasts a crash or a reload.
// A draft is its tab's for as long as that lives.

import { connectTo } from "../../hosts/browser/database.ts";
import { workspace } from "../engine.ts";

export interface Draft {
  readonly text: string;
  /** What the editing started from. */
  readonly base: string;
}

const TABLE = "drafts";
const OWNER = `bothy/tab/${crypto.randomUUID()}`;

const { get: database } = connectTo("bothy/drafts", { table: TABLE });
// The browser lets go of it when this page ends, however that happens.
navigator.locks.request(OWNER, () => new Promise(() => {}));

/** On a full disk the text is still in the editor, and saving it is what reports that. */
export async function keepDraft(path: string, draft: Draft | undefined): Promise<void> {
  const key = [workspace.id, path, OWNER];
  await database()
    .then<unknown>((drafts) => (draft ? drafts.put(TABLE, draft, key) : drafts.delete(TABLE, key)))
    .catch(() => {});
}

/** Takes over this page's own draft of the file, or one whose page has gone. */
export async function adoptDraft(path: string): Promise<Draft | undefined> {
  const [drafts, { held = [] }] = await Promise.all([database(), navigator.locks.query()]);
  const { store } = drafts.transaction(TABLE, "readwrite");
  const keys = (await store.getAllKeys(
    IDBKeyRange.bound([workspace.id, path], [workspace.id, path, []]),
  )) as string[][];
  const key =
    keys.find(([, , owner]) => owner === OWNER) ?? keys.find(([, , owner]) => held.every(({ name }) => name !== owner));
  if (!key) return undefined;
  const draft: Draft = await store.get(key);
  await Promise.all([store.delete(key), store.put(draft, [workspace.id, path, OWNER])]);
  return draft;
}

export async function dropDrafts(workspaceId: string): Promise<void> {
  await (await database()).delete(TABLE, IDBKeyRange.bound([workspaceId], [workspaceId, []]));
}
