// A hub's client, for any host that has `fetch`: requests, and one stream of events that reconnects by itself.

import { createParser } from "eventsource-parser";
import { BothyError, type ErrorCode } from "../errors.ts";
import type { HubEvent } from "./api.ts";
import { fromWire, toWire } from "./wire.ts";

export interface HubAddress {
  /** Where the hub's app is. The API is at `api/` below it. */
  readonly address: string;
  readonly token?: string;
}

export interface Failure {
  readonly code: ErrorCode;
  readonly message: string;
}

export interface Listening {
  /** Left out, all of the caller's workspaces. */
  readonly workspace?: string;
  /** Names this window, for presence and commands. */
  readonly window?: string;
  /** Each connection begins with `hello`, or with `reset` when what was missed can no longer be replayed. */
  onEvent(event: HubEvent): void;
  /** It tries again, unless the failure is final: the token or the membership has gone. */
  onLoss?(failure: BothyError, isFinal: boolean): void;
}

/** The hub sends a heartbeat every 15 seconds. */
export const SILENCE_MS = 40_000;
const MAX_PAUSE_MS = 5000;

export const isFinal = ({ code }: BothyError): boolean => code === "unknown-token" || code === "not-allowed";

export const unreachable = (cause?: unknown): BothyError =>
  new BothyError("no-hub", "The hub cannot be reached.", { cause });

/** With jitter, so that the clients of a restarted hub do not all return at once. */
export const pauseAfter = (failures: number): number =>
  Math.min(MAX_PAUSE_MS, 100 * 2 ** failures) * (0.5 + Math.random() / 2);

async function failureOf(response: Response): Promise<BothyError> {
  const { code, message } = (await response.json().catch(() => ({}))) as Partial<Failure>;
  // Any other answer is a proxy's.
  return code && message ? new BothyError(code, message) : unreachable();
}

export class HubClient implements HubAddress {
  readonly address: string;
  readonly token: string | undefined;

  constructor({ address, token }: HubAddress) {
    this.address = address;
    this.token = token;
  }

  /** `route` is as the API's document gives it: `"GET /api/workspaces/:workspace/room"`. `input` fills its names too. */
  async call<T>(route: string, input: object = {}, signal?: AbortSignal): Promise<T> {
    const [method, pattern = ""] = route.split(" ");
    const rest: Record<string, unknown> = { ...input };
    const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
      const value = rest[name];
      rest[name] = undefined;
      return encodeURIComponent(String(value));
    });
    const isRead = method === "GET";
    const init = { method, body: isRead ? undefined : toWire(rest), signal };
    const response = await this.#fetch(path, isRead ? rest : {}, init, { "content-type": "application/json" });
    return fromWire<T>(await response.text().catch((cause: unknown) => Promise.reject(unreachable(cause))));
  }

  /** Returns the function that stops it. */
  listen(listening: Listening): () => void {
    const stopper = new AbortController();
    this.#follow(listening, stopper.signal);
    return () => stopper.abort();
  }

  url(path: string, query: Readonly<Record<string, unknown>> = {}): URL {
    const url = new URL(`.${path}`, this.address);
    for (const [name, value] of Object.entries(query))
      if (value !== undefined) url.searchParams.set(name, String(value));
    return url;
  }

  async #fetch(path: string, query: Record<string, unknown>, init: RequestInit, extra: object): Promise<Response> {
    const headers = { ...extra, ...(this.token && { authorization: `Bearer ${this.token}` }) };
    const response = await fetch(this.url(path, query), { ...init, headers }).catch((cause: unknown) => {
      throw unreachable(cause);
    });
    if (!response.ok) throw await failureOf(response);
    return response;
  }

  async #follow({ workspace, window, onEvent, onLoss }: Listening, stopped: AbortSignal): Promise<void> {
    let lastId: string | undefined;
    for (let failures = 0; !stopped.aborted; failures++) {
      const silent = new AbortController();
      let timer = setTimeout(() => silent.abort(), SILENCE_MS);
      const parser = createParser({
        onEvent: ({ id, data }) => {
          lastId = id ?? lastId;
          failures = 0;
          if (!stopped.aborted) onEvent(fromWire(data));
        },
      });
      try {
        const init = { signal: AbortSignal.any([stopped, silent.signal]) };
        const { body } = await this.#fetch(
          "/api/events",
          { workspace, window },
          init,
          lastId ? { "last-event-id": lastId } : {},
        );
        const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
        for (let next = await reader.read(); !next.done; next = await reader.read()) {
          clearTimeout(timer);
          timer = setTimeout(() => silent.abort(), SILENCE_MS);
          parser.feed(next.value);
        }
      } catch (error) {
        const failure = error instanceof BothyError ? error : unreachable(error);
        if (!stopped.aborted) onLoss?.(failure, isFinal(failure));
        if (isFinal(failure)) return;
      } finally {
        clearTimeout(timer);
        silent.abort();
      }
      if (!stopped.aborted) await new Promise((resume) => setTimeout(resume, pauseAfter(failures)));
    }
  }
}
