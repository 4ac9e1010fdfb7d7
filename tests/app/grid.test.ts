import { describe, expect, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { openGrid } from "./grid.ts";
import { eventually, openApp, PHONE, SLOWLY } from "./page.ts";

describe.skipIf(lacksChromium())("the grid", SLOWLY, () => {
  test("saves a messy CSV file as a workbook, and tidies that", async () => {
    const app = await openApp({ workspace: "first" });
    await app.importFiles({ "sales.csv": "Region;Price\nNorth;3,50\n;\nSouth ;1,25\nSouth;1,25\nEast;2,75\n" });
    await openGrid(app, "sales.csv");
    await app.command("Save as a workbook");
    await app.answer("sales.xlsx");
    await app.row("sales.xlsx").waitFor();
    const grid = await openGrid(app, "sales.xlsx");
    await grid.shows({ A6: "East" });
    await app.command("Delete blank rows");
    await grid.shows({ A5: "East" });
    await app.command("Trim spaces");
    await grid.holds("A3", "South");
    await app.command("Delete duplicate rows");
    await grid.shows({ A3: "South", B3: "1.25", A4: "East", A5: "" });
  });

  test("takes Excel's keys, points at cells, fills, formats and undoes", async () => {
    const app = await openApp();
    const grid = await openGrid(app);
    await grid.go("A12");
    await grid.keys("1", "Tab", "2", "Enter", "3", "Tab", "4", "Enter");
    await grid.type("=sum(");
    await grid.keys("ArrowUp", "Shift+ArrowUp", "Enter");
    await grid.holds("A14", "=SUM(A12:A13)");
    await grid.keys("Shift+ArrowRight", "ControlOrMeta+r");
    await grid.shows({ A14: "4", B14: "6" });
    await eventually(() => grid.shown(".cell-status").innerText()).toBe("Sum 10 · Average 5 · Count 2");
    await grid.keys("ControlOrMeta+ArrowUp");
    await eventually(() => grid.name.inputValue()).toBe("A12");

    await grid.type("=1+*\n");
    await app.see("not a well-formed formula");
    await eventually(() => grid.formula.inputValue()).toBe("=1+*");
    await grid.keys("Escape", "F2", "0", "Enter");
    await grid.shows({ A12: "10", A14: "13" });

    await grid.go("B12:B13");
    const corner = await grid.shown(".quarter:not(.left, .top) [data-handle=fill]").boundingBox();
    await app.page.mouse.move(corner.x + 4, corner.y + 4);
    await app.page.mouse.down();
    await app.page.mouse.move(...(await grid.pointOf("B15")), { steps: 3 });
    await app.page.mouse.up();
    await app.click("Number format");
    await app.choose("Euros, €1,234.50");
    await grid.shows({ B14: "€6.00", B15: "€8.00" });
    await grid.go("B15");
    await grid.keys("ControlOrMeta+z", "ControlOrMeta+z");
    await grid.shows({ B14: "6", B15: "" });
    await grid.keys("ControlOrMeta+y");
    await grid.shows({ B15: "8" });
    await grid.keys("ControlOrMeta+Alt+y");
    await app.see("Fill Forecast!B12:B15");
  });

  test("copies and pastes with other programs as text, and within a workbook as formulas", async () => {
    const app = await openApp({ permissions: ["clipboard-read", "clipboard-write"] });
    const grid = await openGrid(app);
    const clipboard = () => app.page.evaluate(() => navigator.clipboard.readText());
    await app.page.evaluate(() => navigator.clipboard.writeText('0010\t"two\nlines"\r\n1,250.5\t\'=1+1\r\n'));
    await grid.go("A12");
    await grid.keys("ControlOrMeta+v");
    await grid.shows({ A12: "0010", B12: "two\nlines", B13: "=1+1" });
    await grid.keys("ControlOrMeta+c");
    await eventually(clipboard).toMatch(/^0010\t"two\nlines"\n1,250.50?\t'=1\+1$/);
    await grid.go("D4");
    await grid.keys("ControlOrMeta+c");
    await eventually(clipboard).toBe("£12.50");
    await grid.go("D5:D7");
    await grid.keys("ControlOrMeta+v");
    await grid.holds("D7", "=B7*C7");
    await grid.go("D8");
    await grid.keys("ControlOrMeta+x");
    await eventually(clipboard).toBe("£210.49");
    await grid.go("C9");
    await grid.keys("ControlOrMeta+v");
    await grid.holds("D10", "=ROUNDUP(C9*(1+Trip!B4)/Trip!B2,2)");
  });

  test("sorts, filters without touching hidden rows, and replaces, in a CSV file that stays as it was written", async () => {
    const app = await openApp({ workspace: "first" });
    await app.importFiles({ "a.csv": "Name;Cost\r\nfig;3,5\r\napple;1,25\r\npear;2\r\nfir;9\r\n" });
    const grid = await openGrid(app, "a.csv");
    await grid.click("B3", "right");
    await app.choose("Sort descending");
    await grid.shows({ A1: "Name", A2: "fir", A3: "fig", A5: "apple" });
    await grid.click("A2", "right");
    await app.choose("Filter this column");
    await app.dialog.getByLabel("fig").uncheck();
    await app.click("Apply");
    await grid.shown(".heading.after-hidden").waitFor();
    await grid.go("B2:B4");
    await grid.keys("Delete");
    await app.click("Clear filters");
    await grid.shows({ B2: "", B3: "3,5", B4: "" });
    await grid.keys("ControlOrMeta+f");
    await app.editor("Find").fill("fi");
    await app.see(/[12] of 2/);
    await app.editor("Replace with").fill("bu");
    await app.click("Replace all");
    await grid.shows({ A2: "bur" });
    const [download] = await Promise.all([
      app.page.waitForEvent("download"),
      app
        .pane("Editor")
        .getByRole("button", { name: "More actions" })
        .click()
        .then(() => app.choose("Export")),
    ]);
    expect((await (await download.createReadStream()).toArray()).join("")).toBe(
      "Name;Cost\r\nbur;\r\nbug;3,5\r\npear;\r\napple;1,25\r\n",
    );
  });

  test("makes a workbook, adds and renames sheets, and reaches the last of 100,000 rows", async () => {
    const app = await openApp({ workspace: "first" });
    await app.command("New workbook");
    await app.answer("new.xlsx");
    await app.dialog.waitFor({ state: "detached" });
    const grid = await openGrid(app, "new.xlsx");
    await grid.go("A1");
    await grid.type("7\n");
    await app.click("Add a sheet");
    await app.answer("Two");
    await eventually(() => grid.shown(".sheet-tab.current").innerText()).toBe("Two");
    await grid.go("A1:A100000");
    await grid.type("=Sheet1!$A$1*ROW()");
    await grid.keys("ControlOrMeta+Enter");
    await grid.shows({ A2: "14" });
    await grid.keys("ControlOrMeta+End");
    await grid.shows({ A100000: "700000" });
    expect(await grid.shown(".cell-row").count()).toBeLessThan(100);
    await app.button("Sheet1").dblclick();
    await app.answer("My rates");
    await app.dialog.waitFor({ state: "detached" });
    await grid.holds("Two!A3", "='My rates'!$A$1*ROW()");
  });

  test("on a phone, a tap selects and a second one edits; the assistant's proposal is taken cell by cell", async () => {
    const app = await openApp(PHONE);
    await app.command("Chat");
    await app.send("fill column Total in budget.xlsx");
    await app.see("Done: set 3 cells");
    const grid = await openGrid(app);
    await app.click("Next change");
    await eventually(() => grid.name.inputValue()).toBe("D5");
    await app.click("Accept this cell");
    await app.see("2 changes proposed");
    await app.click("Next change");
    await app.click("Reject this cell");
    await app.see("1 change proposed");
    await app.click("Accept");
    await grid.shows({ D5: "£12.99", D6: "", D7: "£42.60" });
    for (const _ of [1, 2]) await app.page.touchscreen.tap(...(await grid.pointOf("C5")));
    await grid.shown(".cell-field.typing").waitFor();
    await grid.keys("Home", "1", "Enter");
    await grid.shows({ D5: "£112.99" });
  });
});
