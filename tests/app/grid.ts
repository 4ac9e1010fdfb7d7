// Drives the grid as a person would.

import type { App } from "./drive.ts";
import { eventually } from "./page.ts";

export async function openGrid(app: App, path = "budget.xlsx") {
  const { page } = app;
  const shown = (selector: string) => page.locator(selector).filter({ visible: true });
  const [name, formula] = [shown(".formula-bar input"), shown(".formula")];
  await app.command(path);
  await name.waitFor();
  const go = async (range: string) => {
    await name.fill(range);
    await name.press("Enter");
    await eventually(() => name.inputValue()).toBe(range.replace(/.*!/, ""));
  };
  /** The middle of a cell, found from its headings. */
  const pointOf = async (cell: string) => {
    const [column, row] = await Promise.all(
      (cell.match(/[A-Z]+|\d+/g) as string[]).map((text) =>
        shown(".heading").getByText(text, { exact: true }).boundingBox(),
      ),
    );
    return [column.x + column.width / 2, row.y + row.height / 2] as const;
  };
  /** The text drawn in the given columns of each row, as the eye would read it. */
  const texts = (...cells: string[]) =>
    Promise.all(
      cells.map(async (cell) =>
        page.evaluate(
          ([x, y]) => document.elementsFromPoint(x, y).find((each) => each.matches(".cell"))?.textContent ?? "",
          await pointOf(cell),
        ),
      ),
    );
  return {
    name,
    formula,
    go,
    pointOf,
    shown,
    keys: async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    type: (text: string) => page.keyboard.type(text),
    click: async (cell: string, button: "left" | "right" = "left") =>
      page.mouse.click(...(await pointOf(cell)), { button }),
    shows: (expected: Record<string, string>) =>
      eventually(() => texts(...Object.keys(expected))).toEqual(Object.values(expected)),
    holds: async (cell: string, input: string) => {
      await go(cell);
      await eventually(() => formula.inputValue()).toBe(input);
    },
  };
}
