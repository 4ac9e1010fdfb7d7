// Gives the model for an endpoint. Its protocol's code is loaded only when it is first asked something.

import type { Model } from "../model.ts";
import { streamingFetch } from "./answers.ts";
import { withRetries } from "./failures.ts";
import type { Protocol } from "./protocol.ts";
import type { Api, Endpoint } from "./providers.ts";
import { SentHistory } from "./sent.ts";

const PROTOCOLS: Readonly<Record<Api, () => Promise<Protocol>>> = {
  chat: async () => (await import("./chat.ts")).chat,
  messages: async () => (await import("./messages.ts")).messages,
  responses: async () => (await import("./responses.ts")).responses,
};

/** `fetch` is the host's, and adds the key: see keyed-fetch.ts. */
export function connectModel(endpoint: Endpoint, fetch: typeof globalThis.fetch): Model {
  const history = new SentHistory();
  return {
    reply: async (request) => {
      const ask = await PROTOCOLS[endpoint.api]();
      const sending = history.begin(request.journal, streamingFetch(endpoint, fetch));
      return withRetries(endpoint, request, async () => {
        const reply = await ask(endpoint, sending, request);
        if (endpoint.provider?.dialect === "ollama")
          await (await import("./ollama.ts")).checkAllRead(endpoint, request, fetch);
        return reply;
      });
    },
  };
}
