import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { call } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { deadAddress, listen } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { eventually, openApp, SLOWLY } from "./page.ts";

describe.skipIf(lacksChromium())("the settings", SLOWLY, () => {
  test("theme and language follow the system until they are chosen, and then hold in every tab", async () => {
    const app = await openApp({ colorScheme: "dark", locale: "zh-CN" });
    const other = await app.openTab();
    const looks = () =>
      other.page.evaluate(() => [getComputedStyle(document.body).colorScheme, document.documentElement.lang]);
    expect(await looks()).toEqual(["dark", "zh-CN"]);
    await app.click("设置");
    await app.page.getByRole("radio", { name: "浅色" }).click();
    await app.page.getByRole("radio", { name: "English" }).click();
    await other.button("Inbox").waitFor();
    await other.page.reload();
    expect(await looks()).toEqual(["light", "en"]);
  });

  test("keys, the default model, how messages show, and grants all take effect", async () => {
    const model = await mockModel([
      { reasoning: "I should look.", ...call("read_file", { path: "hours.txt" }) },
      { text: "Until six" },
      { text: "Keyless" },
    ]);
    const app = await openApp();
    await app.importFiles({ "hours.txt": "Open until six" });
    await app.addModel(model.baseUrl, { key: "dummy-key" });
    await app.send("When does it close?");
    await app.see("Until six");
    expect(model.requests[0]?.headers.authorization).toBe("Bearer dummy-key");
    expect(await app.pane("Messages").innerText()).not.toMatch(/I should look|Open until six/);

    await app.command("Settings: General");
    for (const name of ["Reasoning", "Tool cards"])
      await app.page.getByRole("radiogroup", { name }).getByLabel("Open").click();
    await app.see("I should look.");
    await app.see("Open until six");

    await app.click("Permissions");
    await app.editor("Host, file or tool").fill("maps.invalid");
    await app.click("Grant");
    await app.see("Granted: maps.invalid");
    await app.click(/^Revoke/);
    await app.page.getByText("Granted:").waitFor({ state: "detached" });

    await app.click("Models");
    await app.click(/^Forget the key/);
    await app.page.getByText("Key stored").waitFor({ state: "detached" });
    await app.send("Again");
    await app.see("Keyless");
    expect(model.requests[2]?.headers.authorization).toBeUndefined();
    await app.click("Make default: Built-in assistant");
    await app.command("New conversation");
    await app.button("Model: Built-in assistant").waitFor();
  });

  test("a mirror is chosen and timed, and the status page admits what does not run", async () => {
    const asked: unknown[] = [];
    const mirror = await listen((request, response) => response.end(String(asked.push(request.url))));
    const app = await openApp();
    await app.command("Settings: Mirrors");
    const pip = app.pane("Python packages (pip)");
    await pip.getByLabel("Tsinghua University").click();
    await pip.getByRole("radio", { name: "Tsinghua University", checked: true }).waitFor();
    for (const [address, result] of [
      [`${mirror.url}/simple`, /^\d+ ms$/],
      [await deadAddress(), "No answer"],
    ] as const) {
      await pip.getByLabel("Another address").fill(address);
      await app.page.keyboard.press("Enter");
      await app.click(`Test ${address}`);
      await app.see(result);
    }
    expect(asked).toContain("/simple/pip/");

    await app.click("Status");
    await app.see(createHash("sha256").update(readFileSync("dist/core.wasm")).digest("hex"));
    await app.see("IndexedDB: bothy/workspace/sample");
    await app.see("No command could be run to try it");
    await eventually(() => app.pane("Self-test").innerText()).toMatch(/the base environment is missing[\s\S]*Failed/);
    await app.click("Check");
    await app.see(/^Sound: \d+ commit/);
  });
});
