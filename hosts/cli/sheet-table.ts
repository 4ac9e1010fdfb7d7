// Lays out part of a sheet for a terminal.

import { type Area, columnName } from "../../worker/sheets/address.ts";
import { usedPart } from "../../worker/sheets/edit/ranges.ts";
import { shownText } from "../../worker/sheets/find.ts";
import { ownFormula } from "../../worker/sheets/formula/formula.ts";
import { typedText } from "../../worker/sheets/formula/spelling.ts";
import { hasContent, type Sheet, type Workbook } from "../../worker/sheets/workbook.ts";
import { counted, oneLine, paint } from "./output.ts";

const MAX_WIDTH = 40;
/** On a terminal. A pipe gets every row, and the whole of each cell. */
const MAX_ROWS = 200;

/** Chinese, Japanese, Korean and emoji take two columns. */
const widthOf = (text: string): number =>
  [...text].length + (text.match(/[\p{sc=Han}\u3000-\u30ff\uac00-\ud7af\uff01-\uff60\p{EPres}]/gu)?.length ?? 0);

export function sheetTable(book: Workbook, sheet: Sheet, area: Area, showsFormulas: boolean): string[] {
  const used = usedPart(sheet, area);
  const all = used
    ? [...sheet.rows.keys()].slice(used.top, used.bottom + 1).filter((row) => hasContent(sheet.rows[row]))
    : [];
  if (!used || all.length === 0) return [paint("dim", "(empty)")];
  const isCut = process.stdout.isTTY;
  const rows = isCut ? all.slice(0, MAX_ROWS) : all;
  const columns = Array.from({ length: used.right - used.left + 1 }, (_, at) => used.left + at).filter((column) =>
    rows.some((row) => sheet.rows[row]?.values[column] !== undefined),
  );
  const texts = rows.map((row) =>
    columns.map((column) => {
      const formula = showsFormulas && ownFormula(sheet.rows[row]?.formulas?.[column]);
      const text = oneLine(formula ? typedText(formula, row, column) : shownText(book, sheet, row, column).trim());
      return isCut && text.length > MAX_WIDTH ? `${text.slice(0, MAX_WIDTH - 1).toWellFormed()}…` : text;
    }),
  );
  const widths = columns.map((column, at) =>
    texts.reduce(
      (most, line) => Math.max(most, Math.min(MAX_WIDTH, widthOf(line[at] as string))),
      columnName(column).length,
    ),
  );
  const margin = String((rows.at(-1) as number) + 1).length;
  const lines = rows.map((row, index) => {
    const cells = columns.map((column, at) => {
      const text = texts[index]?.[at] as string;
      const padding = " ".repeat(Math.max(0, (widths[at] as number) - widthOf(text)));
      return typeof sheet.rows[row]?.values[column] === "number" && !text.startsWith("=")
        ? padding + text
        : text + padding;
    });
    return [paint("dim", String(row + 1).padStart(margin)), ...cells].join("  ").trimEnd();
  });
  const letters = [" ".repeat(margin), ...columns.map((column, at) => columnName(column).padEnd(widths[at] as number))];
  const more =
    all.length > rows.length
      ? [paint("dim", `… and ${counted(all.length - rows.length, "more row")}. Choose some with --range.`)]
      : [];
  return [paint("dim", letters.join("  ").trimEnd()), ...lines, ...more];
}
