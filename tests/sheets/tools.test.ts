import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exported } from "../../worker/sheets/export.ts";
import { shownText } from "../../worker/sheets/find.ts";
import { editSheet } from "../../worker/sheets/sheets.ts";
import { agentIn, call } from "../agent/agent.ts";
import { bookOf, cells, open, saved, set } from "./book.ts";

const path = "a.xlsx";
const read = (range: string) => call("read_cells", { path, range });
const write = (cell: string, value: unknown) => call("write_cells", { path, cells: [{ cell, value }] });

async function withCosts() {
  const agent = await agentIn({
    [path]: saved(
      bookOf([
        ["Item", "Cost"],
        ["a", 1],
        ["b", 2],
        ["Total", "=SUM(B2:B3)"],
      ]),
    ),
  });
  /** A person edits the sheet just before the model's next call. */
  const after = (edits: Parameters<typeof editSheet>[2], turn: ReturnType<typeof call>) => async () => {
    await editSheet(await agent.workspace.view(), path, edits, { reason: "Typed" });
    return turn;
  };
  return { ...agent, after, cells: () => cells(open(readFileSync(join(agent.folder, path)))) };
}

test("a conflict comes back as data, even after a read of other cells", async () => {
  const { run, after, cells, workspace } = await withCosts();
  const { results } = await run([
    read("A1:B4"),
    after([set("B2", 5)], read("A3:B4")),
    write("B2", 9),
    read("B2"),
    write("B2", 6),
  ]);
  expect(results[1]).toBe('Sheet Sheet1\nA3: "b" | B3: 2\nA4: "Total" | B4: =SUM(B2:B3) → 7');
  expect(JSON.parse(results[2].split("\n")[1]).conflicts).toMatchObject([
    { cell: "Sheet1!B2", read: 1, now: 5, yours: 9 },
  ]);
  expect([cells().B4.value, await workspace.review.list()]).toEqual([8, []]);
});

test("a write is addressed as the sheet was last read, and the model is told where it landed", async () => {
  const { run, after, cells } = await withCosts();
  const { results } = await run([
    read("A1:B4"),
    after([{ op: "insert", range: "2:2" }], write("B3", 20)),
    read("A1"),
    write("B3", 10),
  ]);
  expect(results[1]).toMatch(/Sheet1!B3 is now Sheet1!B4/);
  expect(cells()).toMatchObject({ B3: { value: 10 }, B4: { value: 20 }, B5: { value: 30 } });
});

test("a write with no read lands around what a person has typed since the run began", async () => {
  const { run, after, cells } = await withCosts();
  const { results } = await run([after([set("B2", 5)], write("B3", 7)), write("B2", 0)]);
  expect(results[1]).toMatch(/^Refused/);
  expect(cells().B4.value).toBe(12);
});

test("a run in review makes a workbook, and sees its own cells before anyone else does", async () => {
  const { run, workspace, folder } = await agentIn();
  const act = (action: string, range: string, rest = {}) => call("edit_sheet", { path, action, range, ...rest });
  const rows = [
    ["A1", "n"],
    ["A2", 3],
    ["A3", "1"],
    ["B2", "=A2*2"],
  ].map(([cell, value]) => ({ cell, value }));
  const { results } = await run(
    [
      call("write_cells", { path, cells: rows, evidence: "The order form" }),
      ...[
        act("fill", "B2:B3"),
        act("sort", "A2:B3", { by: [{ column: "A" }] }),
        act("format", "B:B", { style: { format: "0.00" } }),
      ],
      ...[
        act("rename-sheet", "Sheet1", { to: "Sums" }),
        call("describe_sheet", { path }),
        call("find_cells", { path, text: "*2" }),
      ],
    ],
    { mode: "review" },
  );
  expect(results[5]).toContain("B: 2 number (2.00 to 6.00); 2 like B2 =A2*2");
  expect(results[6]).toBe("Sums!B2: =A2*2 → 2\nSums!B3: =A3*2 → 6");
  expect(() => readFileSync(join(folder, path))).toThrow();
  expect((await workspace.review.approve("r1")).ok).toBe(true);
  expect((await workspace.why(path, "Sums!A3"))[0].changes[0].parts).toMatchObject([
    { after: 3, evidence: "The order form" },
  ]);
});

test("a CSV file becomes a workbook, which replaces no other file", async () => {
  const agent = await agentIn({ "a.csv": "Code;Price\n007;1.234,75\n", "taken.xlsx": "mine" });
  await agent.run(
    ["taken.xlsx", path].map((to) => call("export_sheet", { path: "a.csv", to })).concat({ text: "Done" }),
  );
  expect(agent.read("taken.xlsx")).toBe("mine");
  const made = cells(open(readFileSync(join(agent.folder, path))));
  expect(made).toMatchObject({ A2: { value: "007" }, B2: { value: 1234.75 } });
});

test("a workbook shows the decimals that its CSV file did", () => {
  const made = open(
    exported(open("Price\n3,50\n2,25\n(4,0)\n10\n1.200,50\n".replaceAll("\n", ";x\n"), "a.csv"), 0, path),
  );
  const shown = [1, 2, 3, 4, 5].map((row) => shownText(made, made.sheets[0], row, 0));
  expect([shown, cells(made).A2.value]).toEqual([["3.50", "2.25", "-4.0", "10", "1,200.50"], 3.5]);
});
