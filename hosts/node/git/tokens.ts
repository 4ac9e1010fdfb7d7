// Tokens for Git servers and forges. Each belongs to one origin, and comes from a variable or the keychain.

import { isPrivateWay } from "../../../worker/git/address.ts";
import type { GitCredential } from "../../../worker/ports/git.ts";
import { readKey, removeKey, storeKey } from "../keychain.ts";

/** GitHub, GitLab and Gitea take any name with a token. */
export const TOKEN_USER = "x-access-token";

const slotOf = (origin: string): string => `git/${origin}`;

/** For a variable such as GH_HOST, which is a host or an address. */
function originIn(variable: string): string | undefined {
  const value = process.env[variable];
  const address = value?.includes("://") ? value : `https://${value}`;
  return value && URL.canParse(address) ? new URL(address).origin : undefined;
}

/** Only the environment says which origin a variable is for. A repository's own files could name any. */
function variablesFor(origin: string): string[] {
  const github = originIn("GITHUB_SERVER_URL") ?? "https://github.com";
  const owners = {
    GH_TOKEN: "https://github.com",
    GITHUB_TOKEN: github,
    GH_ENTERPRISE_TOKEN: originIn("GH_HOST"),
    GITHUB_ENTERPRISE_TOKEN: originIn("GH_HOST"),
    GITLAB_TOKEN: originIn("GITLAB_HOST") ?? "https://gitlab.com",
    GITEA_TOKEN: originIn("GITEA_HOST"),
    LINEAR_API_KEY: "https://api.linear.app",
  };
  return Object.entries(owners).flatMap(([name, owner]) => (owner === origin ? [name] : []));
}

export async function credentialFor(origin: string): Promise<GitCredential | undefined> {
  if (!isPrivateWay(new URL(origin))) return undefined;
  const password = variablesFor(origin)
    .map((name) => process.env[name]?.trim())
    .find(Boolean);
  if (password) return { username: TOKEN_USER, password };
  const stored = await readKey(slotOf(origin));
  return stored === undefined ? undefined : JSON.parse(stored);
}

export async function signIn(origin: string, credential?: GitCredential): Promise<void> {
  await (credential ? storeKey(slotOf(origin), JSON.stringify(credential)) : removeKey(slotOf(origin)));
}
