// Probability distributions, and the tests of significance built on them.

import { DIV0, NA, NUM } from "../values.ts";
import { type Definitions, fn, need } from "./define.ts";
import { numbersOf, pairsOf, sum } from "./gather.ts";
import { factorial } from "./math.ts";
import { betaTails, firstWhere, gammaTails, lnBeta, lnGamma, normalBelow, type Tails } from "./special.ts";
import { mean, variance } from "./statistics.ts";

/** The point with this chance below it, or with `side` 1 above it. It searches in the smaller tail. */
function inverse(tails: (x: number) => Tails, chance: number, side: 0 | 1 = 0, limit = Infinity): number {
  need(chance >= 0 && chance <= 1 && chance !== 1 - side);
  const [below, above] = side === 0 ? [chance, 1 - chance] : [1 - chance, chance];
  return firstWhere((x) => (below < above ? tails(x)[0] >= below : tails(x)[1] <= above), limit);
}

/** For a distribution that is symmetric about 0, given the tails of its size. */
function symmetricInverse(sizeTails: (x: number) => Tails, chance: number): number {
  need(chance > 0 && chance < 1);
  return Math.sign(chance - 0.5) * inverse(sizeTails, 2 * Math.min(chance, 1 - chance), 1);
}

function positive(...numbers: number[]): void {
  need(numbers.every((number) => number > 0));
}

const normalDensity = (z: number): number => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
const normalInverse = (chance: number): number => symmetricInverse((z) => gammaTails(0.5, (z * z) / 2), chance);
/** `times` lots of a logarithm, where none of that of 0 is 0. */
const logs = (times: number, of: number): number => (times === 0 ? 0 : times * Math.log(of));
const lnChoose = (all: number, chosen: number): number =>
  lnGamma(all + 1) - lnGamma(chosen + 1) - lnGamma(all - chosen + 1);

function normal(x: number, middle: number, deviation: number, isCumulative: boolean): number {
  positive(deviation);
  return isCumulative ? normalBelow((x - middle) / deviation) : normalDensity((x - middle) / deviation) / deviation;
}

function studentSize(freedom: number, t: number): Tails {
  need(freedom >= 1 && t >= 0);
  return betaTails(0.5, freedom / 2, (t * t) / (freedom + t * t), freedom / (freedom + t * t));
}

const studentAbove = (t: number, freedom: number): number =>
  t < 0 ? 1 - studentAbove(-t, freedom) : studentSize(freedom, t)[1] / 2;

function fisher(first: number, second: number, x: number): Tails {
  need(x >= 0 && first >= 1 && second >= 1);
  return betaTails(first / 2, second / 2, (first * x) / (first * x + second), second / (first * x + second));
}

function chiSquared(freedom: number, x: number): Tails {
  need(x >= 0 && freedom >= 1 && freedom <= 1e10);
  return gammaTails(freedom / 2, x / 2);
}

function gamma(x: number, shape: number, scale: number, isCumulative: boolean): number {
  need(x >= 0 && shape > 0 && scale > 0);
  if (isCumulative) return gammaTails(shape, x / scale)[0];
  return Math.exp(logs(shape - 1, x / scale) - x / scale - lnGamma(shape)) / scale;
}

function beta(x: number, a: number, b: number, isCumulative: boolean, low = 0, high = 1): number {
  need(a > 0 && b > 0 && x >= low && x <= high && low < high);
  const share = (x - low) / (high - low);
  if (isCumulative) return betaTails(a, b, share)[0];
  return Math.exp(logs(a - 1, share) + logs(b - 1, 1 - share) - lnBeta(a, b)) / (high - low);
}

function binomial(wins: number, trials: number, chance: number, isCumulative: boolean): number {
  need(wins >= 0 && wins <= trials && chance >= 0 && chance <= 1);
  if (isCumulative) return wins === trials ? 1 : betaTails(wins + 1, trials - wins, chance)[1];
  return Math.exp(lnChoose(trials, wins) + logs(wins, chance) + logs(trials - wins, 1 - chance));
}

function negativeBinomial(losses: number, wins: number, chance: number, isCumulative = false): number {
  need(losses >= 0 && wins >= 1 && chance > 0 && chance < 1);
  return isCumulative
    ? betaTails(wins, losses + 1, chance)[0]
    : chance * binomial(wins - 1, losses + wins - 1, chance, false);
}

function hypergeometric(found: number, drawn: number, marked: number, all: number, isCumulative = false): number {
  need(found >= 0 && drawn > 0 && marked > 0 && drawn <= all && marked <= all && (!isCumulative || found < 1e6));
  let total = 0;
  for (let k = Math.max(isCumulative ? 0 : found, drawn + marked - all); k <= Math.min(found, drawn, marked); k++) {
    total += Math.exp(lnChoose(marked, k) + lnChoose(all - marked, drawn - k) - lnChoose(all, drawn));
  }
  return total;
}

function logNormal(x: number, middle: number, deviation: number, isCumulative = true): number {
  positive(x);
  return normal(Math.log(x), middle, deviation, isCumulative) / (isCumulative ? 1 : x);
}

function gammaFunction(x: number): number {
  if (Number.isInteger(x)) return factorial(x - 1);
  return x > 0 ? Math.exp(lnGamma(x)) : Math.PI / Math.sin(Math.PI * x) / gammaFunction(1 - x);
}

const erf = (x: number): number => Math.sign(x) * gammaTails(0.5, x * x)[0];

/** The statistic and its degrees of freedom, for samples whose variances are the same or not. */
function twoSamples(xs: readonly number[], ys: readonly number[], isPooled: boolean): [number, number] {
  const m = xs.length;
  const n = ys.length;
  const difference = mean(xs) - mean(ys);
  const a = variance(xs) / m;
  const b = variance(ys) / n;
  if (!isPooled) return [difference / Math.sqrt(a + b), (a + b) ** 2 / (a ** 2 / (m - 1) + b ** 2 / (n - 1))];
  const pooled = (a * m * (m - 1) + b * n * (n - 1)) / (m + n - 2);
  return [difference / Math.sqrt(pooled * (1 / m + 1 / n)), m + n - 2];
}

export const DISTRIBUTIONS: Definitions = {
  GAMMA: fn("number", gammaFunction),
  GAMMALN: fn("number", (x) => (x > 0 ? lnGamma(x) : NUM)),
  ERF: fn("strict strict?", (from, to) => (to === undefined ? erf(from) : erf(to) - erf(from))),
  ERFC: fn("strict", (x) => 2 * normalBelow(-x * Math.SQRT2)),
  FISHER: fn("number", Math.atanh),
  FISHERINV: fn("number", Math.tanh),
  PHI: fn("number", normalDensity),
  GAUSS: fn("number", (z) => erf(z / Math.SQRT2) / 2),

  "NORM.DIST": fn("number number number bool", normal),
  "NORM.S.DIST": fn("number bool", (z, isCumulative) => normal(z, 0, 1, isCumulative)),
  NORMSDIST: fn("number", normalBelow),
  "NORM.INV": fn("number number number", (chance, middle, sd) => (sd > 0 ? middle + sd * normalInverse(chance) : NUM)),
  "NORM.S.INV": fn("number", normalInverse),
  "LOGNORM.DIST": fn("number number number bool", logNormal),
  LOGNORMDIST: fn("number number number", logNormal),
  "LOGNORM.INV": fn("number number number", (chance, middle, sd) =>
    sd > 0 ? Math.exp(middle + sd * normalInverse(chance)) : NUM,
  ),

  "T.DIST": fn("number int bool", (t, freedom, isCumulative) => {
    need(freedom >= 1);
    if (isCumulative) return studentAbove(-t, freedom);
    return Math.exp(logs(-(freedom + 1) / 2, 1 + (t * t) / freedom) - lnBeta(0.5, freedom / 2)) / Math.sqrt(freedom);
  }),
  "T.DIST.RT": fn("number int", studentAbove),
  "T.DIST.2T": fn("number int", (t, freedom) => studentSize(freedom, t)[1]),
  TDIST: fn("number int int", (t, freedom, tails) =>
    tails === 1 || tails === 2 ? (studentSize(freedom, t)[1] * tails) / 2 : NUM,
  ),
  "T.INV": fn("number int", (chance, freedom) => symmetricInverse((t) => studentSize(freedom, t), chance)),
  "T.INV.2T": fn("number int", (chance, freedom) => inverse((t) => studentSize(freedom, t), chance, 1)),
  "CHISQ.DIST": fn("number int bool", (x, freedom, isCumulative) => gamma(x, freedom / 2, 2, isCumulative)),
  "CHISQ.DIST.RT": fn("number int", (x, freedom) => chiSquared(freedom, x)[1]),
  "CHISQ.INV": fn("number int", (chance, freedom) => inverse((x) => chiSquared(freedom, x), chance)),
  "CHISQ.INV.RT": fn("number int", (chance, freedom) => inverse((x) => chiSquared(freedom, x), chance, 1)),
  "F.DIST": fn("number int int bool", (x, m, n, isCumulative) => {
    const [below] = fisher(m, n, x);
    return isCumulative ? below : (beta((m * x) / (m * x + n), m / 2, n / 2, false) * m * n) / (m * x + n) ** 2;
  }),
  "F.DIST.RT": fn("number int int", (x, m, n) => fisher(m, n, x)[1]),
  "F.INV": fn("number int int", (chance, m, n) => inverse((x) => fisher(m, n, x), chance)),
  "F.INV.RT": fn("number int int", (chance, m, n) => inverse((x) => fisher(m, n, x), chance, 1)),

  "GAMMA.DIST": fn("number number number bool", gamma),
  "GAMMA.INV": fn("number number number", (chance, shape, scale) => {
    positive(shape, scale);
    return scale * inverse((x) => gammaTails(shape, x), chance);
  }),
  "BETA.DIST": fn("number number number bool number~ number~", beta),
  BETADIST: fn("number number number number~ number~", (x, a, b, low, high) => beta(x, a, b, true, low, high)),
  "BETA.INV": fn("number number number number~ number~", (chance, a, b, low = 0, high = 1) => {
    positive(chance, a, b, high - low);
    return low + (high - low) * inverse((x) => betaTails(a, b, x), chance, 0, 1);
  }),
  "EXPON.DIST": fn("number number bool", (x, rate, isCumulative) =>
    rate > 0 ? gamma(x, 1, 1 / rate, isCumulative) : NUM,
  ),
  "WEIBULL.DIST": fn("number number number bool", (x, shape, scale, isCumulative) => {
    need(x >= 0 && shape > 0 && scale > 0);
    const load = (x / scale) ** shape;
    return isCumulative ? -Math.expm1(-load) : (shape / scale) * (x / scale) ** (shape - 1) * Math.exp(-load);
  }),
  "POISSON.DIST": fn("number number bool", (events, rate, isCumulative) => {
    need(events >= 0 && rate >= 0);
    return isCumulative ? gammaTails(Math.floor(events) + 1, rate)[1] : gamma(rate, Math.floor(events) + 1, 1, false);
  }),
  "BINOM.DIST": fn("int int number bool", binomial),
  "BINOM.DIST.RANGE": fn("int number int int~", (trials, chance, from, to = from) => {
    need(from >= 0 && from <= to);
    if (from === to) return binomial(from, trials, chance, false);
    return binomial(to, trials, chance, true) - (from > 0 ? binomial(from - 1, trials, chance, true) : 0);
  }),
  "BINOM.INV": fn("int number number", (trials, chance, level) => {
    need(trials >= 0 && chance > 0 && chance < 1 && level > 0 && level < 1);
    return Math.floor(firstWhere((x) => binomial(Math.floor(x), trials, chance, true) >= level - 1e-15, trials));
  }),
  "NEGBINOM.DIST": fn("int int number bool", negativeBinomial),
  NEGBINOMDIST: fn("int int number", negativeBinomial),
  "HYPGEOM.DIST": fn("int int int int bool", hypergeometric),
  HYPGEOMDIST: fn("int int int int", hypergeometric),

  "CONFIDENCE.NORM": fn("number number int", (alpha, deviation, size) => {
    positive(1 - alpha, deviation, size);
    return (-normalInverse(alpha / 2) * deviation) / Math.sqrt(size);
  }),
  "CONFIDENCE.T": fn("number number int", (alpha, deviation, size) => {
    positive(1 - alpha, deviation, size);
    return size === 1 ? DIV0 : (inverse((t) => studentSize(size - 1, t), alpha, 1) * deviation) / Math.sqrt(size);
  }),
  "Z.TEST": fn("anyArray number number~", (sample, expected, known) => {
    const xs = numbersOf([sample]);
    need(xs.length > 0, NA);
    const deviation = known ?? Math.sqrt(variance(xs));
    need(deviation > 0, known === undefined ? DIV0 : NUM);
    return normalBelow(((expected - mean(xs)) * Math.sqrt(xs.length)) / deviation);
  }),
  "T.TEST": fn("array array int int", (first, second, tails, kind) => {
    need(tails >= 1 && tails <= 2 && kind >= 1 && kind <= 3);
    const [xs, ys] = kind === 1 ? pairsOf(first, second) : [numbersOf([first]), numbersOf([second])];
    const gaps = xs.map((x, index) => x - (ys[index] ?? 0));
    const [t, freedom] =
      kind === 1 ? [mean(gaps) / Math.sqrt(variance(gaps) / xs.length), xs.length - 1] : twoSamples(xs, ys, kind === 2);
    return Number.isFinite(t) ? tails * studentAbove(Math.abs(t), freedom) : DIV0;
  }),
  "F.TEST": fn("array array", (first, second) => {
    const xs = numbersOf([first]);
    const ys = numbersOf([second]);
    need(variance(xs) > 0 && variance(ys) > 0, DIV0);
    return 2 * Math.min(...fisher(xs.length - 1, ys.length - 1, variance(xs) / variance(ys)));
  }),
  "CHISQ.TEST": fn("array array", (seen, expected) => {
    const [xs, ys] = pairsOf(seen, expected);
    need(seen.size > 1, NA);
    need(!ys.includes(0), DIV0);
    const freedom = Math.max(1, seen.height - 1) * Math.max(1, seen.width - 1);
    return chiSquared(
      freedom,
      sum(ys, (y, index) => ((xs[index] as number) - y) ** 2 / y),
    )[1];
  }),
};
