// Puts a difference between workbooks into the words of a receipt.

import type { PartChange } from "../../workspace/format.ts";
import { cellName, columnName } from "../address.ts";
import { inputOf } from "../edit/input.ts";
import { type Formula, ownFormula } from "../formula/formula.ts";
import type { AxisMove } from "../moves.ts";
import { labelOf, type Sheet, type Workbook } from "../workbook.ts";
import type { CellChange, Delta, Place } from "./delta.ts";

const MAX_LISTED = 5;
export const LAYOUT_PART = "layout";
export const FORMATS_PART = "formats";

export function inputAt(book: Workbook, place: Place | undefined): PartChange["before"] {
  return place && inputOf(book, book.sheets[place[0]] as Sheet, place[1], place[2]);
}

export function labelAt(book: Workbook, [sheet, row, column]: Place): string {
  return labelOf(book, sheet, cellName(row, column));
}

export function formulaAt({ sheets }: Workbook, place: Place | undefined): Formula | undefined {
  return place && ownFormula(sheets[place[0]]?.rows[place[1]]?.formulas?.[place[2]]);
}

/** `=5` and `=2+3` are constants in all but name. */
function calculates({ refs, parts }: Formula): boolean {
  return (
    refs.length > 0 ||
    /[\p{L}_][\w.]*(?![\w.(])|\(\)/u.test(parts.join("").replace(/"[^"]*"|\b(true|false)\b|\d+e[+-]?\d+/gi, ""))
  );
}

function cellChange({ before, after }: Delta, { part, from, to }: CellChange): PartChange {
  const was = formulaAt(before.document, from);
  const now = formulaAt(after.document, to);
  let old = inputAt(before.document, from);
  let fresh = inputAt(after.document, to);
  if (old === fresh && from && to && !was) {
    [old, fresh] = [
      before.document.file.spell?.(before.document, from[1], from[2]),
      after.document.file.spell?.(after.document, to[1], to[2]),
    ];
  }
  return {
    part,
    label: to ? labelAt(after.document, to) : labelAt(before.document, from as Place),
    before: old,
    after: fresh,
    protected: (was && (!now || (calculates(was) && !calculates(now)))) || undefined,
  };
}

function axisPhrases(axis: AxisMove, noun: string, nameOf: (place: number) => string | number): string[] {
  const phrase = (verb: string, stretches: readonly [number, number][]): string[] => {
    const named = stretches
      .slice(0, MAX_LISTED)
      .map(([first, last]) => (first === last ? nameOf(first) : `${nameOf(first)} to ${nameOf(last)}`));
    const isOne = stretches.length === 1 && stretches[0]?.[0] === stretches[0]?.[1];
    return named.length > 0
      ? [`${verb} ${noun}${isOne ? "" : "s"} ${named.join(", ")}${stretches.length > MAX_LISTED ? " and more" : ""}`]
      : [];
  };
  return [
    ...phrase("deleted", axis.removed()),
    ...phrase("inserted", axis.inverse().removed()),
    ...(axis.reorders ? [`reordered ${noun}s`] : []),
  ];
}

export function layoutPhrases({ move, after }: Delta): string[] {
  const added = after.document.sheets.filter((_, index) => !move.some(({ to }) => to === index));
  const phrases = move.flatMap(({ name, newName, to, rows, columns }) => {
    if (to === undefined) return `deleted the sheet ${name}`;
    const moved = [...axisPhrases(rows, "row", (row) => row + 1), ...axisPhrases(columns, "column", columnName)];
    const where = after.document.file.kind === "csv" ? "" : ` in ${newName}`;
    return [...(name === newName ? [] : [`renamed ${name} to ${newName}`]), ...moved.map((phrase) => phrase + where)];
  });
  return [...phrases, ...added.map(({ name }) => `added the sheet ${name}`)];
}

export function* changesOf(delta: Delta): Generator<PartChange> {
  const moved = layoutPhrases(delta);
  if (moved.length > 0) yield { part: LAYOUT_PART, label: "Layout", after: moved.join("; ") };
  for (const change of delta.cells) yield cellChange(delta, change);
  const counts = { cell: delta.styles.length, column: delta.columns.length, "frozen header": delta.frozen.length };
  const looks = Object.entries(counts).flatMap(([noun, count]) =>
    count > 0 ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : [],
  );
  if (looks.length > 0) yield { part: FORMATS_PART, label: "Formats", after: `changed for ${looks.join(", ")}` };
}
