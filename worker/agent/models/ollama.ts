// Ollama drops what does not fit its context, which by default is small, and answers as if it had read it all.

import type { ModelRequest } from "../model.ts";
import { Refusal } from "./failures.ts";
import type { Endpoint } from "./providers.ts";
import { estimatedInput } from "./reply.ts";

interface Loaded {
  readonly models?: readonly { readonly name: string; readonly context_length?: number }[];
}

const untagged = (name: string): string => name.toLowerCase().replace(/:latest$/, "");

/** Call it after a reply, since only a model that is loaded is listed. A version that does not say is believed. */
export async function checkAllRead(
  { root, modelId }: Endpoint,
  request: ModelRequest,
  fetch: typeof globalThis.fetch,
): Promise<void> {
  const loaded: Loaded | undefined = await fetch(new URL("/api/ps", root), { signal: request.signal })
    .then((response) => response.json())
    .catch(() => undefined);
  const held = loaded?.models?.find(({ name }) => untagged(name) === untagged(modelId))?.context_length;
  if (held && estimatedInput(request) > held)
    throw new Refusal(`Its context length is ${held} tokens: raise OLLAMA_CONTEXT_LENGTH for Ollama`, undefined);
}
