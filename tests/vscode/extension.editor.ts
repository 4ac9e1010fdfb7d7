import { describe, expect, test } from "vitest";
import { HubClient } from "../../worker/sync/client.ts";
import { crewModel, eventually, repositoryWith, write } from "../crew/crew.ts";
import { lacksChromium } from "../support/chromium.ts";
import { listen } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { openEditor } from "./editor.ts";

const PLAN = "docs/plans/greet-people.md";
const ROWS = Array.from({ length: 30 }, (_, index) => `row ${index + 1}\n`).join("");
const TWO_HUNKS = ROWS.replace("row 5\n", "five\n").replace("row 25\n", "twenty-five\n");

describe.skipIf(lacksChromium() || lacks(findProgram("code-server"), "code-server"))(
  "the extension, in code-server",
  () => {
    test("spawns, regroups, opens a terminal, comments on a plan, approves it, shows the diff and obeys a controller", async () => {
      const { model, asked } = await crewModel(({ phase }) => {
        if (phase === "plan") return write(PLAN, "# Greeting\n\n## Step 1: Say hello\n\nIn a.txt.\n");
        return phase === "implement"
          ? { calls: [...write("a.txt", "one\nhello\n").calls, ...write("b.txt", TWO_HUNKS).calls] }
          : undefined;
      });
      const hooked: string[] = [];
      const { url } = await listen((request, response) => void response.end(String(hooked.push(request.url))));
      const repository = repositoryWith({ "b.txt": ROWS });
      const { put, read, home, folder, start, crash, hub, builder } = repository;
      put(
        "settings.json",
        JSON.stringify({
          crew: { builder: { model } },
          hooks: [{ on: "builder-active", open: `${url}/seen/{builder}` }],
        }),
        home,
      );
      const { page, view, command, answer, choose, shoot } = await openEditor(repository);
      const see = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();
      const row = (name: string, text: string | RegExp) =>
        view(name).getByRole("treeitem").filter({ hasText: text }).first();

      await page.getByRole("tab", { name: "Bothy" }).click();
      await page.getByRole("button", { name: "Start the Hub" }).click();
      await row("Workspace", "main").waitFor();
      await start();
      for (const key of ["ControlOrMeta+k", "b", "s"]) await page.keyboard.press(key);
      await answer("Spawn a builder", "Greet people");
      await choose("You approve the plan");
      await row("Agents", "main · gate plan").waitFor();
      await page.getByRole("button", { name: /1 waiting on you/ }).waitFor();
      for (const by of ["Area", "Architect"]) {
        await view("Agents").hover();
        await view("Agents")
          .getByRole("button", { name: `Group by ${by}` })
          .click();
      }
      await row("Agents", "plan · gate plan").click();
      await eventually(() => page.locator(".xterm-rows").allInnerTexts().then(String)).toContain(`write_file ${PLAN}`);
      // The editor opened it: code-server forwards a local port and keeps no path, where the hub would have sent one.
      await eventually(() => hooked).toContain("/");
      await page.bringToFront();

      const { worktree } = await builder("greet-people");
      await row("Waiting", "greet-people").click();
      const preview = page.frameLocator("iframe.webview").frameLocator("#active-frame");
      await preview.getByRole("button", { name: "Comment on “In a.txt.”" }).click();
      await preview.getByRole("textbox").fill("Be polite");
      await preview.getByRole("textbox").press("Enter");
      await eventually(() => read(PLAN, worktree)).toMatch(/In a.txt.\n<!-- REVIEW\(@.+\): Be polite -->\n$/);
      await shoot("preview");
      // A preview takes the focus as it loads and once it has saved, which would close the palette.
      await preview.locator(".add-comment:focus").waitFor();
      await command("View: Split Editor Right");
      const beside = page.locator("iframe.webview").nth(1).contentFrame().frameLocator("#active-frame");
      await beside.getByText("Be polite").waitFor();
      await page.locator(".sidebar .composite.title h2").click();
      await command("View: Reopen Editor With Text Editor");
      const thread = page.locator(".review-widget");
      await thread.getByText("Be polite").waitFor();
      await thread.getByRole("button", { name: /Reply/ }).click();
      await page.keyboard.insertText("And brief");
      await thread.locator(".monaco-button", { hasText: "Comment" }).filter({ visible: true }).click();
      await eventually(() => read(PLAN, worktree)).toMatch(/Be polite -->\n<!-- REVIEW\(@.+\): And brief -->\n$/);
      await preview.getByText("And brief").waitFor();
      await shoot("threads");

      await command("Bothy: Approve");
      await choose("greet-people");
      await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
      await row("Waiting", "gate dev").click();
      await see("a.txt (greet-people, 1 of 3)");
      await page.locator(".monaco-diff-editor").getByText("hello").first().waitFor();
      await shoot("diff");
      await command("Bothy: Forward This Hunk to a Builder");
      await answer("Tell greet-people", "Louder");
      await eventually(() => asked.at(-1).said).toMatch(/About a.txt:1.*> \+hello.*Louder/s);

      await page.locator(".monaco-diff-editor").getByText("hello").first().click();
      for (const [key, place] of [
        ["Alt+PageDown", "Ln 5,"],
        ["Alt+PageDown", "Ln 25,"],
        ["Alt+Home", "Ln 5,"],
        ["Control+Alt+Home", "Ln 2,"],
        ["Control+Alt+PageDown", "Ln 5,"],
      ]) {
        await page.keyboard.press(key);
        await see(place);
      }

      const relay = (verb: string) =>
        new HubClient(hub()).call("POST /api/command", { verb, workspace: folder, id: verb });
      await relay("first-file");
      await see("a.txt (greet-people, 1 of 3)");
      for (const _ of [1, 2]) await relay("next-file");
      await see("b.txt (greet-people, 2 of 3)");
      await crash();
      await see("No hub is running");
      await start();
      await row("Waiting", "gate dev").waitFor();
      await eventually(() => relay("cycle-grouping").catch(() => undefined)).toBeDefined();
      await row("Agents", "main · gate dev").waitFor();
      await see("b.txt (greet-people, 2 of 3)");

      await command("Bothy: Run a Task");
      await answer("Run a task", 'replace "one" with "uno"');
      await row("Waiting", "uno").click();
      await page.locator(".monaco-diff-editor").getByText("uno").first().waitFor();
      await row("Waiting", "uno").hover();
      await row("Waiting", "uno").getByRole("button", { name: "Approve" }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Accept" }).click();
      await eventually(() => read("a.txt")).toBe("uno\n");
      await new HubClient(hub()).call("POST /api/command", { verb: "open-file", args: ["a.txt"] });
      await page.getByRole("tab", { name: /^a.txt(, preview|$)/ }).waitFor();
      await command("Bothy: Why This Line?");
      await page.locator(".quick-input-widget").getByText("approved by").waitFor();
      await page.keyboard.press("Escape");
      await command("Bothy: Undo a Run");
      await choose("uno");
      await eventually(() => read("a.txt")).toBe("one\n");
    });

    test("is off in a folder that is not trusted", async () => {
      const { page } = await openEditor(repositoryWith(), { isTrusted: false });
      await page.getByRole("button", { name: /Restricted Mode/ }).waitFor();
      await page.keyboard.press("F1");
      await page.locator(".quick-input-widget input").fill(">Bothy: Spawn");
      await page.locator(".quick-input-widget .monaco-list-row").first().waitFor();
      expect(await page.getByText("Spawn a Builder").count()).toBe(0);
    });
  },
);
