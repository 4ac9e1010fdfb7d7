import { describe, expect, test } from "vitest";
import { edit } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { deadAddress } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { openApp } from "./page.ts";

const withNoMirror = async (options = {}) => openApp({ BOTHY_MIRROR: await deadAddress() }, options);

describe.skipIf(lacksChromium())("the app with no mirror in reach", { timeout: 120_000 }, () => {
  test("says what is missing, and still keeps files, on a phone too", async () => {
    const app = await withNoMirror({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
    const { page, click } = app;
    expect(await page.getByRole("alert").innerText()).toMatch(/base environment is missing.*mirror.*not be reached/);
    await click("Files");
    await click("New file");
    await page.keyboard.type("notes/plan.md\n");
    await app.append("notes/plan.md", "Walk north.");
    await click("Save");
    await click("History");
    await page.getByText("Edit notes/plan.md").waitFor();
    await page.reload();
    await app.eventually(() => app.editor("notes/plan.md").innerText()).toBe("Walk north.");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  });

  test("keeps typing that an agent's edit arrives under, and merges the two on saving", async () => {
    const app = await withNoMirror();
    const hostile = '<img src="/x.png"> ![picture](/y.png) [link](javascript:alert(1)) Finished.';
    const model = await mockModel([edit("README.md", "# Kitty", "# Shared kitty"), { text: hostile }]);
    await app.chooseModel(model.baseUrl);
    await app.page.getByLabel("Mode", { exact: true }).selectOption("automatic");
    await app.append("README.md", "Still typing");
    await app.send("Rename the project");
    await app.page.getByText("has changed since you began typing").waitFor();
    await app.click("Save");
    await app.eventually(() => app.editor("README.md").innerText()).toMatch(/^# Shared kitty[\s\S]*Still typing$/);

    await app.page.locator(".prose p").getByText("Finished.").waitFor();
    expect(await app.pane("Chat").locator("img, a").count()).toBe(0);
  });

  test("passes on a message that is sent while the agent works", async () => {
    const app = await withNoMirror();
    const meanwhile = async () => {
      await app.send("In French");
      await app.page.getByText("will be read after this step").waitFor();
      return { text: "Hello." };
    };
    const model = await mockModel([meanwhile, ({ messages }) => ({ text: `Bonjour (${messages.at(-1)?.content}).` })]);
    await app.chooseModel(model.baseUrl);
    await app.send("Greet me");
    await app.page.getByText("Bonjour (In French).").waitFor();
    expect(model.requests).toHaveLength(2);
  });

  test("says that a model failed, and continues without sending the task twice", async () => {
    const app = await withNoMirror();
    const model = await mockModel([{ status: 400, text: "No such model" }, { text: "Here now." }]);
    await app.chooseModel(model.baseUrl);
    await app.send("Hello");
    await app.page.getByText("No such model").waitFor();
    await app.click("Continue");
    await app.page.getByText("Here now.").waitFor();
    expect(model.requests[1]?.messages.map(({ role }) => role)).toEqual(["system", "user"]);
  });
});
