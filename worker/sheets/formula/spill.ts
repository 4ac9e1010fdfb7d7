// Lays an array formula's result over the cells that it fills.

import { type Area, cellArea, cellKey, contains, MAX_COLUMNS, MAX_ROWS, overlap } from "../address.ts";
import type { Draft } from "../draft.ts";
import { SPILL, type Value } from "../values.ts";
import type { Sheet } from "../workbook.ts";
import { stretched } from "./coerce.ts";
import { SPILLED } from "./formula.ts";
import { Block, Matrix, type Operand } from "./operands.ts";

export function eachCell({ top, left, bottom, right }: Area, visit: (row: number, column: number) => void): void {
  for (let row = top; row <= bottom; row++) for (let column = left; column <= right; column++) visit(row, column);
}

function isFree(sheet: Sheet, wanted: Area, own: Area): boolean {
  if (wanted.bottom >= MAX_ROWS || wanted.right >= MAX_COLUMNS) return false;
  if ([...sheet.merges, ...sheet.tables.map(({ area }) => area)].some((area) => overlap(area, wanted))) return false;
  let isEmpty = true;
  eachCell({ ...wanted, bottom: Math.min(wanted.bottom, sheet.rows.length) }, (row, column) => {
    const [value, formula] = [sheet.rows[row]?.values[column], sheet.rows[row]?.formulas?.[column]];
    const isOwn = contains(own, row, column) && (formula === SPILLED || (row === own.top && column === own.left));
    isEmpty &&= isOwn || (value === undefined && formula === undefined);
  });
  return isEmpty;
}

/** Empties what a formula filled, except where it is to stay. */
export function withdraw(
  draft: Draft,
  sheet: Sheet,
  filled: Area,
  changed: (row: number, column: number) => void,
  kept?: Area,
): void {
  eachCell(filled, (row, column) => {
    if (sheet.rows[row]?.formulas?.[column] !== SPILLED || (kept && contains(kept, row, column))) return;
    draft.put(sheet, row, column, {});
    changed(row, column);
  });
}

/** Gives the value for the formula's own cell, and reports each other cell that changes. */
export function spill(
  draft: Draft,
  sheet: Sheet,
  own: Area,
  result: Operand,
  isFixed: boolean,
  changed: (row: number, column: number) => void,
): Value {
  const { top, left } = own;
  const former = sheet.spills.get(cellKey(top, left)) ?? own;
  const [height, width] = result instanceof Block ? [result.height, result.width] : [1, 1];
  const wanted = isFixed ? former : { top, left, bottom: top + height - 1, right: left + width - 1 };
  const fits = isFixed || (height === 1 && width === 1) || isFree(sheet, wanted, former);
  const area = fits ? wanted : cellArea(top, left);
  // Everything is read before anything is written, since reading may be abandoned and begun again.
  const values = Matrix.from(area.bottom - top + 1, area.right - left + 1, (row, column) =>
    fits ? (stretched(result, row, column) ?? 0) : SPILL,
  );
  withdraw(draft, sheet, former, changed, area);
  eachCell(area, (row, column) => {
    const [value, target] = [values.at(row - top, column - left), sheet.rows[row]];
    if ((row === top && column === left) || (target?.formulas?.[column] === SPILLED && target.values[column] === value))
      return;
    draft.put(sheet, row, column, { value, formula: SPILLED });
    changed(row, column);
  });
  if (area.bottom !== former.bottom || area.right !== former.right) draft.setSpill(sheet, cellKey(top, left), area);
  return values.at(0, 0);
}
