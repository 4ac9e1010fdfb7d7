// Finds a repository's forge, and the person's token for it. A token goes only to the address that it is for.

import type { CrewSettings } from "../../worker/crew/settings.ts";
import type { ForgeKind, Issues, PullRequests } from "../../worker/forges/forge.ts";
import { gitea } from "../../worker/forges/gitea.ts";

export const TOKEN_VARIABLES: Readonly<Record<ForgeKind, readonly string[]>> = {
  github: ["GH_TOKEN", "GITHUB_TOKEN"],
  gitlab: ["GITLAB_TOKEN"],
  gitea: ["GITEA_TOKEN"],
  linear: ["LINEAR_API_KEY"],
};

export interface ProjectForge {
  readonly issues?: Issues;
  readonly pulls?: PullRequests;
  /** Lets the host's Git push to it. */
  readonly gitVariables: NodeJS.ProcessEnv;
}

/** `remote` is the address of `origin`. */
export async function forgeOf(
  remote: string | undefined,
  { forge }: Pick<CrewSettings, "forge" | "tracker">,
): Promise<ProjectForge> {
  if (!(forge !== false && forge?.kind === "gitea" && forge.url)) return { gitVariables: {} };
  const project = forge.project ?? /([^/:]+\/[^/]+?)(\.git)?\/?$/.exec(remote ?? "")?.[1] ?? "";
  const token = process.env.GITEA_TOKEN ?? "";
  const gitVariables = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${forge.url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: token ${token}`,
  };
  return { ...gitea(forge.url, project, token), gitVariables };
}
