// What Node lends to Git: HTTPS, SSH, and the person's own credentials and settings.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, parse } from "node:path";
import { parseAddress } from "../../../worker/git/address.ts";
import { httpExchange } from "../../../worker/git/http.ts";
import type { GitCredential, GitHost, GitSettings } from "../../../worker/ports/git.ts";
import { NODE_CODEC } from "./codec.ts";
import { sshExchange } from "./ssh.ts";
import { credentialFor, signIn } from "./tokens.ts";

const TIMEOUT_MS = 60_000;
const SETTINGS = /^(?:user\.(?:name|email)|core\.(?:autocrlf|excludesfile)|init\.defaultbranch)$/;

/** Empty where there is no Git, or it has no answer. It is started outside any repository, and never prompts. */
function askGit(args: readonly string[], input = ""): Promise<string> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", GCM_INTERACTIVE: "never" };
  return new Promise((resolve) => {
    const options = { cwd: parse(homedir()).root, env, timeout: TIMEOUT_MS, windowsHide: true };
    const { stdin } = execFile("git", args, options, (error, output) => resolve(error ? "" : output));
    stdin?.on("error", () => {}).end(input);
  });
}

async function fromHelper({ href }: URL): Promise<GitCredential | undefined> {
  const answer = await askGit(["credential", "fill"], `url=${href}\n\n`);
  const username = /^username=(.*)/m.exec(answer)?.[1];
  const password = /^password=(.+)/m.exec(answer)?.[1];
  return username !== undefined && password ? { username, password } : undefined;
}

async function settings(location?: string): Promise<GitSettings> {
  // Git is asked, since only it knows which files its conditional includes bring in for this folder.
  const listing = await askGit([...(location ? ["-C", location] : []), "config", "--list", "--null"]);
  const pairs = listing.split("\0").map((pair) => pair.split("\n", 2) as [string, string]);
  const config = Object.fromEntries(pairs.filter(([name]) => SETTINGS.test(name)));
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
  const excludes = config["core.excludesfile"]?.replace(/^~(?=\/)/, homedir()) ?? usual;
  return { config, ignored: await readFile(excludes, "utf8").catch(() => undefined) };
}

/** `given` is used in place of this computer's own credentials. */
export function gitHostWith(given?: GitCredential): Required<GitHost> {
  const overHttp = httpExchange(async (url) => given ?? (await credentialFor(url.origin)) ?? fromHelper(url));
  return {
    exchange: async (address, ...round) => {
      const parsed = parseAddress(address);
      return parsed.scheme === "ssh" ? sshExchange(parsed, ...round) : overHttp(address, ...round);
    },
    signIn,
    settings,
    codec: async () => NODE_CODEC,
  };
}
