// Tells the screens how far a person's long request has come.

import type { OnProgress } from "../ports/progress.ts";
import type { EngineListener } from "./engine.ts";

export type LongWork = "import" | "zip" | "move" | "remove";

/** Work that is over at once sends no event at all. */
const PACE_MS = 200;

export function progressOf(work: LongWork, emit: EngineListener | undefined): OnProgress {
  let toldAtMs = Date.now();
  let told = 0;
  return (fraction) => {
    // A step that is tried again must not move the bar back.
    if (fraction <= told || Date.now() - toldAtMs < PACE_MS) return;
    toldAtMs = Date.now();
    told = fraction;
    emit?.({ type: "progress", work, fraction });
  };
}
