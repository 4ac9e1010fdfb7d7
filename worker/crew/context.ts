// What the parts of a running crew share.

import type { Tool } from "../agent/tool.ts";
import type { Json } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Member, Place } from "./member-record.ts";
import type { CrewHost } from "./ports.ts";
import type { Roster } from "./roster.ts";

export interface Context {
  readonly host: CrewHost;
  readonly roster: Roster;
  toolsFor(member: Member): readonly Tool[];
  /** Hears of each message for a member, while it is in a turn. */
  readonly listeners: Map<string, () => void>;
  /** By sender, how many messages since a person last directed the crew. */
  readonly sent: Map<string, number>;
}

export async function inWorkspace<T>(
  { host }: Context,
  place: Place | undefined,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  if (!place) return work(host.workspace);
  const workspace = await host.openWorktree(place);
  return work(workspace).finally(() => workspace.close());
}

/**
 * Makes a decision a commit of the main checkout's ledger, with a receipt.
 * An agent cannot make one that is a person's.
 */
export function decide(
  workspace: Workspace,
  element: string,
  after: Json,
  author: Author,
  reason: string,
  needsPerson = false,
): Promise<void> {
  const { ledger, host } = Workspace.engineOf(workspace);
  return host.lock.hold(async () => {
    const [current] = await ledger.elements([element]);
    const operation = {
      element,
      base: current?.version ?? 0,
      before: current?.value,
      after,
      protected: needsPerson || undefined,
    };
    const standing = { mayWrite: true, unattended: author.kind === "agent" };
    const answer = await ledger.submit({ changeSet: { author, reason, operations: [operation] }, standing });
    if (!answer.ok) throw new BothyError("not-allowed", `The ledger refused it: ${answer.reason}.`);
  });
}
