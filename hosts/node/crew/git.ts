// Runs the host's Git for a crew.

import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { BothyError } from "../../../worker/errors.ts";

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const TIMEOUT_MS = 10 * 60_000;
/** An agent may have written what a hook would run, and nobody is there to unlock a signing key. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "commit.gpgSign=false",
  "core.quotePath=false",
  // A worktree lies deep in BOTHY_HOME, and Git for Windows otherwise stops at 260 characters.
  "core.longPaths=true",
].flatMap((each) => ["-c", each]);
const OF_ANOTHER_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

export function git(cwd: string, args: readonly string[], variables: NodeJS.ProcessEnv = {}): Promise<string> {
  const env = {
    ...process.env,
    ...OF_ANOTHER_REPOSITORY,
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    LC_ALL: "C",
    ...variables,
  };
  return new Promise((resolve, reject) => {
    execFile(
      "git",
      [...SETTINGS, ...args],
      { cwd, env, maxBuffer: MAX_OUTPUT_BYTES, timeout: TIMEOUT_MS, windowsHide: true },
      (cause, stdout, stderr) => {
        if (!cause) return resolve(stdout);
        const said = cause.code === "ENOENT" ? `It is not installed, or ${cwd} is gone.` : (stderr || stdout).trim();
        reject(new BothyError("crew-failed", `git ${args[0]} failed. ${said}`, { cause }));
      },
    );
  });
}

/** Its one line of output. */
export const ask = async (...given: Parameters<typeof git>): Promise<string> => (await git(...given)).trim();

/** Undefined when it fails. */
export const attempt = (...given: Parameters<typeof git>): Promise<string | undefined> =>
  ask(...given).catch(() => undefined);

/** The main checkout of the repository that holds a folder, also from one of its worktrees. */
export async function mainCheckoutOf(folder: string): Promise<string> {
  const [top, own, common = ""] =
    (
      await attempt(folder, ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"])
    )?.split("\n") ?? [];
  if (!top) throw new BothyError("no-repository", `${folder} is not in a Git repository, which a crew needs.`);
  return own !== common && common.endsWith("/.git") ? common.slice(0, -"/.git".length) : top;
}
