// What a compiled formula is given when it runs, and what compiling may ask of the workbook.

import type { Value } from "../values.ts";
import { VALUE } from "../values.ts";
import type { Workbook } from "../workbook.ts";
import { type Cells, Reference } from "./cells.ts";
import { toValue } from "./coerce.ts";
import type { Operand } from "./operands.ts";

export interface World {
  readonly book: Workbook;
  readonly sheets: readonly Cells[];
  /** Local time, as a serial number in the 1900 system. It stands still during one calculation. */
  readonly now: number;
  /** For INDIRECT: what a text names, as seen from a cell. */
  resolve(text: string, site: Site): Operand;
}

/** The names that LET and LAMBDA have bound, innermost first. */
export interface Scope {
  readonly name: string;
  readonly operand: Operand;
  readonly outer: Scope | undefined;
}

export interface Site {
  readonly world: World;
  readonly cells: Cells;
  readonly row: number;
  readonly column: number;
  readonly scope: Scope | undefined;
}

export type Evaluate = (site: Site) => Operand;

/** What a plain formula takes from a range where it needs one value: the cell in its own row or column. */
export function intersected(operand: Operand, { row, column }: Site): Value {
  if (!(operand instanceof Reference)) return toValue(operand);
  const down = operand.height === 1 ? 0 : row - operand.area.top;
  const across = operand.width === 1 ? 0 : column - operand.area.left;
  const isInside = down >= 0 && down < operand.height && across >= 0 && across < operand.width;
  return isInside ? operand.at(down, across) : VALUE;
}
