// `bothy trash`, `restore`, `gc`, `purge` and `forget`

import { createInterface } from "node:readline/promises";
import type { Doomed } from "../../../worker/workspace/upkeep/upkeep.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, paint, print, printJson, printPaths } from "../output.ts";
import { localTime } from "../receipts.ts";
import { busyIn, withWorkspace, workspacePath } from "../workspace.ts";
import { reportLeft } from "./undo.ts";

type Confirming = Invocation<{ confirm?: string }>;

export async function trash({ folder, options }: Invocation): Promise<number> {
  const entries = await withWorkspace(folder, ({ upkeep }) => upkeep.trash());
  if (options.json) printJson(entries);
  else if (entries.length === 0) notice("The trash is empty.");
  else
    for (const { path, time, author } of entries)
      print(`${paint("dim", localTime(time))}  ${oneLine(`${path}  (${author.name})`)}`);
  return EXIT.done;
}

export async function restore({ folder, args: [typed = ""], options }: Invocation<{ at?: string }>): Promise<number> {
  const path = workspacePath(folder, typed);
  const restored = await busyIn(folder, "Restoring", async ({ upkeep }) =>
    options.at === undefined ? { ...(await upkeep.restore(path)), left: [] } : upkeep.restoreAt(options.at, path),
  );
  const { commit, paths, left } = restored;
  if (options.json) printJson(restored);
  else if (commit !== undefined) {
    print(`Restored ${counted(paths.length, "file")}, as commit ${commit}.`);
    printPaths(paths);
    notice(`To take it back, run \`bothy undo ${commit}\`.`);
  } else if (left.length === 0) notice(`The history has no change to ${oneLine(typed)} to take back.`);
  return reportLeft(left);
}

export async function gc({ folder, options }: Invocation<{ keepDays?: string }>): Promise<number> {
  // An empty value, as from an unset shell variable, must not be taken for zero.
  const keepDays = options.keepDays === undefined ? undefined : Number(options.keepDays.trim() || Number.NaN);
  const collected = await busyIn(folder, "Freeing old versions", ({ upkeep }) => upkeep.gc(keepDays));
  if (options.json) printJson(collected);
  else
    print(
      `Freed ${counted(collected.freed, "stored version")}. Versions are kept for ${counted(collected.keepDays, "day")}.`,
    );
  return EXIT.done;
}

export function purge({ folder, args: [typed = ""], options }: Confirming): Promise<number> {
  const describe = ({ versions, commits, proposals, stillHeldBy }: Doomed): string =>
    [
      `${counted(versions, "past version")} of ${oneLine(typed)}, from ${counted(commits, "commit")} and ${counted(proposals, "proposal")}.`,
      ...stillHeldBy.map((path) => `What ${oneLine(path)} holds now stays.`),
      "Conversations that quote it stay.",
    ].join("\n");
  const path = workspacePath(folder, typed);
  return withWorkspace(folder, ({ upkeep }) => confirmed(options, (code) => upkeep.purge(path, code), describe));
}

export function forget({ folder, options }: Confirming): Promise<number> {
  const describe = ({ versions, commits, proposals, conversations }: Doomed): string =>
    `${counted(commits, "commit")}, ${counted(versions, "stored version")}, ` +
    `${counted(proposals, "proposal")} and ${counted(conversations, "conversation")}. The files in the folder stay.`;
  return withWorkspace(folder, ({ upkeep }) => confirmed(options, (code) => upkeep.erase(code), describe));
}

/** Shows what would be destroyed, and goes ahead on a yes at the terminal or on the code for just that. */
async function confirmed(
  options: Confirming["options"],
  destroy: (code?: string) => Promise<Doomed>,
  describe: (doomed: Doomed) => string,
): Promise<number> {
  let code = options.confirm;
  if (code === undefined) {
    const doomed = await destroy();
    if (options.json) printJson({ destroyed: false, ...doomed });
    else print(`This would destroy, for good, ${describe(doomed)}`);
    if (options.json || !process.stdin.isTTY) {
      notice(`To go ahead, run it again with \`--confirm ${doomed.code}\`.`);
      return EXIT.waiting;
    }
    const terminal = createInterface(process.stdin, process.stderr);
    const answer = await terminal.question("Type yes to go ahead: ").catch(() => "");
    terminal.close();
    if (answer.trim().toLowerCase() !== "yes") return EXIT.failed;
    code = doomed.code;
  }
  const doomed = await destroy(code);
  if (options.json) printJson({ destroyed: true, ...doomed });
  else print(`Destroyed ${describe(doomed)}`);
  return EXIT.done;
}
