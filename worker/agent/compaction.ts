// Keeps a long conversation within a model's context: the model sums up, and from then on is sent only what follows.

import { BothyError } from "../errors.ts";
import type { Entry, Reply, Result } from "./journal.ts";
import type { Model, ModelRequest } from "./model.ts";

export const DEFAULT_CONTEXT_TOKENS = 100_000;
/** A model that cannot hold this much cannot do a task either. */
const MIN_ABRIDGED_CHARACTERS = 2000;
const MIN_ENTRY_CHARACTERS = 200;

const ASK_FOR_SUMMARY =
  "The conversation so far will now be dropped to save room. Call no tool. Write notes from which you could carry on: " +
  "what the person asked for and ruled out, what you learnt, which files you changed, and what is left to do.";
const ABRIDGED = "Your conversation outgrew your context, so take less at a time from now on. Here it is, abridged:";
const SPEAKERS: Partial<Record<Entry["type"], string>> = { task: "The person", reply: "You", result: "Result" };

/** What the model is sent. The journal itself stays whole, for people to read. */
export function sinceSummary(journal: readonly Entry[]): readonly Entry[] {
  const at = journal.findLastIndex(({ type }) => type === "summary");
  const summary = journal[at];
  if (summary?.type !== "summary") return journal;
  const before = journal.slice(0, at);
  // Messages that have had no reply yet go on whole, with their attachments.
  const fresh = before
    .slice(before.findLastIndex(({ type }) => type === "reply"))
    .filter(({ type }) => type === "task");
  const task = fresh.length === 0 && before.findLast((entry) => entry.type === "task");
  const plan = before.findLast((entry): entry is Result => entry.type === "result" && Boolean(entry.isPlan));
  const text = [
    `Your notes on the conversation so far:\n\n${summary.text}`,
    plan && `Your plan:\n\n${plan.text}`,
    task && `The latest task, in full:\n\n${task.text}`,
  ];
  return [{ type: "note", text: text.filter(Boolean).join("\n\n") }, ...fresh, ...journal.slice(at + 1)];
}

/** By the service's own count of its latest round. */
export function isCrowded(journal: readonly Entry[], contextTokens: number): boolean {
  const latest = journal.findLast(({ type }) => type === "reply" || type === "summary");
  return latest?.type === "reply" && latest.usage.inputTokens + latest.usage.outputTokens >= contextTokens;
}

export const isOverflow = (error: unknown): boolean => error instanceof BothyError && error.code === "model-context";

function bothEnds(text: string, characters: number): string {
  const half = Math.floor(characters / 2);
  return text.length <= characters ? text : `${text.slice(0, half)}\n[…]\n${text.slice(-half)}`;
}

function spoken(entry: Entry): string[] {
  if (!("text" in entry)) return [];
  const calls = entry.type === "reply" ? entry.calls.map((call) => `${call.name} ${call.arguments}`) : [];
  return [`${SPEAKERS[entry.type] ?? "Note"}: ${[entry.text, ...calls].filter(Boolean).join("\n")}`];
}

/** Each step gets a share of the room, so that one long result does not crowd out the others. */
function abridged(steps: readonly string[], characters: number): Entry {
  const share = Math.max(characters / steps.length, MIN_ENTRY_CHARACTERS);
  const text = bothEnds(steps.map((step) => bothEnds(step, share)).join("\n\n"), characters);
  return { type: "note", text: `${ABRIDGED}\n\n${text.toWellFormed()}` };
}

/** A conversation that the model cannot hold is abridged until it can. */
export async function askForSummary(model: Model, request: ModelRequest, hasOverflowed: boolean): Promise<Reply> {
  const onEvent: ModelRequest["onEvent"] = (event) => event.type === "retry" && request.onEvent(event);
  const steps = request.journal.flatMap(spoken);
  const whole = steps.reduce((sum, step) => sum + step.length, 0);
  for (let characters = hasOverflowed ? whole / 2 : whole; ; characters /= 2) {
    const told =
      characters === whole ? request.journal : [abridged(steps, Math.max(characters, MIN_ABRIDGED_CHARACTERS))];
    try {
      return await model.reply({ ...request, journal: [...told, { type: "note", text: ASK_FOR_SUMMARY }], onEvent });
    } catch (error) {
      if (!isOverflow(error) || (characters < whole && characters <= MIN_ABRIDGED_CHARACTERS)) throw error;
    }
  }
}
