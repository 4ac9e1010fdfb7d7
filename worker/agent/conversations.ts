// A workspace's runs as conversations: listed, searched, titled, exported and deleted.

import { BothyError } from "../errors.ts";
import type { Logs } from "../ledger/logs.ts";
import { argumentsOf, type Entry, journalOf, type RunSummary, type ToolCall } from "./journal.ts";
import { fenced } from "./markdown.ts";

const MAX_TITLE_CHARACTERS = 120;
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

/** The latest first. With `words`, only those whose title or messages hold them, in any case. */
export async function listRuns(logs: Logs, words?: string): Promise<RunSummary[]> {
  const holds = (text: string): boolean => text.toLowerCase().includes(words?.toLowerCase() ?? "");
  const isSaid = (entry: Entry): boolean => (entry.type === "task" || entry.type === "reply") && holds(entry.text);
  const runs: RunSummary[] = [];
  for (const name of await logs.names(ABOUT)) {
    const run = await summaryOf(logs, name.slice(ABOUT.length));
    if (run && (holds(run.title) || (await logs.read<Entry>(journalOf(run.id))).some(isSaid))) runs.push(run);
  }
  return runs.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

export async function renameRun(logs: Logs, run: string, title: string): Promise<void> {
  if (title.trim() === "") throw new BothyError("usage", "The title is empty.");
  await logs.append(ABOUT + run, { ...(await findRun(logs, run)), title: titleFrom(title) });
}

/** Its commits and proposals stay. The journal goes first, so that a crash leaves nothing that is not listed. */
export async function deleteRun(logs: Logs, run: string): Promise<void> {
  await findRun(logs, run);
  await logs.remove(journalOf(run));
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
