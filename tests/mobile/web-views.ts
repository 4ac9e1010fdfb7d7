// Chromium and WebKitGTK as a phone's app holds a WebView: it loads a string, and frames are all that goes in or out.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { CDPSession, Page } from "playwright-core";
import { PAGE_ADDRESS } from "../../mobile-bridge/channel/frames.ts";
import { lacksChromium, launchChromium } from "../support/chromium.ts";
import { findProgram, lacks } from "../support/programs.ts";

export interface WebView {
  load(html: string): Promise<void>;
  post(frame: string): void;
  /** Ends the page's process, as the system does. */
  kill(): void;
  close(): Promise<void>;
  /** Chromium's, to look at Bothy's screens. */
  page?(): Page;
  /** Every address that the page itself asked for, where the browser tells. */
  readonly requests?: string[];
}

export type OpenWebView = (folder: string, onFrame: (frame: string) => void, onDeath: () => void) => Promise<WebView>;

const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true, offline: true };
const scriptFor = (frame: string) => `bothyReceive(${JSON.stringify(frame)})`;

const chromium: OpenWebView = async (_, onFrame, onDeath) => {
  const browser = await launchChromium();
  const context = await browser.newContext(PHONE);
  const requests: string[] = [];
  let page: Page;
  let session: CDPSession | undefined;
  return {
    requests,
    page: () => page,
    load: async (html) => {
      await page?.close();
      page = await context.newPage();
      page.on("crash", onDeath).on("pageerror", (error) => console.error("In the page:", error));
      session = await context.newCDPSession(page);
      session.on("Runtime.bindingCalled", ({ payload }) => onFrame(payload));
      await session.send("Runtime.enable");
      await session.send("Runtime.addBinding", { name: "postToNative" });
      await page.addInitScript("globalThis.BothyNative = { postMessage: (text) => postToNative(text) }");
      await page.route(/^http/, (route) => {
        requests.push(route.request().url());
        return route.fulfill({ contentType: "text/html", body: html });
      });
      await page.goto(PAGE_ADDRESS, { waitUntil: "commit" });
    },
    post: (frame) => void session?.send("Runtime.evaluate", { expression: scriptFor(frame) }).catch(() => {}),
    kill: () => void session?.send("Page.crash").catch(() => {}),
    close: () => browser.close(),
  };
};

const [python, xvfb] = [findProgram("python3"), findProgram("Xvfb")];

const webkit: OpenWebView = async (folder, onFrame, onDeath) => {
  const display = spawn(xvfb as string, ["-displayfd", "1", "-nolisten", "tcp"]);
  const DISPLAY = `:${String(await once(display.stdout, "data")).trim()}`;
  const env = { DISPLAY, HOME: folder, LANG: "C.UTF-8", WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  const script = fileURLToPath(new URL("webkit-view.py", import.meta.url));
  const view = spawn(python as string, [script, PAGE_ADDRESS], { env, stdio: ["pipe", "pipe", "ignore"] });
  createInterface({ input: view.stdout }).on("line", (line) => {
    if (line.startsWith("frame ")) onFrame(line.slice("frame ".length));
    else if (line === "died") onDeath();
    else console.error("In the page:", line);
  });
  const order = (line: string) => void (view.stdin.writable && view.stdin.write(`${line}\n`));
  return {
    load: async (html) => order(`load ${JSON.stringify(html)}`),
    post: (frame) => order(`run ${scriptFor(frame)}`),
    kill: () => order("kill"),
    close: async () => {
      view.stdin.end();
      if (view.exitCode === null) await once(view, "exit");
      display.kill();
    },
  };
};

export const WEB_VIEWS = {
  Chromium: { open: chromium, isLacking: lacksChromium },
  WebKitGTK: {
    open: webkit,
    // The driver is not used, but it is the package that brings the library.
    isLacking: () => lacks(python && xvfb && findProgram("WebKitWebDriver"), "webkit2gtk-driver, xvfb and python3"),
  },
};
