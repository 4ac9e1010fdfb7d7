// The proposals that wait for the person.

import type { PartChoice } from "../workspace/part-choice.ts";
import { NO_LIMITS } from "../workspace/preview.ts";
import type { Approval, ApproveOptions, ProposalSummary, ShownProposal } from "../workspace/review.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AppConversations } from "./conversations.ts";

export interface AppReview {
  /** Oldest first. A run's own proposal grows while it works, so it is offered once the run has ended. */
  list(run?: string): Promise<ShownProposal[]>;
  /** With `isFull`, no line of its diff is left out. */
  show(id: string, isFull?: boolean): Promise<ShownProposal>;
  /** Of the proposals that are listed, and of the questions that wait. */
  count(): Promise<number>;
  approve(id: string, options: Omit<ApproveOptions, "by">): Promise<Approval>;
  /** With `only`, just those cells of one sheet. */
  reject(id: string, only?: PartChoice): Promise<void>;
}

export function appReview({ review }: Workspace, runs: AppConversations): AppReview {
  const offered = async (): Promise<ProposalSummary[]> => {
    const [proposals, working] = await Promise.all([review.list(), runs.working()]);
    return proposals.filter(({ run = "", why }) => why !== "review" || !working.includes(run));
  };
  const unlessDecided = (error: { code?: string }): never[] => {
    if (error.code === "no-proposal") return [];
    throw error;
  };
  return {
    list: async (run) => {
      const wanted = (await offered()).filter((proposal) => run === undefined || proposal.run === run);
      return (await Promise.all(wanted.map(({ id }) => review.show(id).catch(unlessDecided)))).flat();
    },
    show: (id, isFull) => review.show(id, isFull ? NO_LIMITS : undefined),
    count: async () => (await offered()).length + (await runs.questions()).length,
    approve: (id, options) => review.approve(id, { ...options, by: undefined }),
    reject: (id, only) => review.reject(id, undefined, only),
  };
}
