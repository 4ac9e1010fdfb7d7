// Serves the built app and this user's environments on loopback. It holds no workspace: that lives in the browser.

import { once } from "node:events";
import type { Server } from "node:http";
import { fileURLToPath } from "node:url";
import { createAdaptorServer } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { encodeIndex, INDEX_FILE } from "../../worker/environments/format.ts";
import { listShelf, type Shelf } from "../../worker/environments/shelf.ts";

export const LOOPBACK = "127.0.0.1";
/** A browser keeps a workspace under the address that served it, so the address should stay the same. */
export const USUAL_PORT = 2684;
// This file and its bundle both lie two folders below the package's root.
export const APP_FOLDER = fileURLToPath(new URL("../../dist/web", import.meta.url));
const ENVIRONMENT_FILE = /^(manifests\/[a-z0-9][a-z0-9+.-]*\.json|chunks\/[0-9a-f]{2}\/[0-9a-f]{64})$/;

/** `problem` tells the app why an environment that it needs is not there. */
export function appFiles(shelf: Shelf, problem: () => string | undefined): Hono {
  const app = new Hono();
  app.get("/environments/:file{.+}", async (context) => {
    const file = context.req.param("file");
    let content: Uint8Array | undefined;
    if (file === INDEX_FILE) content = encodeIndex(await listShelf(shelf), problem());
    else if (ENVIRONMENT_FILE.test(file)) content = await shelf.get(file);
    // The app keeps its own copy, so one in the browser's cache would only double the space.
    const headers = { "content-type": "application/octet-stream", "cache-control": "no-store" };
    return content ? context.body(content as Uint8Array<ArrayBuffer>, 200, headers) : context.notFound();
  });
  app.use(
    (context, next) => {
      context.header("cache-control", "no-cache");
      return next();
    },
    serveStatic({ root: APP_FOLDER }),
  );
  return app;
}

export async function serveApp(shelf: Shelf, port: number, problem?: string): Promise<Server> {
  const server = createAdaptorServer({
    fetch: appFiles(shelf, () => problem).fetch,
    overrideGlobalObjects: false,
  }) as Server;
  await once(server.listen(port, LOOPBACK), "listening");
  return server;
}
