// Rewinds a conversation to a message that is named by its number, and says what became of the files.

import { type Entry, journalOf, type Task } from "../../worker/agent/journal.ts";
import { type RewoundRun, rewindRun } from "../../worker/agent/rewind.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import { counted, notice, oneLine, print, printPaths } from "./output.ts";

/** The person's messages count from 1. By default it is their latest. */
export async function rewindTo(workspace: Workspace, run: string, typed?: string): Promise<RewoundRun> {
  const journal = await workspace.logs.read<Entry>(journalOf(run));
  const places = journal.flatMap(({ type }, index) => (type === "task" ? index : []));
  const index = typed === undefined ? places.at(-1) : places[Number(typed) - 1];
  if (index !== undefined) {
    const rewound = await rewindRun(workspace, run, index);
    // The run keeps its model and its mode, which only that message had named.
    const { model, mode, environments } = rewound.task;
    if (index === 0) await workspace.logs.append(journalOf(run), { type: "settings", model, mode, environments });
    return rewound;
  }
  const messages = places.map((place, at) => `\n  ${at + 1}. ${oneLine((journal[place] as Task).text.slice(0, 100))}`);
  throw new BothyError("usage", `Run ${run} has ${counted(places.length, "message")} of yours.${messages.join("")}`);
}

export function printRewound({ task, reversed, left }: RewoundRun): void {
  print(`Went back to before: ${oneLine(task.text.slice(0, 200))}`);
  if (reversed.length > 0) print(`Took back the changes to ${counted(reversed.length, "file")}:`);
  printPaths(reversed);
  for (const { path, why } of left) notice(`${oneLine(path)} stays as it is. ${why}`);
}
