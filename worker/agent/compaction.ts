// Keeps a long conversation within a model's context: the model sums up, and from then on is sent only what follows.

import type { Entry, Reply, Result } from "./journal.ts";
import type { Model, ModelRequest } from "./model.ts";

export const DEFAULT_CONTEXT_TOKENS = 100_000;

const ASK_FOR_SUMMARY =
  "The conversation so far will now be dropped to save room. Call no tool. Write notes from which you could carry on: " +
  "what the person asked for and ruled out, what you learnt, which files you changed, and what is left to do.";

/** What the model is sent. The journal itself stays whole, for people to read. */
export function sinceSummary(journal: readonly Entry[]): readonly Entry[] {
  const at = journal.findLastIndex(({ type }) => type === "summary");
  const summary = journal[at];
  if (summary?.type !== "summary") return journal;
  const task = journal.slice(0, at).findLast((entry) => entry.type === "task");
  const plan = journal
    .slice(0, at)
    .findLast((entry): entry is Result => entry.type === "result" && Boolean(entry.isPlan));
  const notes = summary.text + (plan ? `\n\nYour plan:\n\n${plan.text}` : "");
  const text = `Your notes on the conversation so far:\n\n${notes}\n\nThe latest task, in full:\n\n${task?.text}`;
  return [{ type: "note", text }, ...journal.slice(at + 1)];
}

/** By the service's own count of its latest round. */
export function isCrowded(journal: readonly Entry[], contextTokens: number): boolean {
  const latest = journal.findLast(({ type }) => type === "reply" || type === "summary");
  return latest?.type === "reply" && latest.usage.inputTokens + latest.usage.outputTokens >= contextTokens;
}

export function askForSummary(model: Model, request: ModelRequest): Promise<Reply> {
  const journal = [...request.journal, { type: "note", text: ASK_FOR_SUMMARY } as const];
  return model.reply({ ...request, journal, onEvent: (event) => event.type === "retry" && request.onEvent(event) });
}
