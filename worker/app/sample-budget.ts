// The sample's workbook, as the edits that make it. Its forecast has totals left to fill in.

import { applyEdits } from "../sheets/edit/apply.ts";
import type { SheetEdit } from "../sheets/edit/edits.ts";
import { sheetFormat } from "../sheets/format.ts";

const HEADING = { bold: true, fill: "#DDEEDB" };
const POUNDS = { format: "£#,##0.00" };

const BUDGET: readonly SheetEdit[] = [
  { op: "rename-sheet", sheet: "Sheet1", name: "Forecast" },
  { op: "add-sheet", name: "Trip" },
  {
    op: "set-rows",
    cell: "Trip!A1",
    rows: [
      ["Setting", "Value"],
      ["Walkers", 3],
      ["Nights", 2],
      ["Margin", "10%"],
    ],
  },
  {
    op: "set-rows",
    cell: "A1",
    rows: [
      ["Item", "Quantity", "Price", "Total", "Paid by"],
      ["Train to Corrour", "=Trip!B2", 28.8, "=B2*C2", "Ailsa"],
      ["Food, a day each", "=Trip!B2*Trip!B3", 7.5, "=B3*C3", "Chen"],
      ["Coal and kindling", 2, 6.25, "=B4*C4", "Ben"],
      ["Map", 1, 12.99, null, "Ben"],
      ["Gas", 2, 5.5, null, "Chen"],
      ["Bus home", "=Trip!B2", 14.2, null, "Ailsa"],
      ["Total", null, null, "=SUM(D2:D7)"],
      [],
      ["Each, with the margin", null, null, "=ROUNDUP(D8*(1+Trip!B4)/Trip!B2,2)"],
    ],
  },
  { op: "format", range: "A1:E1", style: HEADING },
  { op: "format", range: "B1:D1", style: { align: "right" } },
  { op: "format", range: "C2:D10", style: POUNDS },
  { op: "format", range: "A8:E8", style: { bold: true } },
  { op: "format", range: "Trip!A1:B1", style: HEADING },
  { op: "width", range: "A:A", width: 20 },
  { op: "width", range: "B:E", width: 11 },
  { op: "freeze", rows: 1, columns: 0 },
];

/** The build calls this, so that the first screen needs no formula engine. */
export function budgetWorkbook(): Uint8Array {
  const blank = sheetFormat.open(new Uint8Array(), "budget.xlsx");
  return sheetFormat.save(applyEdits({ document: blank, identities: sheetFormat.identify(blank) }, BUDGET).document);
}
