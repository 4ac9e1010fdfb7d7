import { describe, expect, test } from "vitest";
import { call, edit } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { mockModel } from "../support/mock-model.ts";
import { openApp } from "./page.ts";

const environments = await preparedEnvironments("python");

const BROKEN = "    share = total // people\n    return [share] * people";
const MENDED = "    share, spare = divmod(total, people)\n    return [share + (n < spare) for n in range(people)]";

describe.skipIf(lacksChromium() || environments.isLacking)("the app in Chromium", { timeout: 300_000 }, () => {
  test("with no model and no reload, runs the sample's tests once the server has gone", async () => {
    const app = await openApp(environments.variables);
    await app.page.getByText("Ready offline").waitFor();
    await app.stopServer();
    await app.click("Run the tests");
    await app.eventually(() => app.pane("Chat").innerText()).toMatch(/The command failed[\s\S]*1 failed, 2 passed/);
  });

  test("after one visit, and with its server gone, mends the sample's test beside a person's edit", async () => {
    const app = await openApp(environments.variables);
    const { page, pane, click, editor, eventually } = app;
    await page.getByText("Ready offline").waitFor();
    await app.stopServer();
    await page.reload();

    const model = await mockModel([
      { text: "I will run the tests first.", ...call("run_command", { command: "python3 -m unittest" }) },
      call("read_file", { path: "kitty.py" }),
      async () => {
        await click("kitty.py");
        await app.append("kitty.py", "# Mine.");
        await click("Save");
        await page.getByRole("button", { name: "Save" }).waitFor({ state: "detached" });
        return edit("kitty.py", BROKEN, MENDED);
      },
      call("run_command", { command: "python3 -m unittest && echo passed > report.txt" }),
      { text: "`split` dropped the spare pennies. **All three** tests pass now." },
    ]);
    await app.chooseModel(model.baseUrl, "dummy-key");
    await app.send("Mend the failing test");
    await pane("Proposal").waitFor();
    const [failing, , , passing] = model.requests.at(-1)?.results ?? [];
    expect(failing).toMatch(/FAIL: test_no_penny_is_lost[\s\S]*Exit status 1/);
    expect(passing).toMatch(/Ran 3 tests[\s\S]*OK[\s\S]*Exit status 0/);
    expect(model.requests[0]?.headers.authorization).toBe("Bearer dummy-key");
    expect(await editor("kitty.py").innerText()).not.toContain("divmod");

    await click("Approve");
    await eventually(() => editor("kitty.py").innerText()).toMatch(/divmod[\s\S]*# Mine\./);
    await pane("Files").getByText("report.txt").waitFor();

    await app.context.setOffline(true);
    await page.reload();
    await pane("Chat").getByText("All three").waitFor();
    await app.shell("python3 -m unittest", /Ran 3 tests[\s\S]*OK/);

    await click("Who changed this file, and why");
    const step = pane("History").getByRole("listitem").filter({ hasText: "Mend the failing test" });
    expect(await step.innerText()).toContain("mock, approved");
    await step.getByRole("button", { name: "Undo" }).click();
    await eventually(() => editor("kitty.py").innerText()).toMatch(/total \/\/ people[\s\S]*# Mine\./);
    await pane("Files").getByText("report.txt").waitFor({ state: "detached" });

    await app.shell("clear; python3 kitty.py > owed.txt; grep Ben owed.txt", /Ben\s+-26\.42/);
    await click("Show all");
    await pane("History").getByText("python3 kitty.py > owed.txt").waitFor();
  });
});
