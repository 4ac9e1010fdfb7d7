// A hub's socket, made of its event stream and its routes. They say the same, and native code then needs only HTTP.

import { createParser } from "eventsource-parser";
import type { BothyError } from "../../worker/errors.ts";
import type { HubClient } from "../../worker/sync/client.ts";
import type { OpenSocket } from "../../worker/sync/socket.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";

const HEARTBEAT = "{}";
/** A request on a connection that has died unseen would hold up all that follow it. */
const REQUEST_TIMEOUT_MS = 120_000;

/** It has as much of a WebSocket as `HubSocket` uses. */
class SocketOverHttp {
  onmessage = (_: { readonly data: string }): void => {};
  onclose = (): void => {};
  readonly #hub: HubClient;
  readonly #closed = new AbortController();
  #turn: Promise<void> = Promise.resolve();

  constructor(hub: HubClient, query: URLSearchParams) {
    this.#hub = hub;
    const end = (): void => this.onclose();
    this.#follow(query).then(end, end);
  }

  /** One request at a time, which keeps their order. */
  send(request: string): void {
    this.#turn = this.#turn.then(async () => this.onmessage({ data: toWire(await this.#answer(request)) }));
  }

  close(): void {
    this.#closed.abort();
  }

  async #answer(request: string): Promise<object> {
    const { id, route, input } = fromWire<{ id: number; route: string; input: object }>(request);
    const signal = AbortSignal.any([this.#closed.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
    return this.#hub.call(route, input, signal).then(
      (result) => ({ id, result }),
      ({ code, message }: BothyError) => ({ id, failure: { code, message } }),
    );
  }

  async #follow(query: URLSearchParams): Promise<void> {
    const { ok, body } = await fetch(this.#hub.url("/api/events", Object.fromEntries(query)), {
      headers: { authorization: `Bearer ${this.#hub.token}` },
      signal: this.#closed.signal,
    });
    if (!ok || !body) return;
    const parser = createParser({
      onEvent: ({ id, data }) =>
        this.onmessage({ data: `{${id ? `"id":${JSON.stringify(id)},` : ""}"event":${data}}` }),
    });
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      this.onmessage({ data: HEARTBEAT });
      parser.feed(next.value);
    }
  }
}

export const socketsOverHttp =
  (hub: HubClient): OpenSocket =>
  ({ searchParams }) =>
    new SocketOverHttp(hub, searchParams) as unknown as WebSocket;
