// A long-lived interactive shell over a view. Each command sees the latest files, and its changes land as it ends.

import type { View } from "../workspace/view.ts";
import type { Command, Exit, Job, Machine } from "./port.ts";
import { type Landed, landChanges } from "./run-command.ts";

/** A write to /dev/checkpoint waits until `onCheckpoint` is done. Bash expands PS0 just before it runs a command. */
const HOOKS = {
  PS0: "$(echo >/dev/checkpoint)",
  PROMPT_COMMAND: "HISTTIMEFORMAT= history 1 >/dev/checkpoint",
  PS1: String.raw`\[\e[1;32m\]bothy\[\e[0m\] \[\e[1;34m\]\w\[\e[0m\] \$ `,
};
const HISTORY_NUMBER = /^\s*\d+\*?\s+/;
const UNNAMED = "Changes made in a shell";

export interface ShellOptions extends Omit<Command, "argv" | "onCheckpoint"> {
  /** Told of every landing, before the next prompt is shown. */
  readonly onLanded?: (result: Landed) => void;
  /** Told as each command begins, and as it ends. */
  readonly onRunning?: (isRunning: boolean) => void;
}

/** The machine's /workspace is the shell's until its job has finished. */
export async function startShell(machine: Machine, view: View, options: ShellOptions): Promise<Job> {
  const { onLanded, onRunning, env, ...command } = options;
  let commandView = await view.startCommand();
  let lastLanding: Promise<unknown> = machine.mount(commandView);
  const land = (reason: string, interrupted?: Exit["interrupted"]): Promise<unknown> => {
    const work = async (): Promise<void> => {
      const result = await landChanges(machine, commandView, { reason }, interrupted);
      commandView = await view.startCommand();
      await machine.mount(commandView);
      onLanded?.(result);
    };
    lastLanding = lastLanding.then(work, work);
    return lastLanding;
  };
  await lastLanding;
  const job = machine.start({
    ...command,
    argv: ["bash", "--norc"],
    env: { ...HOOKS, ...env },
    onCheckpoint: (text) =>
      land(text.replace(HISTORY_NUMBER, "").trim() || UNNAMED).finally(() => onRunning?.(text.trim() === "")),
  });
  const finished = job.finished.then(async (exit): Promise<Exit> => {
    try {
      await land(UNNAMED, exit.interrupted);
      return exit;
    } catch (error) {
      return { exitCode: 125, interrupted: "fault", notices: [...exit.notices, (error as Error).message] };
    }
  });
  return { finished, kill: (signal) => job.kill(signal), resize: (size) => job.resize(size) };
}
