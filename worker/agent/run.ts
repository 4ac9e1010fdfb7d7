// Starts or continues a run: gives the loop its journal, its model, its tools and its bench.

import { BothyError } from "../errors.ts";
import type { Progress } from "../sandbox/port.ts";
import { type AttachedFile, attachmentsIn, loadAttachments, storeAttachments } from "./attachments.ts";
import { type BenchOptions, openBench, reasonFrom, standingRights } from "./bench.ts";
import { type Budget, Meter } from "./budget.ts";
import { touchRun } from "./conversations.ts";
import {
  type Attachment,
  type End,
  type Entry,
  journalOf,
  type Mode,
  type RunSettings,
  settingsIn,
  type Task,
} from "./journal.ts";
import type { Loop, RunEvent } from "./loop.ts";
import { assistant } from "./models/assistant.ts";
import { ASSISTANT, isAssistant, type ModelChoice } from "./models/providers.ts";
import { namesOf } from "./policy/grants.ts";
import { projectSettings, SETTINGS_PATH, type Settings } from "./policy/project-settings.ts";
import { checkProvider } from "./policy/provider.ts";
import { environmentsFor, instructionsFor } from "./project.ts";
import { markTask } from "./rewind.ts";
import { openRunLog } from "./run-log.ts";
import { redactorFor } from "./secrets.ts";
import type { OpenServers } from "./servers/client.ts";
import type { Tool } from "./tool.ts";

export type AgentEvent =
  | RunEvent
  | ({ readonly type: "progress" } & Progress)
  /** Something that the person should know, and that does not stop the run. */
  | { readonly type: "notice"; readonly message: string };

export interface AgentOptions extends BenchOptions {
  /** An id from `newRunId`, or that of a run to continue. A run keeps its model and mode unless given others. */
  readonly run: string;
  /** May be left out when continuing. */
  readonly task?: string;
  /** Go with the task: text, PDF or images, or the attachments of an earlier task. */
  readonly attachments?: readonly (AttachedFile | Attachment)[];
  /** By default, the built-in assistant. */
  readonly model?: ModelChoice;
  /** The person has agreed that a conversation held with another service goes on with this model's. */
  readonly maySwitchProvider?: boolean;
  /** By default, review. */
  readonly mode?: Mode;
  /** Added to its instructions. */
  readonly role?: string;
  /** Offered besides the built-in tools. */
  readonly tools?: readonly Tool[];
  /** Past it the run stops, ready to be continued. */
  readonly budget?: Budget;
  /** Messages that are pushed here while the run works are taken out, and steer it from its next round. */
  readonly inbox?: string[];
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: AgentEvent) => void;
}

async function settingsOf(options: AgentOptions, project: Settings, journal: readonly Entry[]): Promise<RunSettings> {
  const former = settingsIn(journal);
  const { workspace, run, task, sandbox } = options;
  if (task === undefined && !former) throw new BothyError("no-run", `There is no run ${run} here.`);
  if (task === undefined && !journal.some(({ type }) => type === "task"))
    throw new BothyError("usage", `Run ${run} has been rewound to its start, so give it a task.`);
  if (task?.trim() === "") throw new BothyError("usage", "The task is empty.");
  // Only in review mode does a run see the changes of its own that still wait.
  const isWaiting =
    former?.mode === "review" && (await workspace.review.list()).some((proposal) => proposal.run === run);
  const chosen = options.mode ?? former?.mode ?? project.mode ?? "review";
  return {
    model: options.model ?? former?.model ?? project.model ?? ASSISTANT,
    mode: isWaiting && chosen !== "read-only" ? "review" : chosen,
    environments: await environmentsFor(workspace, former?.environments, sandbox?.with, project.with),
  };
}

function differ(...both: (RunSettings | undefined)[]): boolean {
  const [one, other] = both.map((settings) =>
    JSON.stringify([settings?.model, settings?.mode, settings?.environments]),
  );
  return one !== other;
}

function failure(error: unknown): Omit<End, "type"> {
  if (!(error instanceof BothyError))
    return { outcome: "failed", message: error instanceof Error ? error.message : String(error) };
  return { outcome: "failed", code: error.code, message: error.message, hint: error.hint };
}

/** Rejects only when the run could not begin or be journalled. However it ends after that, it can be continued. */
export async function runAgent(options: AgentOptions): Promise<End> {
  const { workspace, run, onEvent = (): void => {}, signal = new AbortController().signal } = options;
  const { logs } = workspace;
  const notify = (message: string): void => onEvent({ type: "notice", message });
  // These bring Zod with them, which a program that runs no agent should not wait for.
  const [{ answerCalls, goRound }, { PERSON_TOOLS, TOOLS }, { delegation }] = await Promise.all([
    import("./loop.ts"),
    import("./tools/index.ts"),
    import("./sub-run.ts"),
  ]);
  const { journal, record } = await openRunLog(logs, journalOf(run), (entry) => onEvent({ type: "entry", entry }));
  const { inForce: project = {}, asks = [], isTrusted } = (await projectSettings(workspace)) ?? {};
  if (asks.length > 0 && !isTrusted && journal.length === 0)
    notify(`What ${SETTINGS_PATH} asks for is ignored until you trust it. \`bothy trust\` shows it.`);
  const settings = await settingsOf(options, project, journal);
  const meter = new Meter(settings.model, options.budget);
  const model = isAssistant(settings.model) ? assistant : await options.connect(settings.model);
  if (!options.maySwitchProvider) await checkProvider(journal, settings.model, options.askPerson, signal);

  const redactor = await redactorFor((await workspace.view()).peek, run);
  await redactor.learn(namesOf(standingRights(options, project), "secret"));
  const attachments =
    options.attachments && (await storeAttachments(workspace, options.attachments, redactor, options));
  const taskOf = (text: string): Task => ({ type: "task", text: redactor.redact(text).toWellFormed(), ...settings });
  const task = taskOf(options.task ?? journal.findLast((entry) => entry.type === "task")?.text ?? "");
  const give = async (given: Task): Promise<void> => {
    await markTask(workspace, run, journal.length);
    await record(given);
  };
  const listen = async (): Promise<void> => {
    for (const text of options.inbox?.splice(0) ?? []) await give(taskOf(text));
  };

  const reason = reasonFrom(task.text);
  const onProgress = (progress: Progress): void => onEvent({ type: "progress", ...progress });
  const author = { kind: "agent", name: settings.model.model, run } as const;
  const sandbox = { ...options.sandbox, onProgress };
  const bench = await openBench({ ...options, sandbox, redactor }, project, settings, author, reason);
  const wanted = isAssistant(settings.model) ? {} : { ...project.mcpServers, ...options.mcpServers };
  let servers: OpenServers | undefined;
  let end: End;
  await touchRun(logs, run, task.text);
  try {
    if (Object.keys(wanted).length > 0)
      servers = await (await import("./servers/client.ts")).openServers(
        wanted,
        options,
        bench.location,
        signal,
        notify,
      );
    const shared: Loop = {
      ...bench,
      run,
      model,
      tools: [...TOOLS, ...(options.tools ?? []), ...(servers?.tools ?? [])],
      instructions: redactor.redact(
        [await instructionsFor(bench.view, settings), options.role ?? []].flat().join("\n\n"),
      ),
      attached: await loadAttachments(logs, [...attachmentsIn(journal), ...(attachments ?? [])]),
      meter,
      reason,
      journal,
      record,
      signal,
      listen,
      onEvent,
    };
    const loop = {
      ...shared,
      tools: [...shared.tools, ...PERSON_TOOLS, delegation(workspace, shared, settings, bench.apart)],
    };
    await answerCalls(loop);
    if (options.task !== undefined) await give({ ...task, attachments });
    else if (differ(settings, settingsIn(journal))) await record({ type: "settings", ...settings });
    end = { type: "end", ...(await goRound(loop)) };
  } catch (error) {
    end = { type: "end", ...(signal.aborted ? { outcome: "stopped" } : failure(error)) };
  }
  const landing = await bench.close(signal.aborted).catch((error: Error) => {
    notify(`What a background command wrote last could not be kept: ${error.message}`);
    return undefined;
  });
  if (landing?.paths.length) end = { ...end, landing };
  const closing = servers?.close();
  if (end.outcome !== "done") await listen();
  await record(end);
  await closing;
  return end;
}
