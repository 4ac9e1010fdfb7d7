// A formula apart from its place. Its relative references are offsets, so a column filled down is one object.

import { parseA1Range } from "@borgar/fx/xlsx";
import { type Area, columnName, MAX_COLUMNS, MAX_ROWS, quotedSheet, splitSheet } from "../address.ts";
import { type BookMove, movedArea, moveOfSheet, type SheetMove } from "../moves.ts";
import { tokensOf } from "./tokens.ts";

/** Each side is a place if it is fixed with a dollar sign, and otherwise an offset from the formula's own cell. */
export interface Ref extends Area {
  /** As written, with its exclamation mark. Empty for the formula's own sheet. */
  readonly prefix: string;
  /** A `name` has no sides: it is only the sheet before a defined name. */
  readonly shape: "cell" | "area" | "rows" | "columns" | "name";
  readonly fixesTop: boolean;
  readonly fixesLeft: boolean;
  readonly fixesBottom: boolean;
  readonly fixesRight: boolean;
}

/**
 * A plain formula takes one value where it is given a range. An array formula works on whole ranges, and fills a fixed
 * area; a dynamic one fills as much as its result needs.
 */
export type FormulaKind = "plain" | "array" | "dynamic" | "spilled" | "data-table";

const BROKEN = "#REF!";
const MAX_INTERNED = 500_000;
const interned = new Map<string, Formula>();

function refOf(text: string, row: number, column: number): Ref | undefined {
  const prefix = text.slice(0, text.lastIndexOf("!") + 1);
  const place = text.slice(prefix.length);
  const range = parseA1Range(place);
  if (!range || range.trim) return undefined;
  const [isRows, isColumns] = [range.left == null, range.top == null];
  const [fixesTop, fixesBottom] = [isColumns || !!range.$top, isColumns || !!range.$bottom];
  const [fixesLeft, fixesRight] = [isRows || !!range.$left, isRows || !!range.$right];
  return {
    prefix,
    shape: isRows ? "rows" : isColumns ? "columns" : place.includes(":") ? "area" : "cell",
    top: (range.top ?? 0) - (fixesTop ? 0 : row),
    left: (range.left ?? 0) - (fixesLeft ? 0 : column),
    bottom: (range.bottom ?? MAX_ROWS - 1) - (fixesBottom ? 0 : row),
    right: (range.right ?? MAX_COLUMNS - 1) - (fixesRight ? 0 : column),
    fixesTop,
    fixesLeft,
    fixesBottom,
    fixesRight,
  };
}

const BEFORE_NAME = refOf("$A$1", 0, 0) as Ref;

/** A reference that runs off one edge of the sheet comes back at the other, as in a defined name. */
export function areaAt(ref: Ref, row: number, column: number): Area {
  const top = ref.fixesTop ? ref.top : (ref.top + row) & (MAX_ROWS - 1);
  const left = ref.fixesLeft ? ref.left : (ref.left + column) & (MAX_COLUMNS - 1);
  const bottom = ref.fixesBottom ? ref.bottom : (ref.bottom + row) & (MAX_ROWS - 1);
  const right = ref.fixesRight ? ref.right : (ref.right + column) & (MAX_COLUMNS - 1);
  if (top <= bottom && left <= right) return { top, left, bottom, right };
  const [first, last] = [Math.min(top, bottom), Math.max(top, bottom)];
  return { top: first, left: Math.min(left, right), bottom: last, right: Math.max(left, right) };
}

function sideText(isFixed: boolean, side: number, own: number, isColumn: boolean): string {
  const place = isFixed ? side : side + own;
  if (place < 0 || place >= (isColumn ? MAX_COLUMNS : MAX_ROWS)) return "#";
  return (isFixed ? "$" : "") + (isColumn ? columnName(place) : place + 1);
}

function refText(ref: Ref, row: number, column: number): string {
  const { prefix, shape } = ref;
  if (shape === "name") return prefix;
  let text = shape === "rows" ? "" : sideText(ref.fixesLeft, ref.left, column, true);
  if (shape !== "columns") text += sideText(ref.fixesTop, ref.top, row, false);
  if (shape !== "cell") {
    text += shape === "rows" ? ":" : `:${sideText(ref.fixesRight, ref.right, column, true)}`;
    if (shape !== "columns") text += sideText(ref.fixesBottom, ref.bottom, row, false);
  }
  return prefix + (text.includes("#") ? BROKEN : text);
}

function refKey(ref: Ref): string {
  const fixed = +ref.fixesTop + 2 * +ref.fixesLeft + 4 * +ref.fixesBottom + 8 * +ref.fixesRight;
  return `\0${ref.prefix}${ref.shape}${fixed},${ref.top},${ref.left},${ref.bottom},${ref.right}\0`;
}

/** The names in `Costs!`, or in `Jan:Mar!` for a range of sheets. Undefined for a sheet of another workbook. */
export function sheetsOfPrefix(prefix: string): string[] | undefined {
  return prefix.includes("[") ? undefined : splitSheet(prefix)[0]?.split(":");
}

function movedPrefix(prefix: string, moves: readonly (SheetMove | undefined)[], names: readonly string[]): string {
  if (moves.every((move) => !move || move.name === move.newName)) return prefix;
  const renamed = names.map((name, index) => moves[index]?.newName ?? name);
  const joined = renamed.join(":");
  return `${renamed.every((name) => quotedSheet(name) === name) ? joined : quotedSheet(joined)}!`;
}

/** Where a formula is and where it goes. One in a chart or a name is at A1, and may be on no sheet. */
export interface Journey {
  readonly move: BookMove;
  readonly own: SheetMove | undefined;
  readonly row: number;
  readonly column: number;
  readonly toRow: number;
  readonly toColumn: number;
}

/** Undefined when what it named is gone. */
function movedRef(ref: Ref, { move, own, row, column, toRow, toColumn }: Journey): Ref | undefined {
  const names = ref.prefix === "" ? [] : (sheetsOfPrefix(ref.prefix) ?? []);
  const moves = names.map((name) => moveOfSheet(move, name));
  if (moves.some((each) => each && each.to === undefined)) return undefined;
  const prefix = movedPrefix(ref.prefix, moves, names);
  const target = ref.prefix === "" ? own : moves.length === 1 ? moves[0] : undefined;
  const isUnmoved =
    (!target || (target.rows.isStill && target.columns.isStill)) && row === toRow && column === toColumn;
  if (isUnmoved) return prefix === ref.prefix ? ref : { ...ref, prefix };
  const was = areaAt(ref, row, column);
  // A running total that is sorted goes on ending at its own row, even in the first, where it is one cell high.
  const isRange = was.top < was.bottom || ref.fixesTop !== ref.fixesBottom;
  const by = target && isRange ? { rows: target.rows.unsorted(), columns: target.columns } : target;
  const area = by && ref.shape !== "name" ? movedArea(was, by) : was;
  const carried = target === own && isRange ? (own?.rows.displacement(row) ?? 0) : 0;
  const moved = area && refTo(ref, area, toRow - carried, toColumn, prefix);
  return moved && placed(moved, toRow, toColumn);
}

/** A reference as it stands in a cell: broken if it is carried off the sheet, and turned over if its ends have crossed. */
export function placed(ref: Ref, row: number, column: number): Ref | undefined {
  const [top, bottom] = [ref.top + (ref.fixesTop ? 0 : row), ref.bottom + (ref.fixesBottom ? 0 : row)];
  const [left, right] = [ref.left + (ref.fixesLeft ? 0 : column), ref.right + (ref.fixesRight ? 0 : column)];
  if (
    Math.min(top, bottom, left, right) < 0 ||
    Math.max(top, bottom) >= MAX_ROWS ||
    Math.max(left, right) >= MAX_COLUMNS
  )
    return undefined;
  const rows = top > bottom && {
    top: ref.bottom,
    bottom: ref.top,
    fixesTop: ref.fixesBottom,
    fixesBottom: ref.fixesTop,
  };
  const columns = left > right && {
    left: ref.right,
    right: ref.left,
    fixesLeft: ref.fixesRight,
    fixesRight: ref.fixesLeft,
  };
  return rows || columns ? { ...ref, ...rows, ...columns } : ref;
}

/** A reference of the same shape to this area, for a formula in this cell. */
export function refTo(ref: Ref, area: Area, row: number, column: number, prefix = ref.prefix): Ref {
  const top = ref.fixesTop ? area.top : area.top - row;
  const left = ref.fixesLeft ? area.left : area.left - column;
  const bottom = ref.fixesBottom ? area.bottom : area.bottom - row;
  const right = ref.fixesRight ? area.right : area.right - column;
  const isSame = top === ref.top && left === ref.left && bottom === ref.bottom && right === ref.right;
  return isSame && prefix === ref.prefix ? ref : { ...ref, prefix, top, left, bottom, right };
}

export class Formula {
  readonly kind: FormulaKind;
  /** The text around the references, as a file spells it: one more than there are references. */
  readonly parts: readonly string[];
  readonly refs: readonly Ref[];
  /** The same for two formulas that do the same from their own cells. */
  readonly key: string;

  private constructor(kind: FormulaKind, parts: readonly string[], refs: readonly Ref[], key: string) {
    this.kind = kind;
    this.parts = parts;
    this.refs = refs;
    this.key = key;
  }

  static of(kind: FormulaKind, parts: readonly string[], refs: readonly Ref[] = []): Formula {
    let key = `${kind}\0${parts[0]}`;
    refs.forEach((ref, index) => {
      key += refKey(ref) + parts[index + 1];
    });
    if (interned.size > MAX_INTERNED) interned.clear();
    const formula = interned.get(key) ?? new Formula(kind, parts, refs, key);
    interned.set(key, formula);
    return formula;
  }

  /** The text is as a file spells it, without the equals sign. */
  static parse(text: string, row: number, column: number, kind: FormulaKind = "plain"): Formula {
    const parts = [""];
    const refs: Ref[] = [];
    for (const { type, value } of tokensOf(text)) {
      const ref = type === "range" || type === "range_beam" ? refOf(value, row, column) : undefined;
      const prefix = type === "range_named" ? value.slice(0, value.lastIndexOf("!") + 1) : "";
      if (ref || prefix) {
        refs.push(ref ?? { ...BEFORE_NAME, prefix, shape: "name" });
        parts.push(ref ? "" : value.slice(prefix.length));
      } else parts[parts.length - 1] += value;
    }
    return Formula.of(kind, parts, refs);
  }

  textAt(row: number, column: number): string {
    return this.spelled((ref) => refText(ref, row, column));
  }

  spelled(spell: (ref: Ref, index: number) => string): string {
    const { parts, refs } = this;
    let text = parts[0] as string;
    for (let index = 0; index < refs.length; index++) text += spell(refs[index] as Ref, index) + parts[index + 1];
    return text;
  }

  /** The formula that means the same once rows, columns or sheets have moved. */
  moved(journey: Journey): Formula {
    return this.withRefs((ref) => movedRef(ref, journey));
  }

  /** A reference that becomes undefined is broken. */
  withRefs(change: (ref: Ref) => Ref | undefined): Formula {
    const changed = this.refs.map(change);
    if (changed.every((ref, index) => ref === this.refs[index])) return this;
    const parts = [this.parts[0] as string];
    changed.forEach((ref, index) => {
      const following = this.parts[index + 1] as string;
      if (ref) parts.push(following);
      else parts[parts.length - 1] += BROKEN + following.replace(/^[\p{L}\p{N}_.\\]+/u, "");
    });
    return Formula.of(
      this.kind,
      parts,
      changed.filter((ref) => ref !== undefined),
    );
  }
}

/** Stands in each cell that an array formula fills, besides its own. */
export const SPILLED = Formula.of("spilled", [""]);

/** A cell's own formula, which what spills into it is not. */
export function ownFormula(formula: Formula | undefined): Formula | undefined {
  return formula === SPILLED ? undefined : formula;
}

export function sameFormula(a: Formula | undefined, b: Formula | undefined): boolean {
  return a === b || a?.key === b?.key;
}

/** For a formula in a chart, a name or a rule. */
export function movedText(text: string, move: BookMove, own?: SheetMove, row = 0, column = 0): string {
  const [toRow, toColumn] = [own?.rows.at(row) ?? row, own?.columns.at(column) ?? column];
  return Formula.parse(text, row, column).moved({ move, own, row, column, toRow, toColumn }).textAt(toRow, toColumn);
}
