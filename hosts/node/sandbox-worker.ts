// The worker thread of one sandbox.

import { workerData } from "node:worker_threads";
import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { nodeNetwork } from "./network.ts";
import { openNodeSystem } from "./system.ts";

serveMachine(workerData as MessagePort, openNodeSystem, () => nodeNetwork);
