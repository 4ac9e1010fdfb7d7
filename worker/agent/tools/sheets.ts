// The tools for workbooks and CSV files. What they do is loaded on first use.

import { z } from "zod";
import { editOf, SHEET_ACTIONS } from "../../sheets/edit/actions.ts";
import type { SheetEdit } from "../../sheets/edit/edits.ts";
import { defineTool, type Tool } from "../tool.ts";

const work = (): Promise<typeof import("./sheet-work.ts")> => import("./sheet-work.ts");

const path = z.string().min(1).describe("An .xlsx, .xlsm, .csv or .tsv file");
const range = z.string().describe("Such as B2:D9, Costs!B:D, 2:9, or a sheet's or table's name");
const evidence = z
  .string()
  .max(1000)
  .nullish()
  .describe("The cells or source that the values came from, for the receipt");
const color = z.string().nullish().describe("#RRGGBB");

const readCells = defineTool({
  name: "read_cells",
  isReadOnly: true,
  description: "Read a range of a sheet, by default the first sheet: each cell's value, and its formula.",
  schema: z.object({ path, range: range.nullish() }),
  execute: async (input, context) => (await work()).readCells(context, input.path, input.range ?? ""),
});

const describeSheet = defineTool({
  name: "describe_sheet",
  isReadOnly: true,
  description: "Describe a workbook briefly, however large: its sheets, columns, formulas and first and last rows.",
  schema: z.object({ path }),
  execute: async (input, context) => (await work()).describeSheet(context, input.path),
});

const findCells = defineTool({
  name: "find_cells",
  isReadOnly: true,
  description: "Find the cells whose value or formula contains a text, in any case.",
  schema: z.object({ path, text: z.string().min(1), range: range.nullish() }),
  execute: async (input, context) =>
    (await work()).findCells(context, input.path, input.text, input.range ?? undefined),
});

const auditSheet = defineTool({
  name: "audit_sheet",
  isReadOnly: true,
  description: "Check a workbook for errors, formulas that break a pattern, and hard-coded values.",
  schema: z.object({ path }),
  execute: async (input, context) => (await work()).auditSheet(context, input.path),
});

const writeCells = defineTool({
  name: "write_cells",
  description:
    "Set cells, creating the file if need be. Text is read as if typed: = starts a formula, 2027-03-04 is a date, " +
    "and an apostrophe first keeps it text. Null empties a cell. Removing a formula needs the person's approval.",
  schema: z.object({
    path,
    cells: z
      .array(
        z.object({
          cell: z.string().describe("B2 or Costs!B2"),
          value: z.union([z.string(), z.number(), z.boolean(), z.null()]),
        }),
      )
      .min(1),
    evidence,
  }),
  execute: async (input, context) => {
    const edits = input.cells.map(({ cell, value }): SheetEdit => ({ op: "set", cell, value }));
    return (await work()).edit(context, input.path, edits, input.evidence ?? undefined);
  },
});

const fillColumn = defineTool({
  name: "fill_column",
  description:
    "Fill a column down its rows of data: with a stated formula, or else its empty cells with its neighbours' formula.",
  schema: z.object({
    path,
    column: z.string().min(1).describe("A letter or a heading, such as D or Costs!Total"),
    formula: z.string().nullish().describe("As it would be in any one row, such as =B2*C2"),
  }),
  execute: async (input, context) =>
    (await work()).fillColumn(context, input.path, input.column, input.formula ?? undefined),
});

const editSchema = z.object({
  path,
  action: z.enum(SHEET_ACTIONS),
  range: range.describe(
    "fill repeats its first row down it. insert and delete take whole rows (3:5) or columns (B:C). " +
      "trim takes spaces from the ends of text. delete-blank deletes its empty rows, and delete-duplicates " +
      "each whole row that repeats an earlier one in its columns. " +
      "sort takes it without the header. freeze takes the first cell that scrolls. The sheet actions take a sheet's name.",
  ),
  to: z.string().nullish().describe("The cell to copy or move to, or a sheet's new name"),
  by: z
    .array(z.object({ column: z.string(), descending: z.boolean().nullish() }))
    .nullish()
    .describe("Letters of the columns to sort by"),
  width: z.number().nullish().describe("In characters"),
  style: z
    .object({
      format: z.string().nullish().describe("Such as #,##0.00, 0% or yyyy-mm-dd"),
      bold: z.boolean().nullish(),
      italic: z.boolean().nullish(),
      wrap: z.boolean().nullish(),
      color,
      fill: color,
      align: z.enum(["left", "center", "right"]).nullish(),
    })
    .nullish(),
  evidence,
});

const editSheet = defineTool({
  name: "edit_sheet",
  description: "Change a sheet's rows, columns, formats or sheets. References follow what moves.",
  schema: editSchema,
  execute: async (input, context) =>
    (await work()).edit(context, input.path, [editOf(input)], input.evidence ?? undefined),
});

const exportSheet = defineTool({
  name: "export_sheet",
  description: "Make a new .xlsx workbook from a CSV file, with its numbers and dates, or a new CSV file from a sheet.",
  schema: z.object({
    path,
    to: z.string().min(1).describe("The new file"),
    sheet: z.string().nullish().describe("By default the first"),
  }),
  execute: async (input, context) => (await work()).exportTo(context, input.path, input.to, input.sheet ?? undefined),
});

export const SHEET_TOOLS: readonly Tool[] = [
  readCells,
  writeCells,
  describeSheet,
  findCells,
  fillColumn,
  editSheet,
  exportSheet,
  auditSheet,
];
