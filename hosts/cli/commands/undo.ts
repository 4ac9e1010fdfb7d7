// `bothy undo`

import { gitFolderOf } from "../../../worker/workspace/path-kinds.ts";
import type { Undone } from "../../../worker/workspace/undo.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, print, printJson, printPaths } from "../output.ts";
import { busyIn } from "../workspace.ts";

export async function undo({ folder, args: [id], options }: Invocation): Promise<number> {
  const undone = await busyIn(folder, "Undoing", (workspace) => workspace.undo(id));
  const { target, commit, reversed, left } = undone;
  if (options.json) printJson(undone);
  else if (commit === undefined) notice(`Nothing of ${target.kind} ${target.id} could be undone.`);
  else {
    print(`Undid ${left.length > 0 ? "part of " : ""}${target.kind} ${target.id}: ${oneLine(target.reason)}`);
    // Git's own files would crowd out the person's.
    printPaths([...new Set(reversed.map((path) => gitFolderOf(path) ?? path))]);
    notice(`To redo it, run \`bothy undo ${commit}\`.`);
  }
  return reportLeft(left);
}

/** Names what could not be taken back, and gives the exit status. */
export function reportLeft(left: Undone["left"]): number {
  for (const { path, why } of left) notice(oneLine(`Left ${path} as it is. ${why}`));
  return left.length > 0 ? EXIT.failed : EXIT.done;
}
