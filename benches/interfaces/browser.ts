// The built app's engine in its Worker in Chromium, on IndexedDB on the disk. No screen is drawn.

import { once } from "node:events";
import { readdirSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { build } from "esbuild";
import { Hono } from "hono";
import type { Page } from "playwright-core";
import { APP_FOLDER, appFiles, LOOPBACK } from "../../hosts/node/app-server.ts";
import { homeShelf } from "../../hosts/node/environments/index.ts";
import { launchWithProfile } from "../../tests/support/chromium.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";
import { type App, workInApp } from "./app-work.ts";
import type * as InPage from "./in-page.ts";
import type { Project } from "./project.ts";
import type { Session } from "./steps.ts";

declare const inPage: typeof InPage;

const SCRIPT = { "content-type": "text/javascript" };
const PAGE = `<script type="module">globalThis.inPage = await import("/in-page.js")</script>`;

async function serveProject(project: Project): Promise<Server> {
  const entryPoints = ["benches/interfaces/in-page.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  const zip = project.zipped() as Uint8Array<ArrayBuffer>;
  const site = new Hono()
    .get("/", (context) => context.html(PAGE))
    .get("/project.zip", (context) => context.body(zip))
    .get("/in-page.js", (context) => context.body(outputFiles[0]?.text ?? "", 200, SCRIPT))
    .route(
      "/",
      appFiles(homeShelf(), () => undefined),
    );
  const server = serve({ fetch: site.fetch, hostname: LOOPBACK, port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, "listening");
  return server;
}

async function appIn(page: Page): Promise<App> {
  const listeners = new Set<(event: EngineEvent) => void>();
  await page.exposeFunction("tellBenchmark", (event: string) => {
    for (const listener of listeners) listener(fromWire(event));
  });
  return {
    call: async (method, ...args) =>
      fromWire(await page.evaluate((request) => inPage.call(...request), [method, toWire(args)] as const)),
    listen: async (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const browser: Session = async (project, step) => {
  const worker = readdirSync(`${APP_FOLDER}/assets`).find((name) => name.startsWith("engine-worker-"));
  const server = await serveProject(project);
  const context = await launchWithProfile(project.beside("profile"));
  try {
    const page = await context.newPage();
    const app = await appIn(page);
    const visit = async (): Promise<void> => {
      await page.goto(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`);
      await page.waitForFunction("globalThis.inPage");
      await page.evaluate((address) => inPage.start(address), `/assets/${worker}`);
    };
    await visit();
    await app.call("environments.download", "base");
    await step("Import it as a zip", () => page.evaluate(() => inPage.importZip("/project.zip")));
    await step("Start", visit);
    await workInApp(app, project, step);
  } finally {
    await context.close();
    server.close().closeAllConnections();
  }
};
