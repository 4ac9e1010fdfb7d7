// Finds a repository's forge, and the person's token for it. A token goes only to the origin that it is for.

import type { CrewSettings } from "../../worker/crew/settings.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Forge, ForgeKind, Issues, PullRequests } from "../../worker/forges/forge.ts";
import { gitea } from "../../worker/forges/gitea.ts";
import { github } from "../../worker/forges/github.ts";
import { gitlab } from "../../worker/forges/gitlab.ts";
import { linear } from "../../worker/forges/linear.ts";
import type { Access } from "../../worker/forges/service.ts";
import { type Address, isPrivateWay, parseAddress } from "../../worker/git/address.ts";
import type { GitCredential } from "../../worker/ports/git.ts";
import { credentialFor, looseToken } from "./git/tokens.ts";

type Named = NonNullable<CrewSettings["tracker"]>;

const FORGES: Readonly<Record<ForgeKind, (access: Access) => Forge>> = { github, gitlab, gitea, linear };
const HOMES: Readonly<Partial<Record<ForgeKind, string>>> = {
  github: "https://github.com",
  gitlab: "https://gitlab.com",
  linear: "https://api.linear.app",
};
/** With the hosts at which each takes SSH on port 443. */
const KNOWN_HOSTS = new Map<string, ForgeKind>([
  ["github.com", "github"],
  ["ssh.github.com", "github"],
  ["gitlab.com", "gitlab"],
  ["altssh.gitlab.com", "gitlab"],
]);
const PROJECT = /^(?!\.\.?\/)[\w.-]+(?:\/(?!\.\.?(?:\/|$))[\w.-]+)+$/;

export interface ProjectForge {
  readonly issues?: Issues;
  readonly pulls?: PullRequests;
  /** The issues are another project's, so their numbers mean other things in a pull request. */
  readonly isTrackerApart: boolean;
  /** Lets the host's Git push to it. */
  readonly gitVariables: NodeJS.ProcessEnv;
}

interface Opened extends Forge {
  readonly origin: string;
  readonly credential: GitCredential;
}

const unfit = (message: string): BothyError => new BothyError("forge-failed", message);

function addressOf(remote = ""): Address | undefined {
  try {
    return parseAddress(remote, true);
  } catch {
    return undefined;
  }
}

/** A server that lives below a path has that path in its HTTPS remotes, and not in its SSH ones. */
function projectIn({ scheme, path }: Address, site: URL): string {
  const prefix = scheme !== "ssh" && path.startsWith(site.pathname) ? site.pathname : "";
  return path.slice(prefix.length).replace(/^\/+|(?:\.git)?\/*$/g, "");
}

/** Undefined where there is no token. */
async function open({ kind, url = HOMES[kind], project: given }: Named, remote?: Address): Promise<Opened | undefined> {
  if (url === undefined) throw unfit(`The settings must give the url of the ${kind} server.`);
  const site = new URL(url);
  const { origin } = site;
  if (!isPrivateWay(site)) throw unfit(`${origin} is plain HTTP, over which no token is sent.`);
  const credential = (await credentialFor(origin)) ?? (origin === HOMES[kind] ? undefined : looseToken(kind));
  if (!credential) return undefined;
  const project = given ?? (kind === "linear" || !remote ? "" : projectIn(remote, site));
  if (kind !== "linear" && !PROJECT.test(project))
    throw unfit(`The settings must name the ${kind} project, as OWNER/NAME.`);
  const access = { url: origin + site.pathname.replace(/\/+$/, ""), project, token: credential.password };
  return { ...FORGES[kind](access), origin, credential };
}

/** The header goes on no redirect, and adds to whatever settings the environment already gives Git. */
function gitVariablesFor({ origin, credential: { username, password } }: Opened): NodeJS.ProcessEnv {
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const header = `Authorization: Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  const pairs = Object.entries({ extraHeader: header, followRedirects: "false" }).flatMap(([name, value], at) => [
    [`GIT_CONFIG_KEY_${first + at}`, `http.${origin}/.${name}`],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(first + pairs.length / 2), ...Object.fromEntries(pairs) };
}

/** `remote` is the address of `origin`. */
export async function forgeOf(
  remote: string | undefined,
  { forge, tracker }: Pick<CrewSettings, "forge" | "tracker">,
): Promise<ProjectForge> {
  const address = addressOf(remote);
  const kind = KNOWN_HOSTS.get(address?.host.toLowerCase() ?? "");
  const named = forge === false ? undefined : (forge ?? (kind && { kind }));
  const code = named && (await open(named, address));
  const elsewhere = tracker && (await open(tracker, address));
  // Falling back would put a named tracker's comments on other issues.
  if (tracker && !elsewhere) throw unfit(`There is no token for the ${tracker.kind} tracker.`);
  return {
    issues: (elsewhere ?? code)?.issues,
    pulls: code?.pulls,
    isTrackerApart: Boolean(elsewhere),
    gitVariables: code?.pulls ? gitVariablesFor(code) : {},
  };
}
