// The worker thread of one sandbox.

import { workerData } from "node:worker_threads";
import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { nodeNetwork } from "./network.ts";
import { openSystemTree } from "./system-tree.ts";

serveMachine(workerData as MessagePort, openSystemTree, nodeNetwork);
