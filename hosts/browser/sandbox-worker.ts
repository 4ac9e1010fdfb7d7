// The Worker of one sandbox.

import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { openBrowserSystem } from "./environments.ts";

serveMachine(self as unknown as Worker, openBrowserSystem);
