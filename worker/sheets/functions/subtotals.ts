// The functions that choose cells and then hand them to another: SUBTOTAL, AGGREGATE and those on a database.

import { Reference } from "../formula/cells.ts";
import { toNumber, toValue } from "../formula/coerce.ts";
import { type Block, Matrix, type Operand } from "../formula/operands.ts";
import { CellError, matchKey, NUM, VALUE, type Value } from "../values.ts";
import { isRowHidden } from "../workbook.ts";
import { criterionOf } from "./criteria.ts";
import { type Definition, type Definitions, fn, need } from "./define.ts";
import { blocksOf } from "./gather.ts";
import { STATISTICS } from "./statistics.ts";

const BY_NUMBER = [
  ..."AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV.S STDEV.P SUM VAR.S VAR.P MEDIAN MODE.SNGL".split(" "),
  ..."LARGE SMALL PERCENTILE.INC QUARTILE.INC PERCENTILE.EXC QUARTILE.EXC".split(" "),
];
const SUBTOTALS = 11;
const WITHOUT_RANK = 13;

function summarise(name: string | undefined, values: readonly Value[], ...rest: number[]): Operand {
  const run = STATISTICS[name ?? ""]?.run as ((...taken: Operand[]) => Operand) | undefined;
  return run ? run(Matrix.column(values), ...rest) : VALUE;
}

interface Skipped {
  readonly subtotals: boolean;
  /** Rows that a filter hides always are. */
  readonly hidden: boolean;
  readonly errors?: boolean;
}

function valuesOf(operands: readonly Operand[], skipped: Skipped): Value[] {
  const values: Value[] = [];
  for (const block of operands.flatMap((operand) => blocksOf(operand) ?? new Matrix(1, 1, [operand as Value]))) {
    const place = block instanceof Reference ? block : undefined;
    block.each((value, down, across) => {
      const index = (place?.area.top ?? 0) + down;
      const row = place?.cells.sheet.rows[index];
      const text = skipped.subtotals && row?.formulas?.[(place?.area.left ?? 0) + across]?.key;
      if (text && /\b(SUBTOTAL|AGGREGATE)\(/i.test(text)) return;
      const isFiltered = place?.cells.sheet.filters.some(({ top, bottom }) => index > top && index <= bottom);
      if (isRowHidden(row) && (skipped.hidden || isFiltered)) return;
      if (!skipped.errors || !(value instanceof CellError)) values.push(value);
    });
  }
  return values;
}

/** The field's values in the records that pass any row of the criteria. With no field, each record counts as 1. */
function recordsOf(database: Block, field: Value, criteria: Block): Value[] {
  const headers = Array.from({ length: database.usedWidth }, (_, column) => matchKey(database.at(0, column)));
  const column = typeof field === "string" ? headers.indexOf(matchKey(field)) : Math.trunc(toNumber(field)) - 1;
  need(field === undefined || (column >= 0 && column < database.width), VALUE);
  need(database.height > 1 && criteria.height > 1, VALUE);
  const rules = Array.from({ length: Math.min(criteria.height, criteria.usedHeight + 1) - 1 }, (_, rule) =>
    Array.from({ length: criteria.usedWidth }).flatMap((_, at) => {
      const given = criteria.at(rule + 1, at);
      if (given === undefined || given === "") return [];
      // Plain text matches whatever begins with it.
      const isStart =
        typeof given === "string" && /^[^<>=]/.test(given) && typeof criterionOf(given).keys?.[0] === "string";
      return [[headers.indexOf(matchKey(criteria.at(0, at))), criterionOf(isStart ? `${given}*` : given)] as const];
    }),
  );
  const values: Value[] = [];
  for (let row = 1; row < database.usedHeight; row++) {
    const passes = rules.some((rule) => rule.every(([at, { test }]) => at >= 0 && test(database.at(row, at))));
    if (passes) values.push(field === undefined ? 1 : database.at(row, column));
  }
  return values;
}

const onDatabase = (name: string): Definition =>
  fn("range value range", (database, field, criteria) => {
    return field === undefined && !name.startsWith("COUNT")
      ? VALUE
      : summarise(name, recordsOf(database, field, criteria));
  });

export const SUBTOTAL_FUNCTIONS: Definitions = {
  SUBTOTAL: fn("int any any*", (which, ...operands) => {
    need(which % 100 <= SUBTOTALS && which < 200, VALUE);
    return summarise(BY_NUMBER[(which % 100) - 1], valuesOf(operands, { subtotals: true, hidden: which > 100 }));
  }),
  AGGREGATE: fn("int int anyArray any*", (which, options, ...operands) => {
    const isRanked = which > WITHOUT_RANK;
    need(options >= 0 && options <= 7 && (!isRanked || operands.length === 2), VALUE);
    const skipped = { subtotals: options < 4, hidden: options % 2 === 1, errors: options % 4 >= 2 };
    const values = valuesOf(isRanked ? operands.slice(0, 1) : operands, skipped);
    return summarise(BY_NUMBER[which - 1], values, ...(isRanked ? [toNumber(toValue(operands[1]))] : []));
  }),

  DAVERAGE: onDatabase("AVERAGE"),
  DCOUNT: onDatabase("COUNT"),
  DCOUNTA: onDatabase("COUNTA"),
  DMAX: onDatabase("MAX"),
  DMIN: onDatabase("MIN"),
  DPRODUCT: onDatabase("PRODUCT"),
  DSTDEV: onDatabase("STDEV.S"),
  DSTDEVP: onDatabase("STDEV.P"),
  DSUM: onDatabase("SUM"),
  DVAR: onDatabase("VAR.S"),
  DVARP: onDatabase("VAR.P"),
  DGET: fn("range value range", (database, field, criteria) => {
    const values = recordsOf(database, field ?? 0, criteria).filter((value) => value !== undefined);
    if (values.length === 1) return values[0];
    return values.length > 1 ? NUM : VALUE;
  }),
};
