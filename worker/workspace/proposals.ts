// Change sets that wait for a person, as they are stored.

import { randomHex } from "../core/bytes.ts";
import type { Author, ChangeSet } from "../ledger/change-set.ts";
import { KEY, PREFIX } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import type { Engine } from "./engine.ts";
import type { Edit } from "./file-state.ts";

export type WaitReason = "review" | "protection" | "conflict" | "lock" | "interrupted";

export interface Proposal {
  readonly id: string;
  readonly timeMs: number;
  readonly author: Author;
  readonly reason: string;
  readonly via?: ChangeSet["via"];
  readonly why: WaitReason;
  /** Says in one sentence why it waits. */
  readonly message: string;
  /** Its author may move Git refs without a person. */
  readonly ownBranch?: string;
  /** The digest of what a person was last shown. */
  readonly shown?: string;
  readonly edits: readonly Edit[];
}

/** Names the proposal in which an author's changes gather, and changes with it. */
export interface Gathering {
  readonly id: string;
  readonly revision: string;
}

export function newProposalId(): string {
  return `p${randomHex(4)}`;
}

export function gatheringKey({ kind, name, run }: Author): string {
  return KEY.gathering(run ?? `${kind}/${name}`);
}

/** A proposal with no edits is removed. */
export function proposalRows(proposal: Proposal): Row[] {
  const { id, edits, why, author } = proposal;
  const rows = [rowOf(KEY.proposal(id), edits.length > 0 ? proposal : undefined)];
  if (why !== "review") return rows;
  return [...rows, rowOf(gatheringKey(author), edits.length > 0 ? { id, revision: randomHex(8) } : undefined)];
}

/** Oldest first. */
export async function allProposals({ records }: Engine): Promise<Proposal[]> {
  const rows = await records.scan<Proposal>({ prefix: PREFIX.proposal });
  return rows.map(([, proposal]) => proposal).sort((a, b) => a.timeMs - b.timeMs);
}
