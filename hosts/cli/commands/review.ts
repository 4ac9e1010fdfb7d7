// `bothy review list`, `show`, `approve` and `reject`

import { NO_LIMITS } from "../../../worker/workspace/preview.ts";
import type { ShownProposal } from "../../../worker/workspace/review.ts";
import { followedBy } from "../../node/workspace/shared.ts";
import { printDiff } from "../diff.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, print, printJson } from "../output.ts";
import { DECIDE_IN_APP, printProposal } from "../receipts.ts";
import { busyIn, withWorkspace, workspacePath } from "../workspace.ts";

function printShown(shown: ShownProposal): void {
  printProposal(shown, false);
  print();
  printDiff(shown.diff);
  const { files, groups } = shown.diff;
  const isCut = files.some(
    (file) => file.omittedLines > 0 || file.hunks.some(({ lines }) => lines.some((line) => line.omittedBytes)),
  );
  if (isCut || groups.length > 0) notice(`To see all of it, run \`bothy review show ${shown.id} --full\`.`);
  if (files.length + groups.length === 0) notice("The files are already as it proposes.");
  const flag = files.some(({ conflict }) => conflict) ? " --overwrite" : "";
  notice(`Run \`bothy review approve ${shown.id}${flag}\` or \`bothy review reject ${shown.id}\`.`);
}

export async function list({ folder, options }: Invocation): Promise<number> {
  const [proposals, room] = await withWorkspace(folder, (workspace) =>
    Promise.all([workspace.review.list(), followedBy(workspace)]),
  );
  if (options.json) printJson(proposals);
  else if (proposals.length === 0) notice("Nothing is waiting for review.");
  else {
    proposals.forEach((proposal, index) => {
      if (index > 0) print();
      printProposal(proposal, true);
    });
  }
  if (room?.address && !options.json) notice(`This leaves out the room's proposals. ${DECIDE_IN_APP}`);
  return EXIT.done;
}

export async function show({ folder, args: [id = ""], options }: Invocation<{ full?: boolean }>): Promise<number> {
  const shown = await withWorkspace(folder, (workspace) =>
    workspace.review.show(id, options.full ? NO_LIMITS : undefined),
  );
  if (options.json) printJson(shown);
  else printShown(shown);
  return EXIT.done;
}

export async function approve({
  folder,
  args: [id = "", ...typed],
  options,
}: Invocation<{ digest?: string; overwrite?: boolean }>): Promise<number> {
  const paths = typed.length > 0 ? typed.map((path) => workspacePath(folder, path)) : undefined;
  const { digest, overwrite } = options;
  const approval = await busyIn(folder, "Landing the changes", (workspace) =>
    workspace.review.approve(id, { paths, digest, overwrite }),
  );
  if (options.json) printJson(approval);
  if (!approval.ok) {
    notice(`Not approved. ${oneLine(approval.message)}`);
    if (!options.json) printShown(approval.shown);
    return EXIT.failed;
  }
  if (options.json) return EXIT.done;
  if (approval.commit === undefined) print("The files were already as proposed.");
  else print(`Approved ${counted(approval.paths.length, "change")}, as commit ${approval.commit}.`);
  if (approval.waiting > 0) notice(`Still waiting: ${counted(approval.waiting, "change")}.`);
  return EXIT.done;
}

export async function reject({ folder, args: [id = ""], options }: Invocation): Promise<number> {
  await withWorkspace(folder, (workspace) => workspace.review.reject(id));
  if (options.json) printJson({ ok: true });
  else print(`Rejected ${oneLine(id)}. No file was changed.`);
  return EXIT.done;
}
