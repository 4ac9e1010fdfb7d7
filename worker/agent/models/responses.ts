// OpenAI's Responses API, with nothing stored at the service.

import { createOpenAI, type OpenAILanguageModelResponsesOptions } from "@ai-sdk/openai";
import { promptOf, toolsOf } from "./prompt.ts";
import { NO_KEY, type Protocol } from "./protocol.ts";
import { readReply } from "./reply.ts";
import { mendResponses } from "./responses-stream.ts";
import { effortOf, isOpenAiModel } from "./thinking.ts";

export const responses: Protocol = (endpoint, sending, request) => {
  const fetch: typeof globalThis.fetch = async (address, init) => mendResponses(await sending.fetch(address, init));
  const { root, modelId, provider, thinking } = endpoint;
  const model = createOpenAI({ baseURL: root, apiKey: NO_KEY, headers: provider?.headers, fetch }).responses(modelId);
  const effort = effortOf(endpoint);
  const openai: OpenAILanguageModelResponsesOptions = {
    store: false,
    promptCacheKey: request.run,
    reasoningEffort: effort,
    reasoningSummary: effort && thinking !== "off" ? "auto" : undefined,
    // The SDK knows which of OpenAI's models reason, and takes it that no other does.
    ...(!isOpenAiModel(modelId) && { forceReasoning: true, systemMessageMode: "system" }),
  };
  // Left unsaid, tools are strict, which makes a model fill in every optional argument.
  const call = {
    prompt: promptOf(endpoint, request, sending),
    tools: toolsOf(request, false),
    providerOptions: { openai },
  };
  return readReply(endpoint, model, call, request);
};
