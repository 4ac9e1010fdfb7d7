// Copying and pasting, in the forms that Excel reads and writes. Within one workbook, formulas and formats go too.

import { type Area, overlap, splitSheet } from "../../worker/sheets/address.ts";
import type { Input, SheetEdit } from "../../worker/sheets/edit/edits.ts";
import type { CopiedCell } from "../../worker/sheets/grid/queries.ts";
import { engine } from "../engine.ts";
import { createStore } from "../store.ts";
import type { Follower, OpenSheet } from "./open-sheet.ts";
import { areaOf, isOneCell, selectionOfArea } from "./selection.ts";
import { isWholeColumns, isWholeRows, type Snapshot } from "./snapshot.ts";
import { t } from "./strings.ts";

interface Copied {
  readonly from: OpenSheet;
  readonly sheetId: string;
  /** Undefined when only its values can be pasted. */
  readonly source?: { readonly area: Area; readonly range: string };
  readonly isCut: boolean;
  readonly rows: Promise<CopiedCell[][]>;
}

export const copied = createStore<Copied | undefined>(undefined);

const FIELD = /(?:"((?:[^"]|"")*)"(?=\t|\r?\n|$)|([^\t\r\n]*))(\t|\r?\n|\r|$)/y;

function plainText(rows: readonly CopiedCell[][]): string {
  const field = ({ text, isText }: CopiedCell): string => {
    const inert = isText && /^[=+\-@]/.test(text) ? `'${text}` : text;
    return /^"|[\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return rows.map((row) => row.map(field).join("\t")).join("\n");
}

/** Excel reads this first, and its format keeps a text such as 0010 from becoming a number. */
function table(rows: readonly CopiedCell[][]): string {
  const cell = ({ text, isText }: CopiedCell): string => {
    const escaped = text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const lines = escaped.replaceAll("\n", '<br style="mso-data-placement:same-cell">');
    return `<td${isText ? ` style='mso-number-format:"\\@"'` : ""}>${lines}</td>`;
  };
  return `<meta charset="utf-8"><table>${rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("")}</table>`;
}

function rowsOf(text: string): string[][] {
  const rows: string[][] = [[]];
  const whole = text.replace(/\r?\n$/, "");
  for (let isMore = true, at = 0; isMore; at = FIELD.lastIndex) {
    FIELD.lastIndex = at;
    const [, quoted, bare = "", end = ""] = FIELD.exec(whole) ?? [];
    rows.at(-1)?.push(quoted?.replaceAll('""', '"').replaceAll("\r\n", "\n") ?? bare);
    if (/[\r\n]/.test(end)) rows.push([]);
    isMore = end !== "";
  }
  return rows;
}

/** Whole rows and columns stop where the contents do. */
export function clipped({ sheet }: Snapshot, area: Area): Area {
  const bottom = isWholeColumns(area) ? sheet.height - 1 : area.bottom;
  const right = isWholeRows(area) ? sheet.width - 1 : area.right;
  return overlap(area, { top: 0, left: 0, bottom, right }) ?? { ...area, bottom: area.top, right: area.left };
}

/** Once rows have moved, the range no longer names what was copied. */
export function forgetMoved(sheet: OpenSheet): Follower {
  return (moveOf) => {
    const now = copied.get();
    if (now?.from !== sheet || !now.source) return;
    const move = moveOf(splitSheet(now.source.range)[0]);
    if (!move?.rows.isStill || !move.columns.isStill) copied.set({ ...now, source: undefined });
  };
}

export function copy(sheet: OpenSheet, isCut: boolean): Promise<void> {
  const { snapshot, selection } = sheet;
  const area = clipped(snapshot, selection.area);
  const parts = snapshot.shownParts(area);
  const rows = sheet.refresh().then(() => engine.sheets.copy(sheet.snapshot.sheet.at, parts));
  const source = parts.length === 1 ? { area, range: snapshot.label(area) } : undefined;
  copied.set({ from: sheet, sheetId: snapshot.layout.id, source, isCut, rows });
  // The browser lets it write only while the key is being handled, so it is given promises.
  const blob = async (type: string, spell: typeof table): Promise<Blob> => new Blob([spell(await rows)], { type });
  const item = new ClipboardItem({
    "text/plain": blob("text/plain", plainText),
    "text/html": blob("text/html", table),
  });
  return navigator.clipboard.write([item]);
}

/** Hidden rows are passed over. One value fills the whole selection. */
function settingRows(sheet: OpenSheet, given: readonly Input[][]): [SheetEdit[], Area] {
  const { snapshot, selection } = sheet;
  const { top, left, bottom, right } = clipped(snapshot, selection.area);
  const fills = given.length === 1 && given[0]?.length === 1 && !isOneCell(snapshot, selection);
  const line = (index: number): Input[] =>
    fills ? new Array(right - left + 1).fill(given[0]?.[0]) : (given[index] ?? []);
  const edits: SheetEdit[] = [];
  let taken = 0;
  let last = top;
  let width = 1;
  for (const [first, end] of snapshot.rows.shownWithin(top, fills ? bottom : Infinity)) {
    const rows = Array.from({ length: Math.min(end - first + 1, fills ? Infinity : given.length - taken) }, (_, at) =>
      line(taken + at),
    );
    if (rows.length === 0) break;
    edits.push({ op: "set-rows", cell: snapshot.label(areaOf({ row: first, column: left })), rows });
    [taken, last, width] = [
      taken + rows.length,
      first + rows.length - 1,
      rows.reduce((most, { length }) => Math.max(most, length), width),
    ];
  }
  return [edits, { top, left, bottom: last, right: left + width - 1 }];
}

export async function paste(sheet: OpenSheet, text: string, onlyValues = false): Promise<void> {
  const own = copied.get();
  const rows = await own?.rows.catch(() => undefined);
  const isOwn = rows && plainText(rows) === text.replaceAll("\r\n", "\n");
  if (!isOwn && text === "") return;
  const { snapshot, selection } = sheet;
  const [values, area] = settingRows(sheet, isOwn ? rows.map((row) => row.map(({ value }) => value)) : rowsOf(text));
  const source = isOwn && own?.from === sheet && !onlyValues ? own.source : undefined;
  const targets = snapshot.shownParts(area);
  const isOne = source && source.area.top === source.area.bottom;
  const op = own?.isCut && targets.length === 1 ? "move" : "copy";
  const tiled = op === "copy" && targets.length === 1 && snapshot.shownParts(selection.area).length === 1;
  const edits: SheetEdit[] =
    source && (targets.length === 1 || isOne)
      ? (tiled ? [selection.area] : targets).map((to) => ({ op, range: source.range, to: snapshot.label(to) }))
      : values;
  if (own?.isCut) copied.set(undefined);
  if (isOneCell(snapshot, selection)) sheet.select(selectionOfArea(area));
  await sheet.edit(edits, t.pasted(snapshot.label(area)));
}
