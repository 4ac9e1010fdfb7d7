// Sandboxes in a browser, each in a Worker.

import { PHONE_MEMORY_BYTES } from "../../worker/sandbox/limits.ts";
import { noRelay } from "../../worker/sandbox/network/gateway.ts";
import { Policy } from "../../worker/sandbox/network/policy.ts";
import { connectMachine } from "../../worker/sandbox/owner-side.ts";
import type { Machine, SandboxPort } from "../../worker/sandbox/port.ts";
import { compileCore } from "./core.ts";

export const browserSandboxes: SandboxPort = {
  async open(options): Promise<Machine> {
    // The machine would say the same, but only after its environments were downloaded.
    if (!options.relay && !new Policy(options.network).isOff) throw noRelay();
    // This file and its bundle both lie two folders below the package's root, and bundlers follow such a URL.
    const worker = new Worker(new URL("../../dist/browser/sandbox-worker.js", import.meta.url), { type: "module" });
    // The worker has another address than the page, against which a relative one was meant.
    const environments = options.environments && new URL(options.environments, location.href).href;
    const isPhone = /Android|Mobile/.test(navigator.userAgent);
    const limits = isPhone ? { memoryBytes: PHONE_MEMORY_BYTES, ...options.limits } : options.limits;
    return connectMachine(
      {
        endpoint: worker,
        onDeath: (listener) => worker.addEventListener("error", listener),
        terminate: () => worker.terminate(),
      },
      compileCore(),
      { ...options, environments, limits },
    );
  },
};
