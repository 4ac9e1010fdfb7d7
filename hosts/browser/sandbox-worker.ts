// The Worker of one sandbox.

import { BothyError } from "../../worker/errors.ts";
import { serveMachine } from "../../worker/sandbox/worker-side.ts";

serveMachine(self as unknown as Worker, async () => {
  throw new BothyError("root-missing", "No environment was found.");
});
