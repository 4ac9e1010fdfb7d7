// Opens what a sandbox on Node sees outside /workspace.

import type { Tree } from "../../worker/ports/tree.ts";
import type { SandboxOptions } from "../../worker/sandbox/port.ts";
import { bothyHome } from "./home.ts";
import { RootTree } from "./root-tree.ts";

export async function openSystemTree(options: SandboxOptions): Promise<Tree> {
  if (options.root !== undefined) return new RootTree(options.root, [bothyHome(), ...(options.hidden ?? [])]);
  if (options.installed !== undefined) {
    return (await (await import("./installed/tree.ts")).openInstalled(options.installed, options, false)).tree;
  }
  return (await import("./environments/index.ts")).openEnvironments(options);
}
