// Runs the crew of a main checkout on this computer.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Crew } from "../../../worker/crew/crew.ts";
import type { CrewHost } from "../../../worker/crew/ports.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { nodeAgentHost } from "../agent-host.ts";
import { readCatalogue } from "../catalogue.ts";
import { forgeOf } from "../forges.ts";
import { bothyHome, WORKTREES } from "../home.ts";
import { isWindows } from "../windows.ts";
import { FileLock } from "../workspace/file-lock.ts";
import { openWorkspace } from "../workspace/open.ts";
import { codeEnvironment } from "./environment.ts";
import { attempt, mainCheckoutOf } from "./git.ts";
import { hostHarnesses } from "./harnesses.ts";
import { POLL_MS } from "./kept.ts";
import { crewFolder, crewLock } from "./places.ts";
import { hostRepository } from "./repository.ts";
import { readCrewSettings } from "./settings.ts";
import { HostTerminals } from "./terminals.ts";

const HOST_COMMAND_MS = 30 * 60_000;
const MAX_OUTPUT_CHARACTERS = 20_000;

/** Windows has no process groups, and ending the shell alone would leave its command running. */
function killWithChildren(pid: number): void {
  if (isWindows()) execFile("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, () => {});
  else process.kill(-pid, "SIGKILL");
}

const runOnHost: CrewHost["runOnHost"] = async ({ worktree }, command, signal, isSetUp) => {
  const child = spawn(command, {
    shell: true,
    cwd: worktree,
    env: isSetUp ? process.env : codeEnvironment(),
    detached: !isWindows(),
    windowsHide: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT_CHARACTERS);
    });
  const limit = AbortSignal.any([signal, AbortSignal.timeout(HOST_COMMAND_MS)]);
  const kill = (): unknown => child.exitCode === null && killWithChildren(child.pid as number);
  limit.addEventListener("abort", kill);
  // What it left in the background may keep its output open.
  const closed = once(child, "close");
  const [exitCode] = await once(child, "exit").finally(() => limit.removeEventListener("abort", kill));
  await Promise.race([closed, once(AbortSignal.timeout(1000), "abort")]);
  return { exitCode: exitCode ?? 128, output };
};

export interface OpenCrew {
  readonly crew: Crew;
  close(endsPrograms?: boolean): Promise<void>;
}

/** `name` is the hub's for the workspace. */
export async function openCrew(
  workspace: Workspace,
  main: string,
  name: string,
  onChange: () => void,
): Promise<OpenCrew> {
  if (realpathSync.native(await mainCheckoutOf(main)) !== main)
    throw new BothyError("no-repository", "A crew works from the top folder of a repository's main checkout.");
  mkdirSync(crewFolder(workspace), { recursive: true, mode: 0o700 });
  const lock = new FileLock(crewLock(workspace));
  // Only the background hub runs crews, but someone who asks for the status holds it for a moment.
  while (!lock.seize()) await sleep(POLL_MS);

  const terminals = new HostTerminals(crewFolder(workspace));
  const settings: CrewHost["settings"] = () => readCrewSettings(workspace, main);
  const forge = async (): ReturnType<typeof forgeOf> =>
    forgeOf(await attempt(main, ["remote", "get-url", "--push", "origin"]), await settings());
  const worktrees = join(realpathSync.native(bothyHome()), WORKTREES, workspace.id ?? "");
  const host: CrewHost = {
    workspace,
    terminals,
    settings,
    forge,
    runOnHost,
    onChange,
    agent: nodeAgentHost,
    repository: hostRepository(main, worktrees, async () => (await forge()).gitVariables),
    harness: hostHarnesses({ main, workspace: name, terminals }),
    openWorktree: ({ worktree }) => openWorkspace(worktree),
    model: (named) => {
      const catalogue = readCatalogue();
      const model = named?.model ?? (process.env.BOTHY_MODEL || catalogue.default);
      const listed = named?.baseUrl ? undefined : catalogue.models.get(model ?? "");
      return model === undefined
        ? undefined
        : { ...named, model, ...listed, ...(named?.thinking && { thinking: named.thinking }) };
    },
  };
  const unlock = (): Promise<void> => lock.close();
  const crew = await Crew.open(host).catch((error: unknown) => unlock().then(() => Promise.reject(error)));
  return { crew, close: (endsPrograms) => crew.close(endsPrograms).finally(unlock) };
}
