// What screens are shown of an architect or a builder: never its secret, its inbox or its turn.

import type { BuilderView, Gate, MemberView } from "./api.ts";
import { type Builder, MAIN, type Member } from "./member-record.ts";

export function memberView(member: Member): MemberView {
  const { id, name, state, choice, isReadOnly, message, notices, inbox, tokens, cost } = member;
  return {
    id,
    name,
    state,
    harness: choice.harness,
    model: choice.model?.model,
    isReadOnly,
    message,
    notices,
    undelivered: inbox.length,
    tokens,
    cost,
  };
}

const gateView = ({ name, digest, document, remarks }: Gate): Gate => ({ name, digest, document, remarks });

export function builderView(builder: Builder): BuilderView {
  return {
    ...memberView(builder),
    title: builder.title,
    issue: builder.issue,
    area: builder.area,
    architect: builder.architect,
    protocol: builder.protocol,
    phase: builder.phase,
    phases: builder.phases,
    branch: builder.branch,
    worktree: builder.worktree,
    approvals: builder.approvals,
    reviews: builder.reviews,
    devServer: builder.devServer,
    gate: builder.gate && builder.state === "waiting" ? gateView(builder.gate) : undefined,
    pullRequest: builder.pull?.url,
  };
}

/** The main architect exists before anyone has stored it. */
export const UNSTARTED: MemberView = {
  id: `architect:${MAIN}`,
  name: MAIN,
  state: "idle",
  harness: "built-in",
  isReadOnly: false,
  notices: [],
  undelivered: 0,
  tokens: 0,
};
