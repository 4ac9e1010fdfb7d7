// `bothy log`

import { setImmediate as nextTurn } from "node:timers/promises";
import { BothyError } from "../../../worker/errors.ts";
import type { Receipt } from "../../../worker/workspace/receipts.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, print } from "../output.ts";
import { printReceipts } from "../receipts.ts";
import { withWorkspace } from "../workspace.ts";

const PAGE_COMMITS = 128;

/** A history may not fit in memory, and a reader such as `head` wants only its start. */
async function* pagesOf(workspace: Workspace, limit: number): AsyncGenerator<Receipt[]> {
  let isRead = true;
  process.stdout.once("error", () => {
    isRead = false;
  });
  let before: string | undefined;
  for (let left = limit; left > 0 && isRead; left -= PAGE_COMMITS) {
    const page = await workspace.log({ limit: Math.min(left, PAGE_COMMITS), before });
    if (page.length === 0) return;
    yield page;
    before = page.at(-1)?.id;
    await nextTurn();
  }
}

export async function log({ folder, options }: Invocation<{ limit?: string }>): Promise<number> {
  if (!/^0*[1-9]\d*$/.test(options.limit ?? "1")) {
    throw new BothyError("usage", "--limit takes a whole number above zero.");
  }
  let isEmpty = true;
  await withWorkspace(folder, async (workspace) => {
    for await (const page of pagesOf(workspace, Number(options.limit ?? Infinity))) {
      if (options.json) {
        const items = JSON.stringify(page, undefined, 2).slice("[".length, -"\n]".length);
        process.stdout.write(`${isEmpty ? "[" : ","}${items}`);
      } else {
        if (!isEmpty) print();
        printReceipts(page);
      }
      isEmpty = false;
    }
  });
  if (options.json) print(isEmpty ? "[]" : "\n]");
  else if (isEmpty) notice("Nothing has been changed through Bothy here yet.");
  return EXIT.done;
}
