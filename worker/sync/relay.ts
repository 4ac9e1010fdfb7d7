// A browser guest's network: each connection is a WebSocket to a hub, which resolves the name, checks it and dials.

import { BothyError } from "../errors.ts";
import type { Authorities, Connection, Network } from "../ports/network.ts";
import type { NetworkOptions } from "../sandbox/network/policy.ts";
import { type HubAddress, HubClient } from "./client.ts";
import { type OpenSocket, socketTo } from "./socket.ts";

/** Each side sends this much beyond what the other has taken. */
export const RELAY_WINDOW_BYTES = 2 ** 20;

/** From the hub, between the connection's own bytes. The guest's side says `end`, or how many bytes it has read. */
export interface RelaySignal {
  readonly isOpen?: true;
  readonly written?: number;
  readonly hasEnded?: true;
  readonly failure?: { readonly code: string; readonly message: string };
}

export interface Relay extends HubAddress {
  readonly workspace: string;
}

export interface RelayFacts {
  readonly network?: NetworkOptions;
  readonly authorities: Authorities;
  readonly debianMirror?: string;
}

/** Stands for a name until it is dialled. It is public, so that the check of its kind is left to the hub. */
const standIn = (index: number): string => `2600::${(index >> 16).toString(16)}:${(index & 0xffff).toString(16)}`;

function connectionOver(socket: WebSocket, signal: AbortSignal): Promise<Connection> {
  const arrived: Uint8Array[] = [];
  const waiting = new Set<() => void>();
  let [isOpen, hasEnded, unwritten] = [false, false, 0];
  let failure: Error | undefined;
  const wake = (): void => {
    for (const resume of waiting) resume();
    waiting.clear();
  };
  const until = async (isReady: () => boolean): Promise<void> => {
    while (!isReady()) {
      if (failure) throw failure;
      await new Promise<void>((resume) => waiting.add(resume));
    }
  };
  socket.binaryType = "arraybuffer";
  socket.onerror = () => {};
  socket.onclose = () => {
    failure ??= Object.assign(new Error("The relay's connection was lost."), { code: "ECONNRESET" });
    wake();
  };
  socket.onmessage = ({ data }) => {
    const said: RelaySignal = typeof data === "string" ? JSON.parse(data) : {};
    if (typeof data !== "string") arrived.push(new Uint8Array(data));
    const { code = "", message = "" } = said.failure ?? {};
    if (code === "host-refused" || code === "host-unknown") failure = new BothyError(code, message);
    else if (code) failure = Object.assign(new Error(message), { code });
    isOpen ||= said.isOpen === true;
    hasEnded ||= said.hasEnded === true;
    unwritten -= said.written ?? 0;
    wake();
  };
  signal.addEventListener("abort", () => !isOpen && socket.close());
  const connection: Connection = {
    read: async () => {
      await until(() => arrived.length > 0 || hasEnded);
      const bytes = arrived.shift();
      if (bytes && !failure) socket.send(String(bytes.length));
      return bytes;
    },
    write: async (bytes) => {
      if (failure) throw failure;
      unwritten += bytes.length;
      socket.send(bytes as Uint8Array<ArrayBuffer>);
      await until(() => unwritten <= RELAY_WINDOW_BYTES);
    },
    end: () => socket.send("end"),
    close: () => socket.close(1000),
    reset: () => socket.close(4000),
  };
  return until(() => isOpen).then(() => connection);
}

export function relayNetwork(relay: Relay, open: OpenSocket): Network {
  const hub = new HubClient(relay);
  const { workspace } = relay;
  const names: string[] = [];
  let asked: Promise<RelayFacts | undefined> | undefined;
  // Offline, a sandbox still starts.
  const facts = (): Promise<RelayFacts | undefined> => {
    asked ??= hub.call<RelayFacts>("GET /api/workspaces/:workspace/network", { workspace }).catch(() => undefined);
    return asked;
  };
  return {
    resolve: async (name) => [standIn(names.includes(name) ? names.indexOf(name) : names.push(name) - 1)],
    dial: (address, port, signal) => {
      const host = names.find((_, index) => standIn(index) === address) ?? address;
      return connectionOver(socketTo(hub, open, "/api/relay", { workspace, host, port }), signal);
    },
    listen: () => Promise.reject(new BothyError("no-network", "A browser has no ports to forward to.")),
    authorities: async () => (await facts())?.authorities ?? { common: [], extra: [] },
    debianMirror: async () => (await facts())?.debianMirror,
  };
}
