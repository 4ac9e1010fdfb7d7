// Notices the room's files that a folder could not take.

import type { Replica } from "../../../worker/sync/replica.ts";

/** Gives a function that looks for them, and tells of each once. */
export function heldBackTeller(replica: Replica, tell: (paths: readonly string[]) => void): () => Promise<void> {
  let told = new Set<string>();
  return async () => {
    const paths = await replica.heldBack();
    const fresh = paths.filter((path) => !told.has(path));
    told = new Set(paths);
    if (fresh.length > 0) tell(fresh);
  };
}
