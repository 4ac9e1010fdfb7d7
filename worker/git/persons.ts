// Git for the person at this device, for whom a change either lands or fails.

import { BothyError } from "../errors.ts";
import type { GitHost } from "../ports/git.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Git } from "./git.ts";

export async function personsGit(workspace: Workspace, host?: GitHost, signal?: AbortSignal): Promise<Git> {
  return new Git(await workspace.view(), {
    host,
    signal,
    onLanding: async (landing) => {
      if (landing.outcome === "refused") throw new BothyError("file-refused", landing.message);
      if (landing.outcome !== "proposed") return;
      // It holds nobody's work, and can simply be done again.
      await workspace.review.reject(landing.proposal);
      if (landing.why === "lock") throw new BothyError("busy", "Someone has locked a file that Git would change.");
      throw new BothyError("stale-read", landing.message);
    },
  });
}
