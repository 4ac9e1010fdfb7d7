// Excel's keys, for the cell under the cursor and for the text being typed into it.

import type { Cell } from "../../worker/sheets/grid/queries.ts";
import { engine } from "../engine.ts";
import { isPressed } from "../parts/keys.tsx";
import { fillActions, undoActions } from "./actions.ts";
import { copied } from "./clipboard.ts";
import { emphasisActions } from "./look-actions.ts";
import type { OpenSheet } from "./open-sheet.ts";
import { withNextAnchoring } from "./references.ts";
import { areaOf, HOME, type Selection, type Span, selectionOf, stepFrom, stepWithin } from "./selection.ts";
import { clear } from "./selection-edits.ts";
import { isWholeColumns, isWholeRows, ROW_PX } from "./snapshot.ts";
import { t } from "./strings.ts";
import type { Draft, Typing } from "./typing.ts";

/** What to do, or undefined for a key that is the browser's. */
type Handling = (() => unknown) | undefined;

const ARROWS: Readonly<Record<string, readonly [down: number, across: number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const hasMod = ({ ctrlKey, metaKey }: KeyboardEvent): boolean => ctrlKey || metaKey;

/** Where a key leads from a cell. */
function destination(sheet: OpenSheet, from: Cell, event: KeyboardEvent): Cell | Promise<Cell> | undefined {
  const { snapshot, inView } = sheet;
  const { rows, columns } = snapshot;
  const nearest = ({ row, column }: Cell): Cell => ({
    row: rows.at(rows.start(row)),
    column: columns.at(columns.start(column)),
  });
  const arrow = ARROWS[event.key];
  if (arrow)
    return hasMod(event)
      ? engine.sheets.edge(snapshot.sheet.at, from, ...arrow).then(nearest)
      : stepFrom(snapshot, from, ...arrow);
  if (event.key === "Home") return nearest({ row: hasMod(event) ? 0 : from.row, column: 0 });
  if (event.key === "End") {
    const { height, width } = snapshot.sheet;
    return nearest({ row: hasMod(event) ? Math.max(0, height - 1) : from.row, column: Math.max(0, width - 1) });
  }
  const pages = { PageUp: -1, PageDown: 1 }[event.key];
  const pagePx = Math.max(1, inView.rows.length - 8) * ROW_PX;
  return pages === undefined ? undefined : { ...from, row: rows.at(rows.start(from.row) + pages * pagePx) };
}

/** The keys that follow are handled after it, so it waits only where it has to. */
function moving(
  sheet: OpenSheet,
  selection: Selection,
  event: KeyboardEvent,
  use: (moved: Selection) => void,
): Handling {
  const { cursor, head, area } = selection;
  const to = destination(sheet, event.shiftKey ? head : cursor, event);
  let span: Span = "cells";
  if (isWholeRows(area)) span = "rows";
  else if (isWholeColumns(area)) span = "columns";
  const arrive = (cell: Cell): void =>
    use(event.shiftKey ? selectionOf(sheet.snapshot, cursor, cell, span) : selectionOf(sheet.snapshot, cell));
  return to && (() => (to instanceof Promise ? to.then(arrive) : arrive(to)));
}

/** After a run of Tabs, Enter goes back under the first of them. */
const tabStarts = new WeakMap<Selection["cursor"], number>();

function advance(sheet: OpenSheet, { key, shiftKey }: KeyboardEvent): void {
  const { snapshot, selection } = sheet;
  const step = shiftKey ? -1 : 1;
  const start = tabStarts.get(selection.cursor);
  let next = stepWithin(snapshot, selection, key === "Enter" ? step : 0, key === "Tab" ? step : 0);
  if (key === "Tab") tabStarts.set(next.cursor, start ?? selection.cursor.column);
  else if (start !== undefined && next.area !== selection.area)
    next = selectionOf(snapshot, { ...next.cursor, column: start });
  sheet.select(next, next.cursor);
}

function whileTyping(sheet: OpenSheet, typing: Typing, draft: Draft, event: KeyboardEvent): Handling {
  const field = event.target as HTMLTextAreaElement;
  const insert =
    (text: string, from = field.selectionStart) =>
    (): void => {
      field.setRangeText(text, from, field.selectionEnd, "end");
      typing.type(field.value);
    };
  const saving = (then: Handling): Handling => then && (() => Promise.all([typing.save(), then()]));
  if (event.key === "Escape") return typing.discard;
  if (event.key === "F2") return () => typing.draft.set({ ...draft, isQuick: !draft.isQuick, pointing: undefined });
  if (event.key === "F4") return insert(withNextAnchoring(draft.text.slice(0, field.selectionStart)), 0);
  if (event.key === "Enter" && event.altKey) return insert("\n");
  if (event.key === "Enter" && hasMod(event)) {
    const { snapshot, selection } = sheet;
    const range = snapshot.label(areaOf(draft.cell));
    const parts = snapshot.shownParts(selection.area);
    const copies = parts.map((part) => ({ op: "copy", range, to: snapshot.label(part) }) as const);
    return async () => (await typing.save()) && sheet.edit(copies, t.filled(snapshot.label(selection.area)));
  }
  if (event.key === "Enter" || event.key === "Tab") return saving(() => advance(sheet, event));
  if (!draft.isQuick || !ARROWS[event.key]) return undefined;
  const caret = field.selectionStart;
  if (!typing.canPoint(caret)) return saving(moving(sheet, sheet.selection, event, (moved) => sheet.select(moved)));
  const from = draft.pointing?.selection ?? selectionOf(sheet.snapshot, draft.cell);
  return moving(sheet, from, event, (moved) => typing.point(moved, caret));
}

function atRest(sheet: OpenSheet, typing: Typing, event: KeyboardEvent): Handling {
  const { snapshot, selection } = sheet;
  const { key } = event;
  const span = (wanted: Span) => (): void =>
    sheet.select(selectionOf(snapshot, selection.cursor, selection.head, wanted));
  if (key === "Enter" || key === "Tab") return hasMod(event) ? undefined : () => advance(sheet, event);
  if (key === "F2") return () => typing.open();
  if (key === "Delete" || key === "Backspace") return () => clear(sheet);
  if (key === "Escape") return () => copied.set(undefined);
  if (key === " " && (event.shiftKey || event.ctrlKey)) return span(event.ctrlKey ? "columns" : "rows");
  if (isPressed("Mod+A", event))
    return () => sheet.select(selectionOf(snapshot, selection.cursor, HOME, "all"), selection.cursor);
  if (isPressed("Mod+Shift+Z", event)) return () => sheet.reverse("undone");
  if (isPressed("Mod+;", event)) return () => typing.type(new Date().toLocaleDateString("sv"));
  if (event.altKey && (key === "ArrowUp" || key === "ArrowDown")) {
    const shown = snapshot.sheet.sheets.flatMap(({ isHidden }, index) => (isHidden ? [] : index));
    const next = shown[shown.indexOf(snapshot.sheet.at.sheet) + (key === "ArrowUp" ? -1 : 1)];
    return () => next === undefined || sheet.showSheet(next);
  }
  const own = [...undoActions(sheet), ...fillActions(sheet), ...emphasisActions(sheet)];
  const action = own.find((each) => each.keys && isPressed(each.keys, event));
  if (action) return action.run;
  return event.altKey ? undefined : moving(sheet, selection, event, (moved) => sheet.select(moved));
}

export function handlingOf(sheet: OpenSheet, typing: Typing, event: KeyboardEvent): Handling {
  const draft = typing.draft.get();
  if (event.isComposing) return undefined;
  return draft ? whileTyping(sheet, typing, draft, event) : atRest(sheet, typing, event);
}
