// How much one turn of a run may use. It is checked between rounds, where a run can stop and later go on.

import { BothyError } from "../errors.ts";
import type { Usage } from "./journal.ts";
import type { ModelChoice, Price } from "./models/providers.ts";
import { priced } from "./usage.ts";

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

/** The rest is room for one more result, and for the summary. */
const USABLE_CONTEXT = 0.7;

/** What a turn has used so far. Its sub-runs count towards the same one. */
export class Meter {
  readonly budget: Budget;
  readonly #price: Price | undefined;
  readonly #used = { steps: 0, tokens: 0, cost: 0, bytes: 0 };
  readonly #startMs = Date.now();

  constructor({ model, price, contextTokens }: ModelChoice, budget: Budget = {}) {
    if (budget.cost !== undefined && !price)
      throw new BothyError("no-price", `Cost cannot be limited, as ${model} has no price.`);
    this.#price = price;
    this.budget = {
      ...budget,
      steps: budget.steps ?? DEFAULT_STEPS,
      contextTokens: budget.contextTokens ?? (contextTokens && contextTokens * USABLE_CONTEXT),
    };
  }

  add(unit: "steps" | "bytes", amount: number): void {
    this.#used[unit] += amount;
  }

  /** Gives the usage back with its cost. */
  spend(counted: Usage): Usage {
    const usage = priced(counted, this.#price);
    this.#used.tokens += usage.inputTokens + usage.outputTokens;
    this.#used.cost += usage.cost ?? 0;
    return usage;
  }

  /** A sentence that names the limit which has been reached, if any. */
  exhausted(): string | undefined {
    const used = { ...this.#used, seconds: (Date.now() - this.#startMs) / 1000 };
    const unit = UNITS.find((name) => used[name] >= (this.budget[name] ?? Infinity));
    return unit && `The run has reached its limit on ${unit} (${this.budget[unit]}).`;
  }
}
