// What a workspace must do on every host. Each case gets an empty one, and must leave it verifiable.

import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { equal } from "../../support/portable-checks.ts";
import { cells } from "./cells.ts";
import { edits } from "./edits.ts";
import { pathKinds } from "./path-kinds.ts";
import { review } from "./review.ts";
import { undo } from "./undo.ts";
import { upkeep } from "./upkeep.ts";

export type Contract = Record<string, (workspace: Workspace, another: () => Promise<Workspace>) => Promise<void>>;

export const workspaceContract: Contract = { ...edits, ...undo, ...review, ...pathKinds, ...cells, ...upkeep };

export async function runCase(name: string, open: () => Promise<Workspace>) {
  const opened: Workspace[] = [];
  const another = async () => opened[opened.push(await open()) - 1];
  try {
    await workspaceContract[name](await another(), another);
    for (const workspace of opened) equal((await workspace.verify()).problems, []);
  } finally {
    for (const workspace of opened) await workspace.close();
  }
}
