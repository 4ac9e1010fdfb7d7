// Writes one worksheet.
// Its rows are compressed in bands, and a band that has not changed since the last save is reused.

import { entryOf, type Piece, pieceOf, type ZipEntry } from "../../zip/zip.ts";
import { areaName, cellArea, cellKey, columnName } from "../address.ts";
import { ownFormula } from "../formula/formula.ts";
import { CellError, CLASSIC_ERRORS, VALUE, type Value } from "../values.ts";
import type { ColumnLook, Row, Sheet } from "../workbook.ts";
import type { SharedStrings } from "./read-cells.ts";
import type { Surroundings } from "./source.ts";
import { element, encoded, replaced, replacedAttributes, withAttributes, written } from "./xml.ts";

const BAND_ROWS = 256;

interface Band {
  readonly start: number;
  readonly rows: readonly (Row | undefined)[];
  readonly piece: Piece;
}

/** By the first row in each. */
const bands = new WeakMap<Row, Band>();
const stringIndexes = new WeakMap<SharedStrings, Map<string, number>>();

function indexOfString(strings: SharedStrings, text: string): number | undefined {
  const known =
    stringIndexes.get(strings) ??
    new Map(strings.texts.flatMap((each, at) => (strings.rich.has(at) ? [] : [[each, at]])));
  stringIndexes.set(strings, known);
  return known.get(text);
}

/** The cell's type attribute, and what is inside it. */
function stored(value: Value, isResult: boolean, strings: SharedStrings): [type: string, inner: string] {
  if (value === undefined) return ["", ""];
  if (typeof value === "number") return ["", `<v>${value}</v>`];
  if (typeof value === "boolean") return [' t="b"', `<v>${Number(value)}</v>`];
  if (value instanceof CellError) return [' t="e"', `<v>${(CLASSIC_ERRORS.includes(value) ? value : VALUE).text}</v>`];
  if (isResult) return [' t="str"', `<v>${encoded(value)}</v>`];
  const index = indexOfString(strings, value);
  // New text goes in the cell itself, so that the shared strings need not be rewritten.
  return index === undefined
    ? [' t="inlineStr"', `<is><t xml:space="preserve">${encoded(value)}</t></is>`]
    : [' t="s"', `<v>${index}</v>`];
}

export interface Writing {
  readonly strings: SharedStrings;
  /** The attribute that marks a dynamic formula, if the workbook can have them. */
  readonly dynamicMark: string;
}

function cellXml(sheet: Sheet, row: Row, index: number, column: number, { strings, dynamicMark }: Writing): string {
  const value = row.values[column];
  const marked = row.formulas?.[column];
  const style = row.styles?.[column];
  if (value === undefined && !marked && !style) return "";
  const opening = `<c r="${columnName(column)}${index + 1}"${style ? ` s="${style}"` : ""}`;
  const spelling = row.spellings?.[column];
  if (spelling !== undefined) return opening + spelling;
  const formula = ownFormula(marked);
  // An error that a file cannot hold is left for the next reader to calculate.
  const isLeft = formula && value instanceof CellError && !CLASSIC_ERRORS.includes(value);
  const [type, inner] = stored(isLeft ? undefined : value, marked !== undefined, strings);
  if (!formula) return inner ? `${opening}${type}>${inner}</c>` : `${opening}/>`;
  const area =
    formula.kind === "plain" ? undefined : (sheet.spills.get(cellKey(index, column)) ?? cellArea(index, column));
  const tag = `<f${area ? ` t="array" ref="${areaName(area)}"` : ""}>${encoded(formula.textAt(index, column))}</f>`;
  return `${opening}${type}${formula.kind === "dynamic" ? dynamicMark : ""}>${tag}${inner}</c>`;
}

function rowXml(sheet: Sheet, row: Row, index: number, writing: Writing): string {
  const opening = `<row r="${index + 1}"`;
  if (row.source?.startsWith(opening)) return row.source;
  let cells = "";
  const width = Math.max(row.values.length, row.formulas?.length ?? 0, row.styles?.length ?? 0);
  for (let column = 0; column < width; column++) cells += cellXml(sheet, row, index, column, writing);
  return cells || row.details ? `${opening}${row.details}>${cells}</row>` : "";
}

function bandAt(sheet: Sheet, start: number, writing: Writing): Piece[] {
  const rows = Array.from(sheet.rows.slice(start, start + BAND_ROWS));
  const first = rows.find(Boolean);
  if (!first) return [];
  const known = bands.get(first);
  if (known?.start === start && known.rows.length === rows.length && known.rows.every((row, at) => row === rows[at]))
    return [known.piece];
  const piece = pieceOf(rows.map((row, at) => (row ? rowXml(sheet, row, start + at, writing) : "")).join(""));
  bands.set(first, { start, rows, piece });
  return [piece];
}

function columnXml({ first, last, width, style, isHidden, details = "" }: ColumnLook): string {
  const place = withAttributes("", { min: first + 1, max: last + 1 });
  return written("col", place + withAttributes(details, { width, style, hidden: isHidden ? 1 : undefined }));
}

function withFrozen(head: string, { rows, columns }: Sheet["frozen"]): string {
  const pane = withAttributes("", {
    xSplit: columns || undefined,
    ySplit: rows || undefined,
    topLeftCell: areaName(cellArea(rows, columns)),
    activePane: rows ? (columns ? "bottomRight" : "bottomLeft") : "topRight",
    state: "frozen",
  });
  const views = '<sheetViews><sheetView workbookViewId="0"/></sheetViews>';
  const text = element(head, "sheetView") ? head : head.replace(/<sheetFormatPr|<cols|$/, (next) => views + next);
  return replaced(text, "sheetView", ({ name, attributes }) =>
    written(name, attributes, rows + columns > 0 ? written("pane", pane) : ""),
  );
}

function headOf(sheet: Sheet, around: Surroundings): string {
  const used = { top: 0, left: 0, bottom: Math.max(0, sheet.rows.length - 1), right: Math.max(0, sheet.width - 1) };
  let head = replacedAttributes(
    replaced(around.head, "cols", () => ""),
    "dimension",
    { ref: areaName(used) },
  );
  const pane = element(head, "pane")?.attributes ?? "";
  const isFrozenAs = (name: string, count: number): boolean =>
    (pane.includes("frozen") ? Number(new RegExp(`${name}="(\\d+)`).exec(pane)?.[1] ?? 0) : 0) === count;
  if (!isFrozenAs("ySplit", sheet.frozen.rows) || !isFrozenAs("xSplit", sheet.frozen.columns))
    head = withFrozen(head, sheet.frozen);
  return head + (sheet.columns.length > 0 ? written("cols", "", sheet.columns.map(columnXml).join("")) : "");
}

export function sheetEntry(sheet: Sheet, around: Surroundings, writing: Writing): ZipEntry {
  const pieces = [pieceOf(`${headOf(sheet, around)}<sheetData>`)];
  for (let start = 0; start < sheet.rows.length; start += BAND_ROWS) pieces.push(...bandAt(sheet, start, writing));
  return entryOf([...pieces, pieceOf(`</sheetData>${around.tail}`)]);
}
