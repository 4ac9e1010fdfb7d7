// How a host lends the engine a key without handing it over.

import { BothyError } from "../../errors.ts";
import type { Endpoint } from "./providers.ts";

/** A shorter one is a stand-in, such as `none`, and hiding it would blot out ordinary words. */
const MIN_HIDDEN_CHARACTERS = 8;

export function checkKey(typed: string): string {
  if (/^[!-~]+$/.test(typed.trim())) return typed.trim();
  throw new BothyError("model-key", "The key is empty, or holds a space or another character that no key has.");
}

/** A key belongs to one origin, and a provider's key is apart from one that was given for a custom address. */
export const slotOf = ({ provider, baseUrl }: Endpoint): string =>
  `${provider ? "provider" : "custom"}/${new URL(baseUrl).origin}`;

/** Adds the key to requests for the endpoint's own origin. No redirect is followed, so none can carry it elsewhere. */
export function keyedFetch({ baseUrl, api }: Endpoint, typed: string | undefined): typeof fetch {
  const key = typed && checkKey(typed);
  return async (input, init) => {
    const headers = new Headers(init?.headers);
    // A browser that sends a user agent must first ask the service whether it may.
    for (const name of ["user-agent", "authorization", "x-api-key"]) headers.delete(name);
    const { origin } = new URL(input instanceof Request ? input.url : input);
    if (key && origin === new URL(baseUrl).origin) {
      if (api === "messages") headers.set("x-api-key", key);
      else headers.set("authorization", `Bearer ${key}`);
    }
    const response = await fetch(input, { ...init, headers, redirect: "manual" });
    if (response.status < 400 || !key || key.length < MIN_HIDDEN_CHARACTERS) return response;
    // Some services repeat the key in a refusal, which is shown and journalled.
    return new Response((await response.text()).replaceAll(key, "[key]"), response);
  };
}
