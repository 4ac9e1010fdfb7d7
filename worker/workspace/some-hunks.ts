// Splits an edit of a text file in two: some of its hunks, and the rest.

import { joinBytes } from "../core/bytes.ts";
import { hunksOf } from "../diff/hunks.ts";
import { BothyError } from "../errors.ts";
import { sameContent } from "./file-state.ts";
import type { Rebased, Workings } from "./operations.ts";
import type { Split } from "./part-choice.ts";

/** `indexes` count the hunks of the edit's diff from 0. There is no rest when they are all of them. */
export async function splitHunks(
  { engine, contents }: Workings,
  edit: Rebased | undefined,
  indexes: readonly number[],
): Promise<Split> {
  if (!edit?.before?.digest || !edit.after?.digest || edit.from !== undefined || edit.conflict) {
    throw new BothyError("no-proposal", "Only a plain change to a text file can be approved hunk by hunk.");
  }
  const { path } = edit;
  const [before, after] = await Promise.all([contents.bytes(edit.before), contents.bytes(edit.after)]);
  const edits = engine.core.diffLines(before, after);
  const hunks = hunksOf(before, after, edits).filter((_, index) => indexes.includes(index));
  if (hunks.length === 0 || hunks.length < new Set(indexes).size) {
    throw new BothyError("no-proposal", `The change to ${path} has no such hunk.`);
  }
  const pieces: Uint8Array[] = [];
  let at = 0;
  for (const { oldLine, oldStart, oldEnd, newStart, newEnd } of edits) {
    if (!hunks.some((hunk) => hunk.oldLine <= oldLine && oldLine <= hunk.oldLine + hunk.oldCount)) continue;
    pieces.push(before.subarray(at, oldStart), after.subarray(newStart, newEnd));
    at = oldEnd;
  }
  const attributes = { mode: edit.before.mode, mtimeMs: engine.host.clock.nowMs() };
  const between = await contents.hold(path, joinBytes([...pieces, before.subarray(at)]), attributes);
  if (sameContent(between, edit.after)) return { chosen: edit };
  // It may be a merge, which nothing has stored yet.
  await contents.keep([edit.after]);
  return { chosen: { ...edit, after: between }, ifLanded: { path, before: between, after: edit.after } };
}
