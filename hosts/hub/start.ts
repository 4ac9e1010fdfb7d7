// Starts a hub: opens its database, serves its folders, and listens.

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { BothyError } from "../../worker/errors.ts";
import { newerFormat } from "../../worker/ledger/migrate.ts";
import { personName } from "../node/workspace/open.ts";
import { OPERATOR } from "./accounts.ts";
import type { Backend } from "./database/backend.ts";
import { checkFinished } from "./database/copy.ts";
import { Door } from "./door.ts";
import { httpApp } from "./http.ts";
import { Hub, type HubOptions } from "./hub.ts";
import { MODULES } from "./modules.ts";
import * as shape from "./shapes.ts";
import { upgrader } from "./sockets.ts";

const FORMAT = 1;
const GRACE_MS = 3000;

export interface StartOptions extends HubOptions {
  readonly folders: readonly string[];
  readonly host: string;
  /** The operator's, from now on. */
  readonly name?: string;
  /** The first that is free is taken. */
  readonly ports: readonly number[];
  readonly origins?: readonly URL[];
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
}

export interface Started {
  readonly hub: Hub;
  readonly port: number;
  /** The operator's. It is stored only as a hash, so each start has a new one. */
  readonly token: string;
}

async function listen(server: Server, { host, ports }: StartOptions): Promise<number> {
  for (const port of ports) {
    try {
      await once(server.listen(port, host), "listening");
      return (server.address() as AddressInfo).port;
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      if (code !== "EADDRINUSE") throw new BothyError("usage", `The hub cannot listen there: ${message}.`, { cause });
    }
  }
  throw new BothyError("port-taken", `Port ${ports[0]} is in use.`);
}

function serverFor(hub: Hub, { tls, origins = [] }: StartOptions): Server {
  const door = new Door(hub, origins);
  const listener = getRequestListener(httpApp(hub, door).fetch, { overrideGlobalObjects: false });
  let server: Server;
  try {
    server = tls ? createSecureServer(tls, listener) : createServer(listener);
  } catch (cause) {
    throw new BothyError("usage", `The certificate and its key cannot be used: ${(cause as Error).message}.`, {
      cause,
    });
  }
  const connections = new Set<Socket>();
  server.on("connection", (socket) => connections.add(socket.once("close", () => connections.delete(socket))));
  server.on("upgrade", upgrader(hub, door));
  // The requests that are under way get to finish.
  hub.onClose(async () => {
    const closed = new Promise((done) => server.close(done));
    hub.events.close();
    const sweeper = setInterval(() => server.closeIdleConnections(), 20);
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    clearInterval(sweeper);
    for (const socket of connections) socket.destroy();
  });
  return server;
}

/** The hub closes the backend. */
export async function startHub(backend: Backend, options: StartOptions): Promise<Started> {
  const hub = new Hub(backend, options);
  try {
    const { data: name } = shape.name.safeParse(options.name);
    if (options.name !== undefined && !name) throw new BothyError("usage", "A name is one line of 1 to 80 characters.");
    await checkFinished(backend);
    await hub.table.update<[number]>(["format"], (format) => {
      if ((format ?? FORMAT) > FORMAT) throw newerFormat(backend.location);
      return format ? {} : { format: FORMAT };
    });
    await Promise.all([hub.reload(), hub.rooms.withdraw()]);
    for (const folder of options.folders) await hub.workspaces.addFolder(folder);
    if (options.isBackground) await hub.workspaces.addFormerFolders();
    for (const route of MODULES.flatMap((module) => module(hub))) hub.routes.set(route.name, route);
    const port = await listen(serverFor(hub, options), options);
    if (name) await hub.accounts.rename(OPERATOR, name);
    const token = await hub.accounts.addDevice(OPERATOR, personName(), "bothy serve");
    hub.jobs.start();
    return { hub, port, token };
  } catch (error) {
    await hub.close();
    throw error;
  }
}
