// A member's replica in memory, linked to a real hub as the app links it.

import { onTestFinished } from "vitest";
import { compileCore, createSha256 } from "../../hosts/node/core.ts";
import { appFiles } from "../../worker/app/files.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { Link } from "../../worker/sync/link.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { contentsOf, save } from "../workspace/actors.ts";
import { type Client, eventually, openSocket } from "./hub.ts";

export async function replicaOf({ hub, workspace: id }: Client) {
  let last: Promise<unknown> = Promise.resolve();
  const hold = (work) => {
    last = last.then(work, work);
    return last as never;
  };
  const host = { store: new MemoryStore(), lock: { hold }, clock: { nowMs: Date.now }, createSha256, person: "me" };
  const workspace = await Workspace.open({ ...host, core: await compileCore() });
  const held: string[] = [];
  const connect = () => new Link({ hub, id, workspace, openSocket, onProposed: (message) => held.push(message) });
  const member = {
    workspace,
    held,
    files: appFiles(workspace),
    link: connect(),
    save: (files: Record<string, string>) => save(workspace, files),
    contents: () => contentsOf(workspace),
    synced: async () => {
      await eventually(() => member.link.status.connection).toBe("online");
      await member.link.settled();
      await eventually(() => member.link.status.pending).toBe(0);
    },
    goOffline: () => member.link.close(),
    comeBack: () => {
      member.link = connect();
      return member.synced();
    },
  };
  onTestFinished(() => member.link.close());
  await member.synced();
  return member;
}
