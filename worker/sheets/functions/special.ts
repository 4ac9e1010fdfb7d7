// The special functions under the probability distributions, to nearly full precision, and a root finder.

import { need } from "./define.ts";

const EPSILON = 1e-16;
const TINY = 1e-300;
const MAX_TERMS = 100_000;
/** Stirling's series, whose terms are Bernoulli numbers over 2n(2n-1). It is exact enough from here up. */
const STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360_360, 1 / 156];
const STIRLING_FROM = 12;

export function lnGamma(x: number): number {
  let at = x;
  let product = 1;
  for (; at < STIRLING_FROM; at++) product *= at;
  const series = STIRLING.reduceRight((total, term) => total / (at * at) + term) / at;
  return x === 1 || x === 2
    ? 0
    : (at - 0.5) * Math.log(at) - at + Math.log(2 * Math.PI) / 2 + series - Math.log(product);
}

export function lnBeta(a: number, b: number): number {
  return lnGamma(a) + lnGamma(b) - lnGamma(a + b);
}

/** `first + a1 / (b1 + a2 / (b2 + ...))`, by Lentz's method. */
function continuedFraction(first: number, term: (index: number) => [a: number, b: number]): number {
  let value = first || TINY;
  let upper = first || TINY;
  let lower = 0;
  for (let index = 1; index < MAX_TERMS; index++) {
    const [a, b] = term(index);
    lower = 1 / (b + a * lower || TINY);
    upper = b + a / upper || TINY;
    value *= upper * lower;
    if (Math.abs(upper * lower - 1) < 4 * EPSILON) break;
  }
  return value;
}

/** The chance of being below a point, and above it. Each is worked out itself where it is the small one. */
export type Tails = readonly [below: number, above: number];

/** The regularised incomplete gamma function. */
export function gammaTails(shape: number, x: number): Tails {
  if (x <= 0 || x === Infinity) return x <= 0 ? [0, 1] : [1, 0];
  const factor = Math.exp(shape * Math.log(x) - x - lnGamma(shape));
  if (x > shape + 1) {
    const above = factor / continuedFraction(x + 1 - shape, (n) => [n * (shape - n), x + 2 * n + 1 - shape]);
    return [1 - above, above];
  }
  let term = 1 / shape;
  let total = 1 / shape;
  for (let n = 1; n < MAX_TERMS && term > total * EPSILON; n++) {
    term *= x / (shape + n);
    total += term;
  }
  return [factor * total, 1 - factor * total];
}

/** The regularised incomplete beta function. `rest` is 1 - x, which a caller may know more exactly. */
export function betaTails(a: number, b: number, x: number, rest = 1 - x): Tails {
  if (x <= 0 || rest <= 0) return x <= 0 ? [0, 1] : [1, 0];
  const isMirrored = x > (a + 1) / (a + b + 2);
  const [p, q, y] = isMirrored ? [b, a, rest] : [a, b, x];
  const fraction = continuedFraction(1, (index) => {
    const m = index >> 1;
    const numerator = index % 2 ? -(p + m) * (p + q + m) : m * (q - m);
    return [(numerator * y) / (p + index - 1) / (p + index), 1];
  });
  const tail = Math.exp(a * Math.log(x) + b * Math.log(rest) - lnBeta(a, b)) / p / fraction;
  return isMirrored ? [1 - tail, tail] : [tail, 1 - tail];
}

export function normalBelow(z: number): number {
  const tail = gammaTails(0.5, (z * z) / 2)[1] / 2;
  return z < 0 ? tail : 1 - tail;
}

/** The least number from 0 up at which a condition holds, given that it goes on holding. */
export function firstWhere(holds: (x: number) => boolean, limit = Infinity): number {
  let low = 0;
  let high = Math.min(1, limit);
  if (holds(0)) return 0;
  while (!holds(high) && high < limit) [low, high] = [high, Math.min(high * 2, limit)];
  need(high < Infinity);
  for (let middle = (low + high) / 2; middle > low && middle < high; middle = (low + high) / 2) {
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** A rate above -100% at which a balance is zero: by the secant method from a guess, and else by searching. */
export function rateWhere(balance: (rate: number) => number, guess: number): number {
  let previous = guess + 1e-4;
  let rate = guess;
  for (let step = 0; step < 100 && rate > -1; step++) {
    const next = rate - (balance(rate) * (rate - previous)) / (balance(rate) - balance(previous));
    if (Math.abs(next - rate) < 1e-12 * (1 + Math.abs(rate))) return next;
    [previous, rate] = [rate, next];
  }
  for (let growth = 1e-4; growth < 1e7; growth *= 1.1) {
    const sign = Math.sign(balance(growth - 1));
    if (sign * balance(growth * 1.1 - 1) <= 0)
      return growth - 1 + firstWhere((x) => sign * balance(growth - 1 + x) <= 0, growth / 10);
  }
  return NaN;
}
