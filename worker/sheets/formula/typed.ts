// Reads a formula as a person or an agent types it.

import { contains, sameName } from "../address.ts";
import type { Sheet, Workbook } from "../workbook.ts";
import { Formula } from "./formula.ts";
import { storedText } from "./spelling.ts";
import { treeOf } from "./syntax.ts";

/** Excel's own limit. */
const MAX_FORMULA_CHARACTERS = 8192;
const readable = new WeakMap<Formula, boolean>();

function isReadable(formula: Formula): boolean {
  try {
    // The parser lets an unclosed string through.
    return (
      treeOf(formula) !== undefined &&
      formula.parts
        .join("")
        .replace(/\[.*?\]/gs, "")
        .split('"').length %
        2 ===
        1
    );
  } catch {
    return false;
  }
}

/** It is a plain formula, whatever it does with arrays. Undefined if it is malformed. */
export function typedFormula(
  text: string,
  row: number,
  column: number,
  book?: Workbook,
  sheet?: Sheet,
): Formula | undefined {
  if (text.length > MAX_FORMULA_CHARACTERS) return undefined;
  const table = sheet?.tables.find(({ area }) => contains(area, row, column))?.name;
  const isOwnFunction = (name: string): boolean => book?.names.some((each) => sameName(each.name, name)) ?? false;
  const formula = Formula.parse(storedText(text, table, isOwnFunction), row, column);
  if (!readable.has(formula)) readable.set(formula, isReadable(formula));
  return readable.get(formula) ? formula : undefined;
}
