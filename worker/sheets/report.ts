// A workbook in words, for a model: a range of cells, a short description, or the cells that match a search.

import { type Area, areaName, cellName, columnName, contains, WHOLE_SHEET } from "./address.ts";
import { inputOf } from "./edit/input.ts";
import { usedPart } from "./edit/ranges.ts";
import { cellsMatching } from "./find.ts";
import { type Formula, ownFormula } from "./formula/formula.ts";
import { typedText } from "./formula/spelling.ts";
import { FORMATS_PART, LAYOUT_PART } from "./merge/describe.ts";
import { placeOfPart, type SheetVersion } from "./merge/layout.ts";
import { outlineOf } from "./outline.ts";
import { cellData } from "./sheets.ts";
import { formatted, showsDate } from "./styles.ts";
import { CellError, valueText } from "./values.ts";
import { labelOf, type Range, rangeOf, type Sheet, usedHeight, type Workbook } from "./workbook.ts";

/** The text, and which of the ledger's parts it shows. */
export type Report = [text: string, isShown: (part: string) => boolean];

const MAX_CHARACTERS = 30_000;
const MAX_CELL_CHARACTERS = 500;
const MAX_MATCHES = 100;
const MAX_DESCRIBED_COLUMNS = 40;
const SAMPLE_ROWS = 3;

/** Whoever has seen any of it has seen where its rows and columns now are. */
function showing({ identities }: SheetVersion, ranges: readonly Range[]): Report[1] {
  return (part) => {
    const [sheet, row = 0, column = 0] = placeOfPart(identities, part) ?? [];
    if (sheet === undefined) return part === LAYOUT_PART || part === FORMATS_PART || part.includes("!");
    return ranges.some((range) => range.sheet === sheet && contains(range.area, row, column));
  };
}

function cellText(book: Workbook, sheet: number, row: number, column: number): string | undefined {
  const data = cellData(book, sheet, row, column);
  if (!data) return undefined;
  const cells = book.sheets[sheet]?.rows[row];
  const value = cells?.values[column];
  const isDate = typeof value === "number" && showsDate(book.styles.at(cells?.styles?.[column]).format);
  const cut = (text: string): string =>
    text.length > MAX_CELL_CHARACTERS ? `${text.slice(0, MAX_CELL_CHARACTERS)}…` : text;
  let text = typeof value === "string" ? JSON.stringify(cut(value)) : valueText(value);
  if (isDate) text = formatted(value, Number.isInteger(value) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", book.is1904);
  const remark = data.notCalculated ? ` (not calculated: ${data.notCalculated})` : "";
  return `${cellName(row, column)}: ${data.formula ? `${data.formula} → ` : ""}${text}${remark}`;
}

/** A line for each row that holds anything, and the area that there was room for. */
function rowLines(book: Workbook, { sheet, area }: Range, roomCharacters: number): { lines: string[]; shown: Area } {
  const used = usedPart(book.sheets[sheet] as Sheet, area);
  const lines: string[] = [];
  let room = roomCharacters;
  for (let row = used?.top ?? 0; used && row <= used.bottom; row++) {
    const cells = Array.from(
      { length: used.right - used.left + 1 },
      (_, at) => cellText(book, sheet, row, used.left + at) ?? [],
    );
    const line = cells.flat().join(" | ").slice(0, roomCharacters);
    room -= line.length + 1;
    if (room < 0 && lines.length > 0) return { lines, shown: { ...area, bottom: row - 1 } };
    if (line) lines.push(line);
  }
  return { lines, shown: area };
}

export function rangeReport(version: SheetVersion, text: string): Report {
  const book = version.document;
  const range = rangeOf(book, text);
  const { lines, shown } = rowLines(book, range, MAX_CHARACTERS);
  const heading = book.file.kind === "csv" ? [] : [`Sheet ${book.sheets[range.sheet]?.name}`];
  const cut =
    shown === range.area
      ? []
      : [`[Only rows up to ${shown.bottom + 1} fit. Read from row ${shown.bottom + 2} for more.]`];
  const body = lines.length > 0 ? lines : ["[The range is empty.]"];
  return [
    [...heading, ...body, ...cut, ...book.notices.map((notice) => `[${notice}]`)].join("\n"),
    showing(version, [{ ...range, area: shown }]),
  ];
}

function columnLine(book: Workbook, sheet: Sheet, column: number): string | undefined {
  const { header, first, last } = outlineOf(sheet);
  const kinds = new Map<string, number>();
  const formulas = new Map<Formula, number[]>();
  let low = first;
  let high = first;
  const numberAt = (row: number): number => sheet.rows[row]?.values[column] as number;
  for (let row = first; row <= last; row++) {
    const value = sheet.rows[row]?.values[column];
    const formula = ownFormula(sheet.rows[row]?.formulas?.[column]);
    let kind: string = typeof value;
    if (value instanceof CellError) kind = "error";
    else if (value === undefined) kind = "empty";
    else if (typeof value === "string") kind = "text";
    kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
    if (formula && !formulas.get(formula)?.push(row)) formulas.set(formula, [row]);
    if (typeof value === "number" && !(numberAt(low) <= value)) low = row;
    if (typeof value === "number" && !(numberAt(high) >= value)) high = row;
  }
  const heading = header === undefined ? undefined : inputOf(book, sheet, header, column);
  if (heading === undefined && kinds.size <= Number(kinds.has("empty"))) return undefined;
  const shownAt = (row: number): string =>
    formatted(numberAt(row), book.styles.at(sheet.rows[row]?.styles?.[column]).format, book.is1904).trim();
  const counts = Array.from(
    kinds,
    ([kind, count]) => `${count} ${kind}${kind === "number" ? ` (${shownAt(low)} to ${shownAt(high)})` : ""}`,
  );
  const [[usual, rows = []] = []] = [...formulas].sort((a, b) => b[1].length - a[1].length);
  const pattern =
    usual &&
    `; ${rows.length} like ${cellName(rows[0] as number, column)} ${typedText(usual, rows[0] as number, column)}`;
  const title = heading === undefined ? "" : ` ${JSON.stringify(heading)}`;
  return `  ${columnName(column)}${title}: ${counts.join(", ")}${pattern ?? ""}`;
}

export function description(version: SheetVersion): Report {
  const book = version.document;
  const samples: Range[] = [];
  const lines = book.sheets.flatMap((sheet, index) => {
    const height = usedHeight(sheet);
    const { header, first, last } = outlineOf(sheet);
    const extras = [
      ...sheet.tables.map(({ name, area }) => `table ${name} at ${areaName(area)}`),
      ...sheet.drawings.map(({ kind, title }) => `${kind} ${JSON.stringify(title)}`),
    ];
    const size = height === 0 ? "empty" : areaName({ top: 0, left: 0, bottom: height - 1, right: sheet.width - 1 });
    const parts = [
      size,
      header !== undefined && `header in row ${header + 1}`,
      height > 0 && `data in rows ${first + 1} to ${last + 1}`,
      sheet.isHidden && "hidden",
      ...extras,
    ];
    const ends = [
      { bottom: first + SAMPLE_ROWS - 1 },
      { top: Math.max(last, first + SAMPLE_ROWS), bottom: height - 1 },
    ];
    const shown = ends.flatMap((end) => {
      const sample = rowLines(
        book,
        { sheet: index, area: { ...WHOLE_SHEET, right: MAX_DESCRIBED_COLUMNS - 1, ...end } },
        2000,
      );
      samples.push({ sheet: index, area: sample.shown });
      return sample.lines.map((line) => `  ${line}`);
    });
    const columns = Array.from(
      { length: Math.min(sheet.width, MAX_DESCRIBED_COLUMNS) },
      (_, column) => columnLine(book, sheet, column) ?? [],
    );
    return [`Sheet ${sheet.name}: ${parts.filter(Boolean).join(", ")}`, ...columns.flat(), ...shown];
  });
  const names = book.names
    .filter(({ name }) => !name.startsWith("_xl"))
    .map(({ name, formula }) => `${name} ${typedText(formula, 0, 0)}`);
  return [
    [...lines, ...(names.length > 0 ? [`Names: ${names.join("; ")}`] : []), ...book.notices].join("\n"),
    showing(version, samples),
  ];
}

export function matchesReport(version: SheetVersion, text: string, within: string | undefined): Report {
  const book = version.document;
  const ranges = within ? [rangeOf(book, within)] : book.sheets.map((_, sheet) => ({ sheet, area: WHOLE_SHEET }));
  const found: Range[] = [];
  let count = 0;
  for (const { sheet, area } of ranges) {
    for (const [top, left] of cellsMatching(book, book.sheets[sheet] as Sheet, area, { text })) {
      if (count++ < MAX_MATCHES) found.push({ sheet, area: { top, left, bottom: top, right: left } });
    }
  }
  const lines = found.map(({ sheet, area }) => labelOf(book, sheet, cellText(book, sheet, area.top, area.left) ?? ""));
  if (count > MAX_MATCHES) lines.push(`[Only ${MAX_MATCHES} of ${count} are shown. Narrow it with range.]`);
  return [lines.join("\n") || "No matches.", showing(version, found)];
}
