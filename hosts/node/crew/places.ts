// Where a workspace's crew keeps what is not in the database, and whether a hub is running it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CrewStatus } from "../../../worker/crew/api.ts";
import { Roster } from "../../../worker/crew/roster.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { bothyHome } from "../home.ts";
import { FileLock } from "../workspace/file-lock.ts";

export const crewFolder = ({ id = "", scope }: Workspace): string =>
  join(bothyHome(), "crew", scope ? `${id}-${encodeURIComponent(scope)}` : id);

/** Whoever runs the crew holds it. */
export const crewLock = (workspace: Workspace): string => join(crewFolder(workspace), "lock");

export const hasCrew = (workspace: Workspace): boolean => existsSync(crewLock(workspace));

/** It asks no hub. */
export async function storedStatus(workspace: Workspace): Promise<CrewStatus> {
  const lock = hasCrew(workspace) ? new FileLock(crewLock(workspace)) : undefined;
  const isRunning = lock?.seize() === false;
  await lock?.close();
  return (await Roster.read(Workspace.engineOf(workspace))).status(isRunning);
}
