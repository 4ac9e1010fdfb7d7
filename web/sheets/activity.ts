// What others are doing to a sheet: the cells that they are editing, have just set, or propose to change.

import type { Activity } from "../../worker/app/sheets.ts";
import type { PartChange } from "../../worker/workspace/format.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";

export interface Proposed {
  readonly proposal: ShownProposal;
  readonly changes: readonly PartChange[];
}

export interface Others extends Activity {
  readonly proposed: readonly Proposed[];
}

const NOTHING: Others = { locks: [], recent: [], proposed: [] };

export function useOthers(path: string, isActive: boolean): Others {
  const ask = async (): Promise<Others> => {
    if (!isActive) return NOTHING;
    const [activity, proposals] = await Promise.all([engine.sheets.activity(path), engine.review.list()]);
    const proposed = proposals.flatMap((proposal) => {
      const changes = proposal.diff.files.find((file) => file.path === path)?.parts;
      return changes ? { proposal, changes } : [];
    });
    return { ...activity, proposed };
  };
  return useAnswer(ask, isActive, ({ type }) => type === "changed" || type === "conversations") ?? NOTHING;
}
