// The hub over HTTP: its routes, its stream of events, and the app's own files.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { BothyError } from "../../worker/errors.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";
import { appFiles } from "../node/app-server.ts";
import { homeShelf } from "../node/environments/index.ts";
import type { Caller } from "./accounts.ts";
import type { Door } from "./door.ts";
import type { Hub } from "./hub.ts";
import { admit, dispatch, failureOf, noToken, statusOf } from "./route.ts";
import { admitStream, stream, takePlace } from "./stream.ts";

type Request = Context<{ Bindings: HttpBindings }>;

/** For the routes that need no token. */
const MAX_OPEN_BODY_BYTES = 256 * 1024;
/** An answer up to this size is never held back. */
const SMALL_ANSWER_BYTES = 64 * 1024;
const MAX_UNREAD_MS = 30_000;
const RETRY_SECONDS = 5;
const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

async function bodyOf(request: IncomingMessage, maxBytes: number): Promise<object> {
  const tooLarge = (): BothyError =>
    new BothyError("too-large", `The hub takes requests of up to ${maxBytes.toLocaleString("en")} bytes.`);
  if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge();
  const pieces: Buffer[] = [];
  let sizeBytes = 0;
  try {
    for await (const piece of request.iterator({ destroyOnReturn: false })) {
      sizeBytes += piece.length;
      if (sizeBytes > maxBytes) break;
      pieces.push(piece);
    }
  } catch (cause) {
    throw new BothyError("bad-request", "The request was cut short.", { cause });
  }
  if (sizeBytes > maxBytes) throw tooLarge();
  const body = fromWire<unknown>(Buffer.concat(pieces).toString() || "{}");
  if (body?.constructor !== Object) throw new BothyError("bad-request", "A request's body is a JSON object.");
  return body as object;
}

const json = (text: string, status = 200, headers = {}): Response =>
  new Response(text, { status, headers: { ...HEADERS, ...headers, "content-type": "application/json" } });

const tokenOf = ({ headers }: IncomingMessage): string | undefined =>
  /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];

export function httpApp(hub: Hub, door: Door): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const callerOf = ({ env: { incoming } }: Request): Promise<Caller | undefined> =>
    door.identify(incoming, tokenOf(incoming));

  const unreadBytes = new Map<string, number>();
  /** One who does not read their answers gets no more large ones, and loses those that wait. */
  const reserve = (person: string, sizeBytes: number, outgoing: ServerResponse): void => {
    const add = (change: number): void => {
      const sum = (unreadBytes.get(person) ?? 0) + change;
      if (sum > 0) unreadBytes.set(person, sum);
      else unreadBytes.delete(person);
    };
    if ((unreadBytes.get(person) ?? 0) > hub.limits.maxBodyBytes)
      throw new BothyError("too-fast", "Earlier answers of the hub's have not been read yet.");
    if (outgoing.destroyed) return;
    add(sizeBytes);
    outgoing.setTimeout(MAX_UNREAD_MS, () => outgoing.destroy()).once("close", () => add(-sizeBytes));
  };

  app.onError((error) => {
    const failure = failureOf(hub, error);
    const status = statusOf(failure);
    hub.counts.refusals++;
    const retry = (status === 429 || status === 503) && { "retry-after": String(RETRY_SECONDS) };
    return json(toWire(failure), status, { ...retry, ...(status === 401 && { "www-authenticate": "Bearer" }) });
  });
  app.use((request, next) => {
    door.checkPlace(request.env.incoming);
    return next();
  });

  app.get("/api/events", async (request) => {
    const caller = await callerOf(request);
    const lastEventId =
      request.req
        .header("last-event-id")
        ?.replace(/[^\w-]/g, "-")
        .slice(0, 80) || undefined;
    const query = await admitStream(hub, caller, { lastEventId, ...request.req.query() });
    const { outgoing } = request.env;
    takePlace(hub, "streams", outgoing);
    outgoing.writeHead(200, { ...HEADERS, "content-type": "text/event-stream", "x-accel-buffering": "no" });
    outgoing.write(`retry: ${RETRY_SECONDS * 1000}\n\n`);
    await stream(hub, caller as Caller, query, {
      queue: outgoing,
      write: ({ id, json: data }) => outgoing.write(`${id === undefined ? "" : `id: ${id}\n`}data: ${data}\n\n`),
      beat: () => outgoing.write(": heartbeat\n\n"),
      end: () => outgoing.end(),
    });
    return RESPONSE_ALREADY_SENT;
  });

  for (const route of hub.routes.values()) {
    const [method, path] = route.name.split(" ") as [string, string];
    app.on(method, path, async (request) => {
      const named = request.req.param() as Record<string, string>;
      const { incoming } = request.env;
      let context = await admit(hub, route.needs, await callerOf(request), named.workspace);
      const maxBytes = route.needs === "anyone" ? MAX_OPEN_BODY_BYTES : hub.limits.maxBodyBytes;
      const given = method === "GET" ? request.req.query() : await bodyOf(incoming, maxBytes);
      if (method !== "GET") {
        // A body can be held back for minutes, in which its sender may be removed or signed out.
        const token = tokenOf(incoming);
        context = await admit(
          hub,
          route.needs,
          token ? await hub.accounts.identify(token) : undefined,
          named.workspace,
        );
      }
      const result = await dispatch(route, { ...given, ...named }, context);
      if (result instanceof Response) return result;
      const text = toWire(result);
      if (text.length > SMALL_ANSWER_BYTES)
        reserve((context as { caller?: Caller }).caller?.person ?? "", text.length, request.env.outgoing);
      return json(text);
    });
  }
  app.all("/api/*", async (request) => {
    if (!(await callerOf(request))) throw noToken();
    throw new BothyError("no-route", "The API has no such route.");
  });

  app.use(async (request, next) => {
    await next();
    // The preview frames one of the app's own pages.
    request.header("x-frame-options", "SAMEORIGIN");
  });
  return app.route(
    "/",
    appFiles(homeShelf(), () => hub.environments.failure?.message),
  );
}
