// Between what is typed into a cell and what the cell holds.

import { BothyError } from "../../errors.ts";
import { cellName, contains } from "../address.ts";
import { Formula, ownFormula, SPILLED } from "../formula/formula.ts";
import { typedText } from "../formula/spelling.ts";
import { typedFormula } from "../formula/typed.ts";
import { recognise } from "../recognise.ts";
import { DAYS_TO_1904, formatted, showsDate } from "../styles.ts";
import { CellError, MAX_TEXT_CHARACTERS, valueText } from "../values.ts";
import type { Conventions, Sheet, Workbook } from "../workbook.ts";
import { type Editor, styleIndexAt } from "./editor.ts";
import type { Input } from "./edits.ts";

const TEXT_FORMAT = "@";

/** A date is typed the way that its cell shows dates, or else its file. */
function conventionsFor(book: Workbook, text: string, format = ""): Conventions {
  let own: Conventions["dates"];
  if (/^\W*d+\W+m/i.test(format)) own = "dmy";
  else if (/^\W*m+\W+d/i.test(format)) own = "mdy";
  const isPoint = /^-?\d*\.\d+$/.test(text);
  return {
    dates: own ?? book.file.conventions?.dates,
    decimal: (isPoint ? "." : book.file.conventions?.decimal) ?? ".",
  };
}

function refusal(row: number, column: number, why: string): BothyError {
  return new BothyError("bad-cell", `${cellName(row, column)}: ${why}`);
}

function formulaOf(editor: Editor, index: number, row: number, column: number, text: string): Formula {
  const sheet = editor.sheet(index);
  // Most formulas are the one above, a row further on, and spelling that costs far less than reading this.
  const above = sheet.rows[row - 1]?.formulas?.[column];
  const repeats = above?.kind === "plain" && !/[#[]/.test(text) && typedText(above, row, column) === text;
  const plain = repeats ? above : typedFormula(text, row, column, editor.book, sheet);
  if (!plain) {
    const advice = text.includes(";") ? "Arguments are separated by commas. " : "";
    const why = `${text} is not a well-formed formula. ${advice}To keep it as text, put an apostrophe first.`;
    throw refusal(row, column, why);
  }
  // Nothing can spill in a table.
  const maySpill = editor.book.file.kind === "xlsx" && !sheet.tables.some(({ area }) => contains(area, row, column));
  return maySpill && editor.usesArrays(index, plain) ? Formula.of("dynamic", plain.parts, plain.refs) : plain;
}

function enterText(editor: Editor, index: number, row: number, column: number, text: string): void {
  const { book } = editor;
  const [format, above] = [row, row - 1].map(
    (each) => book.styles.at(styleIndexAt(editor.sheet(index), each, column)).format,
  );
  const found = format === TEXT_FORMAT ? { value: text } : recognise(text, conventionsFor(book, text, format ?? above));
  if (found.needs) {
    throw refusal(
      row,
      column,
      `${text} could be day first or month first. Write it as year-month-day, such as 2027-03-04.`,
    );
  }
  const isDate = showsDate(found.format);
  const value = isDate && book.is1904 ? (found.value as number) - DAYS_TO_1904 : found.value;
  const isCsvNumber = book.file.kind === "csv" && typeof value === "number" && !isDate;
  editor.set(index, row, column, { value, spelling: isCsvNumber ? book.file.respell?.(text) : undefined });
  if (isCsvNumber || (found.format && (!format || (isDate && !showsDate(format))))) {
    editor.changeStyle(index, row, column, { format: (isDate && showsDate(above) ? above : found.format) ?? null });
  }
}

export function enter(editor: Editor, sheet: number, row: number, column: number, input: Input): void {
  if (typeof input === "number" && !Number.isFinite(input)) throw refusal(row, column, "a number must be finite.");
  const text = typeof input === "string" ? input.toWellFormed() : undefined;
  if (text === undefined) editor.set(sheet, row, column, { value: input ?? undefined });
  else if (text.length > MAX_TEXT_CHARACTERS) throw refusal(row, column, "a cell holds at most 32,767 characters.");
  else if (/^=./s.test(text)) editor.set(sheet, row, column, { formula: formulaOf(editor, sheet, row, column, text) });
  else if (/^('|$)/.test(text)) editor.set(sheet, row, column, { value: text.slice(1) || undefined });
  else enterText(editor, sheet, row, column, text);
}

/** What to type to get this cell: for the formula bar and for receipts. Undefined for an empty cell. */
export function inputOf(book: Workbook, sheet: Sheet, row: number, column: number): Exclude<Input, null> | undefined {
  const cells = sheet.rows[row];
  const value = cells?.values[column];
  const marked = cells?.formulas?.[column];
  const formula = ownFormula(marked);
  if (formula || marked === SPILLED) return formula && typedText(formula, row, column);
  if (typeof value === "string") {
    const found = recognise(value, { decimal: "." });
    return /^['=]/.test(value) || typeof found.value !== "string" || found.needs ? `'${value}` : value;
  }
  if (typeof value !== "number") return value instanceof CellError ? valueText(value) : value;
  const isDate = showsDate(book.styles.at(cells?.styles?.[column]).format) && value >= 1 && value < 2_958_466;
  const isToTheSecond = Math.abs(value * 86_400 - Math.round(value * 86_400)) < 1e-3;
  return isDate && isToTheSecond
    ? formatted(value, Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", book.is1904)
    : value;
}
