// Starts `bothy app` as a user would, and drives its page in Chromium.

import { once } from "node:events";
import type { BrowserContextOptions } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { launchChromium } from "../support/chromium.ts";

const PATIENCE_MS = 90_000;

export async function openApp(env: Record<string, string>, options: BrowserContextOptions = {}) {
  const server = bothyIn().start(["app", "--port", "0", "--no-open"], { env });
  onTestFinished(() => void server.kill());
  const address = String(await once(server.stdout, "data")).match(/http\S+/)?.[0] ?? "";
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(() => expect(errors).toEqual([]));
  await page.goto(address);

  const pane = (name: string) => page.getByRole("region", { name, exact: true });
  const click = (name: string) => page.getByRole("button", { name, exact: true }).first().click();
  const editor = (path: string) => page.getByRole("textbox", { name: path, exact: true });
  const eventually = (read: () => Promise<unknown>) => expect.poll(read, { timeout: PATIENCE_MS });
  return {
    page,
    context,
    pane,
    click,
    editor,
    eventually,
    stopServer: () => server.kill() && once(server, "exit"),
    /** Types a line into the terminal, and waits for its screen to match. */
    shell: async (line: string, expected: RegExp) => {
      const screen = () => page.locator(".xterm-rows").innerText();
      await eventually(screen).toMatch(/#\s*$/);
      await page.locator(".xterm").click();
      await page.keyboard.type(`${line}\n`);
      await eventually(screen).toMatch(expected);
    },
    append: async (path: string, text: string) => {
      await editor(path).press("ControlOrMeta+End");
      await page.keyboard.insertText(text);
    },
    chooseModel: async (baseUrl: string, key = "") => {
      await click("Choose a model");
      await page.getByLabel("Service").selectOption("custom");
      await page.getByLabel("Address").fill(baseUrl);
      await page.getByLabel("Model id").fill("mock");
      await page.getByLabel("Key").fill(key);
      await click("Save");
      await page.getByRole("dialog").waitFor({ state: "detached" });
    },
    send: async (task: string) => {
      await page.getByLabel("Task").fill(task);
      await click("Send");
    },
  };
}
