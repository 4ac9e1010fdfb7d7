// A script rewrites a file while a person edits a cell, which must stay with its own row and column.

import { expect, test } from "vitest";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import { alignedLayout } from "../../worker/sheets/merge/align.ts";
import { firstLayout } from "../../worker/sheets/merge/layout.ts";
import { merge } from "../../worker/sheets/merge/merge.ts";
import { open, saved, set } from "./book.ts";

const csv = (rows: string) => `${rows.replaceAll(" ", "\n")}\n`;

function merged(before: string, cell: string, rewritten: string) {
  const [old, document] = [open(csv(before), "a.csv"), open(csv(rewritten), "a.csv")];
  const base = { document: old, identities: firstLayout(old) };
  const script = { document, identities: alignedLayout(base, document) };
  const { version, clashes } = merge(base, script, applyEdits(base, [set(cell, "MINE")]));
  return clashes.length > 0 ? "clash" : new TextDecoder().decode(saved(version.document));
}

const NUMBERED = "n,name,state,note 1,ann,open, 2,bob,open, 3,cy,open, 4,di,open,";

test.each([
  [
    "drops a row and numbers the rest again",
    NUMBERED,
    "D4",
    "n,name,state,note 1,bob,open, 2,cy,open, 3,di,open,",
    "n,name,state,note 1,bob,open, 2,cy,open,MINE 3,di,open,",
  ],
  [
    "sorts the rows and ranks them again",
    NUMBERED,
    "D2",
    "n,name,state,note 1,di,open, 2,cy,open, 3,bob,open, 4,ann,open,",
    "n,name,state,note 1,di,open, 2,cy,open, 3,bob,open, 4,ann,open,MINE",
  ],
  [
    "sorts the rows and changes most of each",
    "sku,a,b,c,note x,1,2,3, y,4,5,6, z,7,8,9,k",
    "E2",
    "sku,a,b,c,note z,70,80,90,k y,40,50,60, x,10,20,30,",
    "sku,a,b,c,note z,70,80,90,k y,40,50,60, x,10,20,30,MINE",
  ],
  [
    "puts names in capitals and sorts them",
    "name,cost,note a,1, b,2, c,3,",
    "C2",
    "name,cost,note C,30, B,20, A,10,",
    "name,cost,note C,30, B,20, A,10,MINE",
  ],
  [
    "adds an index column with no heading",
    "name,state,owner ann,open,open bob,shut,al cy,open,jo",
    "C2",
    ",name,state,owner 0,ann,open,open 1,bob,shut,al 2,cy,open,jo",
    ",name,state,owner 0,ann,open,MINE 1,bob,shut,al 2,cy,open,jo",
  ],
  [
    "changes a column to the values of other rows",
    "id,cost,note 1,5, 2,6, 3,7,k",
    "C2",
    "id,cost,note 1,6, 2,7, 3,8,k",
    "id,cost,note 1,6,MINE 2,7, 3,8,k",
  ],
])("an edit stays with its cell when a script %s", (_, before, cell, rewritten, expected) => {
  expect(merged(before, cell, rewritten)).toBe(csv(expected));
});

test("an edit to a row that a script dropped is a clash, though its number was given to the next", () => {
  expect(merged(NUMBERED, "D3", "n,name,state,note 1,ann,open, 2,cy,open, 3,di,open,")).toBe("clash");
});
