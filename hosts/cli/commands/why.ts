// `bothy why`

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, printJson } from "../output.ts";
import { printReceipts } from "../receipts.ts";
import { withWorkspace, workspacePath } from "../workspace.ts";

export async function why({ folder, args: [typed = "", cell], options }: Invocation): Promise<number> {
  const path = workspacePath(folder, typed);
  const receipts = await withWorkspace(folder, (workspace) => workspace.why(path, cell));
  if (receipts.length === 0 && !lstatSync(join(folder, path), { throwIfNoEntry: false })) {
    throw new BothyError("not-in-history", `There is no ${typed} here, and none in the history.`);
  }
  if (options.json) printJson(receipts);
  else if (receipts.length === 0) {
    notice(oneLine(`${cell === undefined ? "" : `${cell} of `}${typed || "."} has not been changed through Bothy.`));
  } else printReceipts(receipts);
  return EXIT.done;
}
