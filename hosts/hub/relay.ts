// Carries one TCP connection of a browser's guest. The hub's policy decides, whatever the browser believes.

import type { WebSocket } from "ws";
import { BothyError } from "../../worker/errors.ts";
import type { Connection } from "../../worker/ports/network.ts";
import { canonicalHost } from "../../worker/sandbox/network/addresses.ts";
import { MAX_PORT, Policy } from "../../worker/sandbox/network/policy.ts";
import { RELAY_WINDOW_BYTES, type RelaySignal } from "../../worker/sync/relay.ts";
import { nodeNetwork } from "../node/network.ts";
import type { Caller } from "./accounts.ts";
import type { Hub } from "./hub.ts";

const DIAL_TIMEOUT_MS = 30_000;

async function dial(hub: Hub, query: Readonly<Record<string, string>>, signal: AbortSignal): Promise<Connection> {
  const host = canonicalHost(query.host ?? "");
  const port = Number(query.port);
  if (!host || !(Number.isInteger(port) && port > 0 && port <= MAX_PORT))
    throw new BothyError("bad-request", "A relay needs a host and a port.");
  const limit = AbortSignal.any([signal, AbortSignal.timeout(DIAL_TIMEOUT_MS)]);
  return new Policy(hub.options.network).dial(nodeNetwork, host, port, limit);
}

export async function relay(
  hub: Hub,
  caller: Caller,
  query: Readonly<Record<string, string>>,
  socket: WebSocket,
): Promise<void> {
  const say = (signal: RelaySignal): void => socket.send(JSON.stringify(signal));
  const closed = new AbortController();
  const stop = hub.bus.on("revoked", ({ person, device, workspace }) => {
    if (person === caller.person && (device === caller.device || workspace === query.workspace)) socket.terminate();
  });
  let wake = (): void => {};
  socket.once("close", () => {
    stop();
    closed.abort();
    wake();
  });
  try {
    const connection = await dial(hub, query, closed.signal);
    if (closed.signal.aborted) return connection.reset();
    socket.once("close", (code) => (code === 1000 ? connection.close() : connection.reset()));
    let unread = 0;
    let unwritten = 0;
    socket.on("message", (data: Buffer, isBinary) => {
      if (!isBinary) {
        const word = String(data);
        if (word === "end") connection.end();
        else unread = Math.max(0, unread - (Number(word) || 0));
        return wake();
      }
      unwritten += data.length;
      if (unwritten > 4 * RELAY_WINDOW_BYTES) return socket.terminate();
      const written = (): void => {
        unwritten -= data.length;
        say({ written: data.length });
      };
      connection.write(data).then(written, () => socket.terminate());
    });
    say({ isOpen: true });
    for (let bytes = await connection.read(); bytes && !closed.signal.aborted; bytes = await connection.read()) {
      unread += bytes.length;
      await new Promise((sent) => socket.send(bytes, sent));
      // A page's WebSocket cannot be paused, so the guest says what it has read.
      while (unread > RELAY_WINDOW_BYTES && !closed.signal.aborted) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
    say({ hasEnded: true });
  } catch (error) {
    const { code = "ECONNRESET", message } = error as { code?: string; message: string };
    say({ failure: { code, message } });
    socket.close();
  }
}
