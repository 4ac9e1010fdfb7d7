// The Worker of one sandbox.

import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { openEnvironments } from "./environments.ts";

serveMachine(self as unknown as Worker, openEnvironments);
