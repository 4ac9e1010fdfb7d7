// Carries one side's changes over to another version of the workbook.

import { Editor } from "../edit/editor.ts";
import { contentAt } from "../edit/ranges.ts";
import type { Formula } from "../formula/formula.ts";
import { type BookMove, isStill } from "../moves.ts";
import { DEFAULT_WIDTH, lookOf, type Sheet } from "../workbook.ts";
import type { CellChange, Delta, Place } from "./delta.ts";
import { formulaAt } from "./describe.ts";
import { type Layout, moveBetween, type SheetVersion } from "./layout.ts";

/** The sheets, rows and columns that the result is to have. */
export interface Shape {
  readonly identities: Layout;
  readonly names: readonly string[];
}

export function placeAfter(move: BookMove, [sheet, row, column]: Place): Place | undefined {
  const own = move[sheet];
  const toRow = own?.rows.at(row);
  const toColumn = own?.columns.at(column);
  return own?.to === undefined || toRow === undefined || toColumn === undefined ? undefined : [own.to, toRow, toColumn];
}

export function formulaAfter({ document }: SheetVersion, move: BookMove, place: Place): Formula | undefined {
  const [sheet, row, column] = place;
  const [, toRow = 0, toColumn = 0] = placeAfter(move, place) ?? [];
  return formulaAt(document, place)?.moved({ move, own: move[sheet], row, column, toRow, toColumn });
}

/** Gives `target` itself if there is nothing to do. A cell that the shape has no place for is left out. */
export function replayed(
  target: SheetVersion,
  shape: Shape,
  delta: Delta,
  cells: readonly CellChange[],
  withFormats: boolean,
): SheetVersion {
  const [reshaping, move] = [target, delta.after].map((version) =>
    moveBetween(version, shape.identities, shape.names),
  ) as [BookMove, BookMove];
  const reshapes = !isStill(reshaping) || reshaping.length !== shape.names.length;
  const restyles = withFormats && delta.styles.length + delta.columns.length + delta.frozen.length > 0;
  if (!reshapes && !restyles && !cells.some(({ to }) => to)) return target;

  const source = delta.after.document;
  const editor = Editor.of(target.document);
  if (reshapes) editor.restructure(reshaping, shape.names);
  const isSameText =
    source.file.kind === "csv" && source.file.rest(source) === target.document.file.rest(target.document);
  for (const { to: from } of cells) {
    const to = from && placeAfter(move, from);
    if (!from || !to) continue;
    const sheet = source.sheets[from[0]] as Sheet;
    const { value, spelling } = contentAt(sheet, from[1], from[2]);
    const formula = formulaAfter(delta.after, move, from);
    // The result comes along for a formula that Bothy cannot calculate.
    editor.set(...to, {
      formula,
      value: formula ? sheet.rows[from[1]]?.values[from[2]] : value,
      spelling: isSameText ? spelling : undefined,
    });
    if (source.file.kind === "csv")
      editor.changeStyle(...to, { format: source.styles.at(sheet.rows[from[1]]?.styles?.[from[2]]).format ?? null });
  }
  if (restyles) replayFormats(editor, delta, move);
  return { document: editor.finish(), identities: shape.identities };
}

function replayFormats(editor: Editor, { after, styles, columns, frozen }: Delta, move: BookMove): void {
  for (const [from, change] of styles) {
    const to = placeAfter(move, from);
    if (to) editor.changeStyle(...to, change);
  }
  for (const [sheet, , column] of columns) {
    const look = lookOf(after.document.sheets[sheet] as Sheet, column);
    const to = move[sheet]?.to;
    const toColumn = move[sheet]?.columns.at(column);
    const style = editor.book.styles.derive(0, after.document.styles.at(look?.style));
    if (to === undefined || toColumn === undefined) continue;
    editor.changeColumn(to, toColumn, () => ({
      width: look?.width ?? DEFAULT_WIDTH,
      isHidden: look?.isHidden,
      style: look?.style && style,
    }));
  }
  for (const sheet of frozen) {
    const to = move[sheet]?.to;
    if (to !== undefined) editor.sheet(to).frozen = (after.document.sheets[sheet] as Sheet).frozen;
  }
}
