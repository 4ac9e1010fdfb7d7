// The sample's main path in WebKitGTK, the engine of Safari and of every browser on iOS. It speaks plain WebDriver.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { preparedEnvironments } from "../support/environments.ts";
import { deadAddress } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { eventually, SLOWLY, serve } from "./page.ts";

const [driver, xvfb] = [findProgram("WebKitWebDriver"), findProgram("Xvfb")];
const { folder, isLacking } = await preparedEnvironments("python");
const ENTER = "\ue007";

async function startWebKit() {
  const display = spawn(xvfb as string, ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]);
  onTestFinished(() => void display.kill());
  const DISPLAY = `:${String(await once(display.stdout, "data")).trim()}`;
  const root = await deadAddress();
  const env = {
    DISPLAY,
    HOME: scratchFolder(),
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  };
  const server = spawn(driver as string, [`--port=${new URL(root).port}`], { env, stdio: "ignore" });
  onTestFinished(() => void server.kill());
  const ask = async (path: string, body?: object, method = body ? "POST" : "GET") => {
    const { value } = await (await fetch(root + path, { method, body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  };
  await eventually(() => ask("/status")).toMatchObject({ ready: true });
  const session = `/session/${(await ask("/session", { capabilities: {} })).sessionId}`;
  onTestFinished(() => ask(session, undefined, "DELETE"));
  await ask(`${session}/window/rect`, { width: 1440, height: 900 });

  const onElement = (xpath: string, action: string, body: object) =>
    eventually(async () => {
      const [id] = Object.values(await ask(`${session}/element`, { using: "xpath", value: xpath }));
      return ask(`${session}/element/${id}/${action}`, body);
    }).toBe(null);
  return {
    ask: (path: string, body?: object) => ask(session + path, body),
    click: (name: string) =>
      onElement(
        `//*[self::button or @role="treeitem"][normalize-space() = '${name}' or @aria-label = '${name}']`,
        "click",
        {},
      ),
    type: (label: string, text: string) => onElement(`//*[@aria-label = '${label}']`, "value", { text }),
    see: (wanted: RegExp) =>
      eventually(() => ask(`${session}/execute/sync`, { script: "return document.body.innerText", args: [] })).toMatch(
        wanted,
      ),
  };
}

describe.skipIf(lacks(driver && xvfb, "webkit2gtk-driver and xvfb") || isLacking)(
  "the app in WebKitGTK",
  SLOWLY,
  () => {
    test("opens the sample, runs its failing test, accepts the assistant's mend, and undoes it after a reload", async () => {
      const webkit = await startWebKit();
      await webkit.ask("/url", { url: await serve(folder) });
      await webkit.click("Try the sample");
      await webkit.click("budget.xlsx");
      await webkit.see(/£143\.90/);
      await webkit.click("plan.md");
      await webkit.see(/The stepping stones/);
      await webkit.click("Run the tests");
      await webkit.see(/1 failed, 2 passed[\s\S]*Built-in assistant[\s\S]*Built-in assistant/);

      await webkit.type(
        "Message",
        `Replace "[share] * people" with "[share + (n < total % people) for n in range(people)]" in kitty.py${ENTER}`,
      );
      await webkit.click("Accept all");
      await webkit.see(/Accepted\./);
      await webkit.click("test_kitty.py");
      await webkit.click("Run");
      await webkit.see(/3 passed[\s\S]*Finished\./);

      await webkit.ask("/refresh", {});
      await webkit.click("History");
      await webkit.see(/accepted by you/);
      await webkit.click("Undo");
      await webkit.see(/Undo: Replace/);
      await webkit.click("kitty.py");
      await webkit.see(/def main/);
      const code = await webkit.ask("/execute/sync", {
        script: "return document.querySelector('[aria-label=\"kitty.py\"]').innerText",
        args: [],
      });
      expect(code).toContain("return [share] * people");
    });
  },
);
