// How a host lends the engine a key without handing it over.

import { BothyError } from "../../errors.ts";
import type { Endpoint } from "./providers.ts";

/** Adds the key to requests for the endpoint's own origin. No redirect is followed, so none can carry it elsewhere. */
export function keyedFetch({ baseUrl }: Endpoint, key: string | undefined): typeof fetch {
  if (key && !/^[!-~]+$/.test(key.trim())) {
    throw new BothyError("model-key", "The key holds a space or another character that no key has.");
  }
  return (input, init) => {
    const headers = new Headers(init?.headers);
    // A browser that sends one must first ask the service whether it may.
    headers.delete("user-agent");
    const { origin } = new URL(input instanceof Request ? input.url : input);
    if (key && origin === new URL(baseUrl).origin) headers.set("authorization", `Bearer ${key.trim()}`);
    return fetch(input, { ...init, headers, redirect: "manual" });
  };
}
