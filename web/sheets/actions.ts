// What a person can do to the selected cells, from the toolbar, a menu, the palette or a key.

import {
  ArrowDownAZ,
  ArrowDownToLine,
  ArrowRightToLine,
  ArrowUpZA,
  AtSign,
  BetweenHorizontalStart,
  BetweenVerticalStart,
  ClipboardPaste,
  Copy,
  Eraser,
  Funnel,
  FunnelX,
  HistoryIcon,
  MoveHorizontal,
  Redo2,
  Scissors,
  Snowflake,
  Trash2,
  Undo2,
} from "lucide-react";
import type { Area } from "../../worker/sheets/address.ts";
import { mention } from "../chat/requests.ts";
import { engine } from "../engine.ts";
import { showHistory } from "../history/filter.ts";
import { askText } from "../parts/dialogs.tsx";
import type { Action } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { openFile } from "../shell/view.ts";
import { copy, paste } from "./clipboard.ts";
import { askFilter } from "./filter-dialog.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { areaOf, isOneCell, widened } from "./selection.ts";
import { clear, fillOn, onShown, sort } from "./selection-edits.ts";
import { CHARACTER_PX, isWholeColumns, isWholeRows } from "./snapshot.ts";
import { t } from "./strings.ts";

export type Group = (Action | false)[];

export const hasLooks = ({ snapshot }: OpenSheet): boolean => snapshot.sheet.kind === "xlsx";

export function undoActions(sheet: OpenSheet): Action[] {
  return [
    { label: words.undo, icon: Undo2, keys: "Mod+Z", run: () => sheet.reverse("done") },
    { label: t.redo, icon: Redo2, keys: "Mod+Y", run: () => sheet.reverse("undone") },
  ];
}

function clipboardActions(sheet: OpenSheet): Group {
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

export function cellMenu(sheet: OpenSheet): Group[] {
  return [clipboardActions(sheet), lineActions(sheet), orderActions(sheet), viewActions(sheet), askingActions(sheet)];
}
