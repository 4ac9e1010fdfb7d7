// Runs the built `bothy` command as a user would, with a cleared environment and a scratch home.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "./scratch.ts";

const COMMAND = fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url));
const KEPT_VARIABLES = ["PATH", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"];

interface RunOptions {
  readonly env?: Record<string, string>;
  readonly stdin?: string | Uint8Array;
}

/** A new folder holding `files`, and a `bothy` that runs in it. Call it inside a test. */
export function bothyIn(files: Record<string, string | Uint8Array> = {}) {
  const folder = scratchFolder(files);
  const userHome = scratchFolder();
  const home = join(userHome, "bothy");
  const kept = Object.fromEntries(KEPT_VARIABLES.map((name) => [name, process.env[name]]));

  /** For whatever else is to start it. */
  const launch = (args: readonly string[], env?: RunOptions["env"]) => ({
    command: process.execPath,
    args: [COMMAND, ...args],
    cwd: folder,
    env: { ...kept, HOME: userHome, BOTHY_HOME: home, ...env },
  });

  const start = (words: readonly string[], { env }: RunOptions = {}) => {
    const { command, args, ...options } = launch(words, env);
    return spawn(command, args, options);
  };

  const run = async (args: readonly string[], options: RunOptions = {}) => {
    const child = start(args, options);
    child.stdin.on("error", () => {}).end(options.stdin);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { stdout, stderr, status: status as number | null };
  };

  return { folder, home, launch, start, run };
}
