// Looks at a service's answer before the SDK does, which understands only one shape of error and only streams.

import { NotAStream, Refusal, retryAfterMs, wordsOf } from "./failures.ts";
import type { Endpoint } from "./providers.ts";

function parsed(body: string): Record<string, unknown> | undefined {
  try {
    return [JSON.parse(body)].flat()[0] ?? undefined;
  } catch {
    return undefined;
  }
}

/** A service that ignores `stream` gives its whole reply, which is a stream of one chunk. */
function asStream(whole: Record<string, unknown>, [choice]: { message?: { tool_calls?: object[] } }[]): Response {
  const delta = {
    ...choice?.message,
    tool_calls: choice?.message?.tool_calls?.map((call, index) => ({ ...call, index })),
  };
  return new Response(`data: ${JSON.stringify({ ...whole, choices: [{ ...choice, delta }] })}\n\ndata: [DONE]\n\n`);
}

/** Adds the query of the endpoint's address, and throws unless the answer is a stream. */
export function streamingFetch({ baseUrl }: Endpoint, fetch: typeof globalThis.fetch): typeof globalThis.fetch {
  return async (address, init) => {
    const response = await fetch(`${address}${new URL(baseUrl).search}`, init);
    const { ok, status, statusText, headers } = response;
    if (ok && !/\/(json|html)/.test(headers.get("content-type") ?? "")) return response;
    const body = await response.text();
    const json = parsed(body);
    if (ok && /^(data|event):/.test(body)) return new Response(body);
    if (ok && Array.isArray(json?.choices)) return asStream(json, json.choices);
    if (ok && !json?.error) throw new NotAStream();
    const words = json ? wordsOf(json) : (!body.trimStart().startsWith("<") && body) || statusText;
    throw new Refusal(words, ok ? undefined : status, retryAfterMs(headers));
  };
}
