// Sheets as the ledger sees them: files whose parts are cells.

import { BothyError } from "../errors.ts";
import type { Format } from "../workspace/format.ts";
import { cellCount } from "./address.ts";
import { applyEdits } from "./edit/apply.ts";
import type { SheetEdit } from "./edit/edits.ts";
import { alignedLayout } from "./merge/align.ts";
import { deltaOf } from "./merge/delta.ts";
import { changesOf, inputAt, LAYOUT_PART, labelAt } from "./merge/describe.ts";
import { firstLayout, partAt, placeOfPart, type SheetLayout, type SheetVersion } from "./merge/layout.ts";
import { merge, pick } from "./merge/merge.ts";
import { openWorkbook } from "./open.ts";
import { rangeOf } from "./workbook.ts";

const emptied = ({ document, identities }: SheetVersion): SheetVersion => ({
  document: { ...document, sheets: [] },
  identities: { ...identities, sheets: [] },
});

export const sheetFormat: Format<SheetVersion> = {
  open: openWorkbook,
  save: (book) => book.file.save(book),
  identify: (document, known) => (known ? alignedLayout(known, document) : firstLayout(document)),
  changes: (before, after) =>
    changesOf(deltaOf(before ?? emptied(after as SheetVersion), after ?? emptied(before as SheetVersion))),
  merge: (base, ours, theirs) => {
    try {
      return merge(base, ours, theirs);
    } catch (error) {
      if (!(error instanceof BothyError)) throw error;
      return {
        parts: [],
        clashes: [{ part: LAYOUT_PART, label: "The layout", why: `no longer allows it (${error.message})` }],
      };
    }
  },
  pick,
  replay: (base, steps) => applyEdits(base, steps as unknown as SheetEdit[]),
  partNamed: ({ document, identities }, name) => {
    const { sheet, area } = rangeOf(document, name);
    if (cellCount(area) > 1) throw new BothyError("bad-cell", `${name} is a range, and not one cell.`);
    return partAt(identities.sheets[sheet] as SheetLayout, area.top, area.left);
  },
  partIn: ({ document, identities }, part) => {
    const place = placeOfPart(identities, part);
    return place && { label: labelAt(document, place), value: inputAt(document, place) };
  },
};
