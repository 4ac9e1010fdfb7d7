// `bothy run`: gives an agent a task, shows its work as it happens, and ends with the diff. With no task, it chats.

import { text } from "node:stream/consumers";
import { findRun, listRuns } from "../../../worker/agent/conversations.ts";
import { type Entry, journalOf, newRunId, settingsIn } from "../../../worker/agent/journal.ts";
import { ASSISTANT } from "../../../worker/agent/models/providers.ts";
import { type AgentOptions, runAgent } from "../../../worker/agent/run.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { connect } from "../../node/models.ts";
import { nodeSandboxes } from "../../node/sandboxes.ts";
import {
  type BudgetFlags,
  budgetOf,
  choiceOf,
  exitSoon,
  type ModeFlags,
  type ModelFlags,
  modeOf,
} from "../agent-flags.ts";
import { readAttached } from "../attach.ts";
import { type GuestFlags, sandboxOptionsOf, variablesOf } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { Keyboard } from "../keyboard.ts";
import { notice, oneLine, paint } from "../output.ts";
import { runDisplay } from "../run-display.ts";
import { conclude, putQuestion } from "../run-ending.ts";
import { withWorkspace, workspacePath } from "../workspace.ts";

interface Flags extends GuestFlags, ModeFlags, ModelFlags, BudgetFlags {
  readonly resume?: boolean;
  readonly attach?: readonly string[];
  readonly allowSecret?: readonly string[];
}

async function whichRun({ logs }: Workspace, words: readonly string[], { resume }: Flags): Promise<[string, string?]> {
  if (!resume) return [newRunId(), words.length > 0 ? words.join(" ") : undefined];
  const named = words[0]?.match(/^r[0-9a-f]{8}$/)?.[0];
  const run = named ? await findRun(logs, named) : (await listRuns(logs))[0];
  if (!run) throw new BothyError("no-run", "There is no run to resume here.");
  return [run.id, words.slice(named ? 1 : 0).join(" ") || undefined];
}

async function pipedTask(): Promise<string> {
  const task = process.stdin.isTTY ? "" : (await text(process.stdin)).trim();
  if (task === "") throw new BothyError("usage", 'Give a task, as in: bothy run "Mend the tests".');
  return task;
}

/** Resolves to the exit status. */
async function takeTurn(agent: AgentOptions, json?: boolean, keyboard?: Keyboard, isChat = false): Promise<number> {
  const canceller = new AbortController();
  const cancel = (): void => canceller.abort();
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  const show = runDisplay(json ? process.stderr : process.stdout);
  let hasNews = !isChat;
  const end = await runAgent({
    ...agent,
    inbox: keyboard?.inbox,
    signal: canceller.signal,
    onEvent: (event) => {
      if (event.type === "entry" && event.entry.type === "result")
        hasNews ||= Boolean(event.entry.landing?.paths.length);
      show(event);
    },
  }).finally(() => process.off("SIGINT", cancel).off("SIGTERM", cancel));
  const task = end.question && !json ? await putQuestion(end.question, keyboard) : undefined;
  if (task) return takeTurn({ ...agent, task, attachments: undefined }, json, keyboard, isChat && !hasNews);
  return conclude(agent.workspace, { run: agent.run, end, json, keyboard, hasNews });
}

async function chat(agent: AgentOptions, keyboard: Keyboard): Promise<number> {
  const { model } = agent.model ?? ASSISTANT;
  const keys = "Type while it works to steer it. Ctrl-C stops it, and Ctrl-D leaves.";
  notice(paint("dim", `Run ${agent.run}, with ${oneLine(model)}. ${keys}`, process.stderr));
  let { attachments } = agent;
  for (let status: number = EXIT.done; ; notice("")) {
    const task = keyboard.inbox.shift() ?? (await keyboard.ask("› "));
    if (task === undefined || /^\/(exit|quit)$/.test(task)) return status;
    if (task === "") continue;
    status = await takeTurn({ ...agent, task, attachments }, false, keyboard, true);
    attachments = undefined;
  }
}

export function run({ folder, args, options }: Invocation<Flags>): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    const [id, task] = await whichRun(workspace, args, options);
    const journal = await workspace.logs.read<Entry>(journalOf(id));
    const agent: AgentOptions = {
      workspace,
      sandboxes: nodeSandboxes,
      connect,
      run: id,
      model: choiceOf(options, settingsIn(journal)?.model),
      mode: modeOf(options),
      sandbox: sandboxOptionsOf(folder, options, workspace),
      variables: variablesOf(options),
      budget: budgetOf(options),
      attachments: options.attach && readAttached(folder, options.attach),
      readableSecrets: options.allowSecret?.map((typed) => workspacePath(folder, typed)),
    };
    const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY && !options.json;
    const keyboard = isTerminal ? new Keyboard() : undefined;
    const last = journal.at(-1);
    const isIdle = !last || (last.type === "end" && last.outcome === "done");
    try {
      if (keyboard && task === undefined && isIdle) return await chat(agent, keyboard);
      if (options.resume && options.attach && task === undefined)
        throw new BothyError("usage", "--attach needs a task.");
      return await takeTurn(
        { ...agent, task: task ?? (options.resume ? undefined : await pipedTask()) },
        options.json,
        keyboard,
      );
    } finally {
      keyboard?.close();
    }
  }).then(exitSoon);
}
