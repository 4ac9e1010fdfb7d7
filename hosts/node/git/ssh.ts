// Git's smart protocol over the host's own `ssh`, which has the person's keys and knows their hosts.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { BothyError } from "../../../worker/errors.ts";
import type { Address } from "../../../worker/git/address.ts";
import { MAX_TRANSFER_BYTES, tooMuch } from "../../../worker/git/http.ts";
import type { GitService } from "../../../worker/ports/git.ts";

const FLUSH = "0000";
const MAX_QUOTED_CHARACTERS = 400;
/** These win over any configuration file. */
const OPTIONS = [
  "StrictHostKeyChecking=yes",
  "NoHostAuthenticationForLocalhost=no",
  "BatchMode=yes",
  "ConnectTimeout=30",
  "ServerAliveInterval=30",
  "ClearAllForwardings=yes",
  "ForwardAgent=no",
  "RequestTTY=no",
];

/** Just past the flush packet that ends the advertisement, once that has come. */
function endOfRefs(bytes: Buffer): number | undefined {
  for (let at = 0; at + FLUSH.length <= bytes.length; ) {
    const head = bytes.toString("latin1", at, at + FLUSH.length);
    if (head === FLUSH) return at + FLUSH.length;
    if (!/^[\da-f]{4}$/.test(head))
      throw new BothyError("git-remote", "The server printed something that is not Git's.");
    at += Number.parseInt(head, 16);
  }
  return undefined;
}

function failure(host: string, said: string): BothyError {
  if (/Host key verification failed/.test(said)) {
    const what = /HAS CHANGED|has changed/.test(said) ? "has changed" : "is not among your known hosts";
    return new BothyError("git-host-key", `The SSH key of ${host} ${what}.`);
  }
  const last = said.trim().slice(-MAX_QUOTED_CHARACTERS);
  return new BothyError(/^ssh: /m.test(said) ? "git-unreachable" : "git-remote", `SSH to ${host} failed: ${last}`);
}

export async function sshExchange(
  { host, port, user, path }: Address,
  service: GitService,
  request?: Uint8Array,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const config = process.env.BOTHY_SSH_CONFIG;
  const flags = [config && ["-F", config], port && ["-p", String(port)], user && ["-l", user]];
  const command = `${service} '${path.replaceAll("'", "'\\''")}'`;
  const args = [
    ...OPTIONS.flatMap((option) => ["-o", option]),
    ...flags.flatMap((flag) => flag || []),
    "--",
    host,
    command,
  ];
  const child = spawn("ssh", args, { signal, env: { ...process.env, GIT_PROTOCOL: undefined } });
  const said = text(child.stderr);
  const closed = once(child, "close");
  for (const ending of [said, closed]) ending.catch(() => {});
  child.stdin.on("error", () => {});
  let refs: Buffer | undefined;
  let chunks: Buffer[] = [];
  let sizeBytes = 0;
  try {
    for await (const chunk of child.stdout) {
      chunks.push(chunk);
      sizeBytes += chunk.length;
      if (sizeBytes > MAX_TRANSFER_BYTES) throw tooMuch();
      if (refs) continue;
      const start = Buffer.concat(chunks);
      const end = endOfRefs(start);
      if (end === undefined) continue;
      [refs, chunks] = [start.subarray(0, end), [start.subarray(end)]];
      // Some servers take the end of input for a client that has gone.
      if (request && service === "git-upload-pack") child.stdin.write(request);
      else child.stdin.end(request ?? FLUSH);
    }
    const [status] = await closed;
    if (!refs || (request && status !== 0)) throw failure(host, await said);
  } catch (cause) {
    child.kill();
    if ((cause as NodeJS.ErrnoException).code !== "ENOENT") throw cause;
    throw new BothyError("git-unsupported", "An SSH remote needs the `ssh` program, which is not installed.", {
      cause,
    });
  }
  if (request) return Buffer.concat(chunks);
  const banner = `# service=${service}\n`;
  return Buffer.concat([Buffer.from((banner.length + 4).toString(16).padStart(4, "0") + banner + FLUSH), refs]);
}
