// Sheets that several writers edit at once. Each case runs on a workbook, and those that can on a CSV file too.

import type { Input, SheetEdit } from "../../../worker/sheets/edit/edits.ts";
import { editSheet, readSheets } from "../../../worker/sheets/sheets.ts";
import type { ViewOptions } from "../../../worker/workspace/session.ts";
import type { Workspace } from "../../../worker/workspace/workspace.ts";
import { equal, like } from "../../support/portable-checks.ts";
import { agentIn, contentsOf, save } from "../actors.ts";
import type { Contract } from "./index.ts";

export const set = (cell: string, value: Input): SheetEdit => ({ op: "set", cell, value });
const COSTS = [
  ["Item", "Cost"],
  ["Rent", 10],
  ["Food", 20],
  ["Fuel", 30],
  ["Fees", 40],
];

/** Someone who has read the sheet as it now is. With a run, an agent. */
async function reader(workspace: Workspace, path: string, run?: string, options?: ViewOptions) {
  const view = run ? (await agentIn(workspace, run, options)).view : await workspace.view();
  if (await view.stat(path)) await readSheets(view, path);
  return (...edits: SheetEdit[]) =>
    editSheet(view, path, edits, { reason: "a test" }) as Promise<Record<string, never>>;
}

async function sheet(workspace: Workspace, path: string, rows: Input[][] = COSTS) {
  const edit = async (...edits: SheetEdit[]) => (await reader(workspace, path))(...edits);
  await edit({ op: "set-rows", cell: "A1", rows });
  /** Each row's cells, with a formula before its result. */
  const lines = async () => {
    const rowsOf: string[][] = [];
    for (const [name, { value, formula }] of Object.entries(
      (await readSheets(await workspace.view(), path))[0].cells,
    )) {
      const row = Number(name.slice(1)) - 1;
      rowsOf[row] = [...(rowsOf[row] ?? []), formula ? `${formula}→${value}` : `${value}`];
    }
    return Array.from(rowsOf, (cells) => cells?.join(" ") ?? "");
  };
  const story = async (cell: string) =>
    (await workspace.why(path, cell)).map(
      ({ author, changes }) =>
        `${author.kind} ${changes[0]?.parts?.map(({ label, after }) => `${label.replace("Sheet1!", "")}=${after}`)}`,
    );
  return {
    edit,
    lines,
    story,
    path,
    as: (run?: string, options?: ViewOptions) => reader(workspace, path, run, options),
  };
}

type Case = (costs: Awaited<ReturnType<typeof sheet>>, workspace: Workspace) => Promise<void>;

const either: Record<string, Case> = {
  "stale edits to other cells land, and a formula over both is fresh": async ({ edit, as, lines }) => {
    await edit(set("B6", "=SUM(B2:B5)"));
    const agent = await as("r1");
    await edit(set("B2", 11));
    like(await agent(set("B3", 22)), { outcome: "committed" });
    equal((await lines()).slice(1), ["Rent 11", "Food 22", "Fuel 30", "Fees 40", "=SUM(B2:B5)→103"]);
  },

  "two writers who append at once get two rows": async ({ as, lines }) => {
    const [first, second] = [await as("r1"), await as("r2")];
    await first(set("A6", "Tax"), set("B6", 1), set("C6", "=B6*2"));
    like(await second(set("A6", "Tips"), set("B6", 2), set("C6", "=B6*3")), { outcome: "committed" });
    equal((await lines()).slice(5), ["Tax 1 =B6*2→2", "Tips 2 =B7*3→6"]);
  },

  "two writers who insert at one place get two rows, inside the total": async ({ edit, as, lines }) => {
    await edit(set("B6", "=SUM(B2:B5)"));
    for (const [index, writer] of [await as("r1"), await as("r2")].entries()) {
      await writer({ op: "insert", range: "3:3" }, set("B3", index + 1));
    }
    equal((await lines()).slice(1), ["Rent 10", "1", "2", "Food 20", "Fuel 30", "Fees 40", "=SUM(B2:B7)→103"]);
  },

  "what was typed in A2 lands in A3 once a row is inserted above": async ({ edit, as, lines }) => {
    const typist = await as();
    await edit({ op: "insert", range: "2:2" }, { op: "insert", range: "B:B" });
    await typist(set("A2", "=B2+B3"));
    equal((await lines()).slice(1, 3), ["", "=C3+C4→30 10"]);
  },

  "references follow an inserted row, and that is no change to them": async ({ edit, lines, story }) => {
    await edit(set("A4", 1), set("A5", 2), set("A6", "=SUM(A4:A5)"));
    await edit({ op: "insert", range: "2:2" });
    equal((await lines())[6], "=SUM(A5:A6)→3");
    equal(await story("A7"), ["person A6==SUM(A4:A5)"]);
  },

  "a pending edit and a cell's history follow a sort": async ({ edit, as, lines, story }) => {
    await edit(set("C1", "=B2"));
    const agent = await as("r1");
    await edit({ op: "sort", range: "A2:C5", by: [{ column: "B", descending: true }] });
    await agent(set("B2", 15));
    equal(await lines(), ["Item Cost =B5→15", "Fees 40", "Fuel 30", "Food 20", "Rent 15"]);
    equal(await story("B5"), ["agent B5=15", "person B2=10"]);
  },

  "a stale write to a changed cell is a conflict, given as data": async ({ edit, as, lines }, workspace) => {
    const agent = await as("r1");
    await edit(set("B2", 11), set("B5", 41));
    const { why, clashes, proposal } = await agent(set("B2", 12), set("B3", 21));
    equal([why, clashes.map(({ base, current, proposed }) => [base, current, proposed])], ["conflict", [[10, 11, 12]]]);
    equal((await lines()).slice(1, 3), ["Rent 11", "Food 20"]);
    const { digest } = await workspace.review.show(proposal);
    like(await workspace.review.approve(proposal, { digest }), { ok: false, reason: "conflict" });
    // Overwriting takes the proposal's side in that cell, and nowhere else.
    like(await workspace.review.approve(proposal, { digest, overwrite: true }), { ok: true });
    equal((await lines()).slice(1), ["Rent 12", "Food 21", "Fuel 30", "Fees 41"]);
  },

  "a cell that was deleted and made again refuses a write from before": async ({ edit, as }) => {
    const [stale, elsewhere] = [await as("r1"), await as("r2")];
    await edit(set("B2", null));
    await edit(set("B2", 10));
    like(await stale(set("B2", 5)), { why: "conflict" });
    like(await elsewhere(set("B3", 5)), { outcome: "committed" });
  },

  "a write to a deleted row, and deleting a row that was written to, are conflicts": async ({ edit, as }) => {
    const [writer, deleter] = [await as("r1"), await as("r2")];
    await edit({ op: "delete", range: "2:2" }, set("B2", 21));
    like(await writer(set("B2", 5)), { why: "conflict" });
    like(await deleter({ op: "delete", range: "3:3" }), { why: "conflict" });
  },

  "undo reverses its own cells and rows, and leaves what came after": async ({ edit, as, lines }, workspace) => {
    await edit(set("B6", "=SUM(B2:B5)"), set("C1", "=B3"));
    await (await as("r1"))({ op: "delete", range: "3:3" }, set("B2", 1));
    await edit(set("A3", "Petrol"));
    like(await workspace.undo(), { left: [] });
    equal(await lines(), ["Item Cost =B3→20", "Rent 10", "Food 20", "Petrol 30", "Fees 40", "=SUM(B2:B5)→100"]);
  },

  "an agent needs a person to remove a formula or make it a constant": async ({ edit, as, path }, workspace) => {
    await edit(set("B6", "=SUM(B2:B5)"));
    const agent = await as("r1");
    for (const change of [set("B6", null), set("B6", 5), set("B6", "=5"), { op: "delete", range: "6:6" } as const]) {
      like(await agent(change), { why: "protection" });
    }
    like(await (await agentIn(workspace)).remove(path), { why: "protection" });
    like(await agent(set("B6", "=MAX(B2:B5)")), { outcome: "committed" });
    like(await edit(set("B6", 5)), { outcome: "committed" });
  },

  "a lock on one cell leaves the others free, and what waits for it is checked on release": async (
    { edit, as, path },
    workspace,
  ) => {
    const { part } = (await workspace.why(path, "B2"))[0].changes[0].parts[0];
    const grant = await workspace.lock([{ path, part }]);
    const agent = await as("r1");
    like(await agent(set("B3", 1)), { outcome: "committed" });
    like(await agent(set("B2", 1)), { why: "lock" });
    await edit(set("B2", 11));
    await workspace.unlock(grant.lease.id);
    equal(
      (await workspace.review.list()).map(({ why }) => why),
      ["conflict"],
    );
  },

  "a proposal's cells are taken or dropped singly": async ({ edit, as, lines, path }, workspace) => {
    const { proposal } = await (await as("r1", { mode: "review" }))(set("B2", 1), set("B3", 2), set("B4", 3));
    await edit({ op: "insert", range: "2:2" });
    const shown = async () => (await workspace.review.show(proposal)).diff.files[0].parts;
    const [first, second] = await shown();
    like(await workspace.review.approve(proposal, { parts: { path, parts: [second.part] } }), { ok: true, waiting: 1 });
    await workspace.review.reject(proposal, undefined, { path, parts: [first.part] });
    equal(
      (await shown()).map(({ before, after }) => [before, after]),
      [[30, 3]],
    );
    like(await workspace.review.approve(proposal), { ok: true, waiting: 0 });
    equal((await lines()).slice(2), ["Rent 10", "Food 2", "Fuel 3", "Fees 40"]);
  },
};

const onEach = (path: string) =>
  Object.entries(either).map(([name, run]) => [
    `${path}: ${name}`,
    async (workspace: Workspace) => run(await sheet(workspace, path), workspace),
  ]);

export const cells: Contract = {
  ...Object.fromEntries([...onEach("a.xlsx"), ...onEach("a.csv")]),

  "a rewritten CSV file is merged by cells, though its rows were sorted and a column added": async (workspace) => {
    await save(workspace, { "a.csv": "id,name,cost\n1,a,5\n2,b,7\n3,c,6\n" });
    const script = await agentIn(workspace);
    await script.read("a.csv");
    await (await reader(workspace, "a.csv"))(set("B2", "first"));
    like(await script.write("a.csv", "id,tag,name,cost\n2,x,b,7\n3,y,c,6\n1,z,a,50\n"), { outcome: "committed" });
    equal(await contentsOf(workspace), { "a.csv": "id,tag,name,cost\n2,x,b,7\n3,y,c,6\n1,z,first,50\n" });
  },

  "a cell's history survives renaming its file and its sheet": async (workspace) => {
    const { edit, as } = await sheet(workspace, "a.xlsx");
    const agent = await as("r1");
    await edit({ op: "add-sheet", name: "Sums" }, set("Sums!A1", "=Sheet1!B2*2"), {
      op: "rename-sheet",
      sheet: "Sheet1",
      name: "My costs",
    });
    await agent(set("B2", 7));
    await (await workspace.view()).land([{ op: "rename", from: "a.xlsx", path: "b.xlsx" }], { reason: "" });
    equal((await readSheets(await workspace.view(), "b.xlsx"))[1].cells, {
      A1: { value: 14, formula: "='My costs'!B2*2" },
    });
    equal(
      (await workspace.why("b.xlsx", "'My costs'!B2")).map(({ author }) => author.kind),
      ["agent", "person"],
    );
  },

  "a commit of very many cells is one record, and still answers for each": async (workspace) => {
    const numbers = (offset: number) =>
      Array.from({ length: 6000 }, (_, row) => `${row},${row === 7 ? 0 : row + offset}\n`).join("");
    await save(workspace, { "a.csv": numbers(0) });
    await save(workspace, { "a.csv": numbers(0.5) });
    equal(
      (await workspace.log())[0].changes[0].parts.map(({ label }) => label),
      ["5,999 cells"],
    );
    like((await workspace.why("a.csv", "B3"))[0].changes[0].parts[0], { before: 2, after: 2.5 });
    equal(
      (await workspace.why("a.csv", "B8")).map(({ id }) => id),
      ["1"],
    );
  },
};
