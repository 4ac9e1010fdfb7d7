// `bothy crew stop`: pauses one workspace's crew, and touches no other.

import { findBackgroundHub, stopBackgroundHub } from "../../hub/background.ts";
import { mainCheckoutOf } from "../../node/crew/git.ts";
import { crewFolder } from "../../node/crew/places.ts";
import { HostTerminals } from "../../node/crew/terminals.ts";
import type { Invocation } from "../invocation.ts";
import { print } from "../output.ts";
import { withWorkspace } from "../workspace.ts";
import { report } from "./crew.ts";

export async function stop(invocation: Invocation): Promise<number> {
  const [path, client] = await Promise.all([
    mainCheckoutOf(invocation.folder).catch(() => invocation.folder),
    findBackgroundHub(),
  ]);
  const served = await client?.call<{ id: string }>("POST /api/folders", { path });
  const stopped = await client?.call<{ othersLeft: number }>("POST /api/workspaces/:workspace/crew/stop", {
    workspace: served?.id,
  });
  // Programs outlive a hub that has crashed.
  await withWorkspace(path, (workspace) => new HostTerminals(crewFolder(workspace)).endAll());
  const isHubStopped = !stopped?.othersLeft;
  if (isHubStopped) await stopBackgroundHub();
  const hub = isHubStopped ? "No background hub is running." : "The hub goes on serving other folders.";
  return report(invocation, { isHubStopped }, () => print(`The crew is paused until you next steer it. ${hub}`));
}
