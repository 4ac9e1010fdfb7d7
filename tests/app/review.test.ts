import { describe, expect, test } from "vitest";
import { call } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { mockModel } from "../support/mock-model.ts";
import { eventually, openApp, SLOWLY } from "./page.ts";
import { numbered } from "./samples.ts";

describe.skipIf(lacksChromium())("the inbox and the timeline", SLOWLY, () => {
  test("a question is answered, a proposal is taken by hunk and by file, and history says why and undoes", async () => {
    const rewritten = numbered(30).replace("line 2\n", "two\n").replace("line 28\n", "twenty-eight\n");
    const model = await mockModel([
      call("ask_person", { question: "Words or digits?", options: ["Words", "Digits"] }),
      call("read_file", { path: "a.txt" }),
      {
        calls: ["a.txt", "b.txt", "c.txt"].map((path) => [
          "write_file",
          { path, content: path === "a.txt" ? rewritten : "new\n" },
        ]),
      },
      { text: "Done" },
    ]);
    const app = await openApp({ workspace: "first" });
    const main = app.pane("Editor");
    const press = (name: string) => main.getByRole("button", { name, exact: true }).first().click();
    await app.importFiles({ "a.txt": numbered(30) });
    await app.addModel(model.baseUrl);
    await app.send("Spell them out");
    await app.click("Inbox 1 waiting");
    await press("Words");
    await press("Accept the change at line 25");
    await main.getByText("twenty-eight").waitFor({ state: "detached" });
    await press("Accept b.txt");
    await app.row("b.txt").waitFor();
    await main.getByRole("article").getByText("b.txt").waitFor({ state: "detached" });
    await press("Reject");
    await app.see("Nothing waits for you");
    expect(await app.row("c.txt").count()).toBe(0);

    await app.open("a.txt");
    await app.type("a.txt", "Home", "mine\n");
    await app.save();
    expect(await app.textOf("a.txt")).toBe(`mine\n${numbered(30).replace("line 28\n", "twenty-eight\n")}`);
    await app.editor("a.txt").getByText("twenty-eight").click();
    await app.page.keyboard.press("ControlOrMeta+Alt+Y");
    const reasons = () => main.locator(".commit-reason").allInnerTexts();
    await app.see("a.txt, line 29");
    await eventually(reasons).toEqual(["Words", "Import a.txt"]);
    await app.see("mock · accepted by you");

    await press("Show all files");
    await main.getByLabel("Author").selectOption("You");
    await eventually(reasons).toEqual(["Edit a.txt", "Import a.txt"]);
    await main.getByLabel("Author").selectOption("Anyone");
    await main.getByLabel("Conversation").selectOption("Spell them out");
    await eventually(reasons).toEqual(["Words", "Words"]);
    await main.locator(".commit-summary").first().click();
    await press("Undo the whole conversation");
    await app.row("b.txt").waitFor({ state: "detached" });
    await app.open("a.txt");
    await eventually(() => app.textOf("a.txt")).toBe(`mine\n${numbered(30)}`);
  });

  test("a sheet's proposal is accepted and rejected cell by cell, and a cell that was changed meanwhile says so", async () => {
    const cells = Object.entries({ B2: 11, B3: 22, B4: 33 }).map(([cell, value]) => ({ cell, value }));
    const model = await mockModel([
      call("read_cells", { path: "a.csv", range: "A1:B4" }),
      call("write_cells", { path: "a.csv", cells }),
      { text: "Done" },
    ]);
    const app = await openApp({ workspace: "first" });
    await app.importFiles({ "a.csv": "item,pence\ncoal,1\nmap,2\ntea,3\n" });
    await app.addModel(model.baseUrl);
    await app.send("Raise them");
    const table = app.page.getByRole("table", { name: "Changed cells of a.csv" });
    const rows = async () =>
      (await table.locator("tbody tr").allInnerTexts()).map((row) => row.match(/\w+/g)?.join(" "));
    await eventually(rows).toEqual(["B2 1 11", "B3 2 22", "B4 3 33"]);
    await app.click("Accept B2");
    await eventually(rows).toEqual(["B3 2 22", "B4 3 33"]);
    await app.click("Reject B3");
    await eventually(rows).toEqual(["B4 3 33"]);
    expect(await app.exported()).toEqual({ "a.csv": "item,pence\ncoal,11\nmap,2\ntea,3\n" });

    await app.pick({ "a.csv": "item,pence\ncoal,11\nmap,2\ntea,4\n" }, () => app.command("Import files"));
    await app.click("Replace");
    await eventually(rows).toEqual(["B4 4 33 Someone else has changed it too"]);
    await app.click("Overwrite B4");
    await table.waitFor({ state: "detached" });
    expect(await app.exported()).toEqual({ "a.csv": "item,pence\ncoal,11\nmap,2\ntea,33\n" });
  });
});
