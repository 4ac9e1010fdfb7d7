// The library's `Sandbox` on Node.

import { type CreateOptions, type OpenFolder, PortableSandbox, persistedName } from "../../worker/sandbox/sandbox.ts";
import { installedPlace } from "./installed.ts";
import { nodeSandboxes } from "./sandboxes.ts";

async function openFolder(folder: string): Promise<OpenFolder> {
  const workspace = await (await import("./workspace/open.ts")).openWorkspace(folder);
  return { view: await workspace.view(), close: () => workspace.close() };
}

export class Sandbox extends PortableSandbox {
  static async create(options: CreateOptions = {}): Promise<Sandbox> {
    return new Sandbox(await PortableSandbox.start({ sandboxes: nodeSandboxes, openFolder }, options));
  }

  /** Drops what the sandboxes with this `persist` installed. */
  static reset(persist: string): Promise<void> {
    return installedPlace(persistedName(persist)).clear();
  }
}
