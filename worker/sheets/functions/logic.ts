// Logic, and what kind of thing a value or a cell is.

import { sameName } from "../address.ts";
import { Reference } from "../formula/cells.ts";
import { isArray, toBoolean, toValue } from "../formula/coerce.ts";
import { ownFormula } from "../formula/formula.ts";
import { Lambda, Union } from "../formula/operands.ts";
import { typedText } from "../formula/spelling.ts";
import { CALC, CellError, CLASSIC_ERRORS, NA, SPILL, VALUE, type Value } from "../values.ts";
import { type Definition, type Definitions, fn } from "./define.ts";
import { eachValue } from "./gather.ts";

function ofTruths(decide: (truths: number, all: number) => boolean): Definition {
  return fn("any*", (...operands) => {
    let truths = 0;
    let all = 0;
    eachValue(operands, (value, isTyped) => {
      if (!isTyped && (typeof value === "string" || value === undefined)) return;
      truths += Number(toBoolean(value));
      all++;
    });
    return all === 0 ? VALUE : decide(truths, all);
  });
}

const is = (test: (value: Value) => boolean): Definition => fn("value", test);
const ERROR_TYPES = new Map([
  ...CLASSIC_ERRORS.map((error, index) => [error, index + 1] as const),
  [SPILL, 9],
  [CALC, 14],
]);
const TYPES: Readonly<Record<string, number>> = { number: 1, undefined: 1, string: 2, boolean: 4, object: 16 };

export const LOGIC: Definitions = {
  TRUE: fn("", () => true),
  FALSE: fn("", () => false),
  NA: fn("", () => NA),
  NOT: fn("bool", (truth) => !truth),
  AND: ofTruths((truths, all) => truths === all),
  OR: ofTruths((truths) => truths > 0),
  XOR: ofTruths((truths) => truths % 2 === 1),

  ISBLANK: is((value) => value === undefined),
  ISNUMBER: is((value) => typeof value === "number"),
  ISTEXT: is((value) => typeof value === "string"),
  ISNONTEXT: is((value) => typeof value !== "string"),
  ISLOGICAL: is((value) => typeof value === "boolean"),
  ISERROR: is((value) => value instanceof CellError),
  ISERR: is((value) => value instanceof CellError && value !== NA),
  ISNA: is((value) => value === NA),
  ISOMITTED: fn("any", (operand) => operand === undefined),
  ISEVEN: fn("strict", (number) => Math.trunc(number) % 2 === 0),
  ISODD: fn("strict", (number) => Math.trunc(number) % 2 !== 0),
  ISREF: fn("any", (operand) => operand instanceof Reference || operand instanceof Union),
  "ERROR.TYPE": fn("value", (value) => (value instanceof CellError && ERROR_TYPES.get(value)) || NA),
  TYPE: fn("any", (operand) => {
    if (operand instanceof Lambda) return 128;
    return isArray(operand) ? 64 : TYPES[typeof toValue(operand)];
  }),
  N: fn("any", (operand) => {
    const value = toValue(operand);
    if (value instanceof CellError) return value;
    return typeof value === "string" ? 0 : Number(value ?? 0);
  }),

  ISFORMULA: fn("reference", ({ cells, area }) => cells.sheet.rows[area.top]?.formulas?.[area.left] !== undefined),
  FORMULATEXT: fn("reference", ({ cells, area: { top, left } }) => {
    const formula = ownFormula(cells.sheet.rows[top]?.formulas?.[left]);
    return formula ? typedText(formula, top, left) : NA;
  }),
  SHEET: fn("site any?", ({ cells, world }, named) => {
    if (typeof named === "string") return world.book.sheets.findIndex(({ name }) => sameName(name, named)) + 1 || NA;
    if (named instanceof Reference) return named.cells.index + 1;
    return named === undefined ? cells.index + 1 : NA;
  }),
  SHEETS: fn("site any?", ({ world }, named) => {
    if (named instanceof Union) return named.blocks.length;
    return named instanceof Reference ? 1 : world.sheets.length;
  }),
};
