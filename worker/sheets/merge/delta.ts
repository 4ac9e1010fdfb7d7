// What differs between two versions of a workbook, once their rows, columns and sheets are matched by identity.

import { type Formula, ownFormula, SPILLED, sameFormula } from "../formula/formula.ts";
import { type BookMove, isStill, type SheetMove, STILL } from "../moves.ts";
import { type StyleChange, styleChange } from "../styles.ts";
import type { Value } from "../values.ts";
import { lookOf, newSheet, type Row, type Sheet } from "../workbook.ts";
import { moveBetween, namesOf, partAt, type SheetLayout, type SheetVersion } from "./layout.ts";

export type Place = readonly [sheet: number, row: number, column: number];

/** It has no place in a version that lacks its row, column or sheet. */
export interface CellChange {
  readonly part: string;
  readonly from: Place | undefined;
  readonly to: Place | undefined;
}

export interface Delta {
  readonly before: SheetVersion;
  readonly after: SheetVersion;
  readonly move: BookMove;
  readonly cells: CellChange[];
  /** Each of these is at its place afterwards. A column's row is 0. */
  readonly styles: (readonly [Place, StyleChange])[];
  readonly columns: Place[];
  readonly frozen: number[];
}

const constantOf = (row: Row | undefined, column: number): Value => {
  const value = row?.formulas?.[column] ? undefined : row?.values[column];
  return value === "" ? undefined : value;
};
const widthOf = (row: Row | undefined): number =>
  Math.max(row?.values.length ?? 0, row?.formulas?.length ?? 0, row?.styles?.length ?? 0);

/** One writer may store as an array what another stores plain, and spell a function with or without its prefix. */
function sameMeaning(a: Formula | undefined, b: Formula | undefined): boolean {
  const bare = ({ key }: Formula): string => key.replace(/^(array|dynamic)/, "").replace(/_xl(fn|ws)\./g, "");
  return sameFormula(a, b) || (a !== undefined && b !== undefined && bare(a) === bare(b));
}

class SheetComparison {
  readonly #delta: Delta;
  readonly #index: number;
  readonly #oldIndex: number;
  readonly #own: SheetMove;
  readonly #old: Sheet;
  readonly #sheet: Sheet;
  readonly #layout: SheetLayout;
  readonly #keepsFormulas: boolean;
  readonly #styleChanges = new Map<number, StyleChange | undefined>();

  constructor(delta: Delta, index: number) {
    this.#delta = delta;
    this.#index = index;
    this.#keepsFormulas = isStill(delta.move);
    this.#sheet = delta.after.document.sheets[index] as Sheet;
    this.#layout = delta.after.identities.sheets[index] as SheetLayout;
    this.#oldIndex = delta.move.findIndex(({ to }) => to === index);
    this.#old = delta.before.document.sheets[this.#oldIndex] ?? newSheet("");
    this.#own = delta.move[this.#oldIndex] ?? { name: "", newName: "", to: index, rows: STILL, columns: STILL };
  }

  compare(): void {
    const own = this.#own;
    const old = this.#old;
    const sheet = this.#sheet;
    const delta = this.#delta;
    const rowsBack = own.rows.inverse();
    const columnsBack = own.columns.inverse();
    const keepsFormulas = this.#keepsFormulas;
    const furthest = (length: number, axis: SheetMove["rows"]): number => {
      return axis.stretches.reduce(
        (most, { from, to, length: run }) => Math.max(most, from < length ? to + Math.min(run, length - from) : 0),
        0,
      );
    };
    const height =
      old.rows === sheet.rows && keepsFormulas ? 0 : Math.max(sheet.rows.length, furthest(old.rows.length, own.rows));
    for (let row = 0; row < height; row++) {
      const oldRow = rowsBack.at(row);
      const was = old.rows[oldRow ?? -1];
      const now = sheet.rows[row];
      if (was === now && (!now || (own.columns.isStill && (keepsFormulas || !now.formulas)))) continue;
      const width = Math.max(widthOf(now), furthest(widthOf(was), own.columns));
      for (let column = 0; column < width; column++) this.#compareCell(oldRow, columnsBack.at(column), row, column);
    }
    const lastLook = Math.min(
      Math.max(old.columns.at(-1)?.last ?? -1, sheet.columns.at(-1)?.last ?? -1),
      Math.max(sheet.width, 256),
    );
    for (let column = 0; old.columns !== sheet.columns && column <= lastLook; column++) {
      const was = lookOf(old, columnsBack.at(column) ?? -1);
      const now = lookOf(sheet, column);
      const differs = Math.abs((was?.width ?? 0) - (now?.width ?? 0)) > 0.01 || !was?.isHidden !== !now?.isHidden;
      if (differs || this.#styleChange(was?.style, now?.style)) delta.columns.push([this.#index, 0, column]);
    }
    if (old.frozen.rows !== sheet.frozen.rows || old.frozen.columns !== sheet.frozen.columns)
      delta.frozen.push(this.#index);
  }

  #styleChange(from = 0, to = 0): StyleChange | undefined {
    const { before, after } = this.#delta;
    if (from === to && before.document.styles === after.document.styles) return undefined;
    const key = from * 2 ** 20 + to;
    if (!this.#styleChanges.has(key))
      this.#styleChanges.set(key, styleChange(before.document.styles.at(from), after.document.styles.at(to)));
    return this.#styleChanges.get(key);
  }

  #compareCell(oldRow: number | undefined, oldColumn: number | undefined, row: number, column: number): void {
    const { before, after, move, cells, styles } = this.#delta;
    const existed = oldRow !== undefined && oldColumn !== undefined && this.#oldIndex >= 0;
    const was = existed ? this.#old.rows[oldRow] : undefined;
    const now = this.#sheet.rows[row];
    const at = oldColumn ?? 0;
    const journey = { move, own: this.#own, row: oldRow ?? 0, column: at, toRow: row, toColumn: column };
    const formula = ownFormula(was?.formulas?.[at]);
    let isSame = sameMeaning(
      this.#keepsFormulas ? formula : formula?.moved(journey),
      ownFormula(now?.formulas?.[column]),
    );
    const isSameValue = constantOf(was, at) === constantOf(now, column);
    // In a text file the text decides, since what it means may change with the evidence around it.
    const isByText =
      was &&
      now &&
      !formula &&
      after.document.file.spell &&
      (!isSameValue || was.spellings?.[at] !== now.spellings?.[column]);
    isSame &&= isByText
      ? before.document.file.spell?.(before.document, oldRow as number, at) ===
        after.document.file.spell?.(after.document, row, column)
      : isSameValue;
    const to: Place = [this.#index, row, column];
    if (!isSame)
      cells.push({
        part: partAt(this.#layout, row, column),
        from: existed ? [this.#oldIndex, oldRow, at] : undefined,
        to,
      });
    const change =
      after.document.file.kind === "csv" ? undefined : this.#styleChange(was?.styles?.[at], now?.styles?.[column]);
    if (change) styles.push([to, change]);
  }
}

function addRemovedCells({ before, move, cells }: Delta): void {
  move.forEach((own, sheet) => {
    if (own.to !== undefined && own.rows.isStill && own.columns.isStill) return;
    const layout = before.identities.sheets[sheet] as SheetLayout;
    const losesColumns = own.columns.removed().length > 0;
    before.document.sheets[sheet]?.rows.forEach((old, row) => {
      const isGone = own.to === undefined || own.rows.at(row) === undefined;
      for (let column = 0; (isGone || losesColumns) && column < widthOf(old); column++) {
        const held = old?.formulas?.[column] ? old.formulas[column] !== SPILLED : constantOf(old, column) !== undefined;
        if (held && (isGone || own.columns.at(column) === undefined))
          cells.push({ part: partAt(layout, row, column), from: [sheet, row, column], to: undefined });
      }
    });
  });
}

/** A formula that only followed what moved has not changed, nor has one with a new result. */
export function deltaOf(before: SheetVersion, after: SheetVersion): Delta {
  const move = moveBetween(before, after.identities, namesOf(after.document));
  const delta: Delta = { before, after, move, cells: [], styles: [], columns: [], frozen: [] };
  for (const index of after.document.sheets.keys()) new SheetComparison(delta, index).compare();
  addRemovedCells(delta);
  return delta;
}
