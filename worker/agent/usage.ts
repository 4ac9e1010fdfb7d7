// What a run has used, over all its turns.

import type { Entry, Usage } from "./journal.ts";

export function totalUsage(journal: readonly Entry[]): Required<Usage> {
  const total = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, isEstimate: false };
  for (const entry of journal) {
    if (!("usage" in entry) || !entry.usage) continue;
    for (const name of ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"] as const) {
      total[name] += entry.usage[name] ?? 0;
    }
    total.isEstimate ||= entry.usage.isEstimate ?? false;
  }
  return total;
}
