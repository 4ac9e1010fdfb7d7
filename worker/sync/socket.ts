// The same requests and events over one WebSocket. It keeps their order, and spares a browser its six connections.

import { BothyError } from "../errors.ts";
import type { HubEvent } from "./api.ts";
import {
  type Failure,
  type HubClient,
  isFinal,
  type Listening,
  pauseAfter,
  SILENCE_MS,
  unreachable,
} from "./client.ts";
import { fromWire, toWire } from "./wire.ts";

export interface SocketFrame {
  /** Of the request that it answers, or of its event. */
  readonly id?: number | string;
  readonly result?: unknown;
  /** With no id, it is why the hub will not have this connection. */
  readonly failure?: Failure;
  readonly event?: HubEvent;
}

export type OpenSocket = (url: URL, protocols: string[]) => WebSocket;

export const SOCKET_PROTOCOL = "bothy";

/** A browser cannot set a header, and an address ends up in logs, so the token goes as a subprotocol. */
export function socketTo(hub: HubClient, open: OpenSocket, path: string, query: Record<string, unknown>): WebSocket {
  const url = hub.url(path, query);
  url.protocol = url.protocol.replace("http", "ws");
  return open(url, [SOCKET_PROTOCOL, `token.${hub.token}`]);
}

export class HubSocket {
  readonly #connect: () => WebSocket;
  readonly #listening: Listening;
  readonly #asked = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #socket: WebSocket | undefined;
  #isOpen = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #heardMs = 0;
  #lastEvent: string | undefined;
  #lastRequest = 0;
  #failures = 0;

  constructor(hub: HubClient, open: OpenSocket, listening: Listening) {
    const { workspace, window } = listening;
    this.#connect = () => socketTo(hub, open, "/api/socket", { workspace, window, lastEventId: this.#lastEvent });
    this.#listening = listening;
    this.#open();
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** As `HubClient.call`. It is for small answers, and fails at once while there is no connection. */
  call<T>(route: string, input: object = {}): Promise<T> {
    if (!this.#isOpen) return Promise.reject(unreachable());
    const id = ++this.#lastRequest;
    this.#socket?.send(toWire({ id, route, input }));
    return new Promise((resolve, reject) => this.#asked.set(id, { resolve: resolve as never, reject }));
  }

  /** For a host that learns of a lost or regained network sooner than a silence would tell. */
  reconnect(): void {
    this.#lose(unreachable());
    clearTimeout(this.#timer);
    this.#open();
  }

  close(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#isOpen = false;
    socket?.close();
    clearTimeout(this.#timer);
    for (const { reject } of this.#asked.values()) reject(unreachable());
    this.#asked.clear();
  }

  #open(): void {
    const socket = this.#connect();
    this.#socket = socket;
    socket.onmessage = ({ data }) => this.#socket === socket && this.#hear(fromWire(data));
    socket.onclose = () => this.#socket === socket && this.#lose(unreachable());
    // A close follows.
    socket.onerror = () => {};
    this.#heardMs = Date.now();
    this.#watch();
  }

  #watch(): void {
    const leftMs = this.#heardMs + SILENCE_MS - Date.now();
    if (leftMs > 0) this.#timer = setTimeout(() => this.#watch(), leftMs);
    else this.#lose(unreachable());
  }

  #hear({ id, result, failure, event }: SocketFrame): void {
    this.#heardMs = Date.now();
    const error = failure && new BothyError(failure.code, failure.message);
    if (typeof id === "number") {
      if (error) this.#asked.get(id)?.reject(error);
      else this.#asked.get(id)?.resolve(result);
      this.#asked.delete(id);
    } else if (error) this.#lose(error);
    else if (event) {
      this.#isOpen = true;
      this.#failures = 0;
      this.#lastEvent = id ?? this.#lastEvent;
      this.#listening.onEvent(event);
    }
  }

  #lose(failure: BothyError): void {
    this.close();
    if (!isFinal(failure)) this.#timer = setTimeout(() => this.#open(), pauseAfter(this.#failures++));
    this.#listening.onLoss?.(failure, isFinal(failure));
  }
}
