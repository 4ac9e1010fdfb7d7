import { describe, expect, test } from "vitest";
import { call } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { mockModel } from "../support/mock-model.ts";
import { openGrid } from "./grid.ts";
import { eventually, openApp, SLOWLY } from "./page.ts";

const path = "budget.xlsx";
const write = (cells: Record<string, string>) =>
  call("write_cells", {
    path,
    cells: Object.entries(cells).map(([cell, value]) => ({ cell, value })),
    evidence: "Follows D2:D4",
  });

describe.skipIf(lacksChromium())("two tabs and an agent in one budget", SLOWLY, () => {
  test("both keep their typing, the agent's cells land around them, and its stale write waits and is checked again", async () => {
    const first = await openApp();
    const second = await first.openTab();
    const [ann, bob] = [await openGrid(first), await openGrid(second)];
    const model = await mockModel([
      call("read_cells", { path, range: "A1:E10" }),
      write({ D5: "=B5*C5", D6: "=B6*C6" }),
      async () => {
        await bob.keys("Enter");
        await ann.shows({ D7: "£40.00" });
        return write({ D7: "=B7*C7" });
      },
      { text: "One total waits for you." },
    ]);
    await first.addModel(model.baseUrl);
    await first.click(/^Mode: /);
    await first.choose("Apply at once");

    await bob.go("D7");
    await bob.type("40");
    await eventually(() => ann.shown(".held").allTextContents()).toEqual(["Your other tab"]);
    await first.send("@agent update the forecast totals");
    await ann.go("E5");
    await ann.type("Ben and Ail");
    await first.see("One total waits for you.");
    expect(model.requests.at(-1)?.result).toContain('"cell":"Forecast!D7"');
    await ann.type("sa\n");
    for (const grid of [ann, bob])
      await grid.shows({ D5: "£12.99", D6: "£11.00", E5: "Ben and Ailsa", D7: "40=B7*C7", D8: "£207.89" });
    await bob.go("D5");
    await eventually(() => bob.shown(".cell-status").innerText()).toMatch(
      /^mock · .*update the forecast totals · Follows D2:D4/,
    );
    await eventually(() => bob.shown(".recent.agent").count()).toBe(2);

    // The cell changes again after the proposal was shown, and before the first tab has drawn that.
    await first.page.evaluate(() => {
      const post = MessagePort.prototype.postMessage;
      MessagePort.prototype.postMessage = function (...values) {
        const release = () => post.apply(this, values);
        if (values[0]?.path?.[1] !== "approve") return release();
        MessagePort.prototype.postMessage = post;
        Object.assign(globalThis, { release });
      };
    });
    await first.click("Accept and overwrite");
    await bob.go("D7");
    await bob.type("41\n");
    await ann.shows({ D7: "41=B7*C7" });
    await first.page.evaluate(() => globalThis.release());
    await first.see("It was not accepted");
    await bob.holds("D7", "41");
    await first.click("Accept and overwrite");
    for (const grid of [ann, bob]) await grid.shows({ D7: "£42.60", D8: "£210.49" });
  });

  test("typing follows its cell and its references when the other tab inserts a row, and loses nothing to a clash", async () => {
    const first = await openApp();
    const second = await first.openTab();
    const [ann, bob] = [await openGrid(first), await openGrid(second)];
    await ann.go("D5");
    await ann.type("=B5*$C$5");
    await bob.click("A2", "right");
    await second.choose("Insert rows above");
    await eventually(() => ann.formula.inputValue()).toBe("=B6*$C$6");
    await ann.type("*2\n");
    await bob.shows({ A6: "Map", D6: "£25.98" });

    await ann.go("E3");
    await ann.type("Ann");
    await bob.go("E3");
    await second.see("Your other tab is editing this cell.");
    await bob.type("Bob\n");
    await ann.shown(".cell").getByText("Bob", { exact: true }).waitFor();
    await ann.type("a\n");
    await bob.shows({ E3: "BobAnna" });
    await second.click("Reject");
    await ann.shows({ E3: "Bob" });
  });

  test("a comment is added, edited and deleted inline, and a composer survives the other tab's change", async () => {
    const first = await openApp();
    const second = await first.openTab();
    for (const app of [first, second]) await app.command("plan.md");
    const thread = (app) => app.page.locator(".block", { hasText: "We carry" }).locator(".comment p").allTextContents();
    await first.click(/^Comment on “We carry/);
    await first.page.keyboard.type("Ends --> here");
    await first.page.keyboard.press("Shift+Enter");
    await second.click("Delete the comment by Chen");
    await first.page.getByText("stepping stones").waitFor({ state: "detached" });
    await first.page.keyboard.type("<b>and</b>\n");
    await eventually(() => thread(second)).toEqual([expect.stringMatching(/^Two bags/), "Ends --> here\n<b>and</b>"]);
    await eventually(() => first.page.evaluate(() => document.activeElement?.ariaLabel)).toMatch(
      /^Comment on “We carry/,
    );

    for (const app of [first, second]) await app.click("Edit the comment by Ben");
    await second.editor("Comment").fill("Three bags");
    await second.page.keyboard.press("Enter");
    await eventually(() => thread(first)).toContain("Three bags");
    await first.editor("Comment").fill("One bag");
    await first.page.keyboard.press("Enter");
    await first.see("moved or changed");
    expect(await first.editor("Comment").inputValue()).toBe("One bag");
    await first.page.keyboard.press("Escape");
    await first.click("Edit");
    await eventually(() => first.textOf("plan.md")).toContain(
      "<!-- REVIEW(@Ben): Three bags -->\n<!-- REVIEW(@You): Ends --&#62; here&#10;<b>and</b> -->",
    );
  });
});
