// The part of a sheet that is on the screen, and conversions between the screen's places and the sheet's.

import type { CSSProperties } from "react";
import type { Area } from "../../worker/sheets/address.ts";
import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { ROW_PX, type Snapshot } from "./snapshot.ts";

/** Browsers cannot scroll anything taller, so beyond it a pixel of scrolling passes more than a pixel of rows. */
const MAX_SCROLLED_PX = 15_000_000;
/** Frozen rows and columns give way if they would leave less than this share of the screen. */
const MIN_FREE_SHARE = 0.25;
const SPARE_ROWS = 4;

export type Scrolled = Pick<Element, "scrollTop" | "scrollLeft" | "clientWidth" | "clientHeight">;

export function boxOf(
  { rows, columns }: Snapshot,
  area: Area,
): CSSProperties & Record<"left" | "top" | "width" | "height", number> {
  const left = columns.start(area.left);
  const top = rows.start(area.top);
  return { left, top, width: columns.start(area.right + 1) - left, height: rows.start(area.bottom + 1) - top };
}

export class Viewport {
  readonly snapshot: Snapshot;
  readonly scrolled: Scrolled;
  readonly frozenWidthPx: number;
  readonly frozenHeightPx: number;
  readonly scrollHeightPx: number;
  /** How far the rows have moved up. */
  readonly downPx: number;
  readonly #scale: number;

  constructor(snapshot: Snapshot, scrolled: Scrolled) {
    const { rows, columns, sheet } = snapshot;
    const fitting = (px: number, roomPx: number): number => (px > roomPx * (1 - MIN_FREE_SHARE) ? 0 : px);
    [this.snapshot, this.scrolled] = [snapshot, scrolled];
    this.frozenWidthPx = fitting(columns.start(sheet.frozen.columns), scrolled.clientWidth);
    this.frozenHeightPx = fitting(rows.start(sheet.frozen.rows), scrolled.clientHeight);
    this.scrollHeightPx = Math.min(rows.lengthPx, MAX_SCROLLED_PX);
    const roomPx = scrolled.clientHeight - ROW_PX;
    this.#scale = rows.lengthPx > MAX_SCROLLED_PX ? (rows.lengthPx - roomPx) / (MAX_SCROLLED_PX - roomPx) : 1;
    this.downPx = Math.round(scrolled.scrollTop * this.#scale);
  }

  /** No pane has more at once, however it is scrolled. */
  get mostRows(): number {
    return Math.ceil(this.scrolled.clientHeight / ROW_PX) + 2 * SPARE_ROWS + 1;
  }

  /** The frozen ones, and those that scroll, with a few beyond each edge. */
  get rows(): [number[], number[]] {
    const { rows } = this.snapshot;
    const from = this.frozenHeightPx + Math.max(0, this.downPx - SPARE_ROWS * ROW_PX);
    return [
      rows.between(0, this.frozenHeightPx),
      rows.between(from, this.downPx + this.scrolled.clientHeight + SPARE_ROWS * ROW_PX),
    ];
  }

  get columns(): [number[], number[]] {
    const { columns } = this.snapshot;
    const { scrollLeft, clientWidth } = this.scrolled;
    // In steps, so that rows are not drawn again at each pixel.
    const from = Math.floor(scrollLeft / 256) * 256;
    return [
      columns.between(0, this.frozenWidthPx),
      columns.between(this.frozenWidthPx + Math.max(0, from - 256), from + clientWidth + 384),
    ];
  }

  /** A point of the scrolling element's box, in the sheet's pixels. It is negative over a heading. */
  pointAt(x: number, y: number): { x: number; y: number } {
    const left = x - this.snapshot.gutterPx;
    const top = y - ROW_PX;
    return {
      x: left < this.frozenWidthPx ? left : left + this.scrolled.scrollLeft,
      y: top < this.frozenHeightPx ? top : top + this.downPx,
    };
  }

  /** Where an area now is in the element that is scrolled. */
  placeOf(area: Area): ReturnType<typeof boxOf> {
    const box = boxOf(this.snapshot, area);
    const { scrollLeft, scrollTop } = this.scrolled;
    return {
      ...box,
      left: box.left + this.snapshot.gutterPx + (box.left < this.frozenWidthPx ? scrollLeft : 0),
      top: box.top + ROW_PX + scrollTop - (box.top < this.frozenHeightPx ? 0 : this.downPx),
    };
  }

  /** The least scrolling that shows a cell. */
  revealing({ row, column }: Cell): ScrollToOptions {
    const { left, top, width, height } = boxOf(this.snapshot, { top: row, bottom: row, left: column, right: column });
    const { clientWidth, clientHeight, scrollLeft } = this.scrolled;
    const within = (now: number, start: number, size: number, frozenPx: number, roomPx: number): number =>
      start < frozenPx ? now : Math.min(start - frozenPx, Math.max(now, start + size - roomPx));
    return {
      left:
        column === 0 ? 0 : within(scrollLeft, left, width, this.frozenWidthPx, clientWidth - this.snapshot.gutterPx),
      top: row === 0 ? 0 : within(this.downPx, top, height, this.frozenHeightPx, clientHeight - ROW_PX) / this.#scale,
    };
  }
}
