import { describe, expect, test } from "vitest";
import { crewModel, repositoryWith, write } from "../crew/crew.ts";
import { serve } from "../hub/hub.ts";
import { lacksChromium } from "../support/chromium.ts";
import { drive } from "./drive.ts";
import { eventually, newContext, PHONE, SLOWLY } from "./page.ts";

describe.skipIf(lacksChromium())("the Agents view", SLOWLY, () => {
  test("starts a builder from the backlog, groups it, sends it a comment, and its gates open from a phone", async () => {
    const { model, asked } = await crewModel(({ phase }) => {
      if (phase === "plan")
        return write("docs/plans/1-greet-people.md", "# Greeting\n\n## Step 1: Say hello\n\nIn `a.txt`.\n");
      return phase === "implement" ? write("a.txt", "one\nhello\n") : undefined;
    });
    const { bothy, settings, read } = repositoryWith();
    settings({ builder: { model } });
    const { address, operator } = await serve({ bothy });
    const open = async (options = {}) => {
      const app = drive(await (await newContext(options)).newPage());
      await app.page.goto(`${address.split("#")[0]}#token=${operator.token}`);
      return app;
    };
    const shot = (app, name) =>
      process.env.BOTHY_TEST_SHOTS && app.page.screenshot({ path: `${process.env.BOTHY_TEST_SHOTS}/${name}.png` });
    const [app, phone] = [await open(), await open({ ...PHONE, colorScheme: "dark" })];
    await app.click("Agents");
    await app.click("Add a task");
    await app.answer("Greet people");
    await app.click("Start a builder on 1");
    await app.dialog.getByLabel("Protocol").selectOption("pir");
    await app.dialog.getByRole("button", { name: "Start a builder" }).click();
    await app.pane("plan").getByText("Gate: plan").waitFor();
    await shot(app, "list");

    await phone.click(/^Inbox/);
    await phone.page.getByRole("heading", { name: "Step 1: Say hello" }).waitFor();
    await shot(phone, "gate");
    await phone.click("Approve");
    await app.click("Group by area");
    await app.click("Group by architect");
    await app
      .pane("main")
      .getByRole("button", { name: /implement Gate: dev/ })
      .click();
    await app.click("Comment on a.txt from line 1");
    await app.dialog.getByRole("textbox").fill("Is that polite?");
    await app.dialog.getByRole("button", { name: "Send" }).click();
    await eventually(() => asked.at(-1).said).toMatch(/About a.txt:1.*> \+hello.*Is that polite/s);
    await app.see("Gate: dev");
    await shot(app, "builder");
    await app.click("Terminal");
    await eventually(app.screen).toMatch(/write_file a.txt.*Is that polite/s);
    await shot(app, "terminal");

    for (const gate of ["dev", "pr"]) {
      await phone.see(`Gate: ${gate}`);
      await phone.click("Approve");
    }
    await phone.click("Merge");
    await app.see("Merged");
    expect(read("a.txt")).toBe("one\nhello\n");
  });
});
