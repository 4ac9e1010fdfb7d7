// Finding values in ranges, and making references.

import { columnName, MAX_COLUMNS, MAX_ROWS, quotedSheet, splitSheet } from "../address.ts";
import { Reference } from "../formula/cells.ts";
import { toBlock } from "../formula/coerce.ts";
import { type Block, Matrix, NotCalculable, type Operand, Union } from "../formula/operands.ts";
import type { Site } from "../formula/site.ts";
import { compareValues, matchKey, NA, NAME, REF, type Scalar, VALUE } from "../values.ts";
import { hasWildcards, wildcardFinder } from "./criteria.ts";
import { type Definition, type Definitions, fn, need, SPREADS, VOLATILE } from "./define.ts";

const NOT_FOUND = -1;

/** A list is one row or one column. */
const usedLength = (list: Block): number => (list.width === 1 ? list.usedHeight : list.usedWidth);

function exactly(list: Block, wanted: Scalar, isPattern: boolean, fromEnd = false): number {
  const find =
    isPattern && typeof wanted === "string" && hasWildcards(wanted) ? wildcardFinder(wanted, true) : undefined;
  const key = matchKey(wanted);
  const length = usedLength(list);
  if (wanted === undefined && fromEnd && length < list.size) return list.size - 1;
  if (list.width === 1 && !find && wanted !== undefined) {
    const rows = list.rowsWith(key);
    return (fromEnd ? rows.findLast((row) => row < length) : rows.find((row) => row < length)) ?? NOT_FOUND;
  }
  for (let step = 0; step < length; step++) {
    const index = fromEnd ? length - 1 - step : step;
    const value = list.nth(index);
    if (find ? typeof value === "string" && find(value) >= 0 : matchKey(value) === key) return index;
  }
  return wanted === undefined && length < list.size ? length : NOT_FOUND;
}

/** The last that is not past the wanted value in a sorted list. Values of other kinds are stepped over. */
function bisect(list: Block, wanted: Scalar, direction: number): number {
  let low = 0;
  let high = usedLength(list) - 1;
  let found = NOT_FOUND;
  while (low <= high) {
    const middle = (low + high) >>> 1;
    let at = middle;
    while (at <= high && typeof list.nth(at) !== typeof wanted) at++;
    const order = at > high ? 1 : direction * compareValues(list.nth(at), wanted);
    if (order > 0) high = middle - 1;
    else [found, low] = [at, at + 1];
    if (order !== 0) continue;
    while (compareValues(list.nth(found + 1), wanted) === 0 && found < high) found++;
    return found;
  }
  return found;
}

function match(list: Block, wanted: Scalar, mode: number): number {
  const index =
    wanted === undefined ? NOT_FOUND : mode === 0 ? exactly(list, wanted, true) : bisect(list, wanted, mode);
  need(index !== NOT_FOUND, NA);
  return index;
}

/** `mode` is 0 for the same, -1 or 1 to settle for the next smaller or larger, and 2 for a pattern. */
function extendedMatch(list: Block, wanted: Scalar, mode = 0, order = 1): number {
  if (mode === 3) throw new NotCalculable("Lookups by regular expression are not supported.", NAME);
  const isSorted = Math.abs(order) === 2;
  need(mode >= -1 && mode <= 2 && (isSorted ? mode !== 2 : Math.abs(order) === 1), VALUE);
  need(list.width === 1 || list.height === 1, VALUE);
  const length = usedLength(list);
  if (isSorted) {
    const direction = order / 2;
    let low = 0;
    let high = length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (direction * compareValues(list.nth(middle), wanted) < 0) low = middle + 1;
      else high = middle;
    }
    // Of several that are the same, it finds the one nearest the small end.
    const isSame = (at: number): boolean => at < length && compareValues(list.nth(at), wanted) === 0;
    while (direction < 0 && isSame(low) && isSame(low + 1)) low++;
    if (isSame(low)) return low;
    const index = mode === direction ? low : low - 1;
    return mode === 0 || index >= length ? NOT_FOUND : index;
  }
  let best = exactly(list, wanted, mode === 2, order < 0);
  if (best !== NOT_FOUND || Math.abs(mode) !== 1) return best;
  for (let step = 0; step < length; step++) {
    const index = order < 0 ? length - 1 - step : step;
    const value = list.nth(index);
    if (typeof value === "object" || mode * compareValues(value, wanted) < 0) continue;
    if (best === NOT_FOUND || mode * compareValues(value, list.nth(best)) < 0) best = index;
  }
  return best;
}

function tableLookup(isVertical: boolean): Definition {
  return fn("scalar range int bool?", (wanted, table, place, isSorted = true) => {
    need(place >= 1, VALUE);
    need(place <= (isVertical ? table.width : table.height), REF);
    const keys = isVertical ? table.part(0, 0, table.height, 1) : table.part(0, 0, 1, table.width);
    const index = match(keys, wanted, Number(isSorted));
    return isVertical ? table.at(index, place - 1) : table.at(place - 1, index);
  });
}

function places(isRows: boolean): Definition {
  return fn(
    "site reference~",
    (site, range) => {
      const first = 1 + (isRows ? (range?.area.top ?? site.row) : (range?.area.left ?? site.column));
      const [height, width] = isRows ? [range?.height ?? 1, 1] : [1, range?.width ?? 1];
      return height * width === 1 ? first : Matrix.from(height, width, (row, column) => first + row + column);
    },
    SPREADS,
  );
}

function fromR1C1(text: string, site: Site): string {
  const [sheet, rest] = splitSheet(text);
  const place = (given: string, own: number): number =>
    /^\d/.test(given) ? Number(given) - 1 : own + Number(given.slice(1, -1));
  const cells = rest.split(":").map((cell) => {
    const [, row, column] = /^(?:R(\d*|\[-?\d+\]))?(?:C(\d*|\[-?\d+\]))?$/i.exec(cell) ?? [];
    if (row === undefined && column === undefined) return cell;
    const down = place(row ?? "", site.row);
    const across = place(column ?? "", site.column);
    need(down >= 0 && across >= 0, REF);
    return (column === undefined ? "" : columnName(across)) + (row === undefined ? "" : down + 1);
  });
  const isWhole = cells.length === 1 && /^(\d+|[A-Z]{1,3})$/.test(cells[0] ?? "");
  return (sheet === undefined ? "" : `${quotedSheet(sheet)}!`) + (isWhole ? [cells[0], cells[0]] : cells).join(":");
}

function index(source: Operand, row: number, column: number | undefined, which = 1): Operand {
  const blocks = source instanceof Union ? source.blocks : [toBlock(source)];
  need(row >= 0 && (column ?? 0) >= 0 && which >= 1, VALUE);
  const block = blocks[which - 1];
  need(block, REF);
  const [down, across] = column === undefined && block.height === 1 ? [0, row] : [row, column ?? 0];
  need(down <= block.height && across <= block.width, REF);
  return block.part(Math.max(0, down - 1), Math.max(0, across - 1), down ? 1 : block.height, across ? 1 : block.width);
}

export const LOOKUP: Definitions = {
  VLOOKUP: tableLookup(true),
  HLOOKUP: tableLookup(false),
  MATCH: fn("scalar range number?", (wanted, list, mode = 1) => {
    return list.width > 1 && list.height > 1 ? NA : match(list, wanted, Math.sign(mode)) + 1;
  }),
  LOOKUP: fn("scalar array array?", (wanted, table, results) => {
    const { height, width } = table;
    const found = match(height >= width ? table.part(0, 0, height, 1) : table.part(0, 0, 1, width), wanted, 1);
    if (!results) return height >= width ? table.at(found, width - 1) : table.at(height - 1, found);
    if (results.width > 1 && results.height > 1) return NA;
    if (found >= results.size && results instanceof Matrix) return NA;
    return results.height > 1 ? results.at(found, 0) : results.at(0, found);
  }),
  XMATCH: fn(
    "scalar array int~ int~",
    (wanted, list, mode, order) => extendedMatch(list, wanted, mode, order) + 1 || NA,
  ),
  XLOOKUP: fn(
    "scalar array array any~ int~ int~",
    (wanted, list, results, otherwise = NA, mode, order) => {
      const isVertical = list.width === 1 && list.height === results.height;
      need(isVertical || (list.height === 1 && list.width === results.width), VALUE);
      const found = extendedMatch(list, wanted, mode, order);
      if (found === NOT_FOUND) return otherwise;
      return isVertical ? results.part(found, 0, 1, results.width) : results.part(0, found, results.height, 1);
    },
    SPREADS,
  ),

  INDEX: fn("anyArray int int? int?", index, SPREADS),
  OFFSET: fn(
    "reference int int int~ int~",
    ({ cells, area, ...size }, down, across, height = size.height, width = size.width) => {
      // A negative size reaches up or to the left.
      const top = area.top + down + Math.min(0, height + 1);
      const left = area.left + across + Math.min(0, width + 1);
      const bottom = top + Math.abs(height) - 1;
      const right = left + Math.abs(width) - 1;
      const fits = height !== 0 && width !== 0 && top >= 0 && left >= 0 && bottom < MAX_ROWS && right < MAX_COLUMNS;
      return fits ? new Reference(cells, { top, left, bottom, right }) : REF;
    },
    { ...SPREADS, ...VOLATILE },
  ),
  INDIRECT: fn(
    "site text bool?",
    (site, text, isA1 = true) => site.world.resolve(isA1 ? text : fromR1C1(text, site), site),
    {
      ...SPREADS,
      ...VOLATILE,
    },
  ),
  ROW: places(true),
  COLUMN: places(false),
  ROWS: fn("array", ({ height }) => height),
  COLUMNS: fn("array", ({ width }) => width),
  AREAS: fn("any", (operand) => {
    if (operand instanceof Union) return operand.blocks.length;
    return operand instanceof Reference ? 1 : VALUE;
  }),
  ADDRESS: fn("int int int~ bool~ text~", (row, column, kind = 1, isA1 = true, sheet) => {
    need(row >= 1 && row <= MAX_ROWS && column >= 1 && column <= MAX_COLUMNS && kind >= 1 && kind <= 4, VALUE);
    const fixesRow = kind <= 2;
    const fixesColumn = kind % 2 === 1;
    const place = isA1
      ? `${fixesColumn ? "$" : ""}${columnName(column - 1)}${fixesRow ? "$" : ""}${row}`
      : `R${fixesRow ? row : `[${row}]`}C${fixesColumn ? column : `[${column}]`}`;
    return sheet === undefined ? place : `${/^(\[\w+\]\w+)?$/.test(sheet) ? sheet : quotedSheet(sheet)}!${place}`;
  }),
  HYPERLINK: fn("scalar value?", (address, label) => label ?? address),
};
