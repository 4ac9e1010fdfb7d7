// The hub over WebSockets: the same routes and events at /api/socket, and browser guests' connections at /api/relay.

import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import { BothyError } from "../../worker/errors.ts";
import { SOCKET_PROTOCOL } from "../../worker/sync/socket.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";
import type { Caller } from "./accounts.ts";
import type { Door } from "./door.ts";
import type { Frame } from "./events.ts";
import type { Hub } from "./hub.ts";
import { relay } from "./relay.ts";
import { admit, dispatch, failureOf, noToken, statusOf } from "./route.ts";
import { admitStream, isTooSlow, stream, takePlace } from "./stream.ts";

const MAX_MESSAGE_BYTES = 8 * 2 ** 20;
/** Past this many unanswered requests, no more are read. */
const MAX_IN_FLIGHT = 32;
const REQUEST = z.strictObject({ id: z.int(), route: z.string(), input: z.looseObject({}) });
const HEARTBEAT = "{}";

/** Each event is encoded once, however many hear it. */
let latest: [Frame, Buffer] | undefined;
function bytesOf(frame: Frame): Buffer {
  if (latest?.[0] !== frame)
    latest = [frame, Buffer.from(`{${frame.id === undefined ? "" : `"id":"${frame.id}",`}"event":${frame.json}}`)];
  return latest[1];
}

function answerRequests(hub: Hub, door: Door, caller: Caller, socket: WebSocket, queue: Duplex): void {
  let inFlight = 0;
  let admitting: Promise<unknown> = Promise.resolve();
  const answer = async ({ route: name, input }: z.output<typeof REQUEST>): Promise<unknown> => {
    door.count(caller);
    const route = hub.routes.get(name);
    if (!route) throw new BothyError("no-route", "The API has no such route.");
    // Requests begin in the order in which they were sent, as keys to a terminal must.
    const context = admitting.then(() => admit(hub, route.needs, caller, input.workspace));
    admitting = context.catch(() => {});
    const result = await dispatch(route, input, await context);
    return result instanceof Response ? result.text() : result;
  };
  socket.on("message", async (data) => {
    if (socket.readyState !== socket.OPEN) return;
    let id: number | undefined;
    let reply: object;
    if (++inFlight === MAX_IN_FLIGHT) socket.pause();
    try {
      const { data: request } = REQUEST.safeParse(fromWire(String(data)));
      if (!request) throw new BothyError("bad-request", "A request is {id, route, input}.");
      id = request.id;
      reply = { id, result: await answer(request) };
    } catch (error) {
      hub.counts.refusals++;
      reply = { id, failure: failureOf(hub, error) };
    }
    if (inFlight-- === MAX_IN_FLIGHT) socket.resume();
    if (!isTooSlow(hub, queue)) socket.send(toWire(reply));
  });
}

export function upgrader(hub: Hub, door: Door): (request: IncomingMessage, queue: Duplex, head: Buffer) => void {
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: () => SOCKET_PROTOCOL,
  });

  const serve = async (request: IncomingMessage, queue: Duplex, head: Buffer): Promise<void> => {
    door.checkPlace(request);
    const { pathname, searchParams } = new URL(request.url ?? "", "http://hub");
    const { authorization = "", "sec-websocket-protocol": protocols = "" } = request.headers;
    const token = /\btoken\.(\w+)/.exec(protocols)?.[1] ?? /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const caller = await door.identify(request, token);
    if (!caller) throw noToken();
    if (pathname !== "/api/socket" && pathname !== "/api/relay")
      throw new BothyError("no-route", "The API has no such route.");
    const given = Object.fromEntries(searchParams);
    const query = await admitStream(hub, caller, given);
    if (pathname === "/api/relay") await admit(hub, "editor", caller, query.workspace);
    takePlace(hub, "sockets", queue);
    server.handleUpgrade(request, queue, head, (socket) => {
      socket.on("error", () => {});
      if (pathname === "/api/relay") return relay(hub, caller, given, socket);
      answerRequests(hub, door, caller, socket, queue);
      stream(hub, caller, query, {
        queue,
        write: (frame) => socket.send(bytesOf(frame), { binary: false }),
        beat: () => socket.send(HEARTBEAT),
        end: () => socket.close(),
      });
    });
  };

  return (request, queue, head) => {
    queue.on("error", () => {});
    serve(request, queue, head).catch((error: unknown) => {
      const failure = failureOf(hub, error);
      const status = statusOf(failure);
      hub.counts.refusals++;
      const headers = `Connection: close\r\nContent-Type: application/json${status === 503 ? "\r\nRetry-After: 5" : ""}`;
      queue.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${toWire(failure)}`, () =>
        queue.destroy(),
      );
    });
  };
}
