// What differs between the three APIs of models. The AI SDK writes and parses each; the rest is shared.

import type { AnthropicProvider } from "@ai-sdk/anthropic";
import type { Reply } from "../journal.ts";
import type { ModelRequest } from "../model.ts";
import type { Endpoint } from "./providers.ts";
import type { Sending } from "./sent.ts";

export type SdkModel = ReturnType<AnthropicProvider["languageModel"]>;
export type SdkCall = Parameters<SdkModel["doStream"]>[0];
export type SdkMessage = SdkCall["prompt"][number];

/** Asks once. The sending's `fetch` gives a successful answer or throws: see answers.ts. */
export type Protocol = (endpoint: Endpoint, sending: Sending, request: ModelRequest) => Promise<Reply>;

/** The SDK insists on a key, and would otherwise look for one itself. The host's `fetch` removes this one. */
export const NO_KEY = "none";

/** Only the model that made a signature or a sealed thought will take it back. */
export const sourceOf = ({ api, modelId }: Endpoint): string => `${api}/${modelId}`;
