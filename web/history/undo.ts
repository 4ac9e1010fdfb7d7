// Undoes commits or runs, and says what came of it.

import type { Undone } from "../../worker/workspace/undo.ts";
import { engine } from "../engine.ts";
import { toast, underWay } from "../parts/toasts.tsx";
import { t } from "./strings.ts";

const MAX_NAMED = 5;

export function reportLeft(left: Undone["left"]): void {
  const detail = left
    .slice(0, MAX_NAMED)
    .map(({ path }) => path)
    .join(", ");
  if (left.length > 0) toast(t.left, { detail, isFailure: true });
}

/** Give the newest first. */
export async function undoAll(ids: readonly string[]): Promise<void> {
  const results: Undone[] = [];
  for (const id of ids) results.push(await underWay(t.undoing, () => engine.history.undo(id)));
  const commits = results.flatMap(({ commit }) => commit ?? []).toReversed();
  if (commits.length > 0) toast(t.undid, { action: { label: t.redo, run: () => undoAll(commits) } });
  reportLeft(results.flatMap(({ left }) => left));
}
