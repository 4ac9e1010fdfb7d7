// `fetch` for a page that may reach nothing itself: its own origin is the app's assets, and the rest is native HTTP.

import type { Native, Params } from "../channel/capabilities.ts";
import { PAGE_ADDRESS } from "../channel/frames.ts";
import { closeStream } from "./streams.ts";

type Key = Params<"http.open">["key"];

const BODILESS = [204, 205, 304];
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 10;

/** A request that bears this loses it, and gains the token that native code keeps for the hub at its origin. */
export const KEPT_TOKEN = "[kept]";
export const hubSlotOf = (address: string): string => `hub/${new URL(address).origin}`;

/** As from any `fetch`, a failure to reach the other end is a TypeError. */
function unreachable(signal: AbortSignal): (cause: Error) => never {
  return (cause) => {
    throw signal.aborted ? signal.reason : new TypeError(`Failed to fetch: ${cause.message}`, { cause });
  };
}

function bodyOf(native: Native, stream: string, signal: AbortSignal): ReadableStream<Uint8Array> {
  const close = (): void => {
    signal.removeEventListener("abort", close);
    closeStream(native, stream);
  };
  signal.addEventListener("abort", close);
  return new ReadableStream({
    pull: async (controller) => {
      const bytes = await native("stream.read", { stream }, signal).catch((error) => {
        close();
        return unreachable(signal)(error);
      });
      if (bytes) return controller.enqueue(bytes);
      close();
      controller.close();
    },
    cancel: close,
  });
}

function hubKeyOf({ headers, url }: Request): Key {
  const isForHub = headers.get("authorization") === `Bearer ${KEPT_TOKEN}`;
  return isForHub ? { slot: hubSlotOf(url), header: "authorization" } : null;
}

/** Native code adds a key if the request is for that key's own origin. A keyed request follows no redirect. */
export function nativeFetch(native: Native, ownKey: Key = null): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    let { url, method } = request;
    if (url.startsWith(PAGE_ADDRESS)) {
      const bytes = await native("asset.read", { name: url.slice(PAGE_ADDRESS.length).replace(/^dist\//, "") });
      return new Response(bytes as Uint8Array<ArrayBuffer> | null, { status: bytes ? 200 : 404 });
    }
    // A Request's own signal stops following the one that it was given once the Request is collected.
    const signal = init?.signal ?? request.signal;
    const key = ownKey ?? hubKeyOf(request);
    const headers = new Headers(request.headers);
    if (key) for (const name of ["authorization", "x-api-key"]) headers.delete(name);
    let body = ["GET", "HEAD"].includes(method) ? null : new Uint8Array(await request.arrayBuffer());
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const sent = { url, method, headers: [...headers], body, key };
      const { stream, status, ...answer } = await native("http.open", sent, signal).catch(unreachable(signal));
      const location = new Headers(answer.headers).get("location");
      const isFollowed = !key && request.redirect === "follow" && REDIRECTS.includes(status) && location;
      const isEmpty = isFollowed || BODILESS.includes(status);
      if (isEmpty) closeStream(native, stream);
      if (!isFollowed) {
        const response = new Response(isEmpty ? null : bodyOf(native, stream, signal), { status, ...answer });
        return Object.defineProperty(response, "url", { value: url });
      }
      const next = new URL(location, url);
      if (next.origin !== new URL(url).origin) headers.delete("authorization");
      if (status < 307 && method === "POST") [method, body] = ["GET", null];
      url = next.href;
    }
    throw new TypeError("Failed to fetch: too many redirects.");
  };
}
