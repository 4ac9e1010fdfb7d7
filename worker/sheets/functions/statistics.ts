// Sums, counts, averages, spreads and ranks of lists of numbers.

import { caught, toNumber } from "../formula/coerce.ts";
import { type Block, Matrix, type Operand } from "../formula/operands.ts";
import { CellError, DIV0, NA, NUM, significant, VALUE, type Value } from "../values.ts";
import { type Definition, type Definitions, fn, need, SPREADS } from "./define.ts";
import { blocksOf, numbersOf, pairsOf, sortedNumbersOf, sum, totalsOf } from "./gather.ts";
import { rounded } from "./math.ts";

type Numbers = readonly number[];

export function mean(numbers: Numbers): number {
  need(numbers.length > 0, DIV0);
  return sum(numbers) / numbers.length;
}

export function squaredDeviations(numbers: Numbers): number {
  const middle = mean(numbers);
  return sum(numbers, (number) => (number - middle) ** 2);
}

/** Of a sample, or with `lost` 0 of a whole population. */
export function variance(numbers: Numbers, lost = 1): number {
  need(numbers.length > lost, DIV0);
  return squaredDeviations(numbers) / (numbers.length - lost);
}

function standardMoment(numbers: Numbers, order: number, lost: number): number {
  const middle = mean(numbers);
  const deviation = Math.sqrt(variance(numbers, lost));
  need(deviation > 0 && numbers.length >= order, DIV0);
  return sum(numbers, (number) => ((number - middle) / deviation) ** order);
}

function atPosition(sorted: Numbers, position: number): number {
  need(position >= 0 && position <= sorted.length - 1);
  const below = sorted[Math.floor(position)] as number;
  const above = sorted[Math.ceil(position)] as number;
  return below + (position % 1) * (above - below);
}

const inclusive = (sorted: Numbers, share: number): number =>
  atPosition(sorted, share >= 0 && share <= 1 ? share * (sorted.length - 1) : -1);
const exclusive = (sorted: Numbers, share: number): number =>
  atPosition(sorted, significant(share * (sorted.length + 1)) - 1);

/** How many are less than the number, or with `orEqual` not more. */
function countBelow(sorted: Numbers, number: number, orEqual = false): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < number || (orEqual && sorted[middle] === number)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function modes(operands: readonly Operand[]): number[] {
  need(!operands.some((operand) => typeof operand === "string" || typeof operand === "boolean"), VALUE);
  const numbers = numbersOf(operands);
  const counts = new Map<number, number>();
  let most = 0;
  for (const number of numbers) {
    counts.set(number, (counts.get(number) ?? 0) + 1);
    most = Math.max(most, counts.get(number) as number);
  }
  need(most > 1, NA);
  return [...counts.keys()].filter((number) => counts.get(number) === most);
}

function rank(isAveraged: boolean): Definition {
  return fn("number any number?", (number, list, ascends) => {
    const sorted = sortedNumbersOf(list);
    const below = countBelow(sorted, number);
    const upTo = countBelow(sorted, number, true);
    need(upTo > below, NA);
    return (ascends ? below : sorted.length - upTo) + (isAveraged ? (upTo - below + 1) / 2 : 1);
  });
}

function percentRank(excludes: boolean): Definition {
  return fn("any number int~", (list, number, digits = 3) => {
    const sorted = sortedNumbersOf(list);
    need(sorted.length > 0 && digits >= 1);
    need(number >= (sorted[0] as number) && number <= (sorted.at(-1) as number), NA);
    const below = countBelow(sorted, number);
    const previous = sorted[below - 1] ?? 0;
    const next = sorted[below] ?? 0;
    const position = next === number ? below : below - 1 + (number - previous) / (next - previous);
    const share = excludes ? (position + 1) / (sorted.length + 1) : position / (sorted.length - 1);
    return sorted.length === 1 ? 1 : rounded(share, digits, Math.floor);
  });
}

function counted(operands: readonly Operand[], onlyNumbers: boolean): number {
  return sum(
    operands.map((operand) => {
      const totals = blocksOf(operand)?.map((block) => block.totals());
      if (totals) return sum(totals.map(({ count, filled }) => (onlyNumbers ? count : filled)));
      return onlyNumbers && caught(() => toNumber(operand as Value)) instanceof CellError ? 0 : 1;
    }),
  );
}

function sumOfProducts(blocks: readonly Block[]): number {
  const [{ height, width }] = blocks as [Block];
  need(
    blocks.every((block) => block.height === height && block.width === width),
    VALUE,
  );
  const rows = Math.max(...blocks.map((each) => each.usedHeight));
  const columns = Math.max(...blocks.map((each) => each.usedWidth));
  let total = 0;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      let product = 1;
      for (const block of blocks) {
        const value = block.at(row, column);
        if (value instanceof CellError) throw value;
        product *= typeof value === "number" ? value : 0;
      }
      total += product;
    }
  }
  return total;
}

const listed = (summary: (numbers: number[]) => Operand, countsAll = false): Definition =>
  fn("any*", (...operands) => summary(numbersOf(operands, countsAll)));
const ordered = (pick: (sorted: Numbers, which: number) => number): Definition =>
  fn("any number", (list, which) => pick(sortedNumbersOf(list), which));
const paired = (term: (x: number, y: number) => number): Definition =>
  fn("array array", (first, second) => {
    const [xs, ys] = pairsOf(first, second);
    return xs.length === 0 ? DIV0 : sum(xs, (x, index) => term(x, ys[index] as number));
  });
const extreme = (pick: (a: number, b: number) => number): Definition =>
  listed((numbers) => (numbers.length > 0 ? numbers.reduce((a, b) => pick(a, b)) : 0), true);

export const STATISTICS: Definitions = {
  SUM: fn("any*", (...operands) => totalsOf(operands).sum),
  SUMSQ: listed((numbers) => sum(numbers, (number) => number * number)),
  PRODUCT: listed((numbers) => (numbers.length > 0 ? numbers.reduce((a, b) => a * b) : 0)),
  SUMPRODUCT: fn("array*", (...blocks) => sumOfProducts(blocks)),
  SUMX2MY2: paired((x, y) => x * x - y * y),
  SUMX2PY2: paired((x, y) => x * x + y * y),
  SUMXMY2: paired((x, y) => (x - y) ** 2),
  PERCENTOF: fn("any any", (part, whole) =>
    totalsOf([whole]).sum ? totalsOf([part]).sum / totalsOf([whole]).sum : DIV0,
  ),
  COUNT: fn("any*", (...operands) => counted(operands, true)),
  COUNTA: fn("any*", (...operands) => counted(operands, false)),
  MAX: fn("any*", (...operands) => {
    const { max, count } = totalsOf(operands);
    return count > 0 ? max : 0;
  }),
  MIN: fn("any*", (...operands) => {
    const { min, count } = totalsOf(operands);
    return count > 0 ? min : 0;
  }),
  MAXA: extreme(Math.max),
  MINA: extreme(Math.min),

  AVERAGE: fn("any*", (...operands) => {
    const totals = totalsOf(operands);
    return totals.count > 0 ? totals.sum / totals.count : DIV0;
  }),
  AVERAGEA: listed(mean, true),
  GEOMEAN: listed((xs) => (xs.length > 0 && xs.every((x) => x > 0) ? Math.exp(mean(xs.map(Math.log))) : NUM)),
  HARMEAN: listed((xs) => {
    if (xs.length === 0) return NA;
    return xs.every((x) => x > 0) ? xs.length / sum(xs, (x) => 1 / x) : NUM;
  }),
  MEDIAN: fn("any*", (...operands) => {
    const sorted = operands.length === 1 ? sortedNumbersOf(operands[0]) : numbersOf(operands).sort((a, b) => a - b);
    return inclusive(sorted, 0.5);
  }),
  "MODE.SNGL": fn("anyArray*", (...operands) => modes(operands)[0]),
  "MODE.MULT": fn("anyArray*", (...operands) => Matrix.column(modes(operands)), SPREADS),
  TRIMMEAN: ordered((sorted, share) => {
    need(share >= 0 && share < 1 && sorted.length > 0);
    const cut = Math.floor(significant((sorted.length * share) / 2));
    return mean(sorted.slice(cut, sorted.length - cut));
  }),

  "VAR.S": listed((numbers) => variance(numbers)),
  "VAR.P": listed((numbers) => variance(numbers, 0)),
  VARA: listed((numbers) => variance(numbers), true),
  VARPA: listed((numbers) => variance(numbers, 0), true),
  "STDEV.S": listed((numbers) => Math.sqrt(variance(numbers))),
  "STDEV.P": listed((numbers) => Math.sqrt(variance(numbers, 0))),
  STDEVA: listed((numbers) => Math.sqrt(variance(numbers)), true),
  STDEVPA: listed((numbers) => Math.sqrt(variance(numbers, 0)), true),
  DEVSQ: listed((numbers) => (numbers.length > 0 ? squaredDeviations(numbers) : NUM)),
  AVEDEV: listed((numbers) => {
    need(numbers.length > 0);
    const middle = mean(numbers);
    return mean(numbers.map((number) => Math.abs(number - middle)));
  }),
  SKEW: listed((xs) => (standardMoment(xs, 3, 1) * xs.length) / (xs.length - 1) / (xs.length - 2)),
  "SKEW.P": listed((xs) => standardMoment(xs, 3, 0) / xs.length),
  KURT: listed((numbers) => {
    const n = numbers.length;
    return ((standardMoment(numbers, 4, 1) * n * (n + 1)) / (n - 1) - 3 * (n - 1) ** 2) / (n - 2) / (n - 3);
  }),
  STANDARDIZE: fn("number number number", (x, middle, deviation) => (deviation > 0 ? (x - middle) / deviation : NUM)),

  SMALL: ordered((sorted, place) => atPosition(sorted, place < 1 ? -1 : Math.floor(place) - 1)),
  LARGE: ordered((sorted, place) => atPosition(sorted, place < 1 ? -1 : sorted.length - Math.ceil(place))),
  "PERCENTILE.INC": ordered(inclusive),
  "PERCENTILE.EXC": ordered(exclusive),
  "QUARTILE.INC": ordered((sorted, quarter) => inclusive(sorted, Math.floor(quarter) / 4)),
  "QUARTILE.EXC": ordered((sorted, quarter) => exclusive(sorted, Math.floor(quarter) / 4)),
  "RANK.EQ": rank(false),
  "RANK.AVG": rank(true),
  "PERCENTRANK.INC": percentRank(false),
  "PERCENTRANK.EXC": percentRank(true),
  FREQUENCY: fn(
    "anyArray anyArray",
    (data, bins) => {
      const sorted = sortedNumbersOf(data);
      const limits = numbersOf([bins]);
      const ascending = sortedNumbersOf(bins);
      const upTo = (limit = -Infinity): number => countBelow(sorted, limit, true);
      const seen = new Set<number>();
      const counts = limits.map((limit) => {
        return seen.size < seen.add(limit).size ? upTo(limit) - upTo(ascending[countBelow(ascending, limit) - 1]) : 0;
      });
      return Matrix.column([...counts, sorted.length - upTo(ascending.at(-1))]);
    },
    SPREADS,
  ),
  PROB: fn("array array number number~", (values, chances, low, high = low) => {
    const [xs, ps] = pairsOf(values, chances);
    need(significant(sum(ps)) === 1 && ps.every((chance) => chance >= 0));
    return sum(xs, (x, index) => (x >= low && x <= high ? (ps[index] as number) : 0));
  }),
};
