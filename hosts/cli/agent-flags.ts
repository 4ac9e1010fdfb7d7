// Reads the flags that choose an agent's model, mode and budget.

import type { Budget } from "../../worker/agent/budget.ts";
import type { Mode } from "../../worker/agent/journal.ts";
import type { ModelChoice } from "../../worker/agent/models/providers.ts";
import { type Right, rightsOf } from "../../worker/agent/policy/grants.ts";
import { BothyError } from "../../worker/errors.ts";
import { readCatalogue } from "../node/catalogue.ts";
import { workspacePath } from "./workspace.ts";

const EXIT_GRACE_MS = 500;

export interface ModeFlags {
  readonly yes?: boolean;
  readonly readOnly?: boolean;
}

export type ModelFlags = Partial<Pick<ModelChoice, "model" | "baseUrl" | "api" | "thinking">>;
export type BudgetFlags = Partial<
  Record<`max${"Steps" | "Tokens" | "Seconds" | "Context" | "Cost" | "Bytes"}`, string>
>;

/** A resumed run keeps its own model unless a flag names another. */
export function choiceOf(
  { model: flag, baseUrl, api, thinking }: ModelFlags,
  former?: ModelChoice,
): ModelChoice | undefined {
  const given = { ...(baseUrl !== undefined && { baseUrl }), ...(api && { api }), ...(thinking && { thinking }) };
  if (flag === undefined && former) return { ...former, ...given };
  const catalogue = readCatalogue();
  const model = flag ?? (process.env.BOTHY_MODEL || catalogue.default);
  if (model !== undefined) return { model, ...catalogue.models.get(model), ...given };
  const [name] = Object.keys(given);
  if (name) throw new BothyError("model-choice", `--${name.replace("baseUrl", "base-url")} needs a model.`);
  return undefined;
}

export function modeOf({ yes, readOnly }: ModeFlags): Mode | undefined {
  if (yes && readOnly) throw new BothyError("usage", "--yes and --read-only cannot be combined.");
  if (readOnly) return "read-only";
  return yes ? "automatic" : undefined;
}

export interface RightFlags {
  readonly allowSecret?: readonly string[];
  readonly allowTool?: readonly string[];
}

export function rightsFrom(folder: string, { allowSecret = [], allowTool }: RightFlags): Right[] {
  const secrets = allowSecret.map((typed) => workspacePath(folder, typed));
  return [...rightsOf("secret", secrets), ...rightsOf("tool", allowTool)];
}

export function countOf(flag: string, typed: string | undefined): number | undefined {
  if (typed === undefined || /^[1-9]\d*$/.test(typed)) return typed ? Number(typed) : undefined;
  throw new BothyError("usage", `--${flag} takes a whole number above 0, not ${typed}.`);
}

export function budgetOf({ maxSteps, maxTokens, maxSeconds, maxContext, maxCost, maxBytes }: BudgetFlags): Budget {
  if (maxCost !== undefined && !(Number(maxCost) > 0)) {
    throw new BothyError("usage", `--max-cost takes a number above 0, not ${maxCost}.`);
  }
  return {
    steps: countOf("max-steps", maxSteps),
    tokens: countOf("max-tokens", maxTokens),
    seconds: countOf("max-seconds", maxSeconds),
    bytes: countOf("max-bytes", maxBytes),
    cost: maxCost === undefined ? undefined : Number(maxCost),
    contextTokens: countOf("max-context", maxContext),
  };
}

/** A sandbox that was still building its environment would keep this process alive. Output is written first. */
export function exitSoon(status: number): number {
  setTimeout(() => process.stdout.write("", () => process.exit(status)), EXIT_GRACE_MS).unref();
  return status;
}
