import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appSheets } from "../../worker/app/sheets.ts";
import { editSheet } from "../../worker/sheets/sheets.ts";
import { agentIn } from "../agent/agent.ts";
import { bookOf, cells, open, saved, set } from "./book.ts";

const path = "a.xlsx";

test("a formula that is overtaken while rows move is proposed with the rows that its author saw", async () => {
  const { workspace, folder } = await agentIn({ [path]: saved(bookOf([[1], [2], [0]])) });
  const sheets = appSheets(workspace);
  const began = { version: (await sheets.open(path)).at.version, cell: "A3" };
  const theirs = [{ op: "insert", range: "1:1" } as const, set("A1", 10), set("A4", 7)];
  await editSheet(await workspace.view(), path, theirs, { reason: "Typed" });

  const { at } = await sheets.open(path);
  expect(await sheets.type(at, "A4", "=A1+A2", began, "Typed")).toMatchObject({ outcome: "proposed" });
  const stored = () => cells(open(readFileSync(join(folder, path))));
  expect(stored().A4.value).toBe(7);
  const [{ id }] = await workspace.review.list();
  const { digest } = await workspace.review.show(id);
  expect(await workspace.review.approve(id, { digest, overwrite: true })).toMatchObject({ ok: true });
  expect(stored().A4).toMatchObject({ formula: "=A1+A2", value: 11 });
});
