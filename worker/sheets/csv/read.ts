// Opens a CSV or TSV file.
// What its numbers and dates mean is settled by the evidence in each column, and then in the file.

import { BothyError } from "../../errors.ts";
import { cellName, columnName, MAX_COLUMNS, MAX_ROWS } from "../address.ts";
import { typedFormula } from "../formula/typed.ts";
import { type Recognised, recognise } from "../recognise.ts";
import { Styles } from "../styles.ts";
import { type Conventions, MAX_CELLS, newRow, newSheet, type Row, type Workbook, withItem } from "../workbook.ts";
import { decode } from "./encoding.ts";
import { CsvFile, type Dialect, LOOKS_LIKE_FORMULA } from "./file.ts";
import { eachRecord, isQuoted, separatorOf, unquoted } from "./records.ts";

/** Each settles what the file itself leaves open. */
export interface CsvOptions extends Conventions {
  readonly separator?: string;
  readonly encoding?: string;
}

const PREAMBLE = /^\ufeff?(?:"?sep=(.)"?(?:\r\n?|\n))?/i;
const PLAIN_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;
const MAX_REMEMBERED = 100_000;
const QUESTIONS = {
  dates: "could be day first or month first, so it is read as text. Say which with --dates dmy or --dates mdy",
  decimal:
    "could have a decimal mark or a thousands separator, so it is read as text. Name the decimal mark with --decimal",
};

type Evidence = Record<keyof Conventions, Set<string>>;

const noEvidence = (): Evidence => ({ decimal: new Set(), dates: new Set() });
const only = (seen: Set<string> | undefined): string | undefined => (seen?.size === 1 ? [...seen][0] : undefined);

function mostCommon<T>(counts: ReadonlyMap<T, number>): T | undefined {
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

class CsvReader {
  readonly #sheet = newSheet("Sheet1");
  readonly #styles = new Styles();
  readonly #separator: string;
  readonly #options: CsvOptions;
  readonly #inFile = noEvidence();
  readonly #byColumn: Evidence[] = [];
  /** Cells that wait for the evidence of the whole file, by row and column. */
  readonly #open: number[] = [];
  readonly #known = new Map<string, Recognised>();
  readonly #formats = new Map<string, number>();
  readonly #fields = { all: 0, bare: 0, bareText: 0, quotedFreely: 0 };

  constructor(separator: string, options: CsvOptions) {
    this.#separator = separator;
    this.#options = options;
  }

  read(text: string, preamble: string, encoding: string): Workbook {
    const sheet = this.#sheet;
    const ends = new Map<string, number>();
    const widths = new Map<number, number>();
    eachRecord(text, this.#separator, (fields, end, from, to) => {
      const row = newRow(end);
      row.source = text.slice(from, Math.min(to, text.length) - end.length);
      this.#fields.all += fields.length;
      if (sheet.rows.length === MAX_ROWS || fields.length > MAX_COLUMNS || this.#fields.all > MAX_CELLS) {
        throw new BothyError("too-large", "It has over 1,048,576 rows, 16,384 columns or 10,000,000 cells.");
      }
      sheet.width = Math.max(sheet.width, fields.length);
      if (end) ends.set(end, (ends.get(end) ?? 0) + 1);
      if (row.source) widths.set(fields.length, (widths.get(fields.length) ?? 0) + 1);
      for (let column = 0; column < fields.length; column++)
        this.#readField(row, sheet.rows.length, column, fields[column] as string);
      sheet.rows.push(row);
    });
    const { bare, bareText, quotedFreely } = this.#fields;
    const whenFree = bare === 0 ? "all" : "text";
    const quotes = quotedFreely === 0 || bareText > 0 ? "needed" : whenFree;
    const notices = this.#settle(quotes);
    const lineEnd = mostCommon(ends) ?? "\n";
    const endsLastLine = text === "" || /[\r\n]$/.test(text);
    const dialect: Dialect = {
      ...this.#conventions(),
      separator: this.#separator,
      encoding,
      preamble,
      lineEnd,
      endsLastLine,
      quotes,
    };
    const file = new CsvFile(dialect, mostCommon(widths));
    return { sheets: [sheet], names: [], styles: this.#styles, is1904: false, iterates: false, file, notices };
  }

  #readField(row: Row, index: number, column: number, field: string): void {
    if (field === "" || PLAIN_INTEGER.test(field)) {
      row.values[column] = field === "" ? undefined : Number(field);
      this.#fields.bare += Number(field !== "");
      return;
    }
    const text = unquoted(field);
    const isFreelyQuoted = text !== field && !text.includes(this.#separator) && !/["\r\n]/.test(text);
    row.spellings = withItem(row.spellings, column, field);
    row.formulas = withItem(row.formulas, column, /^=./s.test(text) ? typedFormula(text, index, column) : undefined);
    if (this.#known.size > MAX_REMEMBERED) this.#known.clear();
    const found = this.#known.get(text) ?? recognise(text, {});
    this.#known.set(text, found);
    const isText = typeof found.value === "string" && !found.needs;
    if (isFreelyQuoted) this.#fields.quotedFreely++;
    else if (text === field) {
      this.#fields.bare++;
      this.#fields.bareText += Number(isText);
    }
    for (const convention of found.shows ? (["decimal", "dates"] as const) : []) {
      const shown = found.shows?.[convention];
      this.#byColumn[column] ??= noEvidence();
      for (const evidence of shown ? [this.#inFile, this.#byColumn[column]] : [])
        evidence[convention].add(shown as string);
    }
    if (row.formulas?.[column]) {
      row.values[column] = undefined;
      // Its references may move.
      row.spellings = withItem(row.spellings, column, undefined);
    } else if (isText) {
      const isEscaped = text.startsWith("'") && LOOKS_LIKE_FORMULA.test(text);
      row.values[column] = isEscaped ? text.slice(1) : text || undefined;
    } else if (found.needs || found.shows || (isFreelyQuoted && !found.format)) this.#open.push(index, column);
    else this.#put(row, column, found);
    row.values[column] ??= undefined;
  }

  #put(row: Row, column: number, { value, format }: Recognised): void {
    row.values[column] = value;
    if (format === undefined) return;
    const style = this.#formats.get(format) ?? this.#styles.derive(0, { format });
    this.#formats.set(format, style);
    row.styles = withItem(row.styles, column, style);
  }

  #conventions(column?: number): Conventions {
    const settled = (convention: keyof Conventions): string | undefined => {
      const own = this.#byColumn[column ?? -1]?.[convention];
      return this.#options[convention] ?? only(own?.size ? own : this.#inFile[convention]);
    };
    return { decimal: settled("decimal"), dates: settled("dates") } as Conventions;
  }

  /** Gives a notice for each column that still reads two ways. */
  #settle(quotes: Dialect["quotes"]): string[] {
    const notices = new Map<number, string>();
    const conventions = Array.from({ length: this.#sheet.width }, (_, column) => this.#conventions(column));
    for (let at = 0; at < this.#open.length; at += 2) {
      const index = this.#open[at] as number;
      const column = this.#open[at + 1] as number;
      const row = this.#sheet.rows[index] as Row;
      const field = row.spellings?.[column] as string;
      const text = unquoted(field);
      let found = this.#known.get(text) ?? recognise(text, {});
      // A full stop is a decimal point wherever semicolons do not suggest otherwise.
      const isPoint = this.#separator !== ";" && !text.includes(",") && !this.#byColumn[column]?.decimal.has(",");
      if (found.needs)
        found = recognise(text, {
          ...conventions[column],
          decimal: conventions[column]?.decimal ?? (isPoint ? "." : undefined),
        });
      // Where other numbers are bare, quotes that nothing calls for mark text.
      const isMarkedText = quotes !== "all" && isQuoted(field) && !text.includes(this.#separator) && !found.format;
      this.#put(row, column, isMarkedText ? { value: text } : found);
      if (found.needs && !isMarkedText && !notices.has(column)) {
        notices.set(
          column,
          `In column ${columnName(column)}, ${text} (${cellName(index, column)}) ${QUESTIONS[found.needs]}.`,
        );
      }
    }
    return [...notices.values()];
  }
}

export function readCsv(bytes: Uint8Array, usualSeparator: string, options: CsvOptions): Workbook {
  const { text, encoding } = decode(bytes, options.encoding);
  const [preamble = "", named] = PREAMBLE.exec(text) ?? [];
  const body = text.slice(preamble.length);
  const separator = options.separator ?? named ?? separatorOf(body, usualSeparator);
  return new CsvReader(separator, options).read(body, preamble, encoding);
}
