// Runs the commands that must pass before a phase can end. In the sandbox, what they write is thrown away.

import { environmentsFor } from "../agent/project.ts";
import { runCommand } from "../sandbox/run-command.ts";
import { type Context, inWorkspace } from "./context.ts";
import type { Builder } from "./member-record.ts";
import type { Phase } from "./protocols.ts";

const TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_CHARACTERS = 6000;

export interface Checked {
  readonly command: string;
  readonly exitCode: number;
  readonly output: string;
}

export const failureOf = ({ command, exitCode, output }: Checked): string =>
  `\`${command}\` ended with status ${exitCode}:\n${output.slice(-MAX_OUTPUT_CHARACTERS).toWellFormed().trim()}`;

function inSandbox(
  context: Context,
  builder: Builder,
  commands: readonly string[],
  signal: AbortSignal,
): Promise<Checked[]> {
  return inWorkspace(context, builder, async (workspace) => {
    const { root } = builder.sandbox ?? {};
    const { choice } = workspace.installed;
    const installed = root || !choice ? undefined : { ...choice, isReadOnly: true };
    const names = root ? undefined : await environmentsFor(workspace, undefined, builder.sandbox?.with);
    const machine = await context.host.agent.sandboxes.open({ root, with: names, installed, signal });
    const view = await workspace.view({ author: { kind: "agent", name: "check" }, mode: "read-only" });
    const results: Checked[] = [];
    try {
      for (const command of commands) {
        const decoder = new TextDecoder();
        let output = "";
        const collect = (bytes: Uint8Array): void => {
          output = (output + decoder.decode(bytes, { stream: true })).slice(-MAX_OUTPUT_CHARACTERS);
        };
        const run = {
          argv: ["bash", "-c", command],
          timeoutMs: TIMEOUT_MS,
          signal,
          onStdout: collect,
          onStderr: collect,
        };
        const { exitCode, notices } = await runCommand(machine, view, run, { reason: command, dryRun: true });
        results.push({ command, exitCode, output: [output, ...notices].join("\n") });
      }
      return results;
    } finally {
      await machine.close();
    }
  });
}

export async function runChecks(
  context: Context,
  builder: Builder,
  phase: Phase,
  signal: AbortSignal,
): Promise<Checked[]> {
  const { host } = context;
  const { checks = [], hostChecks = [], isTrusted } = await host.settings();
  const isBuilt = phase.builds || phase.merges;
  const sandboxed = [...(isBuilt ? checks : []), ...(phase.checks ?? [])];
  const results = sandboxed.length > 0 ? await inSandbox(context, builder, sandboxed, signal) : [];
  for (const command of isBuilt ? hostChecks : []) {
    const refused = { exitCode: 126, output: "It runs on the host, so the person must first run `bothy trust`." };
    results.push({ command, ...(isTrusted ? await host.runOnHost(builder, command, signal) : refused) });
  }
  signal.throwIfAborted();
  return results;
}
