// Writes a sheet as delimited text in the way of the file that it came from. What did not change stays as it was.

import { ownFormula, SPILLED } from "../formula/formula.ts";
import { typedText } from "../formula/spelling.ts";
import type { BookMove } from "../moves.ts";
import { recognise } from "../recognise.ts";
import { formatted } from "../styles.ts";
import { valueText } from "../values.ts";
import { type BookFile, type Conventions, hasContent, type Row, type Sheet, type Workbook } from "../workbook.ts";
import { encode } from "./encoding.ts";
import { unquoted } from "./records.ts";

export interface Dialect extends Conventions {
  readonly separator: string;
  readonly encoding: string;
  /** A byte-order mark, and a `sep=;` line. */
  readonly preamble: string;
  readonly lineEnd: string;
  readonly endsLastLine: boolean;
  readonly quotes: "needed" | "text" | "all";
}

export const PLAIN_CSV: Dialect = {
  separator: ",",
  encoding: "utf-8",
  preamble: "",
  lineEnd: "\n",
  endsLastLine: true,
  quotes: "needed",
};

/** A spreadsheet program would take text that starts so for a formula. An apostrophe before it stops that. */
export const LOOKS_LIKE_FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠].)/s;

export class CsvFile implements BookFile {
  readonly kind = "csv";
  readonly conventions: Dialect;
  /** Of most lines. A line that is written is filled out to it. */
  readonly #width: number;

  constructor(dialect: Dialect, width = 0) {
    this.conventions = dialect;
    this.#width = width;
  }

  save(book: Workbook): Uint8Array {
    const { preamble, lineEnd, endsLastLine, encoding, separator } = this.conventions;
    const { rows } = book.sheets[0] as Sheet;
    const height = rows.findLastIndex((row) => row?.source !== undefined || hasContent(row)) + 1;
    // A table that has grown a column is still a rectangle.
    const used = rows.reduce((most, row) => Math.max(most, row && row.source === undefined ? lastFilled(row) : 0), 0);
    const width = Math.max(this.#width, used);
    const lines = Array.from({ length: height }, (_, index) => {
      const row = rows[index];
      const missing = row && row.values.length === this.#width && hasContent(row) ? width - this.#width : 0;
      const line = row?.source === undefined ? this.#line(book, index, width) : row.source + separator.repeat(missing);
      return line + (index < height - 1 || endsLastLine || line === "" ? row?.details || lineEnd : "");
    });
    return encode(preamble + lines.join(""), encoding);
  }

  moved(_before: Workbook, [move]: BookMove): BookFile {
    const columns = move?.columns.unsorted();
    const last = Array.from({ length: this.#width }, (_, column) => columns?.at(column) ?? -1).reduce(
      (a, b) => Math.max(a, b),
      -1,
    );
    return new CsvFile(this.conventions, last + 1);
  }

  rest(): string {
    return `${this.conventions.separator} ${this.conventions.quotes}`;
  }

  spell(book: Workbook, row: number, column: number): string {
    return unquoted(this.#field(book, row, column));
  }

  respell(typed: string): string | undefined {
    const { decimal = ".", separator, quotes } = this.conventions;
    const hasOtherMark = typed.includes(decimal === "." ? "," : ".");
    if (hasOtherMark) return undefined;
    return quotes === "all" || typed.includes(separator) ? `"${typed}"` : typed;
  }

  #line(book: Workbook, index: number, width: number): string {
    return Array.from({ length: width }, (_, column) => this.#field(book, index, column)).join(
      this.conventions.separator,
    );
  }

  #field(book: Workbook, index: number, column: number): string {
    const row = book.sheets[0]?.rows[index];
    const { quotes, decimal, separator } = this.conventions;
    const value = row?.values[column];
    const marked = row?.formulas?.[column];
    const formula = ownFormula(marked);
    const spelling = row?.spellings?.[column];
    if (spelling !== undefined) return spelling;
    let text = "";
    if (marked !== SPILLED) text = formula ? typedText(formula, index, column) : valueText(value);
    let isQuoted = quotes === "all";
    if (typeof value === "number" && !marked) {
      const moment = this.#moment(value, book.styles.at(row?.styles?.[column]).format, book.is1904);
      text = moment ?? String(value).replace(".", decimal ?? ".");
    } else if (typeof value === "string" && !marked) {
      if (LOOKS_LIKE_FORMULA.test(text)) text = `'${text}`;
      isQuoted ||= quotes === "text" || typeof recognise(text, this.conventions).value !== "string";
    }
    return isQuoted || text.includes(separator) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  /** A date or time in its cell's format if that loses nothing, and otherwise as ISO 8601. */
  #moment(value: number, format: string | undefined, is1904: boolean): string | undefined {
    if (!format || !/[dhy]/i.test(format.replace(/"[^"]*"|\[[^h\]]*\]/g, ""))) return undefined;
    const isExact = (text: string): boolean => Math.abs(Number(recognise(text, this.conventions).value) - value) < 1e-6;
    const dated = Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss";
    const patterns = [format, value < 1 ? "hh:mm:ss" : dated];
    return patterns
      .map((pattern) => formatted(value, pattern, is1904))
      .find((text, at) => isExact(text) || (at > 0 && value >= 0));
  }
}

function lastFilled({ values, formulas }: Row): number {
  return (
    values.findLastIndex((value, column) => (formulas?.[column] ? formulas[column] !== SPILLED : value !== undefined)) +
    1
  );
}
