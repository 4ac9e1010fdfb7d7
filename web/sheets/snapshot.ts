// One version of one sheet as the grid has it: its measurements, and the cells that have been fetched so far.

import type { OpenedSheet } from "../../worker/app/sheets.ts";
import {
  type Area,
  areaName,
  cellArea,
  columnName,
  contains,
  MAX_COLUMNS,
  MAX_ROWS,
  quotedSheet,
} from "../../worker/sheets/address.ts";
import type { Cell } from "../../worker/sheets/grid/queries.ts";
import type { ShownCell } from "../../worker/sheets/grid/shown.ts";
import { partAt, placeOfPart, type SheetLayout } from "../../worker/sheets/merge/layout.ts";
import { DEFAULT_WIDTH } from "../../worker/sheets/workbook.ts";
import { engine } from "../engine.ts";
import { Track } from "./track.ts";

export const ROW_PX = matchMedia("(pointer: coarse)").matches ? 34 : 25;
export const CHARACTER_PX = 8.5;
const SPARE = { rows: 200, columns: 26 };
const TILE = { rows: 64, columns: 32 };
const MAX_ROWS_KEPT = 20_000;

/** By column, with holes. It is replaced when more of it arrives. */
export type ShownRow = readonly (ShownCell | undefined)[];

export class Snapshot {
  readonly sheet: OpenedSheet;
  readonly rows: Track;
  readonly columns: Track;
  /** The width of the rows' numbers. */
  readonly gutterPx: number;
  readonly #tiles = new Map<string, Promise<void>>();
  readonly #cells = new Map<number, ShownRow>();
  /** The rows of the version before. One that has not changed stays the same object, and so is not drawn again. */
  readonly #earlier: ReadonlyMap<number, ShownRow> | undefined;

  /** It has room beyond `reach` and beyond its contents. `widths` are this person's own, in characters. */
  constructor(sheet: OpenedSheet, reach: Cell, widths: ReadonlyMap<number, number>, before?: Snapshot) {
    this.sheet = sheet;
    this.#earlier = before === undefined ? undefined : before.#cells;
    const ends = [{ bottom: reach.row, right: reach.column }, ...sheet.drawings.map(({ area }) => area)];
    const height = Math.min(MAX_ROWS, Math.max(sheet.height, ...ends.map(({ bottom }) => bottom)) + SPARE.rows);
    const width = Math.min(MAX_COLUMNS, Math.max(sheet.width, ...ends.map(({ right }) => right)) + SPARE.columns);
    this.rows = new Track(
      height,
      ROW_PX,
      sheet.hiddenRows.map(([first, last]) => ({ first, last, sizePx: 0 })),
    );
    const characters = new Array<number>(width).fill(DEFAULT_WIDTH);
    for (const { first, last, width: own = DEFAULT_WIDTH, isHidden } of sheet.columns)
      characters.fill(isHidden ? 0 : own, first, last + 1);
    const sized = characters.map((own, at) => ({
      first: at,
      last: at,
      sizePx: Math.round((widths.get(at) ?? own) * CHARACTER_PX),
    }));
    const columns = new Track(width, 0, sized);
    this.columns = before?.columns.equals(columns) ? before.columns : columns;
    this.gutterPx = Math.max(40, String(height).length * 8 + 14);
  }

  get layout(): SheetLayout {
    return this.sheet.layout.sheets[this.sheet.at.sheet] as SheetLayout;
  }

  get name(): string {
    return this.sheet.sheets[this.sheet.at.sheet]?.name ?? "";
  }

  row(row: number): ShownRow | undefined {
    return this.#cells.get(row);
  }

  cell({ row, column }: Cell): ShownCell | undefined {
    return this.#cells.get(row)?.[column];
  }

  /** The whole of a merged cell, or else the cell alone. */
  areaAt({ row, column }: Cell): Area {
    return this.sheet.merges.find((area) => contains(area, row, column)) ?? cellArea(row, column);
  }

  /** As an edit names it. */
  label(area: Area): string {
    return this.sheet.kind === "csv" ? rangeName(area) : `${quotedSheet(this.name)}!${rangeName(area)}`;
  }

  partAt({ row, column }: Cell): string {
    return partAt(this.layout, row, column);
  }

  /** Undefined unless it is on this sheet. */
  cellOfPart(part: string): Cell | undefined {
    const [sheet, row = 0, column = 0] = placeOfPart(this.sheet.layout, part) ?? [];
    return sheet === this.sheet.at.sheet ? { row, column } : undefined;
  }

  /** The area without its hidden rows, which no edit may touch unseen. */
  shownParts(area: Area): Area[] {
    return this.rows.shownWithin(area.top, area.bottom).map(([top, bottom]) => ({ ...area, top, bottom }));
  }

  /** Resolves to whether it had to ask for any. */
  async fetch(rows: readonly number[], columns: readonly number[]): Promise<boolean> {
    if (this.#cells.size > MAX_ROWS_KEPT) for (const kept of [this.#cells, this.#tiles]) kept.clear();
    const before = this.#tiles.size;
    const bands = new Set(rows.map((row) => Math.floor(this.rows.start(row) / ROW_PX / TILE.rows)));
    const strips = [...new Set(columns.map((column) => Math.floor(column / TILE.columns)))];
    const tiles = [...bands].flatMap((band) => strips.map((strip) => this.#tile(band, strip)));
    const isAny = this.#tiles.size > before;
    await Promise.all(tiles);
    return isAny;
  }

  #tile(band: number, strip: number): Promise<void> {
    const key = `${band} ${strip}`;
    const load = async (): Promise<void> => {
      const rows = this.rows.between(band * TILE.rows * ROW_PX, (band + 1) * TILE.rows * ROW_PX);
      const left = strip * TILE.columns;
      const fetched = await engine.sheets.cells(this.sheet.at, rows, left, left + TILE.columns - 1);
      rows.forEach((row, index) => {
        const cells = [...(this.#cells.get(row) ?? [])];
        for (const cell of fetched[index] ?? []) cells[cell.column] = cell;
        const earlier = this.#earlier?.get(row);
        this.#cells.set(row, earlier && JSON.stringify(earlier) === JSON.stringify(cells) ? earlier : cells);
      });
    };
    const tile = this.#tiles.get(key) ?? load();
    this.#tiles.set(key, tile);
    return tile;
  }
}

export const isWholeColumns = ({ top, bottom }: Area): boolean => top === 0 && bottom === MAX_ROWS - 1;
export const isWholeRows = ({ left, right }: Area): boolean => left === 0 && right === MAX_COLUMNS - 1;

export function rangeName(area: Area): string {
  if (isWholeColumns(area)) return `${columnName(area.left)}:${columnName(area.right)}`;
  return isWholeRows(area) ? `${area.top + 1}:${area.bottom + 1}` : areaName(area);
}
