// `bothy run`: gives an agent a task, shows its work as it happens, and ends with the diff. With no task, it chats.

import { text } from "node:stream/consumers";
import { findRun, listRuns } from "../../../worker/agent/conversations.ts";
import { type Entry, journalOf, newRunId, settingsIn } from "../../../worker/agent/journal.ts";
import type { AgentOptions } from "../../../worker/agent/run.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { nodeAgentHost } from "../../node/agent-host.ts";
import { readServers } from "../../node/mcp-servers.ts";
import {
  type BudgetFlags,
  budgetOf,
  choiceOf,
  exitSoon,
  type ModeFlags,
  type ModelFlags,
  modeOf,
  type RightFlags,
  rightsFrom,
} from "../agent-flags.ts";
import { readAttached } from "../attach.ts";
import { type GuestFlags, sandboxOptionsOf, variablesOf } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { Keyboard } from "../keyboard.ts";
import { printFailure } from "../output.ts";
import { chat } from "../run-chat.ts";
import { takeTurn } from "../run-turn.ts";
import { withWorkspace } from "../workspace.ts";

interface Flags extends GuestFlags, ModeFlags, ModelFlags, BudgetFlags, RightFlags {
  readonly resume?: boolean;
  readonly attach?: readonly string[];
  readonly switchProvider?: boolean;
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

export function run({ folder, args, options }: Invocation<Flags>): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    const [id, task] = await whichRun(workspace, args, options);
    const journal = await workspace.logs.read<Entry>(journalOf(id));
    const agent: AgentOptions = {
      ...nodeAgentHost,
      workspace,
      run: id,
      model: choiceOf(options, settingsIn(journal)?.model),
      mode: modeOf(options),
      sandbox: sandboxOptionsOf(folder, { ...options, mayAsk: true }, workspace),
      variables: variablesOf(options),
      budget: budgetOf(options),
      attachments: options.attach && readAttached(folder, options.attach),
      rights: rightsFrom(folder, options),
      mcpServers: readServers(),
      // Whoever names a model and says yes in one command has answered.
      maySwitchProvider: options.switchProvider || (options.yes && (options.model ?? options.baseUrl) !== undefined),
    };
    const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY && !options.json;
    const keyboard = isTerminal ? new Keyboard() : undefined;
    const last = journal.at(-1);
    const isIdle = !journal.some(({ type }) => type === "task") || (last?.type === "end" && last.outcome === "done");
    try {
      if (keyboard && task === undefined && isIdle) return await chat(agent, folder, keyboard);
      if (options.resume && options.attach && task === undefined)
        throw new BothyError("usage", "--attach needs a task.");
      return await takeTurn(
        { ...agent, task: task ?? (options.resume ? undefined : await pipedTask()) },
        options.json,
        keyboard,
      );
    } catch (error) {
      if (!(error instanceof BothyError && error.code === "other-provider")) throw error;
      printFailure(error);
      return EXIT.waiting;
    } finally {
      keyboard?.close();
    }
  }).then(exitSoon);
}
