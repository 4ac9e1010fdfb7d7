// The edits that people, agents and scripts make to a workbook, as plain data.

import type { StyleChange } from "../styles.ts";

/** Text is read as if typed: it may be a formula, a number or a date. An apostrophe first keeps it text. */
export type Input = string | number | boolean | null;

/** A cell is `B2` or `Costs!B2`. A range is also `B2:D9`, `B:D`, `2:9`, or the name of a sheet, table or range. */
export type SheetEdit =
  | { readonly op: "set"; readonly cell: string; readonly value: Input }
  /** Rows of values, from a cell down and to the right. */
  | { readonly op: "set-rows"; readonly cell: string; readonly rows: readonly (readonly Input[])[] }
  /** Under the last row that holds anything. */
  | { readonly op: "append"; readonly sheet?: string; readonly rows: readonly (readonly Input[])[] }
  | { readonly op: "clear"; readonly range: string }
  /** Repeats `from`, by default the range's first row, over the rest of it. With `series`, 1, 2 goes on to 3. */
  | { readonly op: "fill"; readonly range: string; readonly from?: string; readonly series?: boolean }
  | { readonly op: "copy" | "move"; readonly range: string; readonly to: string }
  | { readonly op: "format"; readonly range: string; readonly style: StyleChange }
  /** In characters. */
  | { readonly op: "width"; readonly range: string; readonly width: number }
  /** Whole rows or columns: `3:5` or `B:C`. New ones take that place. */
  | { readonly op: "insert" | "delete"; readonly range: string }
  /** Takes the spaces from both ends of each text. */
  | { readonly op: "trim"; readonly range: string }
  /** Whole rows: those that hold nothing, or those that repeat an earlier one in the range's columns. */
  | { readonly op: "delete-blank" | "delete-duplicates"; readonly range: string }
  /** The range has no header. Each column is a letter. */
  | {
      readonly op: "sort";
      readonly range: string;
      readonly by: readonly { readonly column: string; readonly descending?: boolean }[];
    }
  | ({ readonly op: "replace"; readonly range: string; readonly with: string } & Search)
  | { readonly op: "freeze"; readonly sheet?: string; readonly rows: number; readonly columns: number }
  | { readonly op: "add-sheet"; readonly name: string }
  | { readonly op: "rename-sheet"; readonly sheet: string; readonly name: string }
  | { readonly op: "delete-sheet"; readonly sheet: string };

export interface Search {
  readonly text: string;
  readonly matchesCase?: boolean;
  readonly isWholeCell?: boolean;
}

/** The edits of what only a workbook can hold. */
export const NOT_IN_CSV = ["format", "width", "freeze", "add-sheet", "rename-sheet", "delete-sheet"] as const;
