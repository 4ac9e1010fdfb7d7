// What a workspace must do on every host. Each case gets an empty one, and must leave it verifiable.

import type { WorkspaceOptions } from "../../../worker/workspace/engine.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { equal } from "../../support/portable-checks.ts";
import { settingsFormat } from "../settings-format.ts";
import { edits } from "./edits.ts";
import { parts } from "./parts.ts";
import { pathKinds } from "./path-kinds.ts";
import { review } from "./review.ts";
import { undo } from "./undo.ts";

export type Contract = Record<string, (workspace: Workspace) => Promise<void>>;

export const workspaceContract: Contract = { ...edits, ...undo, ...review, ...pathKinds, ...parts };

export async function runCase(name: string, open: (options: WorkspaceOptions) => Promise<Workspace>) {
  const workspace = await open({ formats: [settingsFormat] });
  try {
    await workspaceContract[name](workspace);
    equal((await workspace.verify()).problems, []);
  } finally {
    await workspace.close();
  }
}
