// Finds text in a workbook's cells, as they show or as they were typed.

import type { Area } from "./address.ts";
import type { Search } from "./edit/edits.ts";
import { usedPart } from "./edit/ranges.ts";
import { ownFormula } from "./formula/formula.ts";
import { typedText } from "./formula/spelling.ts";
import { formatted } from "./styles.ts";
import { valueText } from "./values.ts";
import type { Sheet, Workbook } from "./workbook.ts";

export function patternOf({ text, matchesCase, isWholeCell }: Search): RegExp {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(isWholeCell ? `^${literal}$` : literal, matchesCase ? "g" : "gi");
}

/** A cell as a person sees it. A CSV file's constants look as they do in the file. */
export function shownText(book: Workbook, sheet: Sheet, row: number, column: number): string {
  const cells = sheet.rows[row];
  const value = cells?.values[column];
  if (typeof value === "number" && book.file.spell && !cells?.formulas?.[column])
    return book.file.spell(book, row, column);
  return formatted(value, book.styles.at(cells?.styles?.[column]).format, book.is1904);
}

/** Row by row. */
export function* cellsMatching(
  book: Workbook,
  sheet: Sheet,
  area: Area,
  search: Search,
): Generator<[row: number, column: number]> {
  const used = usedPart(sheet, area);
  const pattern = patternOf(search);
  if (!used || search.text === "") return;
  const matches = (text: string): boolean => text.search(pattern) >= 0;
  for (let row = used.top; row <= used.bottom; row++) {
    const cells = sheet.rows[row];
    for (let column = used.left; cells && column <= used.right; column++) {
      const value = cells.values[column];
      const formula = ownFormula(cells.formulas?.[column]);
      if (value === undefined) continue;
      const isFormatted = typeof value === "number" && cells.styles?.[column];
      if (matches(valueText(value)) || (isFormatted && matches(shownText(book, sheet, row, column))))
        yield [row, column];
      else if (formula && matches(typedText(formula, row, column))) yield [row, column];
    }
  }
}
