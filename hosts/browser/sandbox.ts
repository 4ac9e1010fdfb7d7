// The library's `Sandbox` in a browser.

import { type CreateOptions, PortableSandbox, persistedName } from "../../worker/sandbox/sandbox.ts";
import { installedPlace } from "./installed.ts";
import { browserSandboxes } from "./sandboxes.ts";

export class Sandbox extends PortableSandbox {
  static async create(options: CreateOptions = {}): Promise<Sandbox> {
    return new Sandbox(await PortableSandbox.start({ sandboxes: browserSandboxes }, options));
  }

  /** Drops what the sandboxes with this `persist` installed. */
  static reset(persist: string): Promise<void> {
    return installedPlace(persistedName(persist)).clear();
  }
}
