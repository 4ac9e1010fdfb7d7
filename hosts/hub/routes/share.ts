// Shares a served folder as a room on the same hub. The folder is then a client of that room, as any other is.

import { BothyError } from "../../../worker/errors.ts";
import type { Upstream } from "../../../worker/sync/protocol.ts";
import { Replica } from "../../../worker/sync/replica.ts";
import { sourceFor } from "../../../worker/sync/source.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { heldBackTeller } from "../../node/workspace/held-back.ts";
import { checkUnshared, follow, followedBy, RESCAN_MS } from "../../node/workspace/shared.ts";
import { OPERATOR } from "../accounts.ts";
import type { Hub } from "../hub.ts";
import { type Module, route } from "../route.ts";
import type { Served } from "../served.ts";
import * as shape from "../shapes.ts";

function upstreamOn(hub: Hub, room: string): Upstream {
  const asOperator = async <T>(work: (source: Upstream) => Promise<T>): Promise<T> => {
    const member = await hub.rooms.member(room, OPERATOR);
    if (!member)
      throw new BothyError("not-allowed", "This folder follows a room that you are not in. `bothy unshare` ends that.");
    const { workspace, feed, durable } = await hub.workspaces.get(room);
    const result = await work(sourceFor(Workspace.engineOf(workspace), feed, { kind: "person", name: member.name }));
    return durable().then(() => result);
  };
  return {
    pull: (cursor) => asOperator((source) => source.pull(cursor)),
    push: (push) => asOperator((source) => source.push(push)),
    download: (ranges) => asOperator((source) => source.download(ranges)),
    upload: (range, bytes) => asOperator((source) => source.upload(range, bytes)),
  };
}

/** Resolves once the two have first been made the same. */
function keepInStep(hub: Hub, folder: Served, room: string): Promise<void> {
  const replica = new Replica(folder.workspace, upstreamOn(hub, room));
  const tellHeldBack = heldBackTeller(replica, (paths) => hub.options.onHeldBack?.(paths));
  const suspects = new Set<string>();
  let mustScan = true;
  let isWanted = false;
  let hasFailed = false;
  let last: Promise<void> = Promise.resolve();
  const step = async (): Promise<void> => {
    const paths = [...suspects];
    const scans = mustScan;
    suspects.clear();
    isWanted = mustScan = false;
    if (!hub.workspaces.folders.includes(folder) || (await followedBy(folder.workspace))?.room !== room) return;
    await (scans ? replica.scan() : replica.collect(paths));
    await replica.pull();
    while (await replica.push());
    await tellHeldBack();
    hasFailed = false;
  };
  const wake = (): Promise<void> => {
    const fail = (error: unknown): void => {
      if (!hasFailed) hub.warn(error);
      mustScan = hasFailed = true;
    };
    if (!isWanted) last = last.then(step).catch(fail);
    isWanted = true;
    return last;
  };
  folder.onChange((paths) => {
    for (const path of paths) suspects.add(path);
    if (paths.length > 0) wake();
  });
  hub.bus.on("told", (told) => told.room === room && wake());
  hub.every(RESCAN_MS, () => {
    mustScan = true;
    return wake();
  });
  return wake();
}

export const shareRoutes: Module = (hub) => {
  const resumed = new WeakSet<Served>();
  const resume = async (): Promise<void> => {
    for (const folder of hub.workspaces.folders.filter((each) => !resumed.has(each))) {
      resumed.add(folder);
      const followed = folder.workspace.scope === "" && (await followedBy(folder.workspace));
      if (followed && !followed.address && (await hub.rooms.get(followed.room))) keepInStep(hub, folder, followed.room);
    }
  };
  resume().catch((error: unknown) => hub.warn(error));
  hub.every(1000, resume);

  return [
    route(
      "POST /api/workspaces/:workspace/share",
      {
        about: "Make a room of a served folder, or give the one that it has",
        needs: "host",
        input: { name: shape.name },
      },
      async ({ name }, { served, caller }) => {
        const { workspace, folder } = served;
        if (folder === undefined) return { id: served.id };
        if (workspace.scope !== "")
          throw new BothyError("usage", "This folder is part of a larger workspace. Share it with `bothy share`.");
        const followed = await followedBy(workspace);
        if (followed && (await hub.rooms.get(followed.room))) return { id: followed.room };
        await checkUnshared(workspace);
        const { id } = await hub.rooms.create(name, caller);
        resumed.add(served);
        await follow(workspace, { room: id });
        await keepInStep(hub, served, id);
        return { id };
      },
    ),
  ];
};
