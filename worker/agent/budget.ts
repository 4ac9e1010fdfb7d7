// How much one turn of a run may use. It is checked between rounds, where a run can stop and later go on.

export interface Budget {
  /** Replies of the model. By default, 200. */
  readonly steps?: number;
  /** Sent and received together, as the service counts them. */
  readonly tokens?: number;
  readonly seconds?: number;
  /** Once one round takes this many tokens, the conversation is summed up and the run goes on. */
  readonly contextTokens?: number;
}

const DEFAULT_STEPS = 200;

/** A sentence that names the limit which has been reached, if any. */
export function exhausted(budget: Budget, used: Record<"steps" | "tokens" | "seconds", number>): string | undefined {
  const limits = { ...budget, steps: budget.steps ?? DEFAULT_STEPS };
  const unit = (["steps", "tokens", "seconds"] as const).find((name) => used[name] >= (limits[name] ?? Infinity));
  return unit && `The run has reached its limit on ${unit} (${limits[unit]}).`;
}
