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
const ORIGINS: Readonly<Record<string, () => string | undefined>> = {
  GH_TOKEN: () => "https://github.com",
  GITHUB_TOKEN: () => originIn("GITHUB_SERVER_URL") ?? "https://github.com",
  GH_ENTERPRISE_TOKEN: () => originIn("GH_HOST"),
  GITHUB_ENTERPRISE_TOKEN: () => originIn("GH_HOST"),
  GITLAB_TOKEN: () => originIn("GITLAB_HOST") ?? "https://gitlab.com",
  GITEA_TOKEN: () => originIn("GITEA_HOST"),
  LINEAR_API_KEY: () => "https://api.linear.app",
};

export const TOKEN_VARIABLES = Object.keys(ORIGINS);

export async function credentialFor(origin: string): Promise<GitCredential | undefined> {
  if (!isPrivateWay(new URL(origin))) return undefined;
  const password = TOKEN_VARIABLES.filter((name) => ORIGINS[name]?.() === origin)
    .map((name) => process.env[name]?.trim())
    .find(Boolean);
  if (password) return { username: TOKEN_USER, password };
  const stored = await readKey(slotOf(origin));
  return stored === undefined ? undefined : JSON.parse(stored);
}

export async function signIn(origin: string, credential?: GitCredential): Promise<void> {
  await (credential ? storeKey(slotOf(origin), JSON.stringify(credential)) : removeKey(slotOf(origin)));
}

/**
 * For a server that the person's trusted settings name: a self-hosted kind's variable, if nothing gives it an origin.
 */
export function looseToken(kind: string): GitCredential | undefined {
  const { GITEA_HOST, GITEA_TOKEN, GH_HOST, GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN } = process.env;
  const gitea = kind === "gitea" && !GITEA_HOST && GITEA_TOKEN;
  const token = gitea || (kind === "github" && !GH_HOST && (GH_ENTERPRISE_TOKEN || GITHUB_ENTERPRISE_TOKEN));
  return token ? { username: TOKEN_USER, password: token.trim() } : undefined;
}
