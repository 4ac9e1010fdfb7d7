// `bothy review list`, `show`, `approve` and `reject`

import { BothyError } from "../../../worker/errors.ts";
import { NO_LIMITS } from "../../../worker/workspace/preview.ts";
import type { Approval, ProposalSummary, ShownProposal } from "../../../worker/workspace/review.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { RoomReview } from "../../node/workspace/room-review.ts";
import { followedBy } from "../../node/workspace/shared.ts";
import { printDiff } from "../diff.ts";
import { harnessed } from "../harnessed.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, print, printJson } from "../output.ts";
import { printProposal } from "../receipts.ts";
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

/** The folder's link to its room is the person's, so a crew's agent does not use it. */
async function roomOf(workspace: Workspace): Promise<RoomReview | undefined> {
  const { address, token, room = "" } = (await followedBy(workspace)) ?? {};
  return address && !harnessed() ? new RoomReview(workspace, { address, token }, room) : undefined;
}

/** A proposal that is not the folder's own may be its room's. */
async function hereOrInRoom<T>(
  workspace: Workspace,
  here: () => Promise<T>,
  inRoom: (room: RoomReview) => Promise<T>,
): Promise<T> {
  try {
    return await here();
  } catch (error) {
    const room = error instanceof BothyError && error.code === "no-proposal" && (await roomOf(workspace));
    if (!room) throw error;
    return inRoom(room);
  }
}

async function roomsProposals(workspace: Workspace): Promise<ProposalSummary[]> {
  const leftOut = (why: string): never[] => {
    notice(`This leaves out the room's proposals. ${why}`);
    return [];
  };
  const room = await roomOf(workspace);
  if (room) return room.list().catch((error: Error) => leftOut(oneLine(error.message)));
  return (await followedBy(workspace)) ? leftOut("The app has them.") : [];
}

export async function list({ folder, options }: Invocation): Promise<number> {
  const proposals = await withWorkspace(folder, async (workspace) => [
    ...(await workspace.review.list()),
    ...(await roomsProposals(workspace)),
  ]);
  if (options.json) printJson(proposals);
  else if (proposals.length === 0) notice("Nothing is waiting for review.");
  else {
    proposals.forEach((proposal, index) => {
      if (index > 0) print();
      printProposal(proposal, true);
    });
  }
  return EXIT.done;
}

export async function show({ folder, args: [id = ""], options }: Invocation<{ full?: boolean }>): Promise<number> {
  const shown = await withWorkspace(folder, (workspace) =>
    hereOrInRoom(
      workspace,
      () => workspace.review.show(id, options.full ? NO_LIMITS : undefined),
      (room) => room.show(id, options.full),
    ),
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
  const choice = { paths, digest: options.digest, overwrite: options.overwrite };
  let isRooms = false;
  const inRoom = (room: RoomReview): Promise<Approval> => {
    isRooms = true;
    return room.approve(id, choice);
  };
  const approval = await busyIn(folder, "Landing the changes", (workspace) =>
    hereOrInRoom(workspace, () => workspace.review.approve(id, choice), inRoom),
  );
  if (options.json) printJson(approval);
  if (!approval.ok) {
    notice(`Not approved. ${oneLine(approval.message)}`);
    if (!options.json) printShown(approval.shown);
    return EXIT.failed;
  }
  if (options.json) return EXIT.done;
  const changes = counted(approval.paths.length, "change");
  if (approval.commit === undefined) print("The files were already as proposed.");
  else if (isRooms) print(`Approved ${changes} in the room. \`bothy sync\` brings that here.`);
  else print(`Approved ${changes}, as commit ${approval.commit}.`);
  if (approval.waiting > 0) notice(`Still waiting: ${counted(approval.waiting, "change")}.`);
  return EXIT.done;
}

export async function reject({ folder, args: [id = ""], options }: Invocation): Promise<number> {
  await withWorkspace(folder, (workspace) =>
    hereOrInRoom(
      workspace,
      () => workspace.review.reject(id),
      (room) => room.reject(id),
    ),
  );
  if (options.json) printJson({ ok: true });
  else print(`Rejected ${oneLine(id)}. No file was changed.`);
  return EXIT.done;
}
