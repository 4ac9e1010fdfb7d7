// Edits to whole ranges: copying, filling, moving and sorting.

import { BothyError } from "../../errors.ts";
import { type Area, cellCount, MAX_COLUMNS, MAX_ROWS, overlap, quotedSheet, sameName } from "../address.ts";
import { civilOf, monthsLater } from "../calendar.ts";
import type { Content } from "../draft.ts";
import { areaAt, type Formula, ownFormula, placed, refTo, SPILLED, sheetsOfPrefix } from "../formula/formula.ts";
import { eachCell } from "../formula/spill.ts";
import { compareBy } from "../functions/arrays.ts";
import { showsDate } from "../styles.ts";
import { significant } from "../values.ts";
import type { Range, Sheet } from "../workbook.ts";
import type { Editor } from "./editor.ts";

const MAX_WRITTEN_CELLS = 2_000_000;

interface Cell extends Content {
  readonly style: number;
}

/** Without a result, which is calculated anew wherever it is put. */
export function contentAt({ rows }: Sheet, row: number, column: number): Content {
  const marked = rows[row]?.formulas?.[column];
  if (marked) return marked === SPILLED ? {} : { formula: marked, spelling: rows[row]?.spellings?.[column] };
  return { value: rows[row]?.values[column], spelling: rows[row]?.spellings?.[column] };
}

/** The part of an area in which there can be anything. */
export function usedPart(sheet: Sheet, area: Area): Area | undefined {
  return overlap(area, { top: 0, left: 0, bottom: sheet.rows.length - 1, right: sheet.width - 1 });
}

export function writable(area: Area): Area {
  if (area.bottom >= MAX_ROWS || area.right >= MAX_COLUMNS)
    throw new BothyError("bad-cell", "That would go off the edge of the sheet.");
  if (cellCount(area) > MAX_WRITTEN_CELLS)
    throw new BothyError("too-large", "One edit can write at most 2,000,000 cells.");
  return area;
}

/** Read before anything is written, since the source and the target may overlap. */
function snapshot(sheet: Sheet, area: Area): (down: number, across: number) => Cell {
  const cells: Cell[] = [];
  eachCell(writable(area), (row, column) =>
    cells.push({ ...contentAt(sheet, row, column), style: sheet.rows[row]?.styles?.[column] ?? 0 }),
  );
  const height = area.bottom - area.top + 1;
  const width = area.right - area.left + 1;
  const wrapped = (place: number, length: number): number => ((place % length) + length) % length;
  return (down, across) => cells[wrapped(down, height) * width + wrapped(across, width)] as Cell;
}

function put(editor: Editor, sheet: number, row: number, column: number, { style, formula, ...content }: Cell): void {
  const carried = formula?.withRefs((ref) => placed(ref, row, column));
  editor.set(sheet, row, column, { ...content, formula: carried });
  editor.setStyle(sheet, row, column, style);
}

/** The source is repeated over a larger target. */
export function copy(editor: Editor, from: Range, { sheet, area }: Range): void {
  const source = snapshot(editor.sheet(from.sheet), from.area);
  const bottom = Math.max(area.bottom, area.top + from.area.bottom - from.area.top);
  const right = Math.max(area.right, area.left + from.area.right - from.area.left);
  eachCell(writable({ ...area, bottom, right }), (row, column) =>
    put(editor, sheet, row, column, source(row - area.top, column - area.left)),
  );
}

/** How a row or column of cells goes on, if it is a series: even steps, dates, or text that ends in a number. */
function seriesOf(editor: Editor, cells: readonly Cell[]): ((step: number) => Content["value"]) | undefined {
  const [first] = cells;
  if (!first || cells.some(({ formula, value }) => formula || typeof value !== typeof first.value)) return undefined;
  const isDate = showsDate(editor.book.styles.at(first.style).format);
  const labels = cells.map(({ value }) => (typeof value === "string" ? /^(.*?)(\d{1,15})$/s.exec(value) : null));
  const numbers = cells.map(({ value }, at) => (typeof value === "number" ? value : Number(labels[at]?.[2])));
  const [start = NaN, second = start + 1] = numbers;
  if (isDate && cells.length > 1 && second - start >= 28 && civilOf(start)[2] === civilOf(second)[2]) {
    const months = Math.round((second - start) / 30.44);
    if (numbers.every((number, at) => number === monthsLater(start, at * months)))
      return (step) => monthsLater(start, step * months);
  }
  const numberAt = (step: number): number => significant(start + step * significant(second - start));
  const [, stem, digits = ""] = labels[0] ?? [];
  if (!numbers.every((number, at) => significant(number) === numberAt(at) && labels[at]?.[1] === stem))
    return undefined;
  if (stem !== undefined) return (step) => stem + String(Math.abs(numberAt(step))).padStart(digits.length, "0");
  return cells.length > 1 || isDate ? numberAt : undefined;
}

/** Repeats part of a range over the rest of it. With `continues`, a series goes on. */
export function fill(editor: Editor, { sheet, area }: Range, from: Area, continues: boolean): void {
  const source = snapshot(editor.sheet(sheet), from);
  const isDown = area.top !== from.top || area.bottom !== from.bottom;
  const length = isDown ? from.bottom - from.top + 1 : from.right - from.left + 1;
  const series = new Map<number, ReturnType<typeof seriesOf>>();
  eachCell(writable(area), (row, column) => {
    const down = row - from.top;
    const across = column - from.left;
    const [step, line] = isDown ? [down, across] : [across, down];
    if (step >= 0 && step < length) return;
    if (continues && !series.has(line)) {
      series.set(
        line,
        seriesOf(
          editor,
          Array.from({ length }, (_, at) => (isDown ? source(at, line) : source(line, at))),
        ),
      );
    }
    const cell = source(down, across);
    const next = series.get(line);
    put(editor, sheet, row, column, next ? { style: cell.style, value: next(step) } : cell);
  });
}

/** Cuts and pastes. The formulas go on reading what they read, and what read these cells follows them. */
export function move(editor: Editor, from: Range, to: Range): void {
  const down = to.area.top - from.area.top;
  const across = to.area.left - from.area.left;
  const shifted = ({ top, left, bottom, right }: Area): Area => ({
    top: top + down,
    left: left + across,
    bottom: bottom + down,
    right: right + across,
  });
  const isMoved = (area: Area): boolean =>
    cellCount(overlap(area, from.area) ?? { ...area, bottom: area.top - 1 }) === cellCount(area);
  const { sheets } = editor.book;
  const follow = (formula: Formula, sheet: number, row: number, column: number): Formula => {
    const goes = sheet === from.sheet && isMoved({ top: row, left: column, bottom: row, right: column });
    const [home, toRow, toColumn] = goes ? [to.sheet, row + down, column + across] : [sheet, row, column];
    return formula.withRefs((ref) => {
      const names = ref.prefix === "" ? undefined : (sheetsOfPrefix(ref.prefix) ?? []);
      const target = names
        ? sheets.findIndex(({ name }) => names.length === 1 && sameName(name, names[0] ?? ""))
        : sheet;
      const area = areaAt(ref, row, column);
      const follows = target === from.sheet && ref.shape !== "name" && isMoved(area);
      const ends = follows ? to.sheet : target;
      const named = ref.prefix === "" ? home : target;
      const prefix = ends === named ? ref.prefix : undefined;
      return refTo(
        ref,
        follows ? shifted(area) : area,
        toRow,
        toColumn,
        prefix ?? `${quotedSheet(sheets[ends]?.name ?? "")}!`,
      );
    });
  };
  writable(shifted(from.area));
  editor.rewriteFormulas(follow);
  const source = snapshot(editor.sheet(from.sheet), from.area);
  eachCell(from.area, (row, column) => put(editor, from.sheet, row, column, { style: 0 }));
  eachCell(shifted(from.area), (row, column) =>
    put(editor, to.sheet, row, column, source(row - to.area.top, column - to.area.left)),
  );
}

export interface SortKey {
  readonly column: number;
  readonly descends: boolean;
}

/** The area's rows in their new order. */
export function sortedRows({ rows, merges }: Sheet, area: Area, keys: readonly SortKey[]): number[] {
  if (merges.some((merge) => merge.bottom > merge.top && overlap(merge, area))) {
    throw new BothyError("bad-cell", "Rows that have cells merged across them cannot be sorted.");
  }
  const compare = (a: number, b: number): number =>
    keys.reduce(
      (order, { column, descends }) =>
        order || compareBy(rows[a]?.values[column], rows[b]?.values[column], descends ? -1 : 1),
      0,
    );
  return Array.from({ length: area.bottom - area.top + 1 }, (_, index) => area.top + index).sort(compare);
}

/** Whether its rows hold nothing outside it, so that they can move whole. */
export function fillsItsRows({ rows }: Sheet, { top, left, bottom, right }: Area): boolean {
  const isInside = (item: unknown, column: number): boolean =>
    item === undefined || (column >= left && column <= right);
  return rows
    .slice(top, bottom + 1)
    .every((row) => !row || (row.values.every(isInside) && (row.formulas ?? []).map(ownFormula).every(isInside)));
}

/** For a range with other things beside it, which must stay where they are. */
export function rearrange(editor: Editor, { sheet, area }: Range, order: readonly number[]): void {
  const source = snapshot(editor.sheet(sheet), area);
  eachCell(area, (row, column) =>
    put(editor, sheet, row, column, source((order[row - area.top] as number) - area.top, column - area.left)),
  );
}
