// Where a turn had got to when it was cut short, from its journal alone, so that saying it costs nothing more.

import { changedIn, type Entry, type Result, subjectOf } from "./journal.ts";
import { named } from "./tool.ts";

const MAX_QUOTED_CHARACTERS = 300;

const quoted = (text: string): string => text.trim().slice(0, MAX_QUOTED_CHARACTERS).toWellFormed();

export function handoffOf(journal: readonly Entry[]): string {
  const turn = journal.slice(
    Math.max(
      0,
      journal.findLastIndex(({ type }) => type === "task"),
    ),
  );
  const replies = turn.filter((entry) => entry.type === "reply");
  const changed = changedIn(turn);
  const plan = journal.findLast((entry): entry is Result => entry.type === "result" && Boolean(entry.isPlan));
  const said = replies.findLast(({ text }) => text.trim() !== "")?.text;
  const call = replies.at(-1)?.calls.at(-1);
  return [
    changed.length > 0 ? `Changed so far: ${named(changed)}.` : "Nothing has been changed yet.",
    said && `Last said: ${quoted(said)}`,
    call && `Last step: ${quoted(`${call.name} ${subjectOf(call)}`)}`,
    plan && `Plan:\n${plan.text}`,
  ]
    .filter(Boolean)
    .join("\n");
}
