// A workspace's runs as conversations: listed, searched, titled, exported and deleted.

import { BothyError } from "../errors.ts";
import type { Logs } from "../ledger/logs.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { removeLooseAttachments } from "./attachments.ts";
import { argumentsOf, besideRun, type Entry, journalOf, type RunSummary, type ToolCall } from "./journal.ts";
import { fenced } from "./markdown.ts";

const MAX_TITLE_CHARACTERS = 120;
const EXCERPT_LEAD_CHARACTERS = 30;
/** A log for each run, whose last entry counts, so that deleting a run takes its title too. */
const ABOUT = "about/";

const summaryOf = async (logs: Logs, run: string): Promise<RunSummary | undefined> =>
  (await logs.read<RunSummary>(ABOUT + run)).at(-1);

const titleFrom = (text: string): string =>
  text.trim().replace(/\s+/g, " ").slice(0, MAX_TITLE_CHARACTERS).toWellFormed();

export async function findRun(logs: Logs, run: string): Promise<RunSummary> {
  const summary = await summaryOf(logs, run);
  if (!summary) throw new BothyError("no-run", `There is no run ${run} here.`);
  return summary;
}

/** Makes it the latest. A new run takes its title from its task. */
export async function touchRun(logs: Logs, run: string, task: string): Promise<void> {
  const title = (await summaryOf(logs, run))?.title ?? titleFrom(task);
  await logs.append(ABOUT + run, { id: run, title, time: new Date().toISOString() });
}

function excerptOf(text: string, word: string): string {
  const start = Math.max(0, text.toLowerCase().indexOf(word) - EXCERPT_LEAD_CHARACTERS);
  return (start > 0 ? "…" : "") + titleFrom(text.slice(start, start + 2 * MAX_TITLE_CHARACTERS));
}

/** The latest first. With `words`, only those whose title and messages hold every one of them, in any case. */
export async function listRuns(logs: Logs, words = ""): Promise<RunSummary[]> {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const [first] = wanted;
  const runs: RunSummary[] = [];
  for (const name of await logs.names(ABOUT)) {
    const run = await summaryOf(logs, name.slice(ABOUT.length));
    if (!run || first === undefined) {
      if (run) runs.push(run);
      continue;
    }
    const journal = await logs.read<Entry>(journalOf(run.id));
    const said = journal.flatMap((entry) => (entry.type === "task" || entry.type === "reply" ? entry.text : []));
    const all = [run.title, ...said].join("\n").toLowerCase();
    const message = said.find((text) => text.toLowerCase().includes(first));
    if (wanted.every((word) => all.includes(word)))
      runs.push({ ...run, excerpt: message && excerptOf(message, first) });
  }
  return runs.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

export async function renameRun(logs: Logs, run: string, title: string): Promise<void> {
  if (title.trim() === "") throw new BothyError("usage", "The title is empty.");
  await logs.append(ABOUT + run, { ...(await findRun(logs, run)), title: titleFrom(title) });
}

/** Its commits and proposals stay. The journal goes first, so that a crash leaves nothing that is not listed. */
export async function deleteRun({ logs, installed }: Workspace, run: string): Promise<void> {
  await findRun(logs, run);
  await logs.remove(journalOf(run));
  for (const name of await logs.names(besideRun(run))) await logs.remove(name);
  await removeLooseAttachments(logs);
  await installed.drop(run);
  await logs.remove(ABOUT + run);
}

function describeCall(call: ToolCall): string {
  const input = argumentsOf(call);
  return `**${call.name}**\n\n${fenced(input ? JSON.stringify(input, undefined, 2) : call.arguments)}`;
}

/** As Markdown. */
export async function exportRun(logs: Logs, run: string): Promise<string> {
  const parts = [`# ${(await findRun(logs, run)).title}`];
  let unanswered: ToolCall[] = [];
  for (const entry of await logs.read<Entry>(journalOf(run))) {
    if (entry.type === "task")
      parts.push(
        "## You",
        entry.text,
        ...(entry.attachments ?? []).map(({ name }) => `Attached: ${name}`),
        `## ${entry.model.model}`,
      );
    else if (entry.type === "settings") parts.push(`## ${entry.model.model}`);
    else if (entry.type === "reply") {
      parts.push(entry.text);
      unanswered = [...entry.calls];
    } else if (entry.type === "result") parts.push(...unanswered.splice(0, 1).map(describeCall), fenced(entry.text));
    else if (entry.type === "end" && entry.outcome !== "done")
      parts.push(`> ${entry.question?.text ?? entry.message ?? "Stopped."}`);
  }
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
