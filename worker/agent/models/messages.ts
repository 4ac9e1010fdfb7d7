// Anthropic's Messages API.

import { type AnthropicLanguageModelOptions, createAnthropic } from "@ai-sdk/anthropic";
import { promptOf, toolsOf } from "./prompt.ts";
import { NO_KEY, type Protocol, type SdkMessage } from "./protocol.ts";
import type { Endpoint } from "./providers.ts";
import { readReply } from "./reply.ts";
import { versionOf } from "./thinking.ts";

/** The API demands a limit. The SDK knows each Claude's own, and would give other models too little to write a file. */
const OTHER_OUTPUT_TOKENS = 32_000;
const BUDGET_TOKENS = { high: 16_000, max: 30_000 } as const;
const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

function thinkingOf({ modelId, thinking }: Endpoint): Pick<AnthropicLanguageModelOptions, "thinking" | "effort"> {
  if (!thinking) return {};
  if (thinking === "off") return { thinking: { type: "disabled" } };
  // Claude before 4.6 takes only a budget, and from 4.7 refuses one.
  const version = versionOf(modelId, /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/);
  if (version < 4.6) return { thinking: { type: "enabled", budgetTokens: BUDGET_TOKENS[thinking] } };
  return { thinking: { type: "adaptive", display: version < 4.7 ? undefined : "summarized" }, effort: thinking };
}

/**
 * Marks the instructions, the end, and where the previous request ended: the service looks back only twenty blocks from
 * a mark, which a reply with many calls would exceed.
 */
function withCacheMarks(prompt: readonly SdkMessage[]): SdkMessage[] {
  const marked = [0, prompt.findLastIndex(({ role }) => role === "assistant") - 1, prompt.length - 1];
  return prompt.map((message, index) => (marked.includes(index) ? { ...message, providerOptions: CACHED } : message));
}

export const messages: Protocol = (endpoint, sending, request) => {
  const { fetch } = sending;
  const { root, modelId, provider } = endpoint;
  const model = createAnthropic({ baseURL: root, apiKey: NO_KEY, headers: provider?.headers, fetch })(modelId);
  const call = {
    prompt: withCacheMarks(promptOf(endpoint, request, sending)),
    tools: toolsOf(request),
    maxOutputTokens: modelId.includes("claude-") ? undefined : OTHER_OUTPUT_TOKENS,
    providerOptions: { anthropic: thinkingOf(endpoint) },
  };
  return readReply(endpoint, model, call, request);
};
