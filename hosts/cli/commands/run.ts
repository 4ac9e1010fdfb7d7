// `bothy run`: gives an agent a task, shows its work as it happens, and ends with the diff.

import { createInterface } from "node:readline/promises";
import type { Budget } from "../../../worker/agent/budget.ts";
import {
  type End,
  type Entry,
  journalOf,
  listRuns,
  type Mode,
  newRunId,
  settingsIn,
} from "../../../worker/agent/journal.ts";
import type { ModelChoice } from "../../../worker/agent/models/providers.ts";
import { runAgent } from "../../../worker/agent/run.ts";
import { totalUsage } from "../../../worker/agent/usage.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { ShownProposal } from "../../../worker/workspace/review.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { connect } from "../../node/models.ts";
import { nodeSandboxes } from "../../node/sandboxes.ts";
import { printDiff } from "../diff.ts";
import { type GuestFlags, sandboxOptionsOf, variablesOf } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printJson } from "../output.ts";
import { runDisplay } from "../run-display.ts";
import { withWorkspace } from "../workspace.ts";

const EXIT_GRACE_MS = 500;

interface Flags extends GuestFlags, Partial<ModelChoice> {
  readonly yes?: boolean;
  readonly resume?: boolean;
  readonly readOnly?: boolean;
  readonly maxSteps?: string;
  readonly maxTokens?: string;
  readonly maxSeconds?: string;
  readonly maxContext?: string;
}

/** A resumed run keeps its own model unless a flag names another. */
function choiceOf({ model: flag, baseUrl, api, thinking }: Flags, former?: ModelChoice): ModelChoice | undefined {
  const given = { ...(baseUrl !== undefined && { baseUrl }), ...(api && { api }), ...(thinking && { thinking }) };
  if (flag === undefined && former) return { ...former, ...given };
  const model = flag ?? (process.env.BOTHY_MODEL || undefined);
  if (model !== undefined) return { model, ...given };
  const [name] = Object.keys(given);
  if (name) throw new BothyError("usage", `--${name.replace("baseUrl", "base-url")} needs --model.`);
  return undefined;
}

function modeOf({ yes, readOnly }: Flags): Mode | undefined {
  if (yes && readOnly) throw new BothyError("usage", "--yes and --read-only cannot be combined.");
  if (readOnly) return "read-only";
  return yes ? "automatic" : undefined;
}

function budgetOf({ maxSteps, maxTokens, maxSeconds, maxContext }: Flags): Budget {
  const count = (unit: string, typed?: string): number | undefined => {
    if (typed === undefined || /^[1-9]\d*$/.test(typed)) return typed ? Number(typed) : undefined;
    throw new BothyError("usage", `--max-${unit} takes a whole number above 0, not ${typed}.`);
  };
  return {
    steps: count("steps", maxSteps),
    tokens: count("tokens", maxTokens),
    seconds: count("seconds", maxSeconds),
    contextTokens: count("context", maxContext),
  };
}

async function whichRun(workspace: Workspace, words: readonly string[], { resume }: Flags): Promise<[string, string?]> {
  if (!resume && words.length === 0) throw new BothyError("usage", 'Give a task, as in: bothy run "Mend the tests".');
  if (!resume) return [newRunId(), words.join(" ")];
  const runs = await listRuns(workspace.logs);
  const isNamed = /^r[0-9a-f]{8}$/.test(words[0] ?? "");
  const run = isNamed ? runs.find(({ id }) => id === words[0]) : runs[0];
  if (!run) throw new BothyError("no-run", `There is no run${isNamed ? ` ${words[0]}` : ""} to resume here.`);
  return [run.id, words.slice(isNamed ? 1 : 0).join(" ") || undefined];
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((done) => terminal.once("close", () => done("")));
  const answer = await Promise.race([terminal.question(question).catch(() => ""), closed]);
  terminal.close();
  return answer.trim().toLowerCase();
}

/** Shows a proposal and, on a terminal, asks about it. True if it is left waiting. */
async function offer(workspace: Workspace, shown: ShownProposal, mayAsk: boolean): Promise<boolean> {
  const { id, digest, diff } = shown;
  print();
  printDiff(diff);
  if (shown.why !== "review") notice(oneLine(shown.message));
  const answer = mayAsk ? await ask("\nApply these changes? [y]es, [n]o, or Enter to decide later: ") : "";
  if (/^no?$/.test(answer)) {
    await workspace.review.reject(id);
    notice("Rejected. No file was changed.");
    return false;
  }
  if (/^y(es)?$/.test(answer)) {
    const approval = await workspace.review.approve(id, { digest });
    notice(approval.ok ? `Applied. \`bothy undo ${shown.run}\` reverses it.` : oneLine(approval.message));
    return !approval.ok && offer(workspace, approval.shown, mayAsk && approval.reason === "moved");
  }
  notice(`\nThese changes wait for you: \`bothy review approve ${id}\` or \`bothy review reject ${id}\`.`);
  return true;
}

function reportEnd(run: string, { outcome, message, hint }: End): void {
  if (outcome === "done") return;
  notice(`${paint("red", "bothy:", process.stderr)} ${oneLine(message ?? "The run was stopped.")}`);
  const next = outcome === "failed" ? hint : `\`bothy run --resume ${run}\` goes on from here.`;
  if (next) notice(paint("dim", next, process.stderr));
}

async function conclude(workspace: Workspace, run: string, end: End, json: boolean | undefined): Promise<number> {
  const commits = await workspace.receipts(run);
  const diff = commits.length > 0 ? await workspace.diff(run) : { files: [], groups: [] };
  const proposals = (await workspace.review.list()).filter((proposal) => proposal.run === run);
  // The model was told of each conflict and went on, so the text that lost is kept but holds nothing up.
  const lost = proposals.filter(({ why }) => why === "conflict");
  const waiting = proposals.filter(({ why }) => why !== "conflict");
  let isWaiting = json && waiting.length > 0;
  if (json) {
    const journal = await workspace.logs.read<Entry>(journalOf(run));
    const answer = journal.findLast((entry) => entry.type === "reply")?.text ?? "";
    const usage = totalUsage(journal);
    const { outcome, message } = end;
    printJson({ run, outcome, message, answer, usage, commits, proposals, diff });
  } else {
    if (commits.length > 0) {
      notice(paint("dim", `\nRun ${run} made these changes. \`bothy undo ${run}\` reverses them.`, process.stderr));
      printDiff(diff);
    }
    const mayAsk = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY && end.outcome === "done";
    for (const { id } of lost) notice(`A write lost to someone else's edit. \`bothy review show ${id}\` has it.`);
    for (const { id } of waiting) {
      if (await offer(workspace, await workspace.review.show(id), mayAsk)) isWaiting = true;
    }
  }
  reportEnd(run, end);
  if (end.outcome !== "done") return EXIT.failed;
  return isWaiting ? EXIT.waiting : EXIT.done;
}

export function run({ folder, args, options }: Invocation<Flags>): Promise<number> {
  return withWorkspace(folder, async (workspace) => {
    const [id, task] = await whichRun(workspace, args, options);
    const canceller = new AbortController();
    const cancel = (): void => canceller.abort();
    process.once("SIGINT", cancel).once("SIGTERM", cancel);
    const end = await runAgent({
      workspace,
      sandboxes: nodeSandboxes,
      connect,
      run: id,
      task,
      model: choiceOf(options, settingsIn(await workspace.logs.read<Entry>(journalOf(id)))?.model),
      mode: modeOf(options),
      sandbox: sandboxOptionsOf(folder, options),
      variables: variablesOf(options),
      budget: budgetOf(options),
      signal: canceller.signal,
      onEvent: runDisplay(options.json ? process.stderr : process.stdout),
    }).finally(() => process.off("SIGINT", cancel).off("SIGTERM", cancel));
    const status = await conclude(workspace, id, end, options.json);
    // A sandbox that was still building its environment would keep this process alive.
    if (end.outcome === "stopped") setTimeout(() => process.exit(status), EXIT_GRACE_MS).unref();
    return status;
  });
}
