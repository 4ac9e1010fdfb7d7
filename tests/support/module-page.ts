// Runs a module of this repository in Chromium: bundles it, serves it on loopback, and opens a page that has it.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "./chromium.ts";

const SEARCH_WORKER = new URL("../../hosts/browser/search-worker.ts", import.meta.url);
const SANDBOX_WORKER = new URL("../../hosts/browser/sandbox-worker.ts", import.meta.url);

async function bundled(entry: URL) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    format: "esm",
    write: false,
  });
  return outputFiles[0]?.text ?? "";
}

/** In each page that `open` gives, the module's exports are `globalThis.loaded`. The pages share their storage. */
export async function serveModule(entry: URL, sandbox?: { environments: string }) {
  const files: Record<string, [string, string | Uint8Array]> = {
    "/": ["text/html", "<!doctype html><title>Bothy</title>"],
    "/module.js": ["text/javascript", await bundled(entry)],
    "/dist/browser/search-worker.js": ["text/javascript", await bundled(SEARCH_WORKER)],
    "/dist/core.wasm": ["application/wasm", readFileSync(new URL("../../dist/core.wasm", import.meta.url))],
  };
  if (sandbox) files["/dist/browser/sandbox-worker.js"] = ["text/javascript", await bundled(SANDBOX_WORKER)];
  const fileAt = (url: string) => {
    const path = sandbox && url.startsWith("/environments/") && url.replace("/environments", sandbox.environments);
    return path && existsSync(path) ? (["application/octet-stream", readFileSync(path)] as const) : files[url];
  };
  const server = createServer((request, response) => {
    const [type, body] = fileAt(request.url ?? "") ?? [];
    response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium();
  const context = await browser.newContext();
  return {
    open: async ({ hasOwnStorage = false } = {}) => {
      const page = await (hasOwnStorage ? browser : context).newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      await page.evaluate("import('/module.js').then((loaded) => { globalThis.loaded = loaded; })");
      return page;
    },
    close: async () => {
      await browser.close();
      server.close();
    },
  };
}
