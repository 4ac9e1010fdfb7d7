// `bothy show`

import { unknownId } from "../../../worker/workspace/history.ts";
import { NO_LIMITS } from "../../../worker/workspace/preview.ts";
import { printDiff } from "../diff.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { print, printJson } from "../output.ts";
import { printReceipts } from "../receipts.ts";
import { withWorkspace } from "../workspace.ts";
import { show as showProposal } from "./review.ts";

export async function show(invocation: Invocation<{ full?: boolean }>): Promise<number> {
  const { folder, args, options } = invocation;
  const id = args[0] as string;
  const found = await withWorkspace(folder, async (workspace) => {
    const receipts = await workspace.receipts(id);
    if (receipts.length > 0) return { receipts, diff: await workspace.diff(id, options.full ? NO_LIMITS : undefined) };
    if (!(await workspace.review.list()).some((proposal) => proposal.id === id || proposal.run === id))
      throw unknownId(id);
    return undefined;
  });
  if (!found) return showProposal(invocation);
  if (options.json) printJson(found);
  else {
    printReceipts(found.receipts, false);
    print();
    printDiff(found.diff);
  }
  return EXIT.done;
}
