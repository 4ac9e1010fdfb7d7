// `bothy exec`

import { environmentWith } from "../../../worker/environments/catalog.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Command, Job } from "../../../worker/sandbox/port.ts";
import { type CommandResult, runCommand } from "../../../worker/sandbox/run-command.ts";
import type { WorkspaceView } from "../../../worker/workspace/workspace-view.ts";
import { type GuestFlags, reportLanding, say, variablesOf, withGuest, withStreams } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { networkOf } from "../network.ts";
import { printJson } from "../output.ts";
import { showBusy } from "../progress.ts";

interface Flags extends GuestFlags {
  readonly timeout?: string;
}

/** A reader of a pipe waits for every writer, as it would without Bothy; but a daemon must not hold it for ever. */
const PIPED_LINGER_MS = 10_000;
const NOT_FOUND = 127;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

function commandLine(argv: readonly string[]): string {
  return argv.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

function howToAdd([program = ""]: readonly string[]): string {
  const environment = environmentWith(program);
  if (environment) return `It comes with an environment: bothy exec --with ${environment} -- ${program} …`;
  return "To add a program, give --with its Debian package or an environment from `bothy env list`.";
}

function timeoutMsOf({ timeout }: Flags): number | undefined {
  if (timeout === undefined) return undefined;
  if (Number(timeout) > 0) return Number(timeout) * 1000;
  throw new BothyError("usage", `--timeout takes a number of seconds above 0, not ${timeout}.`);
}

async function showChanges(view: WorkspaceView, { changes }: CommandResult): Promise<void> {
  const { printDiff } = await import("../diff.ts");
  const diff = await view.preview(changes);
  printDiff(diff, process.stderr);
  say(diff.files.length + diff.groups.length > 0 ? "This was a dry run, so nothing landed." : "It changed no files.");
}

function statusOf(result: CommandResult): number {
  return reportLanding(result) || result.interrupted ? result.exitCode : EXIT.execFailed;
}

export async function exec({ folder, args: argv, options }: Invocation<Flags>): Promise<number> {
  const { dryRun, json } = options;
  const lingerMs = process.stdout.isTTY ? undefined : PIPED_LINGER_MS;
  const command: Command = { argv, env: variablesOf(options), timeoutMs: timeoutMsOf(options), lingerMs };
  const output: Record<"stdout" | "stderr", Uint8Array[]> = { stdout: [], stderr: [] };
  const gathered: Partial<Command> = {
    terminal: undefined,
    onStdout: (bytes) => void output.stdout.push(bytes),
    onStderr: (bytes) => void output.stderr.push(bytes),
  };
  return withGuest(folder, options, async (machine, workspace) => {
    if (dryRun && networkOf({ ...options, dryRun: false }, workspace.id))
      say("A dry run has no network, whatever is allowed.");
    const view = await workspace.view();
    const result = await withStreams(workspace, (streams, follow) => {
      let endBusy = (): void => {};
      const onStart = (job: Job): void => {
        if (!json) follow(job);
        const showLanding = (): void => {
          endBusy = showBusy(() => "Landing its changes");
        };
        job.finished.then(showLanding, () => {});
      };
      const whole = { ...command, ...streams, ...(json && gathered) };
      return runCommand(machine, view, whole, { reason: commandLine(argv), dryRun, onStart }).finally(() => endBusy());
    });
    for (const sentence of result.notices) say(sentence);
    // A script's own complaint is all that a pipe should get.
    const isTold = result.notices.length > 0 || process.stderr.isTTY;
    if (result.exitCode === NOT_FOUND && options.root === undefined && isTold) say(howToAdd(argv));
    if (dryRun && !json) await showChanges(await view.startCommand(), result);
    if (json) {
      const [stdout, stderr] = [output.stdout, output.stderr].map((parts) => Buffer.concat(parts).toString());
      printJson({ ...result, stdout, stderr, changes: result.changes.map(({ op, path }) => ({ op, path })) });
    }
    return statusOf(result);
  });
}
