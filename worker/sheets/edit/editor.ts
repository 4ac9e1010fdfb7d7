// Changes a workbook, and keeps its results fresh.
// It passes from each workbook to the next, so an edit costs only what it reaches.

import { parseStructRef, stringifyStructRef, tokenize } from "@borgar/fx/xlsx";
import { BothyError } from "../../errors.ts";
import { areaName, cellArea, cellKey, contains, sameName } from "../address.ts";
import { type Content, Draft } from "../draft.ts";
import { Calculator } from "../formula/calculator.ts";
import { Formula, ownFormula, SPILLED } from "../formula/formula.ts";
import type { BookMove } from "../moves.ts";
import type { StyleChange } from "../styles.ts";
import { valueText } from "../values.ts";
import { type ColumnLook, DEFAULT_WIDTH, lookOf, type Sheet, type Table, type Workbook } from "../workbook.ts";
import { numberAttribute } from "../xlsx/xml.ts";
import { restructured } from "./restructure.ts";

const editors = new WeakMap<Workbook, Editor>();

function withColumnRenamed(formula: Formula, table: string, from: string, to: string): Formula {
  const renamed = (part: string): string =>
    tokenize(part)
      .map(({ type, value }) => {
        const ref = type === "structured" ? parseStructRef(value) : undefined;
        if (!ref || !sameName(ref.table ?? "", table)) return value;
        return stringifyStructRef(
          { ...ref, columns: ref.columns?.map((name) => (sameName(name, from) ? to : name)) },
          { thisRow: true },
        );
      })
      .join("");
  return formula.key.includes("[") ? Formula.of(formula.kind, formula.parts.map(renamed), formula.refs) : formula;
}

/** The style that an empty cell takes from its row or column. */
export function styleIndexAt(sheet: Sheet, row: number, column: number): number {
  const cells = sheet.rows[row];
  const own = cells?.styles?.[column];
  if (own !== undefined || cells?.values[column] !== undefined || cells?.formulas?.[column]) return own ?? 0;
  return numberAttribute(cells?.details, "s") ?? lookOf(sheet, column)?.style ?? 0;
}

export class Editor {
  #draft: Draft;
  #calculator: Calculator;
  /** Tables or the layout have changed, which compiled formulas have built in. */
  #needsAll = false;

  private constructor(book: Workbook) {
    this.#draft = new Draft(book);
    this.#calculator = new Calculator(this.#draft);
  }

  /** To make the next workbook from this one, which stays as it is. */
  static of(book: Workbook): Editor {
    const editor = editors.get(book) ?? new Editor(book);
    editors.delete(book);
    return editor;
  }

  static calculated(book: Workbook, which: "all" | "missing"): Workbook {
    const editor = Editor.of(book);
    editor.#calculator.calculate(which);
    return editor.finish();
  }

  /** For asking about a workbook's formulas. */
  static calculatorOf(book: Workbook): Calculator {
    const editor = editors.get(book) ?? new Editor(book);
    editors.set(book, editor);
    return editor.#calculator;
  }

  /** As it is so far, with results that may be out of date. */
  get book(): Workbook {
    return this.#draft.book;
  }

  sheet(index: number): Sheet {
    return this.book.sheets[index] as Sheet;
  }

  set(index: number, row: number, column: number, content: Content): void {
    const sheet = this.sheet(index);
    const isEmpty = content.value === undefined && !content.formula;
    if (sheet.rows[row]?.formulas?.[column] === SPILLED) {
      const area = [...sheet.spills.values()].find((each) => contains(each, row, column));
      if (area && sheet.rows[area.top]?.formulas?.[area.left]?.kind === "array") {
        throw new BothyError(
          "bad-cell",
          `That is part of the array formula in ${areaName(area)}. Change its first cell.`,
        );
      }
      if (isEmpty) return;
    }
    if (isEmpty && sheet.rows[row]?.values[column] === undefined && !sheet.rows[row]?.formulas?.[column]) return;
    this.#draft.setStyle(sheet, row, column, styleIndexAt(sheet, row, column));
    const heading = sheet.tables.find(
      ({ area, headerRows }) => headerRows > 0 && row === area.top && contains(area, row, column),
    );
    this.#calculator.set(index, row, column, heading ? this.#renameColumn(sheet, heading, column, content) : content);
    if (content.formula && content.formula.kind !== "plain")
      this.#draft.setSpill(sheet, cellKey(row, column), cellArea(row, column));
    // As in Excel, a table takes in what is written just under it.
    const above = isEmpty
      ? undefined
      : sheet.tables.find(
          ({ area, totalsRows }) => !totalsRows && area.bottom === row - 1 && contains(area, row - 1, column),
        );
    if (above) this.#replaceTable(sheet, above, { area: { ...above.area, bottom: row } });
  }

  /** Gives every formula the chance to become another. */
  rewriteFormulas(rewrite: (formula: Formula, sheet: number, row: number, column: number) => Formula): void {
    for (const [index, sheet] of this.book.sheets.entries()) {
      for (let row = 0; row < sheet.rows.length; row++) {
        sheet.rows[row]?.formulas?.forEach((marked, column) => {
          const formula = ownFormula(marked) && rewrite(marked as Formula, index, row, column);
          if (!formula || formula === marked) return;
          this.#draft.put(sheet, row, column, { formula, value: sheet.rows[row]?.values[column] });
          this.#needsAll = true;
        });
      }
    }
    const names = this.book.names.map((name) => ({ ...name, formula: rewrite(name.formula, -1, 0, 0) }));
    if (names.every(({ formula }, index) => formula === this.book.names[index]?.formula)) return;
    this.#draft.book = { ...this.book, names };
    this.#needsAll = true;
  }

  setStyle(index: number, row: number, column: number, style: number): void {
    this.#draft.setStyle(this.sheet(index), row, column, style);
  }

  changeStyle(index: number, row: number, column: number, change: StyleChange): void {
    this.setStyle(index, row, column, this.book.styles.derive(styleIndexAt(this.sheet(index), row, column), change));
  }

  changeColumn(index: number, column: number, change: (look: ColumnLook) => Partial<ColumnLook>): void {
    const sheet = this.sheet(index);
    const place = { first: column, last: column };
    const look = lookOf(sheet, column) ?? { ...place, width: DEFAULT_WIDTH, details: ' customWidth="1"' };
    const pieces = [
      { ...look, last: column - 1 },
      { ...look, ...place, ...change(look) },
      { ...look, first: column + 1 },
    ];
    const others = sheet.columns.filter((each) => each !== look);
    sheet.columns = [...others, ...pieces.filter(({ first, last }) => first <= last)].sort((a, b) => a.first - b.first);
  }

  restructure(move: BookMove, names: readonly string[]): void {
    this.#draft = new Draft(restructured(this.#draft.finish(), move, names));
    this.#calculator = new Calculator(this.#draft);
    this.#needsAll = true;
  }

  recalculate(): void {
    if (this.#needsAll) this.#calculator = new Calculator(this.#draft);
    if (this.#needsAll) this.#calculator.calculate("all");
    else this.#calculator.recalculate();
    this.#needsAll = false;
  }

  finish(): Workbook {
    this.recalculate();
    const book = this.#draft.finish();
    editors.set(book, this);
    return book;
  }

  /** Whether a typed formula must be dynamic to mean what it says. */
  usesArrays(sheet: number, formula: Formula): boolean {
    return this.#calculator.compiled(sheet, formula).usesArrays;
  }

  #replaceTable(sheet: Sheet, table: Table, change: Partial<Table>): void {
    sheet.tables = sheet.tables.map((each) => (each === table ? { ...table, ...change } : each));
    this.#needsAll = true;
  }

  /** Excel calls a file damaged unless each heading is text, differs from the others, and is the column's name. */
  #renameColumn(sheet: Sheet, table: Table, column: number, { value, formula }: Content): Content {
    const place = column - table.area.left;
    const name = valueText(value);
    if (formula || name === "" || table.columns.some((other, at) => at !== place && sameName(other, name))) {
      throw new BothyError(
        "bad-cell",
        `Each heading of the table ${table.name} must be text, and differ from the others.`,
      );
    }
    this.#replaceTable(sheet, table, { columns: table.columns.with(place, name) });
    this.rewriteFormulas((each) => withColumnRenamed(each, table.name, table.columns[place] as string, name));
    return { value: name };
  }
}
