// The worker thread of one sandbox.

import { workerData } from "node:worker_threads";
import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { RootTree } from "./root-tree.ts";

serveMachine(workerData as MessagePort, async (options) => {
  if (options.root !== undefined) return new RootTree(options.root, options.hidden);
  return (await import("./environments/index.ts")).openEnvironments(options);
});
