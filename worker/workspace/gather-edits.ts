// Folds a step's edits into those that its author's proposal already holds.

import { type Edit, sameContent, sameState } from "./file-state.ts";
import { byPath } from "./paths.ts";

/** Where a file that is renamed `from` there stood before the proposal. One that the proposal made stood nowhere. */
function originOf(held: ReadonlyMap<string, Edit>, from: string): string | undefined {
  const source = held.get(from);
  if (!source) return from;
  return source.from ?? (source.before && from);
}

/** Each element keeps the base that it had when the proposal first touched it. */
export function gatherEdits(held: ReadonlyMap<string, Edit>, edits: readonly Edit[], head: number): Edit[] {
  const gathered = new Map(held);
  for (const { path, before, after, from, evidence, guarded } of edits) {
    const first: Edit = held.get(path) ?? { path, before, asOf: head, ...(guarded && { guarded }) };
    const isTouch = after?.kind === "file" && sameContent(before, after);
    if (sameState(first.before, after) && !isTouch) {
      gathered.delete(path);
      continue;
    }
    const origin = from === undefined ? first.from : originOf(held, from);
    const notes = (first.evidence ?? evidence) && { ...first.evidence, ...evidence };
    gathered.set(path, { ...first, after, from: after && origin !== path ? origin : undefined, evidence: notes });
  }
  return [...gathered.values()].sort(byPath);
}
