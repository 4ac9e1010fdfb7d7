// Serves the built app on loopback, and drives its page in Chromium as a person would.

import type { AddressInfo } from "node:net";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { serveApp } from "../../hosts/node/app-server.ts";
import { folderShelf } from "../../hosts/node/environments/folder-shelf.ts";
import { launchChromium } from "../support/chromium.ts";
import { scratchFolder } from "../support/scratch.ts";

export const PATIENCE_MS = Number(process.env.BOTHY_TEST_PATIENCE_MS ?? 90_000);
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

type Files = Record<string, string | Uint8Array>;

export function drive(page: Page) {
  const pane = (name: string) => page.getByRole("region", { name, exact: true });
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();
  const click = (name: string | RegExp) => button(name).click();
  const see = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const row = (name: string) => page.getByRole("treeitem", { name, exact: true });
  const editor = (path: string) => page.getByRole("textbox", { name: path, exact: true });
  const dialog = page.getByRole("dialog");
  const screen = () => page.locator(".xterm-rows").filter({ visible: true }).innerText();
  const choose = async (name: string) => {
    await page.getByRole("menu").getByText(name, { exact: true }).click();
    await page.getByRole("menu").waitFor({ state: "detached" });
  };
  /** Runs a command, or opens a file, from the palette. */
  const command = async (name: string) => {
    await page.getByRole("main").waitFor();
    await page.keyboard.press("ControlOrMeta+Shift+P");
    await dialog.getByRole("combobox").fill(name);
    await dialog.getByRole("option", { name }).first().click();
  };
  const pick = async (files: Files, opener: () => Promise<unknown>, mimeType = "application/octet-stream") => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), opener()]);
    await chooser.setFiles(
      Object.entries(files).map(([name, content]) => ({ name, mimeType, buffer: Buffer.from(content) })),
    );
    return chooser;
  };
  const answer = async (text: string) => {
    await dialog.getByRole("textbox").fill(text);
    await page.keyboard.press("Enter");
  };
  return {
    page,
    pane,
    button,
    click,
    see,
    row,
    editor,
    dialog,
    screen,
    choose,
    command,
    pick,
    answer,
    textOf: async (path: string) => (await editor(path).locator(".cm-line").allTextContents()).join("\n"),
    importFiles: async (files: Files) => {
      await pick(files, () => command("Import files"));
      await row(Object.keys(files)[0] as string).waitFor();
    },
    open: async (path: string) => {
      await command(path);
      await editor(path).waitFor();
    },
    /** Types at the start or the end of a file. */
    type: async (path: string, where: "Home" | "End", text: string) => {
      await editor(path).press(`ControlOrMeta+${where}`);
      await page.keyboard.insertText(text);
    },
    save: async () => {
      await click("Save");
      await button("Save").waitFor({ state: "detached" });
    },
    /** Types a line into the terminal, and waits for its screen to match. */
    shell: async (line: string, expected: RegExp) => {
      await eventually(screen).toMatch(/#\s*$/);
      await page.locator(".xterm").filter({ visible: true }).click();
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
      await eventually(screen).toMatch(expected);
    },
    addModel: async (baseUrl: string, { id = "mock", key = "" } = {}) => {
      await click(/^Model: /);
      await choose("Add a model…");
      await dialog.getByLabel("Service").selectOption("custom");
      await dialog.getByLabel("Address").fill(baseUrl);
      await dialog.getByLabel("Model id").fill(id);
      await dialog.getByLabel("Key").fill(key);
      await dialog.getByRole("button", { name: "Save" }).click();
      await button(`Model: ${id}`).waitFor();
    },
    send: async (text: string) => {
      await editor("Message").fill(text);
      await click("Send");
    },
  };
}

export type App = ReturnType<typeof drive>;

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
