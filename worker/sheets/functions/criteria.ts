// Conditions such as ">5" or "a*", and the functions that count and add by them.

import { MAX_COLUMNS, MAX_ROWS } from "../address.ts";
import { Reference } from "../formula/cells.ts";
import { numberInText } from "../formula/coerce.ts";
import { type Block, Totals } from "../formula/operands.ts";
import { CellError, CLASSIC_ERRORS, compareValues, DIV0, VALUE, type Value, valueText } from "../values.ts";
import { type Definition, type Definitions, fn, need } from "./define.ts";

const MIN_ASKS_TO_SORT = 8;
const ORDERS: Readonly<Record<string, (order: number) => boolean>> = {
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/** Finds a pattern with `*`, `?` and `~`, from a place in a text. It gives where, or -1, and never backtracks far. */
export function wildcardFinder(pattern: string, isWhole: boolean): (text: string, from?: number) => number {
  const pieces = [""];
  for (const [token] of pattern.matchAll(/~[*?~]|./gs)) {
    if (token === "*") pieces.push("");
    else pieces[pieces.length - 1] += token === "?" ? "." : token.slice(-1).replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  }
  const matchers = pieces.map((piece, index) => {
    const isFirst = isWhole && index === 0;
    const isLast = isWhole && index === pieces.length - 1;
    return new RegExp(`${isFirst ? "^" : ""}${piece}${isLast ? "$" : ""}`, "gis");
  });
  return (text, from = 0) => {
    let start = -1;
    let at = from;
    for (const matcher of matchers) {
      matcher.lastIndex = at;
      const match = matcher.exec(text);
      if (!match) return -1;
      [start, at] = [start < 0 ? match.index : start, matcher.lastIndex];
    }
    return start;
  };
}

export const hasWildcards = (text: string): boolean => /[*?~]/.test(text);

export interface Criterion {
  test(value: Value): boolean;
  /** If only values with one of these match keys can pass. */
  readonly keys?: readonly Value[];
  /** Only numbers can pass: those to one side of some number. */
  readonly isThreshold?: boolean;
}

function operandOf(text: string): Value {
  const upper = text.toUpperCase();
  if (upper === "TRUE" || upper === "FALSE") return upper === "TRUE";
  return CLASSIC_ERRORS.find((error) => error.text === upper) ?? numberInText(text) ?? text;
}

export function criterionOf(given: Value): Criterion {
  const [, sign = "", rest = ""] = (typeof given === "string" && /^(<=|>=|<>|<|>|=)?(.*)$/s.exec(given)) || [];
  const wanted = typeof given === "string" ? operandOf(rest) : (given ?? 0);
  const order = ORDERS[sign];
  if (order && rest === "") return { test: () => false };
  if (order) {
    const rank = (value: Value): Value => (value instanceof CellError ? CLASSIC_ERRORS.indexOf(value) : value);
    const test = (value: Value): boolean =>
      typeof value === typeof wanted && order(compareValues(rank(value), rank(wanted)));
    return { test, isThreshold: typeof wanted === "number" };
  }
  if (wanted === "")
    return { test: (value) => (sign === "<>") !== (value === undefined || (sign === "" && value === "")) };
  if (typeof wanted === "string") {
    const lower = wanted.toLowerCase();
    const find = hasWildcards(wanted) ? wildcardFinder(wanted, true) : undefined;
    const matches = (value: Value): boolean =>
      typeof value === "string" && (find ? find(value) >= 0 : value.toLowerCase() === lower);
    return sign === "<>" ? { test: (value) => !matches(value) } : { test: matches, keys: find ? undefined : [lower] };
  }
  if (sign === "<>") return { test: (value) => value !== wanted };
  if (wanted instanceof CellError) return { test: (value) => value === wanted };
  const isSpelled = (value: Value): boolean =>
    typeof value === "string" && value.trim() !== "" && Number(value) === wanted;
  return { test: (value) => compareValues(value, wanted) === 0 || isSpelled(value), keys: [wanted] };
}

/** A number also matches text that spells it, which an index of the numbers would miss. */
function hasSpelledNumbers(block: Block): boolean {
  return block.remembered("spelled numbers", () => {
    let has = false;
    block.each((value) => {
      has ||= typeof value === "string" && !Number.isNaN(Number(value));
    });
    return has;
  });
}

type Condition = readonly [range: Block, criterion: Value];

/** Visits each used place that passes all the conditions, and gives how many places pass in all. */
function matching(
  conditions: readonly Condition[],
  also: Block | undefined,
  visit: (row: number, column: number) => void,
): number {
  const blocks = conditions.map(([range]) => range);
  const criteria = conditions.map(([, given]) => criterionOf(given));
  const { height, width } = blocks[0] as Block;
  const all = also ? [...blocks, also] : blocks;
  need(
    all.every((block) => block.height === height && block.width === width),
    VALUE,
  );
  let count = 0;
  const offer = (row: number, column: number): void => {
    for (let index = 0; index < blocks.length; index++)
      if (!criteria[index]?.test(blocks[index]?.at(row, column))) return;
    count++;
    visit(row, column);
  };

  const lists = blocks.flatMap((block, index) => {
    const [key] = (width === 1 && criteria[index]?.keys) || [];
    const isIndexed =
      key !== undefined && (typeof key !== "number" || (Number.isInteger(key) && !hasSpelledNumbers(block)));
    return isIndexed ? [block.rowsWith(key)] : [];
  });
  if (lists.length > 0) {
    const shortest = lists.reduce((a, b) => (b.length < a.length ? b : a));
    for (let at = 0; (shortest[at] ?? height) < height; at++) offer(shortest[at] as number, 0);
    return count;
  }
  const rows = Math.max(...all.map((each) => each.usedHeight));
  const columns = Math.max(...all.map((each) => each.usedWidth));
  for (let row = 0; row < rows; row++) for (let column = 0; column < columns; column++) offer(row, column);
  return count + (criteria.every(({ test }) => test(undefined)) ? height * width - rows * columns : 0);
}

/** A summary asks the same of the same ranges many times over. */
function totalsWhere(conditions: readonly Condition[], values?: Block): { totals: Totals; matches: number } {
  const compute = (): { totals: Totals; matches: number } => {
    const totals = new Totals();
    return { totals, matches: matching(conditions, values, (row, column) => totals.add(values?.at(row, column))) };
  };
  const first = conditions[0]?.[0] as Block;
  let name = values instanceof Reference ? values.key : "";
  for (const [range, given] of conditions) {
    if (!(range instanceof Reference) || (values && !(values instanceof Reference))) return compute();
    name += ` ${range.key} ${typeof given}${JSON.stringify(valueText(given))}`;
  }
  return first.remembered(name, compute);
}

/** Of numbers in order, those that pass a threshold are all at one end. */
function countPassing(sorted: readonly number[], { test }: Criterion): number {
  const firstPasses = test(sorted[0]);
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(sorted[middle]) === firstPasses) low = middle + 1;
    else high = middle;
  }
  return firstPasses ? low : sorted.length - low;
}

/** People rank by counting the greater values in each row. A range that is asked that again is worth sorting. */
function countIf(range: Block, given: Value): number {
  const criterion = criterionOf(given);
  const asked = criterion.isThreshold && range.remembered("thresholds", () => ({ times: 0 }));
  if (!asked || ++asked.times < MIN_ASKS_TO_SORT) return totalsWhere([[range, given]]).matches;
  const sorted = range.remembered("numbers alone", () => {
    const numbers: number[] = [];
    range.each((value) => typeof value === "number" && numbers.push(value));
    return numbers.sort((a, b) => a - b);
  });
  return countPassing(sorted, criterion);
}

function inPairs(rest: readonly (Block | Value)[]): Condition[] {
  return rest.flatMap((range, index): Condition[] => (index % 2 ? [] : [[range as Block, rest[index + 1] as Value]]));
}

type Summary = (totals: Totals) => Value;

function byConditions(summary: Summary): Definition {
  return fn("range range value range* value*", (values, ...rest) => {
    const { totals } = totalsWhere(inPairs(rest), values);
    return totals.error ?? summary(totals);
  });
}

function byCondition(summary: Summary): Definition {
  return fn("range value range~", (range, given, values = range) => {
    const { top, left } = values instanceof Reference ? values.area : { top: 0, left: 0 };
    const height = Math.min(range.height, MAX_ROWS - top);
    const width = Math.min(range.width, MAX_COLUMNS - left);
    const { totals } = totalsWhere([[range.part(0, 0, height, width), given]], values.part(0, 0, height, width));
    return totals.error ?? summary(totals);
  });
}

const average: Summary = ({ sum, count }) => (count === 0 ? DIV0 : sum / count);

export const CONDITIONAL: Definitions = {
  COUNTIF: fn("range value", countIf),
  COUNTIFS: fn("range* value*", (...rest) => totalsWhere(inPairs(rest)).matches),
  COUNTBLANK: fn("range", (range) => totalsWhere([[range, ""]]).matches),
  SUMIF: byCondition(({ sum }) => sum),
  AVERAGEIF: byCondition(average),
  SUMIFS: byConditions(({ sum }) => sum),
  AVERAGEIFS: byConditions(average),
  MAXIFS: byConditions(({ max, count }) => (count > 0 ? max : 0)),
  MINIFS: byConditions(({ min, count }) => (count > 0 ? min : 0)),
};
