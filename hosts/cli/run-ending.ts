// Says how a turn of a run ended: its diff, what waits for the person, and what it used.

import { type End, type Entry, journalOf, type Question } from "../../worker/agent/journal.ts";
import { totalUsage } from "../../worker/agent/usage.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import { printDiff } from "./diff.ts";
import { EXIT } from "./invocation.ts";
import type { Keyboard } from "./keyboard.ts";
import { notice, oneLine, paint, print, printable, printJson } from "./output.ts";

export interface Ending {
  readonly run: string;
  readonly end: End;
  readonly json?: boolean;
  /** Present on a terminal. */
  readonly keyboard?: Keyboard;
  /** False when this turn changed nothing, so that the run's diff has been seen. */
  readonly hasNews: boolean;
}

function reportUsage(journal: readonly Entry[]): void {
  const { inputTokens, outputTokens, cacheReadTokens, cost, isEstimate } = totalUsage(journal);
  if (inputTokens === 0) return;
  const [sent, received, cached] = [inputTokens, outputTokens, cacheReadTokens].map((count) =>
    count.toLocaleString("en"),
  );
  const ofThem = cacheReadTokens > 0 ? ` (${cached} cached)` : "";
  const tokens = `${isEstimate ? "About " : ""}${sent} tokens in${ofThem}, ${received} out`;
  notice(
    paint("dim", `${tokens}${cost === undefined ? "" : `, costing ${Number(cost.toPrecision(3))}`}.`, process.stderr),
  );
}

/** Shows a proposal and, on a terminal, asks about it. True if it is left waiting. */
async function offer(workspace: Workspace, shown: ShownProposal, keyboard?: Keyboard): Promise<boolean> {
  const { id, digest, diff } = shown;
  print();
  printDiff(diff);
  if (shown.why !== "review") notice(oneLine(shown.message));
  if (keyboard) notice("");
  const answer = (await keyboard?.ask("Apply these changes? [y]es, [n]o, or Enter to decide later: ")) ?? "";
  if (/^no?$/i.test(answer)) {
    await workspace.review.reject(id);
    notice("Rejected. No file was changed.");
    return false;
  }
  if (/^y(es)?$/i.test(answer)) {
    const approval = await workspace.review.approve(id, { digest });
    notice(approval.ok ? `Applied. \`bothy undo ${shown.run}\` reverses it.` : oneLine(approval.message));
    return !approval.ok && offer(workspace, approval.shown, approval.reason === "moved" ? keyboard : undefined);
  }
  notice(`\nThese changes wait for you: \`bothy review approve ${id}\` or \`bothy review reject ${id}\`.`);
  return true;
}

/** Shows the question and, on a terminal, resolves to the answer. A number stands for that option. */
export async function putQuestion({ text, options }: Question, keyboard?: Keyboard): Promise<string | undefined> {
  print(paint("bold", printable(text)));
  for (const [index, option] of options.entries()) print(`  ${index + 1}. ${oneLine(option)}`);
  const typed = await keyboard?.ask("Your answer, or Enter to give it later: ");
  return (/^\d$/.test(typed ?? "") && options[Number(typed) - 1]) || typed;
}

function reportEnd(run: string, { outcome, message, hint, handoff }: End): void {
  if (outcome === "done") return;
  if (outcome === "asked") {
    notice(`The run waits for your answer: bothy run --resume ${run} "ANSWER"`);
    return;
  }
  notice(`${paint("red", "bothy:", process.stderr)} ${oneLine(message ?? "The run was stopped.")}`);
  if (handoff) notice(printable(handoff));
  const next =
    outcome === "failed"
      ? [hint, `This was run ${run}.`].filter(Boolean).join(" ")
      : `\`bothy run --resume ${run}\` goes on from here.`;
  if (next) notice(paint("dim", next, process.stderr));
}

/** Resolves to the exit status. */
export async function conclude(workspace: Workspace, { run, end, json, keyboard, hasNews }: Ending): Promise<number> {
  const journal = await workspace.logs.read<Entry>(journalOf(run));
  const commits = (await workspace.receipts(run)).filter(({ undoneBy }) => undoneBy === undefined);
  const diff = commits.length > 0 ? await workspace.diff(run) : { files: [], groups: [] };
  const proposals = (await workspace.review.list()).filter((proposal) => proposal.run === run);
  // The model was told of each conflict and went on, so the text that lost is kept but holds nothing up.
  const lost = proposals.filter(({ why }) => why === "conflict");
  const waiting = proposals.filter(({ why }) => why !== "conflict");
  let isWaiting = json && waiting.length > 0;
  if (json) {
    const answer = journal.findLast((entry) => entry.type === "reply")?.text ?? "";
    const usage = totalUsage(journal);
    const { outcome, code, message, question, handoff } = end;
    printJson({ run, outcome, code, message, question, handoff, answer, usage, commits, proposals, diff });
  } else {
    if (commits.length > 0 && hasNews) {
      notice(paint("dim", `\nRun ${run} made these changes. \`bothy undo ${run}\` reverses them.`, process.stderr));
      printDiff(diff);
    }
    if (end.outcome !== "failed") reportUsage(journal);
    for (const { id } of hasNews ? lost : [])
      notice(`A write lost to someone else's edit. \`bothy review show ${id}\` has it.`);
    for (const { id } of waiting) {
      if (await offer(workspace, await workspace.review.show(id), end.outcome === "done" ? keyboard : undefined))
        isWaiting = true;
    }
  }
  reportEnd(run, end);
  if (end.outcome === "asked") return EXIT.waiting;
  if (end.outcome !== "done") return EXIT.failed;
  return isWaiting ? EXIT.waiting : EXIT.done;
}
