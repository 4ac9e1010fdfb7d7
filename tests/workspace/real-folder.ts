// Workspaces on a scratch folder, whose host a test may tamper with.

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { folderHost } from "../../hosts/node/workspace/open.ts";
import type { Folder } from "../../worker/ports/folder.ts";
import type { WorkspaceHost } from "../../worker/ports/host.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { scratchFolder } from "../support/scratch.ts";

export function folderWith(files: Record<string, string> = {}, homeInside?: string) {
  const folder = scratchFolder(files);
  const home = homeInside ? join(folder, homeInside) : scratchFolder();
  const open = async (path = folder, tamper = (host: WorkspaceHost) => host) => {
    const host = tamper(await folderHost(path, { home }));
    const workspace = await Workspace.open(host);
    onTestFinished(() => workspace.close());
    return Object.assign(workspace, { store: host.store });
  };
  return { folder, home, open };
}

/** Does something just before each call to one of the folder's operations. */
export function intercepting(operation: keyof Folder, before: () => unknown) {
  return (host: WorkspaceHost) => {
    const real = host.folder[operation].bind(host.folder);
    host.folder[operation] = async (...args) => {
      await before();
      return real(...args);
    };
    return host;
  };
}
