// Works out the edits that fill a column, from the formula that its cells or its neighbours already use, or a stated
// one.

import { BothyError } from "../errors.ts";
import { cellName, columnName, columnNumber, sameName, splitSheet } from "./address.ts";
import type { SheetEdit } from "./edit/edits.ts";
import { type Formula, ownFormula } from "./formula/formula.ts";
import { typedText } from "./formula/spelling.ts";
import { typedFormula } from "./formula/typed.ts";
import { isTotalsRow, outlineOf } from "./outline.ts";
import { valueText } from "./values.ts";
import { labelOf, type Sheet, sheetIndex, type Workbook } from "./workbook.ts";

/** A heading wins over a letter, so a column headed "Tax" is not column TAX. */
function columnIn(sheet: Sheet, name: string): number | undefined {
  const headed =
    sheet.rows[outlineOf(sheet).header ?? -1]?.values.findIndex((value) => sameName(valueText(value).trim(), name)) ??
    -1;
  if (headed >= 0) return headed;
  return /^[a-z]{1,3}$/i.test(name) && columnNumber(name) <= sheet.width ? columnNumber(name) : undefined;
}

function commonest(formulas: readonly (Formula | undefined)[]): Formula | undefined {
  const counts = new Map<Formula, number>();
  for (const formula of formulas) if (formula) counts.set(formula, (counts.get(formula) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** It is written for the row that it reads, or else for the first row of data. */
function stated(book: Workbook, sheet: Sheet, text: string, first: number, column: number): Formula {
  const read = (row: number): Formula | undefined =>
    typedFormula(text.startsWith("=") ? text : `=${text}`, row, column, book, sheet);
  const offsets =
    read(0)
      ?.refs.filter(({ fixesBottom, prefix }) => !fixesBottom && prefix === "")
      .map(({ bottom }) => bottom) ?? [];
  const formula = read(offsets.length > 0 ? Math.max(...offsets) : first);
  if (!formula) throw new BothyError("bad-cell", `${text} is not a well-formed formula.`);
  return formula;
}

/** `named` is a letter or a heading, after any sheet. Without a stated formula, only empty cells are filled. */
export function columnFilling(
  book: Workbook,
  named: string,
  formulaText: string | undefined,
): { edits: SheetEdit[]; evidence: string } {
  const [sheetName, name] = splitSheet(named);
  const headed = book.sheets.findIndex((each) => !each.isHidden && columnIn(each, name) !== undefined);
  const index = sheetName === undefined && headed >= 0 ? headed : sheetIndex(book, sheetName);
  const sheet = book.sheets[index] as Sheet;
  const column = columnIn(sheet, name);
  if (column === undefined)
    throw new BothyError("bad-cell", `${name} is neither the letter nor the heading of a column in ${sheet.name}.`);
  const { first, last } = outlineOf(sheet);
  const rows = Array.from({ length: last - first + 1 }, (_, at) => first + at).filter((row) => {
    return (
      sheet.rows[row]?.values.some((value, at) => at !== column && typeof value !== "undefined") &&
      !isTotalsRow(sheet, row)
    );
  });
  const formulaAt = (row: number, at: number): Formula | undefined => ownFormula(sheet.rows[row]?.formulas?.[at]);
  const own = formulaText
    ? stated(book, sheet, formulaText, first, column)
    : commonest(rows.map((row) => formulaAt(row, column)));
  // Two columns to the left with one formula are a pattern that goes on to the right.
  const fromLeft = (row: number): Formula | undefined =>
    formulaAt(row, column - 1) === formulaAt(row, column - 2) ? formulaAt(row, column - 1) : undefined;
  if (!own && !rows.some(fromLeft)) {
    throw new BothyError(
      "bad-cell",
      `Column ${columnName(column)} has no formula to go by, nor have the two before it. State one.`,
    );
  }
  const edits = rows.flatMap((row): SheetEdit[] => {
    const formula = own ?? fromLeft(row);
    if (!formula || (!formulaText && sheet.rows[row]?.values[column] !== undefined)) return [];
    return [{ op: "set", cell: labelOf(book, index, cellName(row, column)), value: typedText(formula, row, column) }];
  });
  const model = rows.find((row) => own && formulaAt(row, column) === own);
  const source =
    model === undefined
      ? `the formulas in column ${columnName(Math.max(0, column - 1))}`
      : `the formula in ${cellName(model, column)}`;
  return { edits, evidence: formulaText ? `The stated formula ${formulaText}` : `Follows ${source}` };
}
