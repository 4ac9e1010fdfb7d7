// The library's `Sandbox` in a browser.

import { type CreateOptions, PortableSandbox } from "../../worker/sandbox/sandbox.ts";
import { browserSandboxes } from "./sandboxes.ts";

export class Sandbox extends PortableSandbox {
  static async create(options: CreateOptions = {}): Promise<Sandbox> {
    return new Sandbox(await PortableSandbox.start({ sandboxes: browserSandboxes }, options));
  }
}
