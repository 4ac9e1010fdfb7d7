// Sandboxes on Node, each in a worker thread.

import { Worker } from "node:worker_threads";
import { connectMachine } from "../../worker/sandbox/owner-side.ts";
import type { Machine, SandboxPort } from "../../worker/sandbox/port.ts";
import { compileCore } from "./core.ts";

export const nodeSandboxes: SandboxPort = {
  open(options): Promise<Machine> {
    const { port1, port2 } = new MessageChannel();
    // This file and its bundle both lie two folders below the package's root.
    const worker = new Worker(new URL("../../dist/node/sandbox-worker.js", import.meta.url), {
      workerData: port2,
      transferList: [port2 as never],
      execArgv: [],
    });
    return connectMachine(
      {
        endpoint: port1,
        onDeath: (listener) => worker.on("error", listener).on("exit", listener),
        terminate: () => worker.terminate(),
      },
      compileCore(),
      options,
    );
  },
};
