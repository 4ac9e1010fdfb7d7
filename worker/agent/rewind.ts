// Takes a conversation back to just before one of its messages, and its files with it.

import { BothyError } from "../errors.ts";
import type { Checkpoint, Returned } from "../workspace/checkpoint.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { findRun } from "./conversations.ts";
import { besideRun, type Entry, journalOf, type Task } from "./journal.ts";

export interface RewoundRun extends Returned {
  /** The message that was taken back, to be edited or sent again. */
  readonly task: Task;
}

interface Mark extends Checkpoint {
  /** The place in the journal of the task that followed it. */
  readonly index: number;
}

/** Called before each task is journalled. */
export async function markTask(workspace: Workspace, run: string, index: number): Promise<void> {
  const mark: Mark = { index, ...(await workspace.checkpoint(run)) };
  await workspace.logs.append(besideRun(run, "marks"), mark);
}

/**
 * `index` is a task's place in the journal. The run's later changes are undone like any others, so what someone else
 * has changed since stays. The files go first: after a crash, rewinding again finishes the job.
 */
export async function rewindRun(workspace: Workspace, run: string, index: number): Promise<RewoundRun> {
  const { logs } = workspace;
  await findRun(logs, run);
  const journal = await logs.read<Entry>(journalOf(run));
  const task = journal[index];
  const mark = (await logs.read<Mark>(besideRun(run, "marks"))).findLast((each) => each.index === index);
  if (task?.type !== "task" || !mark) throw new BothyError("usage", `Run ${run} has no message of yours there.`);
  const returned = await workspace.returnTo(run, mark);
  if (index === journal.findIndex(({ type }) => type === "task")) await workspace.installed.drop(run);
  await logs.truncate(journalOf(run), index);
  return { task, ...returned };
}
