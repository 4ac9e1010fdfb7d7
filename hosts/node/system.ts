// Opens what a sandbox on Node sees outside /workspace.

import type { SandboxOptions } from "../../worker/sandbox/port.ts";
import { openSystem, type System } from "../../worker/sandbox/system.ts";
import { gunzip } from "./environments/folder-shelf.ts";
import { environmentsFor } from "./environments/index.ts";
import { bothyHome } from "./home.ts";
import { installedPlace } from "./installed.ts";
import { RootTree } from "./root-tree.ts";

export async function openNodeSystem(options: SandboxOptions): Promise<System> {
  const { root, hidden = [] } = options;
  if (root !== undefined) return { tree: new RootTree(root, [bothyHome(), ...hidden]) };
  return openSystem({ environments: await environmentsFor(options), gunzip, installedPlace }, options);
}
