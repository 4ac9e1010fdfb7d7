// What a mouse or a finger does on the grid: selecting, pointing, filling and resizing. A finger otherwise scrolls.

import { type Area, contains, enclosing } from "../../worker/sheets/address.ts";
import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { openMenu } from "../parts/menus.tsx";
import { attempt } from "../parts/toasts.tsx";
import { createStore } from "../store.ts";
import { cellMenu, fitColumn } from "./actions.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf, isSameCell, type Span, selectionOf } from "./selection.ts";
import { fill } from "./selection-edits.ts";
import { CHARACTER_PX, ROW_PX } from "./snapshot.ts";
import { t } from "./strings.ts";
import type { Typing } from "./typing.ts";
import { Viewport } from "./viewport.ts";

const EDGE_SCROLL_MS = 40;
const MIN_WIDTH_PX = 16;

type Point = Pick<MouseEvent, "clientX" | "clientY">;

export class Pointer {
  /** The outline that a drag shows before it is let go. */
  readonly preview = createStore<{ readonly area: Area; readonly widthPx?: number } | undefined>(undefined);
  readonly #sheet: OpenSheet;
  readonly #typing: Typing;
  readonly #scroller: () => HTMLElement;

  constructor(sheet: OpenSheet, typing: Typing, scroller: () => HTMLElement) {
    this.#sheet = sheet;
    this.#typing = typing;
    this.#scroller = scroller;
  }

  down(event: PointerEvent): void {
    const { handle, column } = (event.target as HTMLElement).dataset;
    const isTouch = event.pointerType === "touch";
    if (event.button !== 0) return;
    if (handle === "width") this.#resize(event, Number(column));
    else if (handle === "fill" && !isTouch) this.#fill(event);
    else if (handle === "fill") this.#drag(event, (at) => this.#choose(at, true));
    else if (!isTouch) {
      const { span } = this.#hit(event);
      this.#choose(event, event.shiftKey);
      this.#drag(event, (at) => this.#choose(at, true, span));
    }
  }

  /** A tap selects, and a second one starts typing. */
  tap(event: MouseEvent): void {
    const { cell, span } = this.#hit(event);
    const { snapshot, selection } = this.#sheet;
    if ((event.target as HTMLElement).dataset.handle) return;
    if (span === "cells" && isSameCell(selectionOf(snapshot, cell).cursor, selection.cursor)) this.#typing.open();
    else this.#choose(event, false);
  }

  doubleClick(event: MouseEvent): unknown {
    const { handle, column } = (event.target as HTMLElement).dataset;
    const { snapshot, selection } = this.#sheet;
    const { area } = selection;
    if (handle === "width") return fitColumn(this.#sheet, Number(column));
    if (handle !== "fill") return this.#hit(event).span === "cells" && this.#typing.open();
    const bottom = snapshot.sheet.outline.last;
    return bottom > area.bottom && fill(this.#sheet, area, { ...area, bottom }, true);
  }

  /** From the keyboard, it opens at the cursor. */
  menu(event: MouseEvent, isPointed: boolean): Promise<void> {
    const { cell } = this.#hit(event);
    this.#typing.save();
    if (isPointed && !contains(this.#sheet.selection.area, cell.row, cell.column)) this.#choose(event, false);
    return openMenu(
      t.cells,
      isPointed ? { x: event.clientX, y: event.clientY } : (event.target as Element),
      cellMenu(this.#sheet),
    );
  }

  #hit({ clientX, clientY }: Point): { cell: Cell; span: Span } {
    const { snapshot } = this.#sheet;
    const { left, top } = this.#scroller().getBoundingClientRect();
    const { x, y } = new Viewport(snapshot, this.#scroller()).pointAt(clientX - left, clientY - top);
    const inGutter = y < 0 ? "all" : "rows";
    const pastGutter = y < 0 ? "columns" : "cells";
    const span = x < 0 ? inGutter : pastGutter;
    return { cell: { row: snapshot.rows.at(y), column: snapshot.columns.at(x) }, span };
  }

  #choose(point: Point, extend: boolean, dragged?: Span): void {
    const sheet = this.#sheet;
    const typing = this.#typing;
    const { left, top } = this.#scroller().getBoundingClientRect();
    // A drag that strays onto a heading stays on the cells next to it.
    const inside = {
      clientX: Math.max(point.clientX, left + sheet.snapshot.gutterPx),
      clientY: Math.max(point.clientY, top + ROW_PX),
    };
    const { cell } = this.#hit(inside);
    const span = dragged ?? this.#hit(point).span;
    const caret = (document.activeElement as HTMLTextAreaElement).selectionStart ?? 0;
    if (typing.canPoint(caret)) {
      const from = extend ? typing.draft.get()?.pointing?.selection.cursor : undefined;
      typing.point(selectionOf(sheet.snapshot, from ?? cell, cell, span), caret);
      return;
    }
    typing.save();
    sheet.select(selectionOf(sheet.snapshot, extend ? sheet.selection.cursor : cell, cell, span));
  }

  #fill(start: PointerEvent): void {
    const sheet = this.#sheet;
    const from = sheet.selection.area;
    const move = (point: Point): void => {
      const { cell } = this.#hit(point);
      const down = Math.max(cell.row - from.bottom, from.top - cell.row);
      const isDown = down >= Math.max(cell.column - from.right, from.left - cell.column);
      const corner = isDown ? { row: cell.row, column: from.left } : { row: from.top, column: cell.column };
      this.preview.set({ area: enclosing(from, areaOf(corner)) });
      sheet.wanted.set(cell);
    };
    this.#drag(start, move, ({ area }) => {
      sheet.select({ ...sheet.selection, area });
      return fill(sheet, from, area, true);
    });
  }

  #resize(start: PointerEvent, column: number): void {
    const { columns, rows } = this.#sheet.snapshot;
    const area = { top: 0, bottom: rows.count - 1, left: column, right: column };
    const move = ({ clientX }: Point): void =>
      this.preview.set({ area, widthPx: Math.max(MIN_WIDTH_PX, columns.size(column) + clientX - start.clientX) });
    this.#drag(start, move, ({ widthPx = 0 }) =>
      this.#sheet.setWidth(column, Math.min(255, Math.round((widthPx / CHARACTER_PX) * 10) / 10)),
    );
  }

  /** Held beyond an edge, it goes on moving, so that the sheet scrolls. */
  #drag(
    start: PointerEvent,
    move: (point: Point) => void,
    drop?: (preview: { area: Area; widthPx?: number }) => unknown,
  ): void {
    const ended = new AbortController();
    const { signal } = ended;
    let last: Point | undefined;
    const repeat = setInterval(() => {
      const { right, bottom } = this.#scroller().getBoundingClientRect();
      if (last && (last.clientX > right || last.clientY > bottom)) move(last);
    }, EDGE_SCROLL_MS);
    const end = ({ type }: PointerEvent): void => {
      const preview = this.preview.get();
      ended.abort();
      clearInterval(repeat);
      this.preview.set(undefined);
      if (preview && type === "pointerup") attempt(() => drop?.(preview));
    };
    const follow = (event: PointerEvent): void => {
      if (!last && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < 3) return;
      last = event;
      move(event);
    };
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", end, { signal });
    addEventListener("pointercancel", end, { signal });
  }
}
