// Edits as the agent's tool and the command line ask for them: an action, a range, and what else the action needs.

import { BothyError } from "../../errors.ts";
import { parseArea, splitSheet } from "../address.ts";
import type { StyleChange } from "../styles.ts";
import { NOT_IN_CSV, type SheetEdit } from "./edits.ts";

export const SHEET_ACTIONS = [
  "fill",
  "copy",
  "move",
  "clear",
  "insert",
  "delete",
  "trim",
  "delete-blank",
  "delete-duplicates",
  "sort",
  ...NOT_IN_CSV,
] as const;

/** Null is as good as left out, since some models must give every field. */
export interface SheetAction {
  readonly action: (typeof SHEET_ACTIONS)[number];
  readonly range: string;
  readonly to?: string | null;
  readonly by?: readonly { readonly column: string; readonly descending?: boolean | null }[] | null;
  readonly width?: number | null;
  readonly style?: { readonly [Name in keyof StyleChange]?: StyleChange[Name] | null } | null;
}

const TAKE_TO: readonly SheetAction["action"][] = ["copy", "move", "rename-sheet"];

export function editOf({ action: op, range, to, by, width, style }: SheetAction): SheetEdit {
  if (to && !TAKE_TO.includes(op)) {
    throw new BothyError("bad-cell", `${op} takes no "to". Its range says where it starts and ends, as E2:E90 does.`);
  }
  const given = <T>(name: string, value: T | null | undefined): T => {
    if (value === null || value === undefined) throw new BothyError("bad-cell", `${op} needs ${name}.`);
    return value;
  };
  switch (op) {
    case "copy":
    case "move":
      return { op, range, to: given("to, the cell where it goes", to) };
    case "sort":
      return {
        op,
        range,
        by: given("by, the columns to sort by", by).map(({ column, descending }) => ({
          column,
          descending: descending ?? false,
        })),
      };
    case "format":
      return {
        op,
        range,
        style: Object.fromEntries(Object.entries(given("a style", style)).filter(([, value]) => value !== null)),
      };
    case "width":
      return { op, range, width: given("a width", width) };
    case "freeze": {
      const [sheet, cell] = splitSheet(range);
      const { top, left } = given("a cell", parseArea(cell));
      return { op, sheet, rows: top, columns: left };
    }
    case "add-sheet":
      return { op, name: range };
    case "rename-sheet":
      return { op, sheet: range, name: given("to, the new name", to) };
    case "delete-sheet":
      return { op, sheet: range };
    default:
      return { op, range };
  }
}
