// Where a workspace keeps what its person's commands wrote outside /workspace.

import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bothyHome } from "../home.ts";

export const LAYER_FILE = "layer.json";

/** Within the private part of the home, since /root may hold passwords. */
export function installedFolder(workspaceId: string, home = bothyHome()): string {
  return join(home, "state", "installed", workspaceId);
}

export function resetInstalled(workspaceId: string, home?: string): Promise<void> {
  return rm(installedFolder(workspaceId, home), { recursive: true, force: true });
}
