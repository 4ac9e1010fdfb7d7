// Reads the rows of one worksheet.

import { BothyError } from "../../errors.ts";
import { cellKey, columnNumber, MAX_COLUMNS, MAX_ROWS, overlap, parseArea } from "../address.ts";
import { serialOf } from "../calendar.ts";
import { Formula, SPILLED } from "../formula/formula.ts";
import { eachCell } from "../formula/spill.ts";
import { DAYS_TO_1904 } from "../styles.ts";
import { CellError, type Value } from "../values.ts";
import { MAX_CELLS, newRow, type Row, type Sheet, withItem } from "../workbook.ts";
import { attribute, decoded, element, numberAttribute, textOf, withAttributes } from "./xml.ts";

export interface SharedStrings {
  readonly texts: readonly string[];
  /** Those with formatting inside them, which only their index can bring back. */
  readonly rich: ReadonlySet<number>;
}

/** What all of a workbook's sheets share. */
export interface Reading {
  readonly strings: SharedStrings;
  readonly is1904: boolean;
  cells: number;
}

const ROW = /<row(?: r="(\d+)")?(?: spans="[^"]*")?(\s[^>]*?)?(\/?)>/g;
/** The attributes and contents that nearly every cell has, in their usual order, are picked out in the one match. */
const CELL =
  /\s*<c(?: r="([A-Z]+)\d+")?(?: s="(\d+)")?(?: t="(\w+)")?(\s[^>]*?)?(?:\/>|>(?:<f>([^<]*)<\/f>)?(?:<v>([^<]*)<\/v>)?([\s\S]*?)<\/c>)/y;

function isoSerial(text: string, is1904: boolean): number | undefined {
  const [, year, month, day, hours = 0, minutes = 0, seconds = 0] =
    /^(?:(\d{4})-(\d\d)-(\d\d))?T?(?:(\d\d):(\d\d)(?::([\d.]+))?)?/.exec(text) ?? [];
  const days = year ? serialOf(Number(year), Number(month), Number(day)) - (is1904 ? DAYS_TO_1904 : 0) : 0;
  return text ? days + (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) / 86_400 : undefined;
}

function storedValue(type: string | undefined, text: string | undefined, { strings, is1904 }: Reading): Value {
  if (text === undefined) return undefined;
  if (type === "str") return decoded(text);
  if (text === "") return undefined;
  if (type === "s") return strings.texts[Number(text)] ?? "";
  if (type === "b") return text === "1" || text === "true";
  if (type === "e") return CellError.of(text);
  if (type === "d") return isoSerial(text, is1904);
  const number = Number(text);
  return Number.isFinite(number) ? number : decoded(text);
}

export class CellReader {
  readonly #sheet: Sheet;
  readonly #reading: Reading;
  readonly #shared = new Map<string | undefined, Formula>();
  /** By column, the last formula. It is usually the next one too, which saves parsing that. */
  readonly #above: (Formula | undefined)[] = [];
  #left: Formula | undefined;
  #sharesFormulas = false;

  constructor(sheet: Sheet, reading: Reading) {
    this.#sheet = sheet;
    this.#reading = reading;
  }

  read(xml: string): void {
    let index = -1;
    ROW.lastIndex = 0;
    for (let match = ROW.exec(xml); match; match = ROW.exec(xml)) {
      const [, number, rest = "", isEmpty] = match;
      index = Number(number ?? attribute(rest, "r") ?? index + 2) - 1;
      if (!(index >= 0 && index < MAX_ROWS)) throw new RangeError("A row is off the sheet.");
      const row = newRow(rest && withAttributes(rest, { r: undefined, spans: undefined }));
      this.#sheet.rows[index] = row;
      this.#sharesFormulas = false;
      const cellsEnd = isEmpty ? ROW.lastIndex : this.#readCells(xml, ROW.lastIndex, row, index);
      const end = isEmpty ? cellsEnd : xml.indexOf("</row>", cellsEnd) + "</row>".length;
      if (end < cellsEnd || xml.slice(cellsEnd, end).includes("<c")) throw new RangeError("A row is malformed.");
      // A shared formula depends on another row, which may be rewritten.
      if (number && !this.#sharesFormulas) row.source = xml.slice(match.index, end);
      ROW.lastIndex = end;
    }
    this.#markSpills();
  }

  #readCells(xml: string, start: number, row: Row, index: number): number {
    let at = start;
    let column = -1;
    CELL.lastIndex = at;
    for (let match = CELL.exec(xml); match; match = CELL.exec(xml)) {
      const [, letters, style, usualType, others, text, usualValue, rest] = match;
      const name = letters ?? attribute(others, "r")?.replace(/\d+$/, "");
      column = name ? columnNumber(name) : column + 1;
      if (column >= MAX_COLUMNS) throw new RangeError("A cell is off the sheet.");
      const type = usualType ?? attribute(others, "t");
      const inline = type === "inlineStr" ? (element(rest, "is")?.inner ?? "") : undefined;
      const stored = usualValue ?? (inline === undefined ? element(rest, "v")?.inner : undefined);
      let formula: Formula | undefined;
      if (text !== undefined) formula = this.#parsed(text, index, column);
      else if (rest && !inline) formula = this.#formulaIn(rest, others, index, column);
      // A newer error, such as #SPILL!, is stored as #VALUE! with a note elsewhere.
      const isNoted = attribute(others, "vm") !== undefined;
      if (formula && isNoted) row.values[column] = undefined;
      else row.values[column] = inline === undefined ? storedValue(type, stored, this.#reading) : textOf(inline);
      if (formula) row.formulas = withItem(row.formulas, column, formula);
      const look = Number(style ?? attribute(others, "s") ?? 0);
      if (look) row.styles = withItem(row.styles, column, look);
      const isRich = type === "s" ? this.#reading.strings.rich.has(Number(stored)) : inline?.includes("<r");
      if (formula ? formula.kind === "data-table" : isRich || isNoted) {
        const attributes = withAttributes(others ?? "", { r: undefined, s: undefined, t: type });
        row.spellings = withItem(row.spellings, column, attributes + match[0].slice(match[0].indexOf(">")));
      }
      at = CELL.lastIndex;
      if (++this.#reading.cells > MAX_CELLS)
        throw new BothyError("too-large", "The workbook has over 10,000,000 cells.");
    }
    this.#sheet.width = Math.max(this.#sheet.width, row.values.length);
    return at;
  }

  #parsed(written: string, row: number, column: number): Formula | undefined {
    const text = decoded(written);
    if (text === "") return undefined;
    const above = this.#above[column];
    if (above?.textAt(row, column) === text) return above;
    this.#left = this.#left?.textAt(row, column) === text ? this.#left : Formula.parse(text, row, column);
    this.#above[column] = this.#left;
    return this.#left;
  }

  #formulaIn(contents: string, cell: string | undefined, row: number, column: number): Formula | undefined {
    const found = element(contents, "f");
    if (!found) return undefined;
    const { attributes, inner } = found;
    const type = attribute(attributes, "t");
    if (type === "dataTable") return Formula.of("data-table", [""]);
    if (type === "array") {
      const area = parseArea(attribute(attributes, "ref") ?? "");
      if (area?.top === row && area.left === column) this.#sheet.spills.set(cellKey(row, column), area);
      return Formula.parse(decoded(inner), row, column, numberAttribute(cell, "cm") ? "dynamic" : "array");
    }
    const formula = this.#parsed(inner, row, column);
    if (type !== "shared") return formula;
    this.#sharesFormulas = true;
    const id = attribute(attributes, "si");
    if (formula && attribute(attributes, "ref")) this.#shared.set(id, formula);
    return formula ?? this.#shared.get(id);
  }

  #markSpills(): void {
    const { spills, rows, width } = this.#sheet;
    for (const area of spills.values()) {
      eachCell(
        overlap(area, { top: 0, left: 0, bottom: rows.length - 1, right: width - 1 }) ?? area,
        (index, column) => {
          const row = rows[index];
          if (row && !row.formulas?.[column]) row.formulas = withItem(row.formulas, column, SPILLED);
        },
      );
    }
  }
}
