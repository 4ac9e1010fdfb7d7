// Adds up the built files that a browser has asked for.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { BrowserContext } from "playwright-core";
import { APP_FOLDER } from "../../hosts/node/app-server.ts";

export const builtFile = (url: string) => join(APP_FOLDER, new URL(url).pathname.replace(/\/$/, "/index.html"));

export function watchDownloads(context: BrowserContext) {
  const files = new Set<string>();
  context.on("request", (request) => request.url().includes("/environments/") || files.add(builtFile(request.url())));
  return {
    names: () => Array.from(files, (file) => basename(file)),
    sizeBytes: (compress: (bytes: Buffer) => Buffer) =>
      [...files].reduce((sum, file) => sum + compress(readFileSync(file)).length, 0),
  };
}
