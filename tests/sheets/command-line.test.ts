import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { editSheet } from "../../worker/sheets/sheets.ts";
import { bothyIn } from "../support/bothy.ts";
import { bookOf, edited, open, saved, set } from "./book.ts";

const COSTS = [
  ["Item", "Count", "Price", "Total"],
  ["a", 2, 3, "=B2*C2"],
  ["b", 4, 5],
  ["c", 1, 7],
  ["Total", null, null, "=SUM(D2:D4)"],
];

function withCosts() {
  const bothy = bothyIn({ "costs.xlsx": saved(bookOf(COSTS)) });
  const json = async (...words: string[]) => JSON.parse((await bothy.run([...words, "--json"])).stdout);
  return {
    ...bothy,
    json,
    path: join(bothy.folder, "costs.xlsx"),
    cells: async () => (await json("sheet", "show", "costs.xlsx")).sheets[0].cells,
  };
}

test("a cell is set, shown, explained and undone", async () => {
  const { run, json, cells } = withCosts();
  expect((await run(["sheet", "set", "costs.xlsx", "Sheet1!B2", "-10", "--reason", "A refund"])).status).toBe(0);
  expect((await cells()).D5).toEqual({ value: -30, formula: "=SUM(D2:D4)" });
  expect((await run(["sheet", "show", "costs.xlsx"])).stdout).toMatch(/2 {2}a +-10 +3 +-30\n/);
  expect((await run(["why", "costs.xlsx", "b2"])).stdout).toMatch(/A refund.*Sheet1!B2: 2 → -10/s);
  expect(await json("why", "costs.xlsx", "C2")).toEqual([]);
  await run(["undo", "1"]);
  expect((await cells()).D5.value).toBe(6);
});

test("a messy CSV file becomes a tidy workbook with a summary", async () => {
  const lines = [
    "Sales;;",
    "",
    "Region;Code;Price",
    "North;007;3,50",
    " ; ;",
    "South ;1;1.234,75",
    "",
    "South;1;1.234,75",
    "North;7;3,50",
  ];
  const { run } = bothyIn({ "sales.csv": lines.join("\r\n") });
  const sheet = async (command: string, ...words: string[]) => {
    const { status, stdout, stderr } = await run(["sheet", command, "sales.xlsx", ...words]);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  await run(["sheet", "export", "sales.csv", "sales.xlsx"]);
  await sheet("edit", "add-sheet", "Summary");
  await sheet("set", "Summary!A1", "=SUM(Sheet1!C4:C9)");
  await sheet("edit", "delete", "1:1");
  for (const action of ["delete-blank", "trim", "delete-duplicates"]) await sheet("edit", action, "Sheet1");
  await sheet("edit", "sort", "A2:C4", "--by", "C:desc");
  await sheet("edit", "format", "C:C", "--format", "0.00");
  expect((await sheet("show", "--sheet", "Sheet1")).trim().split(/\s+/).slice(4).join(" ")).toBe(
    "1 Region Code Price 2 South 1 1234.75 3 North 007 3.50 4 North 7 3.50",
  );
  const { A1 } = JSON.parse(await sheet("show", "--json")).sheets[1].cells;
  expect(A1).toEqual({ value: 1241.75, formula: "=SUM(Sheet1!C2:C4)" });
});

test("bad input is refused, and the file is left as it was", async () => {
  const { run, path } = withCosts();
  const before = readFileSync(path);
  const refusals = [
    ["B0", "1", /not a cell/],
    ["Nope!A1", "1", /sheets are: Sheet1/],
    ["A1", "=1+", /well-formed/],
    ["A1", "3/4/2024", /day first/],
  ] as const;
  for (const [cell, value, message] of refusals) {
    expect(await run(["sheet", "set", "costs.xlsx", cell, value])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  }
  expect((await run(["sheet", "edit", "costs.xlsx", "delete", "2:2", "--to", "3"])).stderr).toContain('takes no "to"');
  expect(readFileSync(path)).toEqual(before);
});

test("an undo that names nothing takes back the last edit of a sheet", async () => {
  const { run, folder } = bothyIn({ "a.csv": "a,b\n1,2\n" });
  for (const cell of ["A2", "B2"]) await run(["sheet", "set", "a.csv", cell, "5"]);
  await run(["undo"]);
  expect(readFileSync(join(folder, "a.csv"), "utf8")).toBe("a,b\n5,2\n");
});

test("the keyless assistant fills a column and audits a sheet", async () => {
  const { run, json, cells } = withCosts();
  expect((await run(["run", "fill column Total", "--yes"])).status).toBe(0);
  expect(await cells()).toMatchObject({ D4: { value: 7, formula: "=B4*C4" }, D5: { value: 33 } });
  expect((await json("why", "costs.xlsx", "D3"))[0]).toMatchObject({
    author: { kind: "agent" },
    changes: [{ parts: [{ evidence: "Follows the formula in D2" }] }],
  });
  await run(["run", "fill column E in costs.xlsx with =D2*1.175", "--yes"]);
  for (const [cell, value] of [
    ["D3", "21"],
    ["C4", "'7"],
    ["E3", "=D3/0"],
  ])
    await run(["sheet", "set", "costs.xlsx", cell, value]);
  const { stdout } = await run(["run", "audit costs.xlsx"]);
  const found = ["E2 (hard-coded): 1.175", "D3 (hard-coded)", "E3 (error)", "E3 (broken-pattern)", "C4 (text-number)"];
  expect(stdout.match(/Sheet1![A-Z]\d \(.*?\)(: 1.175)?/g)).toEqual(found.map((each) => `Sheet1!${each}`));
});

test("when another program saves an older copy, the person is asked, and both edits can survive", async () => {
  const { run, json, cells, path } = withCosts();
  const opened = open(readFileSync(path));
  await run(["run", "fill column D", "--yes"]);
  writeFileSync(path, saved(edited(opened, set("B3", 40))));
  expect((await run(["sheet", "show", "costs.xlsx"])).stderr).toMatch(
    /older copy, without the changes to Sheet1!D3, Sheet1!D4/,
  );
  const [{ id }] = await json("review", "list");
  expect((await run(["review", "approve", id])).status).toBe(0);
  expect(await cells()).toMatchObject({ B3: { value: 40 }, D3: { value: 200 }, D5: { value: 213 } });

  // A save of the file as it now is takes nothing away.
  writeFileSync(path, saved(edited(open(readFileSync(path)), set("A2", "z"))));
  expect(await json("review", "list")).toEqual([]);
  expect((await json("why", "costs.xlsx", "A2"))[0].author.kind).toBe("outside");
});

test("a deleted row that an older copy brings back is noticed too", async () => {
  const { run, folder, home } = bothyIn({ "a.csv": "id,n\n1,10\n2,20\n3,30\n" });
  const workspace = await openWorkspace(folder, { home });
  await editSheet(await workspace.view(), "a.csv", [{ op: "delete", range: "3:3" }], { reason: "A repeat" });
  writeFileSync(join(folder, "a.csv"), "id,n\n1,10\n2,20\n3,33\n");
  const [{ id }] = await workspace.review.list();
  await workspace.close();
  await run(["review", "approve", id]);
  expect(readFileSync(join(folder, "a.csv"), "utf8")).toBe("id,n\n1,10\n3,33\n");
});

test("a CSV file becomes a workbook, and its options settle what is ambiguous", async () => {
  const { run } = bothyIn({ "a.csv": "day;n\n03/04/2024;1,5\n" });
  expect((await run(["sheet", "show", "a.csv"])).stderr).toMatch(/--dates dmy/);
  await run(["sheet", "export", "a.csv", "a.xlsx", "--dates", "dmy"]);
  const { cells } = JSON.parse((await run(["sheet", "show", "a.xlsx", "--json"])).stdout).sheets[0];
  expect([cells.A2, cells.B2]).toEqual([{ value: 45385 }, { value: 1.5 }]);
});
