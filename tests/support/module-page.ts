// Runs a module of this repository in Chromium: bundles it, serves it on loopback, and opens a page that has it.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "./chromium.ts";

/** In each page that `open` gives, the module's exports are `globalThis.loaded`. The pages share their storage. */
export async function serveModule(entry: URL) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    format: "esm",
    write: false,
  });
  const files: Record<string, [string, string | Uint8Array]> = {
    "/": ["text/html", "<!doctype html><title>Bothy</title>"],
    "/module.js": ["text/javascript", outputFiles[0]?.text ?? ""],
    "/dist/core.wasm": ["application/wasm", readFileSync(new URL("../../dist/core.wasm", import.meta.url))],
  };
  const server = createServer((request, response) => {
    const [type, body] = files[request.url ?? ""] ?? [];
    response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launchChromium();
  const context = await browser.newContext();
  return {
    open: async () => {
      const page = await context.newPage();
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
