// Turns a sheet into a CSV file, or a CSV file into a workbook.

import { BothyError } from "../errors.ts";
import { CsvFile, PLAIN_CSV } from "./csv/file.ts";
import { Editor } from "./edit/editor.ts";
import { enter, inputOf } from "./edit/input.ts";
import { ownFormula } from "./formula/formula.ts";
import { fittedWidth } from "./grid/plan.ts";
import { sheetKindOf } from "./kinds.ts";
import { DEFAULT_WIDTH, newRow, type Sheet, type Workbook } from "./workbook.ts";
import { blankXlsx } from "./xlsx/read.ts";

/** It holds results in place of formulas, and no text in it can be taken for one. */
function asCsv(book: Workbook, sheet: Sheet, separator: string): Uint8Array {
  const rows = sheet.rows.map((row) => row && { ...newRow(), values: row.values, styles: row.styles });
  const file = new CsvFile({ ...PLAIN_CSV, separator, decimal: "." });
  return file.save({ ...book, sheets: [{ ...sheet, rows }], file });
}

/** `3,50` needs a format to keep its last digit. */
function formatForZeros(spelling = ""): string | undefined {
  const [, decimals] = /[.,](\d{0,29}0)\D*$/.exec(spelling) ?? [];
  return decimals && `0.${"0".repeat(decimals.length)}`;
}

function asXlsx(book: Workbook, sheet: Sheet): Uint8Array {
  const editor = Editor.of(blankXlsx(sheet.name));
  sheet.rows.forEach((cells, row) => {
    cells?.values.forEach((value, column) => {
      if (ownFormula(cells.formulas?.[column]))
        enter(editor, 0, row, column, inputOf(book, sheet, row, column) ?? null);
      else editor.set(0, row, column, { value });
      if (cells.styles?.[column]) editor.changeStyle(0, row, column, book.styles.at(cells.styles[column]));
      else if (typeof value === "number") {
        const format = formatForZeros(cells.spellings?.[column]);
        if (format) editor.changeStyle(0, row, column, { format });
      }
    });
  });
  for (let column = 0; column < sheet.width; column++) {
    const width = fittedWidth(book, sheet, column);
    if (width > DEFAULT_WIDTH) editor.changeColumn(0, column, () => ({ width }));
  }
  const made = editor.finish();
  return made.file.save(made);
}

/** The bytes of a file of the kind that `path` names. */
export function exported(book: Workbook, sheet: number, path: string): Uint8Array {
  const kind = sheetKindOf(path);
  if (kind === "csv" || kind === "tsv") return asCsv(book, book.sheets[sheet] as Sheet, kind === "tsv" ? "\t" : ",");
  if (kind === "xlsx" && book.file.kind === "csv") return asXlsx(book, book.sheets[sheet] as Sheet);
  throw new BothyError("usage", "A sheet can be exported as .csv or .tsv, and a CSV file as .xlsx too.");
}
