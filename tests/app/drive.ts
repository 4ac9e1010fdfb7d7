// Drives the app's page as a person would. The benchmark uses it too, so it needs no test runner.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { unzipSync } from "fflate";
import type { Page } from "playwright-core";

export const PATIENCE_MS = Number(process.env.BOTHY_TEST_PATIENCE_MS ?? 90_000);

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
  const screenMatches = async (wanted: RegExp) => {
    for (const endMs = Date.now() + PATIENCE_MS; !wanted.test(await screen()); await sleep(100))
      if (Date.now() > endMs) throw new Error(`The terminal does not match ${wanted}:\n${await screen()}`);
  };
  const choose = async (name: string) => {
    await page.getByRole("menu").getByText(name, { exact: true }).click();
    await page.getByRole("menu").waitFor({ state: "detached" });
  };
  /** Runs a command, or opens a file, from the palette. */
  const command = async (name: string) => {
    await page.locator(".app").waitFor();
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
    /** The workspace's files, as its zip holds them. */
    exported: async () => {
      const [download] = await Promise.all([page.waitForEvent("download"), command("Export all as a zip")]);
      const entries = Object.entries(unzipSync(readFileSync(await download.path())));
      return Object.fromEntries(
        entries.filter(([name]) => !name.endsWith("/")).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]),
      );
    },
    /** From the landing page. The clock is held, since what is put off until after the first screen waits for a timer. */
    openFirstScreen: async () => {
      await page.clock.install();
      await page.clock.pauseAt(Date.now() + 10_000);
      await click("Try the sample");
      await row("kitty.py").waitFor();
      await page.clock.runFor(900);
      await button("Run the tests").waitFor();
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
      await screenMatches(/#\s*$/);
      await page.locator(".xterm").filter({ visible: true }).click();
      await page.keyboard.insertText(line);
      await page.keyboard.press("Enter");
      await screenMatches(expected);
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
