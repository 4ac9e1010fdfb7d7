// What `exec` and `shell` share: their flags, their sandbox, this process's streams, and what they say at the end.

import { resolve } from "node:path";
import { BothyError } from "../../worker/errors.ts";
import { limitsFrom } from "../../worker/sandbox/limits.ts";
import { startMachine } from "../../worker/sandbox/machine.ts";
import type { Command, Job, Machine, SandboxOptions, TerminalSize } from "../../worker/sandbox/port.ts";
import type { Landed } from "../../worker/sandbox/run-command.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import { compileCore } from "../node/core.ts";
import { nodeNetwork } from "../node/network.ts";
import { openNodeSystem } from "../node/system.ts";
import { askAboutHosts } from "./host-prompt.ts";
import { forwardsOf, type NetworkFlags, networkOf } from "./network.ts";
import { notice, oneLine, paint } from "./output.ts";
import { withProgress } from "./progress.ts";
import { standardInput } from "./standard-input.ts";
import { withWorkspace } from "./workspace.ts";

export interface GuestFlags extends NetworkFlags {
  readonly with?: readonly string[];
  readonly root?: string;
  readonly env?: readonly string[];
  readonly memory?: string;
  readonly ask?: boolean;
  readonly throwaway?: boolean;
  readonly jit?: boolean;
  readonly eagerJit?: boolean;
  readonly profile?: boolean;
}

export function variablesOf({ env = [] }: GuestFlags): Record<string, string> {
  return Object.fromEntries(
    env.map((pair) => {
      const split = pair.indexOf("=");
      if (split < 1) throw new BothyError("usage", `--env takes NAME=VALUE, not ${pair}.`);
      return [pair.slice(0, split), pair.slice(split + 1)];
    }),
  );
}

export function sandboxOptionsOf(folder: string, flags: GuestFlags, workspace: Workspace): SandboxOptions {
  if (flags.root !== undefined && flags.with) throw new BothyError("usage", "--root and --with cannot be combined.");
  return {
    with: flags.with?.flatMap((names) => names.split(",")),
    root: flags.root === undefined ? undefined : resolve(flags.root),
    installed: flags.throwaway || flags.root !== undefined ? undefined : workspace.installed.choice,
    hidden: [folder],
    network: networkOf(flags, workspace.id),
    jit: flags.eagerJit ? "eager" : flags.jit,
    limits: limitsFrom(flags.memory === undefined ? {} : { memoryBytes: Number(flags.memory) * 2 ** 20 }),
  };
}

/** The process exists for this one sandbox, so it runs here: it starts sooner, and reads files without messages. */
export function withGuest<T>(
  folder: string,
  flags: GuestFlags,
  work: (machine: Machine, workspace: Workspace) => Promise<T>,
): Promise<T> {
  const forwards = forwardsOf(flags);
  return withWorkspace(folder, async (workspace) => {
    const mayAsk = process.stdin.isTTY && process.stderr.isTTY && flags.ask;
    const options = sandboxOptionsOf(folder, { ...flags, mayAsk }, workspace);
    const { tree, installed } = await withProgress((onProgress) => openNodeSystem({ ...options, onProgress }));
    const onProfile = flags.profile ? (await import("./profile.ts")).printProfile : undefined;
    const machine = await startMachine(await compileCore(), tree, {
      ...options,
      installed,
      onProfile,
      hostNetwork: nodeNetwork,
    });
    try {
      for (const { guestPort, hostPort } of forwards) {
        say(`Port ${guestPort} in the sandbox is at http://127.0.0.1:${await machine.forward(guestPort, hostPort)}/`);
      }
      return await work(machine, workspace);
    } finally {
      await machine.close();
    }
  });
}

function writerTo(stream: NodeJS.WriteStream): (bytes: Uint8Array) => Promise<void> {
  return (bytes) => new Promise((done, fail) => stream.write(bytes, (error) => (error ? fail(error) : done())));
}

function terminalSize(): TerminalSize {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

type Streams = Pick<Command, "stdin" | "onStdout" | "onStderr" | "terminal" | "signal" | "askHost">;

/**
 * Lends a command this process's streams, and a terminal when all three are one. A signal to this process cancels the
 * command, whose changes then wait for a person.
 */
export async function withStreams<T>(
  { id }: Workspace,
  work: (streams: Streams, follow: (job: Job) => void) => Promise<T>,
): Promise<T> {
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY;
  const canceller = new AbortController();
  const cancel = (): void => canceller.abort();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.once(signal, cancel);
  const follow = (job: Job): void => {
    if (!isTerminal) return;
    process.stdin.setRawMode(true);
    process.stdout.on("resize", () => job.resize(terminalSize()));
  };
  const streams = {
    stdin: standardInput.pieces(),
    askHost: askAboutHosts(id),
    onStdout: writerTo(process.stdout),
    onStderr: writerTo(process.stderr),
    terminal: isTerminal ? terminalSize() : undefined,
    signal: canceller.signal,
  };
  try {
    return await work(streams, follow);
  } finally {
    if (isTerminal) process.stdin.setRawMode(false);
    standardInput.close();
    for (const signal of signals) process.off(signal, cancel);
  }
}

export function say(sentence: string): void {
  notice(`${paint("yellow", "bothy:", process.stderr)} ${oneLine(sentence)}`);
}

/** Says what became of changes that did not simply land. False if they are not in the folder. */
export function reportLanding({ landing, hasInstalled, problem }: Landed): boolean {
  if (problem) say(problem);
  if (hasInstalled) say("What changed outside /workspace stays in this workspace's sandbox, until `bothy env reset`.");
  if (!landing) return true;
  // Python makes these at every import, and nobody misses them.
  const kept = landing.keptInSandbox.filter((folder) => !folder.endsWith("__pycache__"));
  if (kept.length > 0) say(`What was written in ${kept.join(", ")} stayed in the sandbox.`);
  if (landing.outcome === "committed" && landing.merged.length > 0) {
    say(`Merged with edits made meanwhile: ${landing.merged.join(", ")}.`);
  }
  if (landing.outcome === "proposed") say(`${landing.message} See \`bothy review show ${landing.proposal}\`.`);
  if (landing.outcome === "refused") say(landing.message);
  return landing.outcome === "committed" || landing.outcome === "unchanged";
}
