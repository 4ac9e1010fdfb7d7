// The Worker of one sandbox.

import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import { relayNetwork } from "../../worker/sync/relay.ts";
import { openBrowserSystem } from "./environments.ts";

serveMachine(
  self as unknown as Worker,
  openBrowserSystem,
  ({ relay }) => relay && relayNetwork(relay, (...given) => new WebSocket(...given)),
);
