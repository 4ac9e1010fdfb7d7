import { describe, expect, test } from "vitest";
import { call, edit } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { listen } from "../support/listen.ts";
import { mockModel, type Turn } from "../support/mock-model.ts";
import type { App } from "./drive.ts";
import { eventually, openApp, SLOWLY } from "./page.ts";
import { BROKEN, MENDED, PNG } from "./samples.ts";

const said = (app: App) => app.pane("Messages").innerText();
const finished = (app: App) => app.button("Answer again").waitFor();

/** A turn that the model gives only once the test says so. */
function held(turn: Turn) {
  let release = () => {};
  const given = new Promise<Turn>((resolve) => {
    release = () => resolve(turn);
  });
  return { step: () => given, release };
}

describe.skipIf(lacksChromium())("the chat", SLOWLY, () => {
  test("shows a turn in its order, in every tab and after a reload, and model text never becomes markup", async () => {
    const fetched: unknown[] = [];
    const images = await listen((request, response) => response.end(fetched.push(request.url) && PNG));
    const answer = [
      "| a | b |\n|---|---|\n| 1 | 2 |",
      "```python\nreturn 1\n```",
      "It is \\(x^2\\), and costs $5 or $10.",
      `<img src="${images.url}/html"> <b>bold</b> [safe](https://example.invalid/) [unsafe](javascript:alert(1))`,
      `![chart](${images.url}/chart.png)`,
    ].join("\n\n");
    const last = held({ text: answer });
    const model = await mockModel([
      { reasoning: "Pennies are lost.", text: "I will mend it.", ...edit("kitty.py", BROKEN, MENDED) },
      last.step,
    ]);
    const app = await openApp();
    await app.addModel(model.baseUrl);
    await app.send("Mend it");
    await app.see("divmod");
    const other = await app.openTab();
    await other.button("Stop").waitFor();
    last.release();

    const messages = app.pane("Messages");
    const settled = async (tab: App) => {
      await tab.pane("Messages").locator(".katex").waitFor();
      await tab.button("Accept all").waitFor();
      return said(tab);
    };
    const shown = await settled(app);
    expect(shown).toMatch(
      /Mend it[\s\S]*Reasoning[\s\S]*I will mend it[\s\S]*Edit[\s\S]*divmod[\s\S]*costs \$5 or \$10[\s\S]*<b>bold<\/b>/,
    );
    expect(await settled(other)).toBe(shown);
    await app.page.reload();
    expect(await settled(app)).toBe(shown);

    await messages.getByRole("cell", { name: "2" }).waitFor();
    await messages.locator(".token-keyword").waitFor();
    expect(
      await messages.locator("a").evaluateAll((links) => links.map((link) => link.getAttribute("href"))),
    ).not.toContainEqual(expect.stringContaining("javascript"));
    expect(await messages.getByRole("link", { name: "safe", exact: true }).getAttribute("target")).toBe("_blank");
    expect(fetched).toEqual([]);
    await app.click(/^Load the image/);
    await eventually(() => fetched).toEqual(["/chart.png"]);
    await app.click("Reasoning");
    await app.see("Pennies are lost.");
  });

  test("stops from another tab, continues, retries, and resends an edited message with its changes taken back", async () => {
    const never = held({});
    const model = await mockModel([
      never.step,
      { text: "First answer" },
      call("write_file", { path: "x.txt", content: "x" }),
      { text: "Second answer" },
      { text: "Third answer" },
    ]);
    const app = await openApp();
    await app.addModel(model.baseUrl);
    await app.click(/^Mode: /);
    await app.choose("Apply at once");
    await app.send("Original");
    await eventually(() => model.requests.length).toBe(1);
    await (await app.openTab()).click("Stop");
    await app.click("Continue");
    await app.see("First answer");
    await app.click("Answer again");
    await app.see("Second answer");
    await app.row("x.txt").waitFor();

    await app.click("Edit and resend");
    await app.editor("Edit and resend").fill("Reworded");
    await app.click("Resend");
    await app.see("Third answer");
    await app.row("x.txt").waitFor({ state: "detached" });
    expect(await said(app)).not.toMatch(/Original|First|Second/);
    expect(model.requests.at(-1)?.messages.slice(1)).toEqual([{ role: "user", content: "Reworded" }]);
  });

  test("a failed send keeps a retry that posts once", async () => {
    const model = await mockModel([{ status: 400, text: "Not today" }, { text: "Heard" }]);
    const app = await openApp();
    await app.addModel(model.baseUrl);
    await app.pick({ "a.bin": Uint8Array.of(0, 1, 2) }, () => app.command("Attach files"));
    await app.send("Hello");
    await app.see("a.bin cannot be attached");
    const outbox = await app.page.evaluate(() => localStorage.getItem("bothy/outbox/sample") ?? "");
    await app.page.reload();
    await app.see("The reload dropped a.bin");
    await app.click("Retry");
    await app.see("Not today");
    await app.click("Retry");
    await finished(app);

    // As if the page had died before it heard that the message was taken.
    await app.page.evaluate((kept) => localStorage.setItem("bothy/outbox/sample", kept), outbox);
    await app.page.reload();
    await app.click("Retry");
    await app.page.getByText(/Not sent|Sending/).waitFor({ state: "detached" });
    expect((await said(app)).match(/Hello/g)).toHaveLength(1);
    expect(model.requests.map(({ messages }) => messages.length)).toEqual([2, 2]);
  });

  test("sends mentioned lines, and attachments from files, the clipboard and the camera, but no secret", async () => {
    const model = await mockModel([{ text: "Seen" }]);
    const app = await openApp();
    await app.importFiles({ ".env": "TOKEN=hunter2hunter2" });
    await app.addModel(model.baseUrl);
    await app.pick({ "notes.txt": "Bring coal" }, () => app.command("Attach files"));
    const camera = await app.pick({ "photo.png": PNG }, () => app.command("Take a photo"), "image/png");
    expect(await camera.element().getAttribute("capture")).toBe("environment");
    await app.editor("Message").evaluate(
      (field, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.from(bytes)], "pasted.png", { type: "image/png" }));
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      },
      [...PNG],
    );
    await app.page.getByRole("img", { name: "pasted.png" }).waitFor();
    await app.editor("Message").pressSequentially("See @.env, @kitty.py:8-9 and @test_k");
    await app.page.getByRole("option", { name: "test_kitty.py", selected: true }).waitFor();
    await app.page.keyboard.press("Enter");
    await app.page.keyboard.press("Enter");
    await finished(app);

    const sent = JSON.stringify(model.requests[0]?.messages.at(-1));
    for (const part of ["Bring coal", "total // people", "test_no_penny_is_lost"]) expect(sent).toContain(part);
    expect(sent).not.toMatch(/def balances|hunter2/);
    expect(sent.match(/data:image\/png/g)).toHaveLength(2);
    await app.pane("Messages").getByRole("img", { name: "photo.png" }).waitFor();
  });

  test("conversations keep their own model and thinking, and are searched, renamed and deleted", async () => {
    const [model, another] = [await mockModel([{ text: "About otters" }]), await mockModel([{ text: "Moved" }])];
    const app = await openApp();
    await app.addModel(model.baseUrl);
    await app.command("Thinking: High");
    await app.see("mock · High");
    await app.send("First");
    await finished(app);
    expect(model.requests[0]).toMatchObject({ reasoning_effort: "high" });

    await app.command("New conversation");
    await app.button("Run the tests, and mend what fails").waitFor();
    await app.command("Model: Built-in assistant");
    await app.button("Model: Built-in assistant").waitFor();
    await app.send("find Corrour");
    await finished(app);
    await app.command("Rename the conversation");
    await app.answer("Stations");
    await app.click("Stations");
    await app.page.getByRole("searchbox").fill("otters");
    await app.click(/^First.*About otters/);
    await app.see("mock · High");

    await app.addModel(another.baseUrl, { id: "other" });
    await app.send("Second");
    await app.see("This conversation was with another service");
    expect(another.requests).toEqual([]);
    await app.click("Allow for this conversation");
    await app.see("Moved");

    await app.command("Delete the conversation");
    await app.click("Delete");
    await app.see("What should the agent do?");
    await app.command("Search conversations");
    await eventually(() => app.pane("Chat").getByRole("listitem").allInnerTexts()).toEqual([
      expect.stringContaining("Stations"),
    ]);
  });
});
