// `bothy undo`

import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, print, printJson } from "../output.ts";
import { withWorkspace } from "../workspace.ts";

const MAX_LISTED = 20;

export async function undo({ folder, args: [id], options }: Invocation): Promise<number> {
  const undone = await withWorkspace(folder, (workspace) => workspace.undo(id));
  const { target, commit, reversed, left } = undone;
  if (options.json) printJson(undone);
  else if (commit === undefined) notice(`Nothing of ${target.kind} ${target.id} could be undone.`);
  else {
    print(`Undid ${left.length > 0 ? "part of " : ""}${target.kind} ${target.id}: ${oneLine(target.reason)}`);
    for (const path of reversed.slice(0, MAX_LISTED)) print(`  ${oneLine(path)}`);
    if (reversed.length > MAX_LISTED) print(`  … and ${counted(reversed.length - MAX_LISTED, "other")}`);
    notice(`To redo it, run \`bothy undo ${commit}\`.`);
  }
  for (const { path, why } of left) notice(oneLine(`Left ${path} as it is. ${why}`));
  return left.length > 0 ? EXIT.failed : EXIT.done;
}
