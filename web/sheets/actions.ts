// What a person can do to the selected cells, from the toolbar, a menu, the palette or a key.

import {
  AlignCenter,
  AlignLeft,
  AlignRight,
  ArrowDownAZ,
  ArrowDownToLine,
  ArrowRightToLine,
  ArrowUpZA,
  AtSign,
  BetweenHorizontalStart,
  BetweenVerticalStart,
  Bold,
  ClipboardPaste,
  Copy,
  Eraser,
  Funnel,
  FunnelX,
  HistoryIcon,
  Italic,
  MoveHorizontal,
  Redo2,
  Scissors,
  Snowflake,
  Trash2,
  Underline,
  Undo2,
} from "lucide-react";
import { type Area, columnName } from "../../worker/sheets/address.ts";
import type { SheetEdit } from "../../worker/sheets/edit/edits.ts";
import type { Style, StyleChange } from "../../worker/sheets/styles.ts";
import { mention } from "../chat/requests.ts";
import { engine } from "../engine.ts";
import { showHistory } from "../history/filter.ts";
import { askText } from "../parts/dialogs.tsx";
import type { Action } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { openFile } from "../shell/view.ts";
import { clipped, copy, paste } from "./clipboard.ts";
import { askFilter } from "./filter-dialog.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf, isOneCell, widened } from "./selection.ts";
import { CHARACTER_PX, isWholeColumns, isWholeRows } from "./snapshot.ts";
import { t } from "./strings.ts";

type Group = (Action | false)[];

const FORMATS = {
  general: null,
  number: "#,##0.00",
  whole: "#,##0",
  percent: "0.0%",
  pounds: "£#,##0.00",
  dollars: "$#,##0.00",
  euros: "€#,##0.00",
  yuan: "¥#,##0.00",
  date: "yyyy-mm-dd",
  time: "hh:mm",
  text: "@",
} as const;
const FILLS = {
  noFill: null,
  yellow: "#FFF2CC",
  green: "#DDEEDB",
  blue: "#DDEAF7",
  red: "#F9DCDA",
  grey: "#E9E9E9",
} as const;

const styleAt = ({ snapshot, selection }: OpenSheet): Style => snapshot.cell(selection.cursor)?.style ?? {};
export const hasLooks = ({ snapshot }: OpenSheet): boolean => snapshot.sheet.kind === "xlsx";

/** One edit for each stretch of the selection that shows, from the bottom up. */
function onShown(
  sheet: OpenSheet,
  area: Area,
  edit: (range: string) => SheetEdit,
  reason: (range: string) => string,
): Promise<void> {
  const { snapshot } = sheet;
  const parts = snapshot.shownParts(area).toReversed();
  return sheet.edit(
    parts.map((part) => edit(snapshot.label(part))),
    reason(snapshot.label(area)),
  );
}

export function clear(sheet: OpenSheet): Promise<void> {
  return onShown(sheet, sheet.selection.area, (range) => ({ op: "clear", range }), t.cleared);
}

function format(sheet: OpenSheet, style: StyleChange): Promise<void> {
  const { snapshot, selection } = sheet;
  const range = snapshot.label(selection.area);
  if (isWholeColumns(selection.area)) return sheet.edit([{ op: "format", range, style }], t.formatted(range));
  return onShown(sheet, selection.area, (part) => ({ op: "format", range: part, style }), t.formatted);
}

/** Repeats `from` over the rest of the area. Across hidden rows it can only be copied, and is no series. */
export function fill(sheet: OpenSheet, from: Area, area: Area, series: boolean): Promise<void> {
  const { snapshot } = sheet;
  const source = snapshot.label(from);
  const isDown = from.top !== area.top || from.bottom !== area.bottom;
  const edit = (range: string): SheetEdit => ({ op: "fill", range, from: source, series });
  if (snapshot.shownParts(area).length === 1) return onShown(sheet, area, edit, t.filled);
  const first = snapshot.label({ ...from, bottom: from.top });
  return onShown(
    sheet,
    area,
    (range) => (isDown ? { op: "copy", range: first, to: range } : { op: "fill", range }),
    t.filled,
  );
}

/** From the selection's first row or column, or from the one before it if it has no other. */
function fillOn(sheet: OpenSheet, isDown: boolean): Promise<void> {
  const { rows, columns } = sheet.snapshot;
  const area = clipped(sheet.snapshot, sheet.selection.area);
  const top = isDown && area.top === area.bottom ? rows.step(area.top, -1) : area.top;
  const left = !isDown && area.left === area.right ? columns.step(area.left, -1) : area.left;
  const whole = { ...area, top, left };
  return fill(sheet, { ...whole, ...(isDown ? { bottom: top } : { right: left }) }, whole, false);
}

/** A range of several rows and columns is sorted alone. Otherwise the table's rows move whole. */
function sort(sheet: OpenSheet, descending: boolean): Promise<void> {
  const { snapshot, selection } = sheet;
  const { area, cursor } = selection;
  const { first, last } = snapshot.sheet.outline;
  const isTable =
    isOneCell(snapshot, selection) || isWholeColumns(area) || area.left === area.right || area.top === area.bottom;
  const table = {
    top: first,
    bottom: Math.max(first, last),
    left: 0,
    right: Math.max(cursor.column, snapshot.sheet.width - 1),
  };
  const column = columnName(cursor.column);
  return sheet.edit(
    [{ op: "sort", range: snapshot.label(isTable ? table : area), by: [{ column, descending }] }],
    t.sorted(column),
  );
}

export function undoActions(sheet: OpenSheet): Action[] {
  return [
    { label: words.undo, icon: Undo2, keys: "Mod+Z", run: () => sheet.reverse("done") },
    { label: t.redo, icon: Redo2, keys: "Mod+Y", run: () => sheet.reverse("undone") },
  ];
}

export function clipboardActions(sheet: OpenSheet): Group {
  const pasted = async (onlyValues: boolean): Promise<void> =>
    paste(sheet, await navigator.clipboard.readText(), onlyValues);
  return [
    { label: t.cut, icon: Scissors, run: () => copy(sheet, true) },
    { label: words.copy, icon: Copy, run: () => copy(sheet, false) },
    { label: t.paste, icon: ClipboardPaste, run: () => pasted(false) },
    { label: t.pasteValues, run: () => pasted(true) },
    { label: t.clear, icon: Eraser, run: () => clear(sheet) },
  ];
}

export function fillActions(sheet: OpenSheet): Action[] {
  return [
    { label: t.fillDown, icon: ArrowDownToLine, keys: "Mod+D", run: () => fillOn(sheet, true) },
    { label: t.fillRight, icon: ArrowRightToLine, keys: "Mod+R", run: () => fillOn(sheet, false) },
  ];
}

export function lineActions(sheet: OpenSheet): Group {
  const { snapshot, selection } = sheet;
  const rows = widened(selection.area, "rows");
  const columns = widened(selection.area, "columns");
  const splice = (op: "insert" | "delete", area: Area) => (): Promise<void> => {
    const range = snapshot.label(area);
    return sheet.edit([{ op, range }], op === "insert" ? t.inserted(range) : t.deleted(range));
  };
  const deleteRows = (): Promise<void> => onShown(sheet, rows, (range) => ({ op: "delete", range }), t.deleted);
  const hasRows = !isWholeColumns(selection.area);
  const hasColumns = !isWholeRows(selection.area);
  return [
    hasRows && { label: t.insertRows, icon: BetweenHorizontalStart, run: splice("insert", rows) },
    hasColumns && { label: t.insertColumns, icon: BetweenVerticalStart, run: splice("insert", columns) },
    hasRows && { label: t.deleteRows, icon: Trash2, run: deleteRows },
    hasColumns && { label: t.deleteColumns, icon: Trash2, run: splice("delete", columns) },
  ];
}

export function orderActions(sheet: OpenSheet): Group {
  const { column } = sheet.selection.cursor;
  return [
    { label: t.sortUp, icon: ArrowDownAZ, run: () => sort(sheet, false) },
    { label: t.sortDown, icon: ArrowUpZA, run: () => sort(sheet, true) },
    { label: t.filterColumn, icon: Funnel, keys: "Mod+Shift+L", run: () => askFilter(sheet, column) },
    sheet.shown.get().filters.length > 0 && { label: t.clearFilters, icon: FunnelX, run: () => sheet.filter([]) },
  ];
}

/** On the selected rows, or from one cell on the whole table. Rows that a filter hides must not be touched. */
export function tidyActions(sheet: OpenSheet): Group {
  const { snapshot, selection } = sheet;
  const { first, last } = snapshot.sheet.outline;
  const table = { ...selection.area, top: first, bottom: Math.max(first, last) };
  const range = snapshot.label(widened(isOneCell(snapshot, selection) ? table : selection.area, "rows"));
  const action = (op: "trim" | "delete-blank" | "delete-duplicates", label: string): Action => ({
    label,
    run: () => sheet.edit([{ op, range }], label),
  });
  if (sheet.shown.get().filters.length > 0) return [];
  return [
    action("trim", t.trim),
    action("delete-blank", t.deleteBlank),
    action("delete-duplicates", t.deleteDuplicates),
  ];
}

export function saveAsAction(sheet: OpenSheet): Action {
  const { path, snapshot } = sheet;
  const [label, extension] = hasLooks(sheet) ? [t.saveAsCsv, ".csv"] : [t.saveAsWorkbook, ".xlsx"];
  const save = async (to: string): Promise<void> => {
    await engine.sheets.saveAs(path, to, snapshot.name, t.exported(path));
    openFile(to);
  };
  const initial = path.replace(/\.\w+$/, extension);
  return { label, run: () => askText({ title: label, label: t.newPath, action: words.save, initial }, save) };
}

export async function fitColumn(sheet: OpenSheet, column: number): Promise<unknown> {
  return sheet.setWidth(column, await engine.sheets.fittedWidth(sheet.snapshot.sheet.at, column));
}

export function viewActions(sheet: OpenSheet): Group {
  const { snapshot, selection } = sheet;
  const { row, column } = selection.cursor;
  const { frozen } = snapshot.sheet;
  const freeze = (rows: number, columns: number): Promise<void> =>
    sheet.edit([{ op: "freeze", sheet: snapshot.name, rows, columns }], t.froze);
  const initial = (snapshot.columns.size(column) / CHARACTER_PX).toFixed(0);
  const range = snapshot.label(widened(selection.area, "columns"));
  const setWidth = (text: string): unknown =>
    hasLooks(sheet)
      ? sheet.edit([{ op: "width", range, width: Number(text) }], t.resized)
      : sheet.setWidth(column, Number(text) || 1);
  return [
    {
      label: t.columnWidth,
      icon: MoveHorizontal,
      run: () =>
        askText(
          { title: t.columnWidth, label: t.characters, action: words.save, initial, hint: t.widthHint },
          setWidth,
        ),
    },
    hasLooks(sheet) && row + column > 0 && { label: t.freeze, icon: Snowflake, run: () => freeze(row, column) },
    hasLooks(sheet) && frozen.rows + frozen.columns > 0 && { label: t.unfreeze, run: () => freeze(0, 0) },
  ];
}

export function askingActions({ path, snapshot, selection }: OpenSheet): Group {
  return [
    {
      label: t.whyCell,
      icon: HistoryIcon,
      keys: "Mod+Alt+Y",
      run: () => showHistory({ path, part: snapshot.label(areaOf(selection.cursor)) }),
    },
    {
      label: t.mentionCells,
      icon: AtSign,
      keys: "Mod+Alt+M",
      run: () => mention(path, snapshot.label(selection.area)),
    },
  ];
}

export function emphasisActions(sheet: OpenSheet): Action[] {
  const toggle = (name: "bold" | "italic" | "underline", icon: Action["icon"], keys: string): Action => {
    const isChosen = styleAt(sheet)[name] ?? false;
    return { label: t[name], icon, keys, isChosen, run: () => format(sheet, { [name]: isChosen ? null : true }) };
  };
  return hasLooks(sheet)
    ? [toggle("bold", Bold, "Mod+B"), toggle("italic", Italic, "Mod+I"), toggle("underline", Underline, "Mod+U")]
    : [];
}

export function numberActions(sheet: OpenSheet): Group {
  const now = styleAt(sheet).format ?? null;
  const question = {
    title: t.customFormat,
    label: t.pattern,
    action: words.save,
    initial: now ?? "",
    hint: t.patternHint,
  };
  return [
    ...Object.entries(FORMATS).map(([name, pattern]) => ({
      label: t[name as keyof typeof FORMATS],
      isChosen: pattern === now,
      run: () => format(sheet, { format: pattern }),
    })),
    { label: t.customFormat, run: () => askText(question, (pattern) => format(sheet, { format: pattern })) },
  ];
}

export function lookActions(sheet: OpenSheet): Group[] {
  const icons = { left: AlignLeft, center: AlignCenter, right: AlignRight };
  const now = styleAt(sheet);
  return [
    (["left", "center", "right"] as const).map((align) => ({
      label: t[align],
      icon: icons[align],
      run: () => format(sheet, { align: now.align === align ? null : align }),
    })),
    Object.entries(FILLS).map(([name, colour]) => ({
      label: t[name as keyof typeof FILLS],
      isChosen: colour === (now.fill ?? null),
      run: () => format(sheet, { fill: colour }),
    })),
  ];
}

export function cellMenu(sheet: OpenSheet): Group[] {
  return [clipboardActions(sheet), lineActions(sheet), orderActions(sheet), viewActions(sheet), askingActions(sheet)];
}
