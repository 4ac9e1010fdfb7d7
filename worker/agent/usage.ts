// What a run has used, and what that costs.

import type { Entry, Usage } from "./journal.ts";
import type { Price } from "./models/providers.ts";

export function totalUsage(journal: readonly Entry[]): Usage & Required<Omit<Usage, "cost">> {
  let cost: number | undefined;
  const total = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, isEstimate: false };
  for (const entry of journal) {
    if (!("usage" in entry) || !entry.usage) continue;
    for (const name of ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"] as const) {
      total[name] += entry.usage[name] ?? 0;
    }
    if (entry.usage.cost !== undefined) cost = (cost ?? 0) + entry.usage.cost;
    total.isEstimate ||= entry.usage.isEstimate ?? false;
  }
  return { ...total, cost };
}

export function priced(usage: Usage, price: Price | undefined): Usage {
  if (!price) return usage;
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  const cached = cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
  const rest = (inputTokens - cacheReadTokens - cacheWriteTokens) * input + outputTokens * output;
  return { ...usage, cost: (cached + rest) / 1e6 };
}
