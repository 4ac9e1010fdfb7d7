// The Chat Completions API, which most services speak, each in its own way.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { ChatStream } from "./chat-stream.ts";
import { promptOf, toolsOf } from "./prompt.ts";
import { type Protocol, sourceOf } from "./protocol.ts";
import type { Endpoint } from "./providers.ts";
import { readReply } from "./reply.ts";
import { effortOf } from "./thinking.ts";

/** What is added to the request's body. */
function extrasOf(endpoint: Endpoint): object {
  const { provider, modelId, thinking } = endpoint;
  const effort = effortOf(endpoint);
  if (provider?.dialect === "openrouter") {
    // Anthropic's models cache only when asked to.
    const cache_control = modelId.startsWith("anthropic/") ? { type: "ephemeral" } : undefined;
    return { reasoning: effort && { effort: effort === "max" ? "xhigh" : effort }, cache_control };
  }
  // Only its latest versions know a higher one, and the others refuse it.
  if (provider?.dialect === "ollama" && effort === "max") return { reasoning_effort: "high" };
  if (provider?.dialect !== "deepseek" || !thinking) return { reasoning_effort: effort };
  return thinking === "off"
    ? { thinking: { type: "disabled" } }
    : { thinking: { type: "enabled" }, reasoning_effort: effort };
}

export const chat: Protocol = async (endpoint, sending, request) => {
  const { root, modelId, provider, thinking } = endpoint;
  const stream = new ChatStream();
  const model = createOpenAICompatible({
    name: "chat",
    baseURL: root,
    headers: provider?.headers,
    fetch: async (address, init) => stream.mend(await sending.fetch(address, init)),
    includeUsage: true,
    transformRequestBody: (body) => ({ ...body, ...extrasOf(endpoint) }),
  })(modelId);
  // While it thinks, DeepSeek refuses a history in which any reply lacks this, even one by another model.
  const required = provider?.dialect === "deepseek" && thinking !== "off" ? { reasoning_content: "" } : undefined;
  const call = { prompt: promptOf(endpoint, request, sending, required), tools: toolsOf(request) };
  const read = await readReply(endpoint, model, call, request);
  const { fields, signatures, usage } = stream;
  const reply = { ...read, usage: { ...read.usage, ...usage } };
  if (Object.keys(fields).length + signatures.length === 0) return { ...reply, native: undefined };
  const calls = reply.calls.map((_, index) => ({
    type: "call" as const,
    metadata: signatures[index] ? { google: { thoughtSignature: signatures[index] } } : undefined,
  }));
  const blocks = signatures.length > 0 ? [{ type: "text" as const, text: reply.text }, ...calls] : undefined;
  return { ...reply, native: { source: sourceOf(endpoint), fields, blocks } };
};
