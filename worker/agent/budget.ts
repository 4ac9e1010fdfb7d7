// How much one turn of a run may use. It is checked between rounds, where a run can stop and later go on.

import { BothyError } from "../errors.ts";
import type { ModelChoice } from "./models/providers.ts";

export interface Budget {
  /** Replies of the model. By default, 200. */
  readonly steps?: number;
  /** Sent and received together, as the service counts them. */
  readonly tokens?: number;
  readonly seconds?: number;
  /** In the currency of the model's price. */
  readonly cost?: number;
  /** The sizes of the files that were written, each time that they were. */
  readonly bytes?: number;
  /** Once one round takes this many tokens, the conversation is summed up and the run goes on. */
  readonly contextTokens?: number;
}

const DEFAULT_STEPS = 200;
const UNITS = ["steps", "tokens", "seconds", "cost", "bytes"] as const;

export type Used = Record<(typeof UNITS)[number], number>;

/** The rest is room for one more result, and for the summary. */
const USABLE_CONTEXT = 0.7;

export function budgetFor({ model, price, contextTokens }: ModelChoice, budget: Budget = {}): Budget {
  if (budget.cost !== undefined && !price)
    throw new BothyError("no-price", `Cost cannot be limited, as ${model} has no price.`);
  return { ...budget, contextTokens: budget.contextTokens ?? (contextTokens && contextTokens * USABLE_CONTEXT) };
}

/** A sentence that names the limit which has been reached, if any. */
export function exhausted(budget: Budget, used: Used): string | undefined {
  const limits = { ...budget, steps: budget.steps ?? DEFAULT_STEPS };
  const unit = UNITS.find((name) => used[name] >= (limits[name] ?? Infinity));
  return unit && `The run has reached its limit on ${unit} (${limits[unit]}).`;
}
