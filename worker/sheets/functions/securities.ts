// Bonds, bills and their coupons.

import { civilOf, daysInMonth, monthsLater } from "../calendar.ts";
import { daysBetween, yearFraction } from "./day-count.ts";
import { type Definition, type Definitions, fn, GIVES_DATE, need, type Traits } from "./define.ts";
import { sum } from "./gather.ts";
import { rateWhere } from "./special.ts";

/** The coupon period in which a bond is settled. Its lengths are in days, as the basis counts them. */
interface Coupons {
  readonly previous: number;
  readonly next: number;
  readonly left: number;
  readonly elapsed: number;
  readonly length: number;
  readonly toNext: number;
  readonly frequency: number;
}

function couponsOf(settled: number, matures: number, timesAYear: number, givenBasis = 0): Coupons {
  const frequency = Math.trunc(timesAYear);
  const basis = Math.trunc(givenBasis);
  need(settled < matures && [1, 2, 4].includes(frequency));
  const [year, month, day] = civilOf(matures);
  const before = (count: number): number =>
    monthsLater(matures, (-12 * count) / frequency, day === daysInMonth(year, month) ? 31 : day);
  let left = Math.max(1, Math.floor(((matures - settled) / 366) * frequency));
  while (before(left) > settled) left++;
  const previous = before(left);
  const next = before(left - 1);
  const elapsed = daysBetween(previous, settled, basis);
  const length = basis === 1 ? next - previous : (basis === 3 ? 365 : 360) / frequency;
  const toNext = basis === 0 ? length - elapsed : daysBetween(settled, next, basis);
  return { previous, next, left, elapsed, length, toNext, frequency };
}

/** Each payment still to come on 100 of face value, with the periods until it and its worth now. */
function payments(
  { left, elapsed, length, frequency }: Coupons,
  rate: number,
  wanted: number,
  redemption: number,
): [number, number][] {
  return Array.from({ length: left }, (_, index) => {
    const periods = index + 1 - elapsed / length;
    const paid = (100 * rate) / frequency + (index === left - 1 ? redemption : 0);
    return [periods, paid / (1 + wanted / frequency) ** periods];
  });
}

function price(coupons: Coupons, rate: number, wanted: number, redemption: number): number {
  const { left, elapsed, length, frequency } = coupons;
  const coupon = (100 * rate) / frequency;
  const worth =
    left === 1
      ? (redemption + coupon) / (1 + ((1 - elapsed / length) * wanted) / frequency)
      : sum(payments(coupons, rate, wanted, redemption).map(([, each]) => each));
  return worth - (coupon * elapsed) / length;
}

function duration(isModified: boolean): Definition {
  return fn("day day strict strict strict strict?", (settled, matures, rate, wanted, frequency, basis) => {
    need(rate >= 0 && wanted >= 0);
    const coupons = couponsOf(settled, matures, frequency, basis);
    const all = payments(coupons, rate, wanted, 100);
    const years =
      sum(all.map(([periods, worth]) => periods * worth)) / sum(all.map(([, worth]) => worth)) / coupons.frequency;
    return isModified ? years / (1 + wanted / coupons.frequency) : years;
  });
}

const ofCoupons = (name: keyof Coupons, traits?: Traits): Definition =>
  fn("day day strict strict?", (...terms) => couponsOf(...terms)[name], traits);

/** For a security that pays once, given two positive amounts and the years until it does. */
function simple(work: (first: number, second: number, years: number) => number): Definition {
  return fn("day day strict strict strict?", (settled, matures, first, second, basis) => {
    need(settled < matures && first > 0 && second > 0);
    return work(first, second, yearFraction(settled, matures, basis));
  });
}

function atMaturity(work: (given: number, grown: number, accrued: number, years: number) => number): Definition {
  return fn("day day day strict strict strict?", (settled, matures, issued, rate, given, basis) => {
    need(settled < matures && issued <= settled && rate >= 0 && given >= 0);
    const grown = 1 + rate * yearFraction(issued, matures, basis);
    const accrued = rate * yearFraction(issued, settled, basis);
    return work(given, grown, accrued, yearFraction(settled, matures, basis));
  });
}

function bill(work: (given: number, days: number) => number): Definition {
  return fn("day day strict", (settled, matures, given) => {
    need(settled < matures && matures <= monthsLater(settled, 12) && given > 0);
    return work(given, matures - settled);
  });
}

const billPrice = (discount: number, days: number): number =>
  discount * days < 360 ? 100 * (1 - (discount * days) / 360) : NaN;

export const SECURITIES: Definitions = {
  COUPPCD: ofCoupons("previous", GIVES_DATE),
  COUPNCD: ofCoupons("next", GIVES_DATE),
  COUPNUM: ofCoupons("left"),
  COUPDAYBS: ofCoupons("elapsed"),
  COUPDAYS: ofCoupons("length"),
  COUPDAYSNC: ofCoupons("toNext"),
  PRICE: fn(
    "day day strict strict strict strict strict?",
    (settled, matures, rate, wanted, redemption, frequency, basis) => {
      need(rate >= 0 && wanted >= 0 && redemption > 0);
      return price(couponsOf(settled, matures, frequency, basis), rate, wanted, redemption);
    },
  ),
  YIELD: fn(
    "day day strict strict strict strict strict?",
    (settled, matures, rate, paid, redemption, frequency, basis) => {
      need(rate >= 0 && paid > 0 && redemption > 0);
      const coupons = couponsOf(settled, matures, frequency, basis);
      return rateWhere((wanted) => price(coupons, rate, wanted, redemption) - paid, rate);
    },
  ),
  DURATION: duration(false),
  MDURATION: duration(true),
  ACCRINTM: simple((rate, par, years) => par * rate * years),
  DISC: simple((paid, redemption, years) => (1 - paid / redemption) / years),
  INTRATE: simple((invested, redemption, years) => (redemption / invested - 1) / years),
  YIELDDISC: simple((paid, redemption, years) => (redemption / paid - 1) / years),
  PRICEDISC: simple((discount, redemption, years) => redemption * (1 - discount * years)),
  RECEIVED: simple((invested, discount, years) => (discount * years < 1 ? invested / (1 - discount * years) : NaN)),
  PRICEMAT: atMaturity((wanted, grown, accrued, years) => 100 * (grown / (1 + years * wanted) - accrued)),
  YIELDMAT: atMaturity((paid, grown, accrued, years) => (grown / (paid / 100 + accrued) - 1) / years),
  TBILLPRICE: bill(billPrice),
  TBILLYIELD: bill((paid, days) => ((100 / paid - 1) * 360) / days),
  TBILLEQ: bill((discount, days) => {
    const gain = 100 / billPrice(discount, days) - 1;
    const years = days / (days === 366 ? 366 : 365);
    // Past half a year, a bond would have paid a coupon that earns interest too.
    return days <= 182 ? gain / years : (Math.sqrt(years * years + (2 * years - 1) * gain) - years) / (years - 0.5);
  }),
};
