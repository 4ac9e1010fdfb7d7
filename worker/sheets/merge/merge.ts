// Merges two versions of a workbook that began as one, cell by cell.

import type { Clash, Merged } from "../../workspace/format.ts";
import { MAX_COLUMNS, sameName } from "../address.ts";
import { Editor } from "../edit/editor.ts";
import { contentAt, move as moveCells } from "../edit/ranges.ts";
import { sameFormula } from "../formula/formula.ts";
import type { BookMove } from "../moves.ts";
import { type Sheet, usedHeight } from "../workbook.ts";
import { type CellChange, type Delta, deltaOf, type Place } from "./delta.ts";
import { FORMATS_PART, formulaAt, inputAt, LAYOUT_PART, labelAt } from "./describe.ts";
import {
  mergedAxis,
  moveBetween,
  namesOf,
  placeOfPart,
  type SheetLayout,
  type SheetVersion,
  UNMOVED,
} from "./layout.ts";
import { formulaAfter, placeAfter, replayed, type Shape } from "./replay.ts";

const layoutClash = (why: string): Clash => ({ part: LAYOUT_PART, label: "The layout", why });
const sheetOf = ({ identities, document }: SheetVersion, id: string): (SheetLayout & { name: string }) | undefined => {
  const index = identities.sheets.findIndex((sheet) => sheet.id === id);
  const layout = identities.sheets[index];
  return layout && { ...layout, name: document.sheets[index]?.name ?? "" };
};

function mergedShape(base: SheetVersion, ours: SheetVersion, theirs: SheetVersion, carrier: SheetVersion): Shape {
  const ids = new Set([carrier, theirs, ours].flatMap(({ identities }) => identities.sheets.map(({ id }) => id)));
  const sheets = [...ids].flatMap((id) => {
    const [was, mine, other] = [base, ours, theirs].map((version) => sheetOf(version, id));
    if (!mine || !other) return was ? [] : (mine ?? other ?? []);
    const [rows, columns] = (["rows", "columns"] as const).map((axis) =>
      mergedAxis(was?.[axis] ?? UNMOVED, mine[axis], other[axis]),
    );
    return {
      id,
      rows: rows ?? UNMOVED,
      columns: columns ?? UNMOVED,
      name: mine.name === was?.name ? other.name : mine.name,
    };
  });
  const layouts = sheets.map(({ id, rows, columns }) => ({ id, rows, columns }));
  return { identities: { origin: carrier.identities.origin, sheets: layouts }, names: sheets.map(({ name }) => name) };
}

/** Both sides' changes, seen from the shape that the result will have. */
class Meeting {
  readonly ours: Delta;
  readonly theirs: Delta;
  readonly shape: Shape;
  readonly #moves: readonly [BookMove, BookMove];
  readonly #theirCells: ReadonlyMap<string, CellChange>;

  constructor(ours: Delta, theirs: Delta, carrier: SheetVersion) {
    this.ours = ours;
    this.theirs = theirs;
    this.shape = mergedShape(ours.before, ours.after, theirs.after, carrier);
    const moveOf = ({ after }: Delta): BookMove => moveBetween(after, this.shape.identities, this.shape.names);
    this.#moves = [moveOf(ours), moveOf(theirs)];
    this.#theirCells = new Map(theirs.cells.map((change) => [change.part, change]));
  }

  /** Whether the other side changed this cell in the very same way. */
  isShared({ part, to }: CellChange): boolean {
    const other = this.#theirCells.get(part);
    if (!other) return false;
    const mine = this.#holding(0, to);
    const their = this.#holding(1, other.to);
    return mine.value === their.value && sameFormula(mine.formula, their.formula);
  }

  clashes(): Clash[] {
    const { ours, theirs } = this;
    const clash = (
      change: CellChange,
      current: Place | undefined,
      proposed: Place | undefined,
      why: string,
    ): Clash => ({
      part: change.part,
      label: current ? labelAt(theirs.after.document, current) : labelAt(ours.after.document, proposed as Place),
      why,
      base: inputAt(ours.before.document, change.from),
      current: inputAt(theirs.after.document, current),
      proposed: inputAt(ours.after.document, proposed),
    });
    const mine = ours.cells.flatMap((change) => {
      if (!change.to || this.isShared(change)) return [];
      const other = this.#theirCells.get(change.part);
      if (placeAfter(this.#moves[0], change.to))
        return other ? clash(change, other.to, change.to, "has been changed by someone else") : [];
      return inputAt(ours.after.document, change.to) === undefined
        ? []
        : clash(change, undefined, change.to, "has been deleted with its row, column or sheet");
    });
    const removed = theirs.cells.flatMap((change) => {
      const isLost =
        change.to && !placeAfter(this.#moves[1], change.to) && inputAt(theirs.after.document, change.to) !== undefined;
      return isLost
        ? clash(change, change.to, undefined, "would be deleted, and has been changed by someone else")
        : [];
    });
    const isTwoWays = ours.move.some(({ name, newName, rows }, index) => {
      const other = theirs.move[index];
      return (
        (rows.reorders && other?.rows.reorders) ||
        (name !== newName && other?.newName !== name && other?.newName !== newName)
      );
    });
    return [
      ...mine,
      ...removed,
      ...(isTwoWays ? [layoutClash("has been sorted or renamed another way by someone else")] : []),
    ];
  }

  #holding(side: 0 | 1, place: Place | undefined): ReturnType<typeof contentAt> {
    const { after } = side === 0 ? this.ours : this.theirs;
    if (!place) return {};
    return {
      ...contentAt(after.document.sheets[place[0]] as Sheet, place[1], place[2]),
      formula: formulaAfter(after, this.#moves[side], place),
    };
  }
}

/**
 * Where both sides wrote under the last row, and clash there, ours were meant as rows of their own, so they move down.
 */
function withAppendsStacked({ ours, theirs }: Meeting, clashes: readonly Clash[]): SheetVersion {
  let version = ours.after;
  const clashing = clashes.flatMap(({ part }) => [placeOfPart(ours.before.identities, part) ?? []]);
  for (const [index, sheet] of ours.before.document.sheets.entries()) {
    const height = usedHeight(sheet);
    const mine = ours.move[index];
    const other = theirs.move[index];
    const top = mine?.rows.at(height);
    const theirTop = other?.rows.at(height);
    if (!clashing.some(([at, row]) => at === index && row === height) || mine?.to === undefined || top === undefined)
      continue;
    const { width } = version.document.sheets[mine.to] as Sheet;
    const area = {
      top,
      left: 0,
      bottom: usedHeight(version.document.sheets[mine.to] as Sheet) - 1,
      right: Math.min(width, MAX_COLUMNS) - 1,
    };
    const down = usedHeight(theirs.after.document.sheets[other?.to ?? -1] ?? sheet) - (theirTop ?? Infinity);
    if (down <= 0) continue;
    const editor = Editor.of(version.document);
    moveCells(editor, { sheet: mine.to, area }, { sheet: mine.to, area: { ...area, top: top + down } });
    version = { ...version, document: editor.finish() };
  }
  return version;
}

/**
 * One side's file is kept, and the other's changes are made in it. That must be the side which another program wrote,
 * since it may differ in ways that Bothy does not model. Undefined if both do.
 */
function carrierOf(base: SheetVersion, ours: SheetVersion, theirs: SheetVersion): SheetVersion | undefined {
  if (ours.identities.origin === base.identities.origin) return theirs;
  if (theirs.identities.origin === base.identities.origin) return ours;
  const [was, mine, other] = [base, ours, theirs].map(({ document }) => document.file.rest(document));
  if (mine === other || mine === was) return theirs;
  return other === was ? ours : undefined;
}

export function merge(base: SheetVersion, ours: SheetVersion, theirs: SheetVersion): Merged<SheetVersion> {
  const carrier = carrierOf(base, ours, theirs);
  if (!carrier)
    return { parts: [], clashes: [layoutClash("has been rewritten by someone else too, in more than its cells")] };
  const theirDelta = deltaOf(base, theirs);
  let meeting = new Meeting(deltaOf(base, ours), theirDelta, carrier);
  const stacked = withAppendsStacked(meeting, meeting.clashes());
  if (stacked !== ours) meeting = new Meeting(deltaOf(base, stacked), theirDelta, carrier);
  const { shape } = meeting;
  if (
    shape.names.length === 0 ||
    shape.names.some((name, index) => shape.names.findIndex((other) => sameName(name, other)) < index)
  ) {
    return { parts: [], clashes: [layoutClash("has had its sheets changed another way by someone else")] };
  }
  const clashes = meeting.clashes();
  const mine = meeting.ours.cells.filter((change) => !meeting.isShared(change));
  const ourParts = new Set(meeting.ours.cells.map(({ part }) => part));
  const version =
    carrier === theirs
      ? replayed(theirs, shape, meeting.ours, mine, true)
      : replayed(
          stacked,
          shape,
          theirDelta,
          theirDelta.cells.filter(({ part }) => !ourParts.has(part)),
          true,
        );
  return { version, clashes, parts: mine.map(({ part }) => part) };
}

/** `base` with only some of the changes that made `ours`. Rows and sheets come too if one of those needs them. */
export function pick(base: SheetVersion, ours: SheetVersion, isWanted: (part: string) => boolean): SheetVersion {
  const delta = deltaOf(base, ours);
  const cells = delta.cells.filter(({ part }) => isWanted(part));
  const back = moveBetween(ours, base.identities, namesOf(base.document));
  const needsLayout = ({ from, to }: CellChange): boolean =>
    !from || !to || formulaAfter(ours, back, to)?.refs.length !== formulaAt(ours.document, to)?.refs.length;
  const { identities, document } = isWanted(LAYOUT_PART) || cells.some(needsLayout) ? ours : base;
  const shape = { identities: { ...identities, origin: base.identities.origin }, names: namesOf(document) };
  return replayed(base, shape, delta, cells, isWanted(FORMATS_PART));
}
