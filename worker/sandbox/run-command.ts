// Runs one command over a view of a workspace, and lands what it wrote.

import type { FileChange } from "../workspace/file-change.ts";
import type { Landing, View } from "../workspace/view.ts";
import type { Command, Exit, Job, Kept, Machine } from "./port.ts";

export interface RunOptions {
  /** Why, for the receipt. */
  readonly reason: string;
  /** Names the change set, so that a repeat gets the first answer. */
  readonly id?: string;
  /** Reports the changes and lands none. */
  readonly dryRun?: boolean;
  /** Gets the job, to signal it or resize its terminal. */
  readonly onStart?: (job: Job) => void;
}

export interface CommandResult extends Exit, Pick<Kept, "hasInstalled"> {
  readonly changes: readonly FileChange[];
  /** Absent in a dry run. */
  readonly landing?: Landing;
}

export type Landed = Pick<CommandResult, "changes" | "landing"> & Kept;

const lastTurns = new WeakMap<Machine, Promise<unknown>>();

/** A machine has one /workspace, so work that mounts a tree there waits for the work before it. */
export function inTurn<T>(machine: Machine, work: () => Promise<T>): Promise<T> {
  const turn = (lastTurns.get(machine) ?? Promise.resolve()).then(work, work);
  lastTurns.set(machine, turn);
  return turn;
}

/** Takes what the guest has written in /workspace and lands it through the view that it was reading. */
export async function landChanges(
  machine: Machine,
  view: View,
  { reason, id, dryRun }: RunOptions,
  interrupted?: Exit["interrupted"],
): Promise<Landed> {
  const changes = await machine.takeChanges();
  if (dryRun) return { changes };
  const landing = await view.land(changes, { reason, id, interrupted });
  return { changes, landing, ...(await machine.keep(landing.keptInSandbox, interrupted !== undefined)) };
}

/** The command sees the view as it is now, so also what others have committed since the machine's last command. */
export function runCommand(
  machine: Machine,
  view: View,
  command: Command,
  options: RunOptions,
): Promise<CommandResult> {
  return inTurn(machine, async () => {
    const commandView = await view.startCommand();
    await machine.mount(commandView);
    const job = machine.start(command);
    options.onStart?.(job);
    const exit = await job.finished;
    const { problem, ...landed } = await landChanges(machine, commandView, options, exit.interrupted);
    // Background processes must now find files where they have landed, and the bytes that landed can be freed.
    if (landed.changes.length > 0) await machine.mount(await view.startCommand());
    return { ...exit, ...landed, notices: problem ? [...exit.notices, problem] : exit.notices };
  });
}
