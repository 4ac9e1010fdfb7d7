// A workbook at one moment. It never changes: an edit makes another that shares the rows it did not touch.

import { BothyError } from "../errors.ts";
import { type Area, parseArea, quotedSheet, sameName, splitSheet, WHOLE_SHEET } from "./address.ts";
import type { Formula } from "./formula/formula.ts";
import type { BookMove } from "./moves.ts";
import type { Styles } from "./styles.ts";
import type { Value } from "./values.ts";

/** A cell beyond this many is refused, in any format. */
export const MAX_CELLS = 10_000_000;

/** Each array is by column, and may have holes. */
export interface Row {
  /** Constants, and the results of formulas. */
  values: Value[];
  formulas: (Formula | undefined)[] | undefined;
  /** Indexes into the workbook's styles. */
  styles: (number | undefined)[] | undefined;
  /** Cells as the file spelled them, where writing the value would spell them otherwise. */
  spellings: (string | undefined)[] | undefined;
  /** What the file says of the row itself: its attributes in a workbook, its line end in CSV. */
  details: string;
  /** The whole row as the file had it, for as long as that is still true. */
  source: string | undefined;
  /** The draft that may still change it. */
  owner: object | undefined;
}

export function newRow(details = ""): Row {
  const none = undefined;
  return { values: [], formulas: none, styles: none, spellings: none, details, source: none, owner: none };
}

/** Sets one column in a row's array, making the array if there is none yet. */
export function withItem<T>(items: (T | undefined)[] | undefined, column: number, item: T | undefined): typeof items {
  if (!items && item === undefined) return undefined;
  const list = items ?? [];
  list[column] = item;
  return list;
}

/** Of a column, in characters. */
export const DEFAULT_WIDTH = 9.140625;

export interface ColumnLook {
  readonly first: number;
  readonly last: number;
  /** In characters. */
  readonly width?: number;
  readonly style?: number;
  readonly isHidden?: boolean;
  /** Its other attributes. */
  readonly details?: string;
}

export interface Table {
  readonly name: string;
  readonly area: Area;
  readonly headerRows: number;
  readonly totalsRows: number;
  readonly columns: readonly string[];
  /** The part of the file that describes it. */
  readonly part: string;
}

/** A chart or picture. It is kept and moved, but not drawn. */
export interface Drawing {
  readonly kind: "chart" | "picture" | "shape";
  readonly title: string;
  readonly area: Area;
}

export interface Sheet {
  name: string;
  rows: (Row | undefined)[];
  /** No cell lies beyond this many columns. */
  width: number;
  columns: readonly ColumnLook[];
  merges: readonly Area[];
  /** Where a filter hides rows. */
  filters: readonly Area[];
  frozen: { readonly rows: number; readonly columns: number };
  tables: readonly Table[];
  drawings: readonly Drawing[];
  /** By the key of each array formula's cell, the area that its results fill. */
  spills: Map<number, Area>;
  isHidden: boolean;
  /** The part of the file that holds it. A sheet that was added has none. */
  part: string | undefined;
}

export function newSheet(name: string): Sheet {
  const empty = {
    rows: [],
    width: 0,
    columns: [],
    merges: [],
    filters: [],
    tables: [],
    drawings: [],
    spills: new Map(),
  };
  return { ...empty, name, frozen: { rows: 0, columns: 0 }, isHidden: false, part: undefined };
}

export interface DefinedName {
  readonly name: string;
  /** The index of the only sheet that knows it. */
  readonly sheet: number | undefined;
  /** Its relative references are from A1. */
  readonly formula: Formula;
  readonly details: string;
}

/** What is particular to the file that a workbook came from. */
export interface BookFile {
  readonly kind: "xlsx" | "csv";
  /** Takes the workbook that was read from it, or any made from that. */
  save(book: Workbook): Uint8Array;
  /** The same file, with the references in what Bothy does not model moved too. */
  moved(before: Workbook, move: BookMove): BookFile;
  /**
   * All that the file holds besides cells and what an edit can set.
   * Two files with the same lose nothing in a merge.
   */
  rest(book: Workbook): string;
  /** A cell's text in the file, for a format that is nothing but text. */
  spell?(book: Workbook, row: number, column: number): string;
  /** The field for a number as it was typed, if the file would read that the same way. */
  respell?(typed: string): string | undefined;
  /** How its numbers and dates are written, which typing follows. */
  readonly conventions?: Conventions;
}

export interface Conventions {
  readonly decimal?: "." | ",";
  readonly dates?: "dmy" | "mdy";
}

export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly names: readonly DefinedName[];
  readonly styles: Styles;
  readonly is1904: boolean;
  /** Its author asked for circular references to be iterated. */
  readonly iterates: boolean;
  readonly file: BookFile;
  /** What was ambiguous in the file, each with the option that settles it. */
  readonly notices: readonly string[];
}

export function sheetIndex({ sheets }: Workbook, name: string | undefined): number {
  if (name === undefined)
    return Math.max(
      0,
      sheets.findIndex(({ isHidden }) => !isHidden),
    );
  const index = sheets.findIndex((sheet) => sameName(sheet.name, name));
  if (index >= 0) return index;
  const names = sheets.map((sheet) => sheet.name).join(", ");
  throw new BothyError("bad-cell", `There is no sheet called ${name}. The sheets are: ${names}.`);
}

export interface Range {
  readonly sheet: number;
  readonly area: Area;
}

/** Reads `B2:D9` or `Costs!B2`, or the name of a sheet, table or range. With no sheet named, it is the first. */
export function rangeOf(book: Workbook, text: string): Range {
  const [name, rest] = splitSheet(text.trim());
  const area = rest === "" ? WHOLE_SHEET : parseArea(rest);
  if (area) return { sheet: sheetIndex(book, name), area };
  for (const [sheet, { name, tables }] of book.sheets.entries()) {
    const table = tables.find((each) => sameName(each.name, rest));
    if (table || sameName(name, rest)) return { sheet, area: table?.area ?? WHOLE_SHEET };
  }
  const defined = book.names.find((each) => sameName(each.name, rest))?.formula.textAt(0, 0);
  if (defined && parseArea(splitSheet(defined)[1])) return rangeOf(book, defined);
  throw new BothyError("bad-cell", `${text} is not a cell or a range.`);
}

/** As `rangeOf` reads it. A CSV file has one sheet, which goes without saying. */
export function labelOf({ sheets, file }: Workbook, sheet: number, place: string): string {
  return file.kind === "csv" ? place : `${quotedSheet(sheets[sheet]?.name ?? "")}!${place}`;
}

export function hasContent(row: Row | undefined): boolean {
  return row !== undefined && (row.values.some((value) => value !== undefined) || !!row.formulas?.some(Boolean));
}

/** The number of rows down to the last that holds anything. */
export function usedHeight({ rows }: Sheet): number {
  return rows.findLastIndex(hasContent) + 1;
}

export function lookOf({ columns }: Sheet, column: number): ColumnLook | undefined {
  return columns.find(({ first, last }) => column >= first && column <= last);
}

export function isRowHidden(row: Row | undefined): boolean {
  return row !== undefined && / hidden="(1|true)"/.test(row.details);
}
