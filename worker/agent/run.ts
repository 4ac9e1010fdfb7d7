// Starts or continues a run: gives the loop its journal, its view of the workspace and its sandbox.

import { layersFor } from "../environments/catalog.ts";
import { BothyError } from "../errors.ts";
import type { Progress, SandboxOptions, SandboxPort } from "../sandbox/port.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type AttachedFile, prepareAttachments } from "./attachments.ts";
import { type Budget, budgetFor } from "./budget.ts";
import { touchRun } from "./conversations.ts";
import { type End, type Entry, journalOf, type Mode, type RunSettings, settingsIn, type Task } from "./journal.ts";
import { lazyMachine } from "./lazy-machine.ts";
import type { Loop, RunEvent } from "./loop.ts";
import type { Model } from "./model.ts";
import { assistant } from "./models/assistant.ts";
import { ASSISTANT, isAssistant, type ModelChoice } from "./models/providers.ts";
import { detectEnvironments, instructionsFor } from "./project.ts";
import { redactorFor } from "./secrets.ts";
import type { Tool } from "./tool.ts";

const MAX_REASON_CHARACTERS = 500;

export type AgentEvent = RunEvent | ({ readonly type: "progress" } & Progress);

export interface AgentOptions {
  readonly workspace: Workspace;
  readonly sandboxes: SandboxPort;
  /** The host's way to a model, with its key. It throws when there is none. */
  readonly connect: (choice: ModelChoice) => Model | Promise<Model>;
  /** An id from `newRunId`, or that of a run to continue. A run keeps its model and mode unless given others. */
  readonly run: string;
  /** May be left out when continuing. */
  readonly task?: string;
  /** Go with the task: text, PDF, PNG or JPEG. */
  readonly attachments?: readonly AttachedFile[];
  /** Secret files that its commands may read in this turn. Their values are still hidden from the model. */
  readonly readableSecrets?: readonly string[];
  /** By default, the built-in assistant. */
  readonly model?: ModelChoice;
  /** By default, review. */
  readonly mode?: Mode;
  /** Environments named in `with` are added to those that the workspace's files call for. */
  readonly sandbox?: SandboxOptions;
  /** Added to the environment of each command. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Offered besides the built-in tools. */
  readonly tools?: readonly Tool[];
  /** Past it the run stops, ready to be continued. */
  readonly budget?: Budget;
  /** Messages that are pushed here while the run works are taken out, and steer it from its next round. */
  readonly inbox?: string[];
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: AgentEvent) => void;
}

async function settingsOf(options: AgentOptions, journal: readonly Entry[]): Promise<Task> {
  const former = settingsIn(journal);
  const { workspace, run, task, sandbox } = options;
  if (task === undefined && !former) throw new BothyError("no-run", `There is no run ${run} here.`);
  if (task?.trim() === "") throw new BothyError("usage", "The task is empty.");
  const model = options.model ?? former?.model ?? ASSISTANT;
  // Only in review mode does a run see the changes of its own that still wait.
  const isWaiting =
    former?.mode === "review" && (await workspace.review.list()).some((proposal) => proposal.run === run);
  const mode = isWaiting && options.mode !== "read-only" ? "review" : (options.mode ?? former?.mode ?? "review");
  const detected = await detectEnvironments((await workspace.view()).peek);
  const [, ...environments] = layersFor([...(former?.environments ?? []), ...(sandbox?.with ?? []), ...detected]);
  const text = task?.toWellFormed() ?? journal.findLast((entry) => entry.type === "task")?.text ?? "";
  return { type: "task", text, model, mode, environments };
}

function differ(...both: (RunSettings | undefined)[]): boolean {
  const [one, other] = both.map((settings) =>
    JSON.stringify([settings?.model, settings?.mode, settings?.environments]),
  );
  return one !== other;
}

function failure(error: unknown): Omit<End, "type"> {
  const message = error instanceof Error ? error.message : String(error);
  return { outcome: "failed", message, hint: error instanceof BothyError ? error.hint : undefined };
}

/** Rejects only when the run could not begin or be journalled. However it ends after that, it can be continued. */
export async function runAgent(options: AgentOptions): Promise<End> {
  const { workspace, sandboxes, run, sandbox, variables, onEvent = (): void => {} } = options;
  // These bring Zod with them, which a program that runs no agent should not wait for.
  const [{ answerCalls, goRound }, { PERSON_TOOLS, TOOLS }] = await Promise.all([
    import("./loop.ts"),
    import("./tools/index.ts"),
  ]);
  const { signal = new AbortController().signal } = options;
  const journal = await workspace.logs.read<Entry>(journalOf(run));
  const redactor = await redactorFor((await workspace.view()).peek, run, options.readableSecrets);
  const attachments = options.attachments && (await prepareAttachments(options.attachments, redactor));
  const task = await settingsOf({ ...options, task: options.task && redactor.redact(options.task) }, journal);
  const budget = budgetFor(task.model, options.budget);
  const model = isAssistant(task.model) ? assistant : await options.connect(task.model);
  const reason = task.text.trim().slice(0, MAX_REASON_CHARACTERS).toWellFormed();
  const view = await workspace.view({
    author: { kind: "agent", name: task.model.model, run },
    mode: task.mode,
    readableSecrets: options.readableSecrets,
    reason,
  });

  const onProgress = (progress: Progress): void => onEvent({ type: "progress", ...progress });
  const machine = lazyMachine(sandboxes, { ...sandbox, with: task.environments, onProgress }, run, task.mode);
  const record = async (entry: Entry): Promise<void> => {
    // Whoever resumed the run last has it. Two writers would give one call two results.
    const known = Math.min(journal.length, 1);
    const { length } = await workspace.logs.read(journalOf(run), journal.length - known);
    if (length > known) throw new BothyError("run-taken-over", `Run ${run} has been resumed somewhere else.`);
    if (length < known) throw new BothyError("no-run", `Run ${run} has been deleted.`);
    await workspace.logs.append(journalOf(run), entry);
    journal.push(entry);
    onEvent({ type: "entry", entry });
  };
  const listen = async (): Promise<void> => {
    for (const text of options.inbox?.splice(0) ?? [])
      await record({ ...task, text: redactor.redact(text).toWellFormed() });
  };
  const instructions = redactor.redact(await instructionsFor(view, task));
  const tools = [...TOOLS, ...PERSON_TOOLS, ...(options.tools ?? [])];
  const loop: Loop = {
    run,
    core: workspace.core,
    model,
    tools,
    instructions,
    budget,
    redactor,
    reason,
    journal,
    view,
    signal,
    machine: () => machine.get(signal),
    price: task.model.price,
    variables,
    record,
    listen,
    onEvent,
  };

  await touchRun(workspace.logs, run, task.text);
  let end: End;
  try {
    await answerCalls(loop);
    if (options.task !== undefined) await record({ ...task, attachments });
    else if (differ(task, settingsIn(journal))) {
      await record({ type: "settings", model: task.model, mode: task.mode, environments: task.environments });
    }
    end = { type: "end", ...(await goRound(loop)) };
  } catch (error) {
    end = { type: "end", ...(signal.aborted ? { outcome: "stopped" } : failure(error)) };
  }
  machine.close();
  if (end.outcome !== "done") await listen();
  await record(end);
  return end;
}
