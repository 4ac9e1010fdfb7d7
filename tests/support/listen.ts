// HTTP servers on loopback that last as long as one test.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export async function listen(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

export async function serveFolder(folder: string) {
  const asked: string[] = [];
  const server = await listen(({ url = "" }, response) => {
    asked.push(url);
    const path = join(folder, url);
    response.writeHead(existsSync(path) ? 200 : 404).end(existsSync(path) ? readFileSync(path) : undefined);
  });
  return { ...server, asked };
}

/** An address that was this test's own a moment ago, and where nothing listens now. */
export async function deadAddress() {
  const { url, close } = await listen(() => {});
  close();
  return url;
}
