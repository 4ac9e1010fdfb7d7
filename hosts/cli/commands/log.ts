// `bothy log`

import { BothyError } from "../../../worker/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, printJson } from "../output.ts";
import { printReceipts } from "../receipts.ts";
import { withWorkspace } from "../workspace.ts";

export async function log({ folder, options }: Invocation<{ limit?: string }>): Promise<number> {
  if (!/^0*[1-9]\d*$/.test(options.limit ?? "1"))
    throw new BothyError("usage", "--limit takes a whole number above zero.");
  const receipts = await withWorkspace(folder, (workspace) =>
    workspace.log({ limit: Number(options.limit ?? Infinity) }),
  );
  if (options.json) printJson(receipts);
  else if (receipts.length === 0) notice("Nothing has been changed through Bothy here yet.");
  else printReceipts(receipts);
  return EXIT.done;
}
