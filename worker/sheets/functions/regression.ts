// Correlation, least squares and matrices.

import { type Block, Matrix } from "../formula/operands.ts";
import { CellError, DIV0, NA, NUM, REF, VALUE, type Value } from "../values.ts";
import { type Definition, type Definitions, fn, need, SPREADS } from "./define.ts";
import { pairsOf, sum } from "./gather.ts";
import { mean, squaredDeviations } from "./statistics.ts";

type Rows = number[][];

interface Moments {
  readonly count: number;
  readonly meanX: number;
  readonly meanY: number;
  readonly xx: number;
  readonly yy: number;
  readonly xy: number;
}

function momentsOf(first: Block, second: Block): Moments {
  const [ys, xs] = pairsOf(first, second);
  const meanX = mean(xs);
  const meanY = mean(ys);
  const xy = sum(xs, (x, index) => (x - meanX) * ((ys[index] as number) - meanY));
  return { count: xs.length, meanX, meanY, xx: squaredDeviations(xs), yy: squaredDeviations(ys), xy };
}

function over(numerator: number, denominator: number): number {
  need(denominator > 0, DIV0);
  return numerator / denominator;
}

const ofPairs = (summary: (moments: Moments) => number): Definition =>
  fn("array array", (ys, xs) => summary(momentsOf(ys, xs)));
const forecast = ({ meanX, meanY, xx, xy }: Moments, x: number): number => meanY + over(xy, xx) * (x - meanX);

function rowsOf(block: Block): Rows {
  need(block.usedHeight === block.height && block.usedWidth === block.width, VALUE);
  return Array.from({ length: block.height }, (_, row) =>
    Array.from({ length: block.width }, (_, column) => {
      const value = block.at(row, column);
      need(typeof value === "number", value instanceof CellError ? value : VALUE);
      return value;
    }),
  );
}

const transposed = (rows: Rows): Rows => (rows[0] ?? []).map((_, column) => rows.map((row) => row[column] as number));
const dot = (a: readonly number[], b: readonly number[]): number =>
  sum(a, (each, index) => each * (b[index] as number));
const matrixOf = (rows: readonly Value[][]): Matrix => new Matrix(rows.length, rows[0]?.length ?? 0, rows.flat());

/** Gauss-Jordan elimination. With a determinant of 0 the inverse means nothing. */
function inverted(square: Rows): { inverse: Rows; determinant: number } {
  const size = square.length;
  need(square[0]?.length === size, VALUE);
  const rows = square.map((row, index) => [...row, ...row.map((_, column) => Number(column === index))]);
  const cell = (row: number, column: number): number => rows[row]?.[column] as number;
  let determinant = 1;
  for (let at = 0; at < size && determinant !== 0; at++) {
    let best = at;
    for (let row = at + 1; row < size; row++) if (Math.abs(cell(row, at)) > Math.abs(cell(best, at))) best = row;
    determinant *= best === at ? cell(best, at) : -cell(best, at);
    const pivot = (rows[best] as number[]).map((each) => each / cell(best, at));
    rows[best] = rows[at] as number[];
    rows.forEach((row, index) => {
      rows[index] =
        index === at ? pivot : row.map((each, column) => each - (row[at] as number) * (pivot[column] as number));
    });
  }
  return { inverse: rows.map((row) => row.slice(size)), determinant };
}

/** Each observation's variables. With one variable the ranges may have any shape. */
function observations(known: Block, xs: Block | undefined, isSingle: boolean): Rows {
  if (!xs) return Array.from({ length: known.size }, (_, index) => [index + 1]);
  if (isSingle)
    return rowsOf(xs)
      .flat()
      .map((x) => [x]);
  return known.width === 1 ? rowsOf(xs) : transposed(rowsOf(xs));
}

interface Fit {
  readonly slopes: readonly number[];
  readonly intercept: number;
  readonly isSingle: boolean;
  /** As LINEST lays them out under the coefficients. */
  statistics(): Value[][];
}

function fit(known: Block, given: Block | undefined, hasIntercept: boolean, isGrowth: boolean): Fit {
  const isSingle = !given || (given.height === known.height && given.width === known.width);
  const ys = rowsOf(known)
    .flat()
    .map(isGrowth ? Math.log : Number);
  const variables = transposed(observations(known, given, isSingle));
  need(variables[0]?.length === ys.length, REF);
  need(ys.every(Number.isFinite));
  // Centring keeps the normal equations well conditioned.
  const middleOf = (list: number[]): number => (hasIntercept ? mean(list) : 0);
  const means = variables.map(middleOf);
  const meanY = middleOf(ys);
  const centred = variables.map((list, index) => list.map((x) => x - (means[index] as number)));
  const targets = ys.map((y) => y - meanY);
  const { inverse, determinant } = inverted(centred.map((a) => centred.map((b) => dot(a, b))));
  need(determinant !== 0);
  const products = centred.map((list) => dot(list, targets));
  const slopes = inverse.map((row) => dot(row, products));
  const statistics = (): Value[][] => {
    const residual = sum(transposed(centred).map((row, index) => ((targets[index] as number) - dot(row, slopes)) ** 2));
    const total = dot(targets, targets);
    const freedom = ys.length - slopes.length - Number(hasIntercept);
    const error = freedom > 0 ? residual / freedom : 0;
    const leverage =
      1 / ys.length +
      dot(
        means,
        inverse.map((row) => dot(row, means)),
      );
    const padded = (a: number, b: number): Value[] => [
      Number.isFinite(a) ? a : NUM,
      b,
      ...slopes.slice(1).map(() => NA),
    ];
    return [
      [
        ...inverse.map((row, at) => Math.sqrt(error * (row[at] as number))).reverse(),
        hasIntercept ? Math.sqrt(error * leverage) : NA,
      ],
      padded(1 - residual / total, Math.sqrt(error)),
      padded((total - residual) / slopes.length / error, freedom),
      padded(total - residual, residual),
    ];
  };
  return { slopes, intercept: meanY - dot(means, slopes), isSingle, statistics };
}

function coefficients(isGrowth: boolean): Definition {
  return fn(
    "array array~ bool~ bool~",
    (known, given, hasIntercept = true, hasStatistics = false) => {
      const { slopes, intercept, statistics } = fit(known, given, hasIntercept, isGrowth);
      const first = [...slopes.toReversed(), intercept].map(isGrowth ? Math.exp : Number);
      return matrixOf([first, ...(hasStatistics ? statistics() : [])]);
    },
    SPREADS,
  );
}

function predictions(isGrowth: boolean): Definition {
  return fn(
    "array array~ array~ bool~",
    (known, given, wanted = given, hasIntercept = true) => {
      const { slopes, intercept, isSingle } = fit(known, given, hasIntercept, isGrowth);
      const rows = observations(known, wanted, isSingle);
      need(rows[0]?.length === slopes.length, REF);
      const values = rows.map((row) => intercept + dot(row, slopes)).map(isGrowth ? Math.exp : Number);
      const height = isSingle ? (wanted ?? known).height : known.width === 1 ? values.length : 1;
      return new Matrix(height, values.length / height, values);
    },
    SPREADS,
  );
}

export const REGRESSION: Definitions = {
  CORREL: ofPairs(({ xx, yy, xy }) => over(xy, Math.sqrt(xx * yy))),
  RSQ: ofPairs(({ xx, yy, xy }) => over(xy * xy, xx * yy)),
  "COVARIANCE.P": ofPairs(({ xy, count }) => xy / count),
  "COVARIANCE.S": ofPairs(({ xy, count }) => over(xy, count - 1)),
  SLOPE: ofPairs(({ xx, xy }) => over(xy, xx)),
  INTERCEPT: ofPairs((moments) => forecast(moments, 0)),
  STEYX: ofPairs(({ xx, yy, xy, count }) => Math.sqrt(over(Math.max(0, yy - over(xy * xy, xx)), count - 2))),
  "FORECAST.LINEAR": fn("number array array", (x, ys, xs) => forecast(momentsOf(ys, xs), x)),
  LINEST: coefficients(false),
  LOGEST: coefficients(true),
  TREND: predictions(false),
  GROWTH: predictions(true),

  MMULT: fn(
    "array array",
    (left, right) => {
      need(left.width === right.height, VALUE);
      const rows = rowsOf(left);
      const columns = transposed(rowsOf(right));
      return Matrix.from(left.height, right.width, (row, column) => dot(rows[row] ?? [], columns[column] ?? []));
    },
    SPREADS,
  ),
  MDETERM: fn("array", (square) => inverted(rowsOf(square)).determinant),
  MINVERSE: fn(
    "array",
    (square) => {
      const { inverse, determinant } = inverted(rowsOf(square));
      return determinant === 0 ? NUM : matrixOf(inverse);
    },
    SPREADS,
  ),
  MUNIT: fn(
    "int",
    (size) => (size < 1 ? VALUE : Matrix.from(size, size, (row, column) => Number(row === column))),
    SPREADS,
  ),
};
