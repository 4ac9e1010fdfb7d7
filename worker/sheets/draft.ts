// A workbook that is being changed. It copies a row when it first writes to it, so earlier workbooks stay as they were.

import { type Area, cellOfKey } from "./address.ts";
import type { Formula } from "./formula/formula.ts";
import type { Value } from "./values.ts";
import { newRow, type Row, type Sheet, type Workbook, withItem } from "./workbook.ts";

/** What a cell holds. With a formula, the value is its result. */
export interface Content {
  readonly value?: Value;
  readonly formula?: Formula;
  readonly spelling?: string;
}

export class Draft {
  /** Its sheets are the draft's own, and stay the same objects as they change. */
  book: Workbook;
  #owner = {};
  readonly #owned = new Set<object>();

  constructor(book: Workbook) {
    this.book = { ...book, sheets: book.sheets.map((sheet) => ({ ...sheet })) };
  }

  /** The workbook as it now is. Later changes do not reach it. */
  finish(): Workbook {
    this.#owner = {};
    this.#owned.clear();
    return { ...this.book, sheets: this.book.sheets.map((sheet) => ({ ...sheet })) };
  }

  row(sheet: Sheet, index: number): Row {
    const row = sheet.rows[index];
    if (row?.owner === this.#owner) return row;
    if (!this.#owned.has(sheet.rows)) {
      sheet.rows = sheet.rows.slice();
      this.#owned.add(sheet.rows);
    }
    const copy = newRow(row?.details);
    copy.owner = this.#owner;
    if (row) {
      copy.values = row.values.slice();
      copy.formulas = row.formulas?.slice();
      copy.styles = row.styles?.slice();
      copy.spellings = row.spellings?.slice();
    }
    sheet.rows[index] = copy;
    return copy;
  }

  put(sheet: Sheet, index: number, column: number, { value, formula, spelling }: Content): void {
    const row = this.row(sheet, index);
    row.values[column] = value;
    row.formulas = withItem(row.formulas, column, formula);
    row.spellings = withItem(row.spellings, column, spelling);
    sheet.width = Math.max(sheet.width, column + 1);
  }

  setResult(sheet: Sheet, index: number, column: number, value: Value): void {
    if (sheet.rows[index]?.values[column] !== value) this.row(sheet, index).values[column] = value;
  }

  setStyle(sheet: Sheet, index: number, column: number, style: number): void {
    if ((sheet.rows[index]?.styles?.[column] ?? 0) === style) return;
    const row = this.row(sheet, index);
    row.styles = withItem(row.styles, column, style);
    sheet.width = Math.max(sheet.width, column + 1);
  }

  setSpill(sheet: Sheet, key: number, area: Area | undefined): void {
    if (!this.#owned.has(sheet.spills)) {
      sheet.spills = new Map(sheet.spills);
      this.#owned.add(sheet.spills);
    }
    // The formula's own row is saved with the area.
    this.row(sheet, cellOfKey(key)[0]);
    if (area) sheet.spills.set(key, area);
    else sheet.spills.delete(key);
  }
}
