// Serves the built app on loopback, and opens it in Chromium.

import type { AddressInfo } from "node:net";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { serveApp } from "../../hosts/node/app-server.ts";
import { folderShelf } from "../../hosts/node/environments/folder-shelf.ts";
import { launchChromium } from "../support/chromium.ts";
import { scratchFolder } from "../support/scratch.ts";
import { drive, PATIENCE_MS } from "./drive.ts";

export const SLOWLY = { timeout: 4 * PATIENCE_MS };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export const eventually = (read: () => unknown) => expect.poll(read, { timeout: PATIENCE_MS });

/** With no folder of environments, it offers none. */
export async function serve(environments = scratchFolder()) {
  const server = await serveApp(folderShelf(environments), 0);
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** An uncaught error in any of its pages fails the test. Precaching is slow, so only a test that asks gets it. */
export async function newContext(options: BrowserContextOptions = {}) {
  browser ??= launchChromium();
  const usual = {
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
    reducedMotion: "reduce",
    locale: "en-GB",
  } as const;
  const context = await (await browser).newContext({ ...usual, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const errors: Error[] = [];
  context.on("weberror", (event) => errors.push(event.error()));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return context;
}

interface Options extends BrowserContextOptions {
  /** The folder of those to offer. */
  readonly environments?: string;
  /** `first` is an empty one. */
  readonly workspace?: "sample" | "first";
  /** Runs in each page before the app does. */
  readonly prepare?: () => void;
}

export async function openApp({ environments, workspace = "sample", prepare, ...options }: Options = {}) {
  const [address, context] = await Promise.all([serve(environments), newContext(options)]);
  if (prepare) await context.addInitScript(prepare);
  const openTab = async () => {
    const page = await context.newPage();
    await page.goto(`${address}#workspace=${workspace}`);
    await page.locator(".app").waitFor();
    return drive(page);
  };
  return { ...(await openTab()), address, context, openTab };
}
