// Gives the model for an endpoint. Its protocol's code is loaded only when it is first asked something.

import type { Model } from "../model.ts";
import type { Endpoint } from "./providers.ts";

/** `fetch` is the host's, and adds the key: see keyed-fetch.ts. */
export function connectModel(endpoint: Endpoint, fetch: typeof globalThis.fetch): Model {
  return { reply: async (request) => (await import("./chat.ts")).chatModel(endpoint, fetch).reply(request) };
}
