import { text } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { mockModel } from "../support/mock-model.ts";
import { openApp } from "./page.ts";

const environments = await preparedEnvironments("python");

describe.skipIf(lacksChromium() || environments.isLacking)("conversations in the app", { timeout: 180_000 }, () => {
  test("one goes on over Messages and Responses, and is renamed, exported and deleted", async () => {
    const mock = new LLMock({ port: 0, host: "127.0.0.1" });
    for (const api of ["messages", "responses"]) mock.onMessage(`Try ${api}`, { content: `Heard over ${api}.` });
    mock.onMessage("Ask me", {
      toolCalls: [{ name: "ask_person", arguments: '{"question":"Which one?","options":["Try responses","Neither"]}' }],
    });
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
    await send("Ask me");
    await pane("Chat").getByText("Which one?").waitFor();
    await click("Try responses");
    await pane("Chat").getByText("Heard over responses.").waitFor();
    expect(mock.getRequests().map(({ path }) => path)).toEqual(["/v1/messages", "/v1/responses", "/v1/responses"]);

    await click("Rename conversation");
    await eventually(() => page.getByLabel("Conversation", { exact: true }).innerText()).toBe("Better title");
    const [saved] = await Promise.all([page.waitForEvent("download"), click("Export conversation")]);
    expect(await text(await saved.createReadStream())).toMatch(/^# Better title[\s\S]*Heard over responses/);
    await click("Delete conversation");
    await page.getByLabel("Conversation", { exact: true }).waitFor({ state: "detached" });
    await page.reload();
    await pane("Chat").getByText("What should the agent do?").waitFor();
  });

  test("a PDF goes with its task, and another service gets nothing until the person agrees", async () => {
    const [first, second] = [await mockModel([{ text: "Read it." }]), await mockModel([{ text: "Taken over." }])];
    const { page, context, pane, click, chooseModel, send } = await openApp(environments.variables);
    const paper = await context.newPage();
    await paper.setContent("Rent is due");
    const buffer = await paper.pdf();
    await paper.close();
    await chooseModel(first.baseUrl);
    await page.locator(".composer input").setInputFiles({ name: "bill.pdf", mimeType: "application/pdf", buffer });
    await send("Read this");
    await pane("Chat").getByText("Read it.").waitFor();
    expect(JSON.stringify(first.requests[0]?.messages[1])).toContain("Rent is due");

    await pane("Chat").getByRole("button", { name: "mock" }).click();
    await page.getByLabel("Address").fill(second.baseUrl);
    await click("Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await Promise.all([page.waitForEvent("dialog").then((dialog) => dialog.dismiss()), send("Not there")]);
    await Promise.all([page.waitForEvent("dialog").then((dialog) => dialog.accept()), send("Go on")]);
    await pane("Chat").getByText("Taken over.").waitFor();
    expect(JSON.stringify(second.requests)).not.toContain("Not there");
  });
});
