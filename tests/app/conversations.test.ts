import { text } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { openApp } from "./page.ts";

const environments = await preparedEnvironments("python");

describe.skipIf(lacksChromium() || environments.isLacking)("conversations in the app", { timeout: 180_000 }, () => {
  test("one goes on over Messages and Responses, and is renamed, exported and deleted", async () => {
    const mock = new LLMock({ port: 0, host: "127.0.0.1" });
    for (const api of ["messages", "responses"]) mock.onMessage(`Try ${api}`, { content: `Heard over ${api}.` });
    const address = await mock.start();
    onTestFinished(() => mock.stop());
    const { page, pane, click, chooseModel, send, eventually } = await openApp(environments.variables);
    page.on("dialog", (dialog) => dialog.accept("Better title"));

    await chooseModel(`${address}/v1/messages`);
    await send("Try messages");
    await pane("Chat").getByText("Heard over messages.").waitFor();
    await pane("Chat").getByRole("button", { name: "mock" }).click();
    await page.getByLabel("Address").fill(`${address}/v1`);
    await page.getByRole("combobox", { name: "API" }).selectOption("responses");
    await click("Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await send("Try responses");
    await pane("Chat").getByText("Heard over responses.").waitFor();
    expect(mock.getRequests().map(({ path }) => path)).toEqual(["/v1/messages", "/v1/responses"]);

    await click("Rename conversation");
    await eventually(() => page.getByLabel("Conversation", { exact: true }).innerText()).toBe("Better title");
    const [saved] = await Promise.all([page.waitForEvent("download"), click("Export conversation")]);
    expect(await text(await saved.createReadStream())).toMatch(/^# Better title[\s\S]*Heard over responses/);
    await click("Delete conversation");
    await page.getByLabel("Conversation", { exact: true }).waitFor({ state: "detached" });
    await page.reload();
    await pane("Chat").getByText("What should the agent do?").waitFor();
  });
});
