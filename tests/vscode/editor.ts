// code-server with the built extension, on a repository with a crew, and its page in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { eventually, type repositoryWith } from "../crew/crew.ts";
import { launchChromium } from "../support/chromium.ts";
import { deadAddress } from "../support/listen.ts";
import { findProgram } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "window.dialogStyle": "custom",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "terminal.integrated.gpuAcceleration": "off",
  "git.enabled": false,
};

export async function openEditor({ bothy, folder }: ReturnType<typeof repositoryWith>, { isTrusted = true } = {}) {
  const { env, command, args } = bothy.launch([]);
  const scratch = scratchFolder({
    "data/User/settings.json": JSON.stringify({
      ...SETTINGS,
      "security.workspace.trust.enabled": !isTrusted,
      "security.workspace.trust.startupPrompt": "never",
    }),
    "bin/bothy": `#!/bin/sh\nexec "${command}" "${args[0]}" "$@"\n`,
  });
  execFileSync("chmod", ["+x", join(scratch, "bin/bothy")]);
  writeFiles(scratch, {
    "data/Machine/settings.json": JSON.stringify({ "bothy.command": join(scratch, "bin/bothy") }),
  });
  const options = { env: { ...env, EXTENSIONS_GALLERY: "{}" } };
  const places = ["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")];
  execFileSync(findProgram("code-server"), [...places, "--install-extension", resolve("dist/bothy.vsix")], options);
  const url = await deadAddress();
  const flags = ["--auth", "none", "--bind-addr", new URL(url).host, "--disable-telemetry", "--disable-update-check"];
  const server = spawn(findProgram("code-server"), [...places, ...flags], {
    ...options,
    stdio: "ignore",
    detached: true,
  });
  const browser = await launchChromium();
  onTestFinished(async () => {
    await browser.close();
    process.kill(-server.pid, "SIGKILL");
  });
  await eventually(() =>
    fetch(`${url}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ),
  ).toBe(true);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(Number(process.env.BOTHY_TEST_PATIENCE_MS ?? 120_000));
  const shoot = (name: string) =>
    process.env.BOTHY_TEST_SHOTS && page.screenshot({ path: `${process.env.BOTHY_TEST_SHOTS}/${name}.png` });
  onTestFinished(async () => {
    await shoot("last");
    await page
      .locator("#status\\.notifications")
      .click({ timeout: 2000 })
      .catch(() => {});
    for (const text of await page.locator(".notification-list-item:has(.codicon-error)").allInnerTexts())
      console.error(text);
  });
  await page.goto(`${url}/?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-folders-view").waitFor();

  const input = page.locator(".quick-input-widget");
  const choose = async (text: string) => {
    await input.locator(".monaco-list-row", { hasText: text }).first().click();
  };
  return {
    page,
    shoot,
    choose,
    view: (name: string) => page.locator(".pane", { has: page.locator(`.pane-header[aria-label^="${name}"]`) }),
    command: async (title: string) => {
      await page.keyboard.press("F1");
      await input.locator("input").fill(`>${title}`);
      await choose(title);
    },
    answer: async (title: string, text: string) => {
      await input.getByText(title).first().waitFor();
      await input.locator("input[type=text]").fill(text);
      await page.keyboard.press("Enter");
    },
  };
}
