// Carries out edits on one version of a workbook, and gives the next.

import { isValidFormat } from "numfmt";
import { BothyError } from "../../errors.ts";
import { cellCount, columnNumber, MAX_COLUMNS, MAX_ROWS, sameName } from "../address.ts";
import { cellsMatching, patternOf } from "../find.ts";
import { eachCell } from "../formula/spill.ts";
import { type Layout, movedLayout, type SheetVersion } from "../merge/layout.ts";
import { AxisMove, type BookMove, moveOfOne } from "../moves.ts";
import type { StyleChange } from "../styles.ts";
import { type Range, rangeOf, sheetIndex, usedHeight } from "../workbook.ts";
import { Editor } from "./editor.ts";
import { type Input, NOT_IN_CSV, type SheetEdit } from "./edits.ts";
import { enter, inputOf } from "./input.ts";
import { copy, fill, fillsItsRows, move, rearrange, sortedRows, usedPart, writable } from "./ranges.ts";
import { rowsKept } from "./tidy.ts";

type Edit<Op extends SheetEdit["op"]> = SheetEdit & { readonly op: Op };

const MAX_NAME_CHARACTERS = 31;
const MAX_WIDTH = 255;

function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw new BothyError("bad-cell", message);
}

class Application {
  readonly editor: Editor;
  layout: Layout;

  constructor({ document, identities }: SheetVersion) {
    this.editor = Editor.of(document);
    this.layout = identities;
  }

  readonly #handlers: { readonly [Op in SheetEdit["op"]]: (edit: Edit<Op>) => void } = {
    set: ({ cell, value }) => {
      check(cellCount(this.#range(cell).area) === 1, `${cell} is a range, and not one cell.`);
      this.#handlers["set-rows"]({ op: "set-rows", cell, rows: [[value]] });
    },
    "set-rows": ({ cell, rows }) => {
      const { sheet, area } = this.#range(cell);
      this.#setRows(sheet, area.top, area.left, rows);
    },
    append: ({ sheet, rows }) => this.#append(sheetIndex(this.editor.book, sheet), rows),
    clear: ({ range }) => this.#eachUsed(this.#range(range), (...place) => this.editor.set(...place, {})),
    fill: (edit) => this.#fill(edit),
    copy: ({ range, to }) => copy(this.editor, this.#clipped(range), this.#clipped(to)),
    move: ({ range, to }) => move(this.editor, this.#clipped(range), this.#clipped(to)),
    format: ({ range, style }) => this.#format(this.#range(range), style),
    width: ({ range, width }) => this.#setWidth(this.#range(range), width),
    insert: ({ range }) => this.#splice(range, true),
    delete: ({ range }) => this.#splice(range, false),
    trim: ({ range }) => this.#trim(this.#range(range)),
    "delete-blank": ({ range }) => this.#deleteRows(this.#range(range), "blank"),
    "delete-duplicates": ({ range }) => this.#deleteRows(this.#range(range), "duplicate"),
    sort: (edit) => this.#sort(edit),
    replace: (edit) => this.#replace(edit),
    freeze: ({ sheet, rows, columns }) => {
      const isCount = (count: number): boolean => Number.isInteger(count) && count >= 0 && count < 100;
      check(isCount(rows) && isCount(columns), "Freeze from 0 to 99 rows and columns.");
      this.editor.sheet(sheetIndex(this.editor.book, sheet)).frozen = { rows, columns };
    },
    "add-sheet": (edit) => this.#changeSheets(edit),
    "rename-sheet": (edit) => this.#changeSheets(edit),
    "delete-sheet": (edit) => this.#changeSheets(edit),
  };

  apply(edit: SheetEdit): void {
    const isAllowed = this.editor.book.file.kind !== "csv" || !NOT_IN_CSV.some((op) => op === edit.op);
    check(isAllowed, "A CSV file holds only values. Export it as .xlsx to do that.");
    const handle: unknown = this.#handlers[edit.op];
    check(handle, `There is no edit called ${edit.op}.`);
    (handle as (edit: SheetEdit) => void)(edit);
  }

  #range(text: string): Range {
    return rangeOf(this.editor.book, text);
  }

  /** Whole rows and columns stop where the sheet's contents do. */
  #clipped(text: string): Range {
    const { sheet, area } = this.#range(text);
    const height = usedHeight(this.editor.sheet(sheet));
    const { width } = this.editor.sheet(sheet);
    const bottom = area.bottom === MAX_ROWS - 1 ? Math.max(area.top, height - 1) : area.bottom;
    return {
      sheet,
      area: { ...area, bottom, right: area.right === MAX_COLUMNS - 1 ? Math.max(area.left, width - 1) : area.right },
    };
  }

  #eachUsed({ sheet, area }: Range, visit: (sheet: number, row: number, column: number) => void): void {
    const used = usedPart(this.editor.sheet(sheet), area);
    if (used) eachCell(used, (row, column) => visit(sheet, row, column));
  }

  #setRows(sheet: number, top: number, left: number, rows: readonly (readonly Input[])[]): void {
    const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
    writable({ top, left, bottom: top + rows.length - 1, right: left + width - 1 });
    for (const [down, row] of rows.entries()) {
      for (const [across, input] of row.entries()) enter(this.editor, sheet, top + down, left + across, input);
    }
  }

  #append(sheet: number, rows: readonly (readonly Input[])[]): void {
    const top = usedHeight(this.editor.sheet(sheet));
    // Under a header there is no row of data to look like.
    if (top > 1) this.#inherit(sheet, top, rows.length);
    this.#setRows(sheet, top, 0, rows);
  }

  /** New rows look like the one above. */
  #inherit(sheet: number, top: number, count: number): void {
    this.editor.sheet(sheet).rows[top - 1]?.styles?.forEach((style, column) => {
      for (let row = top; style && row < top + count; row++) this.editor.setStyle(sheet, row, column, style);
    });
  }

  #fill({ range, from, series = false }: Edit<"fill">): void {
    const target = this.#clipped(range);
    const isOneRow = target.area.top === target.area.bottom;
    const first = { ...target.area, ...(isOneRow ? { right: target.area.left } : { bottom: target.area.top }) };
    fill(this.editor, target, from === undefined ? first : this.#range(from).area, series);
  }

  #format(range: Range, style: StyleChange): void {
    const { editor } = this;
    check(!style.format || isValidFormat(style.format), `${style.format} is not a number format.`);
    check(
      [style.color, style.fill].every((color) => !color || /^#[\da-f]{6}$/i.test(color)),
      "Give a colour as #RRGGBB.",
    );
    const change = (sheet: number, row: number, column: number): void => editor.changeStyle(sheet, row, column, style);
    const { top, left, bottom, right } = range.area;
    const isColumns = bottom - top + 1 === MAX_ROWS;
    const isRows = right - left + 1 === MAX_COLUMNS;
    if (isColumns || isRows) this.#eachUsed(range, change);
    else eachCell(writable(range.area), (row, column) => change(range.sheet, row, column));
    for (let column = left; isColumns && !isRows && column <= right; column++) {
      editor.changeColumn(range.sheet, column, (look) => ({
        style: editor.book.styles.derive(look.style ?? 0, style),
      }));
    }
  }

  #setWidth({ sheet, area }: Range, width: number): void {
    check(width >= 0 && width <= MAX_WIDTH, "A width is from 0 to 255 characters.");
    const right = area.right === MAX_COLUMNS - 1 ? this.editor.sheet(sheet).width - 1 : area.right;
    for (let column = area.left; column <= right; column++) {
      this.editor.changeColumn(sheet, column, () =>
        width === 0 ? { isHidden: true } : { width, isHidden: false, details: ' customWidth="1"' },
      );
    }
  }

  #restructure(move: BookMove, added: readonly string[] = []): void {
    const names = [...move.filter(({ to }) => to !== undefined).map(({ newName }) => newName), ...added];
    this.editor.restructure(move, names);
    this.layout = movedLayout(this.layout, move, names);
  }

  #splice(text: string, inserts: boolean): void {
    const { sheet, area } = this.#range(text);
    const isColumns = area.bottom - area.top + 1 === MAX_ROWS;
    const isRows = area.right - area.left + 1 === MAX_COLUMNS;
    check(isRows !== isColumns, `${text} is not whole rows, such as 3:5, or whole columns, such as B:C.`);
    const [at, count] = isRows ? [area.top, area.bottom - area.top + 1] : [area.left, area.right - area.left + 1];
    const axis = AxisMove.splice(at, inserts ? 0 : count, inserts ? count : 0);
    this.#restructure(moveOfOne(this.editor.book.sheets, sheet, isRows ? { rows: axis } : { columns: axis }));
    if (inserts && isRows && at > 1) this.#inherit(sheet, at, count);
  }

  #trim(range: Range): void {
    this.#eachUsed(range, (sheet, row, column) => {
      const cells = this.editor.sheet(sheet).rows[row];
      const text = cells?.formulas?.[column] ? undefined : cells?.values[column];
      if (typeof text !== "string" || text === text.trim()) return;
      this.editor.set(sheet, row, column, { value: text.trim() || undefined });
    });
  }

  #deleteRows({ sheet, area }: Range, unwanted: "blank" | "duplicate"): void {
    const { editor } = this;
    editor.recalculate();
    const { kept, end } = rowsKept(editor.sheet(sheet), area, unwanted);
    if (kept.length === end) return;
    this.#restructure(moveOfOne(editor.book.sheets, sheet, { rows: AxisMove.fromSources(kept, end) }));
  }

  #sort({ range, by }: Edit<"sort">): void {
    const { editor } = this;
    const { sheet, area } = this.#clipped(range);
    const keys = by.map(({ column, descending = false }) => {
      const place = /^[a-z]{1,3}$/i.test(column) ? columnNumber(column) : -1;
      check(place >= area.left && place <= area.right, `${column} is not the letter of a column in ${range}.`);
      return { column: place, descends: descending };
    });
    editor.recalculate();
    const order = sortedRows(editor.sheet(sheet), area, keys);
    const sources = [...Array.from({ length: area.top }, (_, row) => row), ...order];
    if (!fillsItsRows(editor.sheet(sheet), area)) rearrange(editor, { sheet, area }, order);
    else
      this.#restructure(moveOfOne(editor.book.sheets, sheet, { rows: AxisMove.fromSources(sources, sources.length) }));
  }

  #replace(edit: Edit<"replace">): void {
    const { editor } = this;
    const { sheet, area } = this.#range(edit.range);
    for (const [row, column] of [...cellsMatching(editor.book, editor.sheet(sheet), area, edit)]) {
      const cells = editor.sheet(sheet).rows[row];
      const value = cells?.formulas?.[column] ? undefined : cells?.values[column];
      const before =
        typeof value === "string" ? value : String(inputOf(editor.book, editor.sheet(sheet), row, column) ?? "");
      const after = before.replace(patternOf(edit), () => edit.with);
      // Text that comes to look like a formula is still text.
      if (after !== before)
        enter(editor, sheet, row, column, typeof value === "string" && /^['=]/.test(after) ? `'${after}` : after);
    }
  }

  #changeSheets(edit: Edit<"add-sheet" | "rename-sheet" | "delete-sheet">): void {
    const { book } = this.editor;
    const sheet = edit.op === "add-sheet" ? -1 : sheetIndex(book, edit.sheet);
    if (edit.op === "delete-sheet") {
      check(
        book.sheets.some(({ isHidden }, index) => index !== sheet && !isHidden),
        "A workbook must keep one visible sheet.",
      );
      this.#restructure(moveOfOne(book.sheets, sheet, { to: undefined }));
      return;
    }
    const { name } = edit;
    const isValid =
      name.trim() !== "" && name.length <= MAX_NAME_CHARACTERS && !/[\\/?*[\]:\p{Cc}]|^'|'$|^history$/iu.test(name);
    check(isValid, "A sheet's name has 1 to 31 characters, none of \\ / ? * [ ] :, and no apostrophe at either end.");
    check(
      !book.sheets.some((each, index) => index !== sheet && sameName(each.name, name)),
      `There is already a sheet called ${name}.`,
    );
    this.#restructure(moveOfOne(book.sheets, sheet, { newName: name }), sheet < 0 ? [name] : []);
  }
}

/** In order, and all or none. */
export function applyEdits(version: SheetVersion, edits: readonly SheetEdit[]): SheetVersion {
  const application = new Application(version);
  for (const edit of edits) application.apply(edit);
  return { document: application.editor.finish(), identities: application.layout };
}
