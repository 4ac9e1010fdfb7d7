// Functions that make, reshape, sort and filter arrays, or apply a LAMBDA across one.

import { broadcast, isArray, toBoolean, toNumber, toValue } from "../formula/coerce.ts";
import { type Block, Lambda, Matrix, type Operand } from "../formula/operands.ts";
import { CALC, CellError, compareValues, matchKey, NA, VALUE, type Value, valueText } from "../values.ts";
import { type Definition, type Definitions, fn, need, SPREADS, VOLATILE } from "./define.ts";

const count = (length: number): number[] => Array.from({ length }, (_, index) => index);

function sized(height: number, width: number, valueAt: (row: number, column: number) => Value): Matrix {
  need(height >= 0 && width >= 0, VALUE);
  need(height > 0 && width > 0, CALC);
  return Matrix.from(height, width, valueAt);
}

function transposed(block: Block): Block {
  return Matrix.from(block.width, block.height, (row, column) => block.at(column, row));
}

/** Does to columns what `work` does to rows. */
function turned(isTurned: boolean, block: Block, work: (block: Block) => Block): Block {
  return isTurned ? transposed(work(transposed(block))) : work(block);
}

function withRows(block: Block, rows: readonly number[]): Matrix {
  return sized(rows.length, block.width, (row, column) => block.at(rows[row] as number, column));
}

function valuesOf(block: Block): Value[] {
  return Matrix.from(block.height, block.width, (row, column) => block.at(row, column)).values as Value[];
}

/** Empty cells go last in either direction. */
export function compareBy(a: Value, b: Value, direction: number): number {
  return a === undefined || b === undefined ? compareValues(a, b) : direction * compareValues(a, b);
}

function sortedBy(block: Block, keys: readonly (readonly [list: Block, direction: number])[]): Matrix {
  need(
    keys.every(([list, direction]) => list.size === block.height && Math.abs(direction) === 1),
    VALUE,
  );
  const lists = keys.map(([list, direction]) => [valuesOf(list), direction] as const);
  const compare = (a: number, b: number): number =>
    lists.reduce((order, [list, direction]) => order || compareBy(list[a], list[b], direction), 0);
  return withRows(block, count(block.height).sort(compare));
}

function chosen(isColumns: boolean): Definition {
  const choose = (block: Block, lists: readonly Block[]): Block => {
    const places = lists.flatMap(valuesOf).map((place) => Math.trunc(toNumber(place)));
    need(
      places.every((place) => place !== 0 && Math.abs(place) <= block.height),
      VALUE,
    );
    return withRows(
      block,
      places.map((place) => (place > 0 ? place - 1 : block.height + place)),
    );
  };
  return fn(
    "array array array*",
    (block, ...lists) => turned(isColumns, block, (each) => choose(each, lists)),
    SPREADS,
  );
}

function stacked(blocks: readonly Block[]): Block {
  const width = Math.max(...blocks.map((block) => block.width));
  const padded = blocks.map((block) =>
    sized(block.height, width, (row, at) => (at < block.width ? block.at(row, at) : NA)),
  );
  const values = padded.flatMap((block) => block.values);
  return new Matrix(values.length / width, width, values);
}

function trimmed(keep: (length: number, amount: number) => [from: number, length: number]): Definition {
  return fn(
    "array int~ int~",
    (block, rows, columns) => {
      const [top, height] = rows === undefined ? [0, block.height] : keep(block.height, rows);
      const [left, width] = columns === undefined ? [0, block.width] : keep(block.width, columns);
      return height > 0 && width > 0 ? block.part(top, left, height, width) : CALC;
    },
    SPREADS,
  );
}

function flattened(isRow: boolean): Definition {
  return fn(
    "array int~ bool~",
    (block, skips = 0, byColumn = false) => {
      need(skips >= 0 && skips <= 3, VALUE);
      const used = skips & 1 ? block.part(0, 0, block.usedHeight, block.usedWidth) : block;
      const isKept = (value: Value): boolean =>
        !(skips & 1 && value === undefined) && !(skips & 2 && value instanceof CellError);
      const values = valuesOf(byColumn ? transposed(used) : used).filter(isKept);
      return sized(isRow ? 1 : values.length, isRow ? values.length : 1, (row, column) => values[row + column]);
    },
    SPREADS,
  );
}

function wrapped(isColumns: boolean): Definition {
  return fn(
    "array int value~",
    (list, length, padding = NA) => {
      need(list.width === 1 || list.height === 1, VALUE);
      need(length >= 1);
      const at = (index: number): Value => (index < list.size ? list.nth(index) : padding);
      const rows = sized(Math.ceil(list.size / length), length, (row, column) => at(row * length + column));
      return isColumns ? transposed(rows) : rows;
    },
    SPREADS,
  );
}

/** A cell holds one value, so an array of arrays is an error. */
const single = (operand: Operand): Value => (isArray(operand) ? CALC : toValue(operand));

export const ARRAYS: Definitions = {
  TRANSPOSE: fn("array", transposed, SPREADS),
  SEQUENCE: fn(
    "int~ int~ number~ number~",
    (height = 1, width = 1, start = 1, step = 1) =>
      sized(height, width, (row, at) => start + (row * width + at) * step),
    SPREADS,
  ),
  RANDARRAY: fn(
    "int~ int~ number~ number~ bool~",
    (height = 1, width = 1, low = 0, high = 1, isWhole = false) => {
      need(low <= high, VALUE);
      const random = (): number => low + Math.random() * (high - low + Number(isWhole));
      return sized(height, width, () => (isWhole ? Math.floor(random()) : random()));
    },
    { ...SPREADS, ...VOLATILE },
  ),
  FILTER: fn(
    "array array any~",
    (block, tests, otherwise = CALC) => {
      const isColumns = !(tests.width === 1 && tests.height === block.height);
      need(!isColumns || (tests.height === 1 && tests.width === block.width), VALUE);
      const kept = count(isColumns ? tests.usedWidth : tests.usedHeight).filter((index) => toBoolean(tests.nth(index)));
      return kept.length === 0 ? otherwise : turned(isColumns, block, (each) => withRows(each, kept));
    },
    SPREADS,
  ),
  UNIQUE: fn(
    "array bool~ bool~",
    (whole, byColumn = false, onlyOnce = false) =>
      turned(byColumn, whole, (block) => {
        const rows = new Map<string, number[]>();
        // The empty rows of whole columns are all alike, so two stand for the rest.
        for (const row of count(Math.min(block.height, block.usedHeight + 2))) {
          const values = count(block.width).map((column) => block.at(row, column));
          const key = values.map((value) => typeof value + valueText(matchKey(value))).join("\0");
          if (!rows.get(key)?.push(row)) rows.set(key, [row]);
        }
        return withRows(
          block,
          [...rows.values()].flatMap((same) => (onlyOnce && same.length > 1 ? [] : same.slice(0, 1))),
        );
      }),
    SPREADS,
  ),
  SORT: fn(
    "array array~ array~ bool~",
    (whole, places, directions, byColumn = false) =>
      turned(byColumn, whole, (block) => {
        const keys = (places ? valuesOf(places) : [1]).map((given, index) => {
          const place = Math.trunc(toNumber(given));
          need(place >= 1 && place <= block.width, VALUE);
          const direction = toNumber(directions?.nth(directions.size > 1 ? index : 0) ?? 1);
          return [block.part(0, place - 1, block.height, 1), direction] as const;
        });
        return sortedBy(block, keys);
      }),
    SPREADS,
  ),
  SORTBY: fn(
    "array array array*",
    (whole, ...rest) => {
      const keys = rest.flatMap((list, at) => (at % 2 ? [] : [[list, toNumber(rest[at + 1]?.at(0, 0) ?? 1)] as const]));
      need(
        keys.every(([list]) => list.width === 1 || list.height === 1),
        VALUE,
      );
      return turned(rest[0].width > 1, whole, (block) => sortedBy(block, keys));
    },
    SPREADS,
  ),
  CHOOSEROWS: chosen(false),
  CHOOSECOLS: chosen(true),
  VSTACK: fn("array*", (...blocks) => stacked(blocks), SPREADS),
  HSTACK: fn("array*", (...blocks) => transposed(stacked(blocks.map(transposed))), SPREADS),
  TAKE: trimmed((length, amount) => [
    amount < 0 ? Math.max(0, length + amount) : 0,
    Math.min(length, Math.abs(amount)),
  ]),
  DROP: trimmed((length, amount) => [Math.max(0, amount), length - Math.abs(amount)]),
  EXPAND: fn(
    "array int~ int~ value~",
    (block, height = block.height, width = block.width, padding = NA) => {
      need(height >= block.height && width >= block.width, VALUE);
      return sized(height, width, (row, at) => (row < block.height && at < block.width ? block.at(row, at) : padding));
    },
    SPREADS,
  ),
  TOROW: flattened(true),
  TOCOL: flattened(false),
  WRAPROWS: wrapped(false),
  WRAPCOLS: wrapped(true),

  MAP: fn(
    "anyArray anyArray anyArray*",
    (...operands) => {
      const lambda = operands.at(-1);
      need(lambda instanceof Lambda, VALUE);
      return broadcast([...operands.slice(0, -1), Matrix.column([0])], (values) =>
        single(lambda.call(values.slice(0, -1))),
      );
    },
    SPREADS,
  ),
  REDUCE: fn(
    "any array lambda",
    (first, block, { call }) => valuesOf(block).reduce((sofar: Operand, value) => call([sofar, value]), first),
    SPREADS,
  ),
  SCAN: fn(
    "any array lambda",
    (first, block, { call }) => {
      let sofar = first;
      return sized(block.height, block.width, (row, column) => {
        sofar = call([sofar, block.at(row, column)]);
        return single(sofar);
      });
    },
    SPREADS,
  ),
  BYROW: fn(
    "array lambda",
    (block, { call }) => sized(block.height, 1, (row) => single(call([block.part(row, 0, 1, block.width)]))),
    SPREADS,
  ),
  BYCOL: fn(
    "array lambda",
    (block, { call }) => sized(1, block.width, (_, at) => single(call([block.part(0, at, block.height, 1)]))),
    SPREADS,
  ),
  MAKEARRAY: fn(
    "int int lambda",
    (height, width, { call }) => sized(height, width, (row, at) => single(call([row + 1, at + 1]))),
    SPREADS,
  ),
};
