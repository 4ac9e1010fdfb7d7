// The commits that made one line of a file what it is.

import type { LineEdit } from "../core/core.ts";
import { MAX_TEXT_BYTES } from "../core/core.ts";
import { Contents } from "./contents.ts";
import type { Engine } from "./engine.ts";
import type { FileState } from "./file-state.ts";
import { why } from "./history.ts";
import type { Receipt } from "./receipts.ts";

/** Where the line was before these edits, if it was anywhere, and whether they wrote it. Lines count from 0. */
function traceBack(edits: readonly LineEdit[], line: number): { line?: number; isWritten: boolean } {
  const last = edits.findLast(({ newLine }) => newLine <= line);
  if (!last) return { line, isWritten: false };
  const into = line - last.newLine;
  if (into >= last.newCount) return { line: last.oldLine + last.oldCount + into - last.newCount, isWritten: false };
  return { line: into < last.oldCount ? last.oldLine + into : undefined, isWritten: true };
}

/**
 * Newest first.
 * `lineNumber` counts from 1, in the file as it is now.
 * The story ends where content is no longer kept.
 */
export async function whyLine(engine: Engine, path: string, lineNumber: number): Promise<Receipt[]> {
  const contents = new Contents(engine);
  const textOf = async (state: FileState | undefined): Promise<Uint8Array | undefined> =>
    state?.digest && state.sizeBytes <= MAX_TEXT_BYTES && (await contents.has(state))
      ? contents.bytes(state)
      : undefined;
  const found: Receipt[] = [];
  let line: number | undefined = lineNumber - 1;
  for (const receipt of await why(engine, path)) {
    const [change] = receipt.changes;
    if (line === undefined || !change?.after) break;
    if (change.from !== undefined) continue;
    const [before, after] = await Promise.all([textOf(change.before), textOf(change.after)]);
    if (!change.before) found.push(receipt);
    if (!before || !after) break;
    const traced = traceBack(engine.core.diffLines(before, after), line);
    if (traced.isWritten) found.push(receipt);
    line = traced.line;
  }
  return found;
}
