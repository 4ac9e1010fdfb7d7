// From Enter in one member's grid to the value in another's, in Chromium, with the rest of a room connected.

import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { drive } from "../../tests/app/drive.ts";
import { launchChromium } from "../../tests/support/chromium.ts";
import type { HubClient } from "../../worker/sync/client.ts";
import { BothyServer, socketOf } from "./servers.ts";

const NOW = "performance.timeOrigin + performance.now()";
const PAUSE_MS = 150;

export async function screenToScreen(memberCount: number, edits: number, rows: number): Promise<number[]> {
  const [server, browser] = await Promise.all([BothyServer.start(), launchChromium()]);
  const { workspace, members } = await server.room(memberCount);
  const sheet = Array.from({ length: rows }, (_, row) => `Item ${row},${row},${row * 7},note,more`).join("\n");
  await server.operator.call("POST /api/workspaces/:workspace/engine/files.save", {
    workspace,
    args: ["costs.csv", sheet, null, "Add"],
  });
  const sockets = await Promise.all(members.slice(2).map((member) => socketOf(member, workspace)));
  const open = async ({ address, token }: HubClient): Promise<Page> => {
    const page = await (await browser.newContext({ serviceWorkers: "block" })).newPage();
    await page.goto(`${address}#token=${token}`);
    const app = drive(page);
    await app.command("costs.csv");
    await app.see("Item 0");
    return page;
  };
  try {
    const [writer, reader] = [await open(members[0] as HubClient), await open(members[1] as HubClient)];
    await writer.evaluate(`addEventListener("keydown", () => { globalThis.pressedMs = ${NOW} }, true)`);
    await writer.getByRole("application").getByText("Item 0").click();
    const times: number[] = [];
    for (let edit = 0; edit < edits; edit++) {
      const value = `v${edit}x`;
      await writer.keyboard.type(value);
      await reader.evaluate(`globalThis.shown = new Promise((resolve) => new MutationObserver((_, watcher) => {
        if (!document.querySelector(".sheet-grid").textContent.includes("${value}")) return;
        resolve(${NOW});
        watcher.disconnect();
      }).observe(document.querySelector(".sheet-grid"), { subtree: true, childList: true, characterData: true })), 0`);
      await sleep(PAUSE_MS);
      await writer.keyboard.press("Enter");
      times.push((await reader.evaluate<number>("shown")) - (await writer.evaluate<number>("pressedMs")));
      await writer.keyboard.press("ArrowUp");
    }
    return times;
  } finally {
    for (const socket of sockets) socket.close();
    await browser.close();
    await server.stop();
  }
}
