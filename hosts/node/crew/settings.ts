// A crew's settings, from all the layers that count. A repository's own count only once it is trusted.

import { projectSettings } from "../../../worker/agent/policy/project-settings.ts";
import type { CrewHost } from "../../../worker/crew/ports.ts";
import { CREW_SETTINGS } from "../../../worker/crew/settings.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { LayeredSettings } from "../settings.ts";

/** Settings that cannot be read are a failure, since going on without them would skip their checks. */
export async function readCrewSettings(workspace: Workspace, folder: string): ReturnType<CrewHost["settings"]> {
  const { isTrusted = false, inForce } = (await projectSettings(workspace)) ?? {};
  const layers = new LayeredSettings((problem) => {
    if (!problem.includes("no repository holds")) throw new BothyError("bad-settings", problem);
  });
  const own = await layers.read({ key: "crew", schema: CREW_SETTINGS.prefault({}), isPersonal: !isTrusted }, folder);
  return { ...own, ...(!isTrusted && inForce?.crew), isTrusted };
}
