// Loans, cash flows and depreciation.

import { toNumber } from "../formula/coerce.ts";
import type { Operand } from "../formula/operands.ts";
import { DIV0, NUM } from "../values.ts";
import { type Definition, type Definitions, fn, need } from "./define.ts";
import { eachValue, numbersOf, strictNumbersOf, sum } from "./gather.ts";
import { rounded } from "./math.ts";
import { rateWhere } from "./special.ts";

/** Adding a smaller rate to 1 would lose too many of its digits. */
const TINY_RATE = 1e-6;
const MAX_PERIODS = 1_000_000;

/** What paying 1 each period comes to. */
function annuity(rate: number, periods: number, isDue: number): number {
  if (rate === 0) return periods;
  const grown = Math.abs(rate) < TINY_RATE ? Math.expm1(periods * Math.log1p(rate)) : (1 + rate) ** periods - 1;
  return ((isDue ? 1 + rate : 1) * grown) / rate;
}

function futureValue(rate: number, periods: number, paid: number, present = 0, isDue = 0): number {
  need(rate !== -1 || periods >= 0, DIV0);
  return -(present * (1 + rate) ** periods + paid * annuity(rate, periods, isDue));
}

function payment(rate: number, periods: number, present: number, future = 0, isDue = 0): number {
  need(rate > -1);
  return -(future + present * (1 + rate) ** periods) / annuity(rate, periods, isDue);
}

function interest(rate: number, period: number, periods: number, present: number, future = 0, isDue = 0): number {
  need(period >= 1 && period < periods + 1);
  if (isDue && period === 1) return 0;
  const owed = futureValue(rate, period - 1, payment(rate, periods, present, future, isDue), present, isDue);
  return (owed * rate) / (isDue ? 1 + rate : 1);
}

function principal(rate: number, period: number, periods: number, present: number, future = 0, isDue = 0): number {
  return payment(rate, periods, present, future, isDue) - interest(rate, period, periods, present, future, isDue);
}

function cumulative(part: typeof interest): Definition {
  return fn("strict strict strict strict strict strict", (rate, periods, present, first, last, isDue) => {
    need(rate > 0 && present > 0 && first >= 1 && first <= last && last <= Math.min(periods, MAX_PERIODS));
    need(isDue === 0 || isDue === 1);
    let total = 0;
    for (let period = Math.ceil(first); period <= last; period++)
      total += part(rate, period, periods, present, 0, isDue);
    return total;
  });
}

const presentValue = (rate: number, flows: readonly number[]): number =>
  sum(flows, (flow, at) => flow / (1 + rate) ** at);

function needBothSigns(flows: readonly number[]): void {
  need(flows.some((flow) => flow > 0) && flows.some((flow) => flow < 0));
}

/** The flows, and their worth at a rate. */
function dated(amounts: Operand, dates: Operand): [number[], (rate: number) => number] {
  const [flows, days] = [amounts, dates].map((operand) => {
    const numbers: number[] = [];
    eachValue([operand], (value) => numbers.push(toNumber(value)));
    return numbers;
  }) as [number[], number[]];
  const years = days.map((day) => (Math.floor(day) - Math.floor(days[0] ?? 0)) / 365);
  need(flows.length === days.length && days.every((day) => day >= 0) && years.every((year) => year >= 0));
  return [flows, (rate) => sum(flows, (flow, at) => flow / (1 + rate) ** (years[at] as number))];
}

function decliningBalance(cost: number, salvage: number, life: number, period: number, factor = 2): number {
  need(cost >= 0 && salvage >= 0 && period > 0 && period <= life && factor > 0);
  const rate = Math.min(1, factor / life);
  const opening = cost * (1 - rate) ** Math.max(0, period - 1);
  return Math.max(0, Math.min(opening * rate, opening - salvage));
}

/** Declining balance up to a time, turning to a straight line when that gives more, unless told not to. */
function depreciatedBy(
  time: number,
  cost: number,
  salvage: number,
  life: number,
  factor: number,
  stays: boolean,
): number {
  let total = 0;
  for (let period = 0; period < time; period++) {
    const left = cost - total - salvage;
    const declining = Math.min(((cost - total) * factor) / life, left);
    total += Math.min(1, time - period) * (stays ? declining : Math.max(declining, left / (life - period)));
  }
  return total;
}

function fractionalPrice(convert: (part: number, denominator: number, scale: number) => number): Definition {
  return fn("strict strict", (price, given) => {
    need(given >= 0);
    const denominator = Math.trunc(given);
    need(denominator > 0, DIV0);
    return Math.trunc(price) + convert(price % 1, denominator, 10 ** Math.ceil(Math.log10(denominator)));
  });
}

export const FINANCE: Definitions = {
  FV: fn("number number number number? number?", futureValue),
  PV: fn("number number number number? number?", (rate, periods, paid, future = 0, isDue = 0) => {
    return rate === -1 ? DIV0 : -(future + paid * annuity(rate, periods, isDue)) / (1 + rate) ** periods;
  }),
  PMT: fn("number number number number? number?", payment),
  IPMT: fn("number number number number number? number?", interest),
  PPMT: fn("number number number number number? number?", principal),
  CUMIPMT: cumulative(interest),
  CUMPRINC: cumulative(principal),
  ISPMT: fn("number number number number", (rate, period, periods, present) => {
    return periods === 0 ? DIV0 : present * rate * (period / periods - 1);
  }),
  NPER: fn("number number number number? number?", (rate, paid, present, future = 0, isDue = 0) => {
    if (rate === 0) return paid === 0 ? DIV0 : -(present + future) / paid;
    const level = (paid * (isDue ? 1 + rate : 1)) / rate;
    return rate <= -1 ? NUM : Math.log((level - future) / (level + present)) / Math.log1p(rate);
  }),
  RATE: fn(
    "number number number number? number? number~",
    (periods, paid, present, future = 0, isDue = 0, guess = 0.1) => {
      need(periods > 0 && guess > -1);
      return rateWhere(
        (rate) => (future - futureValue(rate, periods, paid, present, isDue)) / (1 + rate) ** periods,
        guess,
      );
    },
  ),
  RRI: fn("number number number", (periods, present, future) =>
    periods > 0 ? (future / present) ** (1 / periods) - 1 : NUM,
  ),
  PDURATION: fn("number number number", (rate, present, future) => {
    return rate > 0 && present > 0 && future > 0 ? Math.log(future / present) / Math.log1p(rate) : NUM;
  }),
  EFFECT: fn("strict strict", (rate, times) =>
    rate > 0 && times >= 1 ? (1 + rate / Math.trunc(times)) ** Math.trunc(times) - 1 : NUM,
  ),
  NOMINAL: fn("strict strict", (rate, times) => {
    return rate > 0 && times >= 1 ? Math.trunc(times) * ((1 + rate) ** (1 / Math.trunc(times)) - 1) : NUM;
  }),
  FVSCHEDULE: fn("strict any", (present, rates) =>
    strictNumbersOf([rates]).reduce((grown, rate) => grown * (1 + rate), present),
  ),
  DOLLARDE: fractionalPrice((part, denominator, scale) => (part * scale) / denominator),
  DOLLARFR: fractionalPrice((part, denominator, scale) => (part * denominator) / scale),

  NPV: fn("number any any*", (rate, ...flows) => (rate === -1 ? DIV0 : presentValue(rate, [0, ...numbersOf(flows)]))),
  IRR: fn("anyArray number~", (listed, guess = 0.1) => {
    const flows = numbersOf([listed]);
    needBothSigns(flows);
    return rateWhere((rate) => presentValue(rate, flows), guess);
  }),
  MIRR: fn("anyArray number number", (listed, borrowing, reinvesting) => {
    const flows = numbersOf([listed]);
    const spent = -presentValue(
      borrowing,
      flows.map((flow) => Math.min(flow, 0)),
    );
    const gained = presentValue(
      reinvesting,
      flows.map((flow) => Math.max(flow, 0)),
    );
    return spent === 0 || gained === 0 ? DIV0 : (gained / spent) ** (1 / (flows.length - 1)) * (1 + reinvesting) - 1;
  }),
  XNPV: fn("strict anyArray anyArray", (rate, flows, dates) => (rate > 0 ? dated(flows, dates)[1](rate) : NUM)),
  XIRR: fn("anyArray anyArray strict~", (amounts, dates, guess = 0.1) => {
    const [flows, worth] = dated(amounts, dates);
    needBothSigns(flows);
    return guess > -1 ? rateWhere(worth, guess) : NUM;
  }),

  SLN: fn("number number number", (cost, salvage, life) => (life === 0 ? DIV0 : (cost - salvage) / life)),
  SYD: fn("number number number number", (cost, salvage, life, period) => {
    return period > 0 && period <= life ? ((cost - salvage) * (life - period + 1) * 2) / life / (life + 1) : NUM;
  }),
  DDB: fn("number number number number number~", decliningBalance),
  VDB: fn(
    "number number number number number number~ bool?",
    (cost, salvage, life, from, to, factor = 2, stays = false) => {
      need(cost >= 0 && from >= 0 && from <= to && to <= Math.min(life, MAX_PERIODS) && factor >= 0);
      return (
        depreciatedBy(to, cost, salvage, life, factor, stays) - depreciatedBy(from, cost, salvage, life, factor, stays)
      );
    },
  ),
  DB: fn("number number number number int~", (cost, salvage, life, given, months = 12) => {
    const period = Math.max(1, Math.floor(given));
    need(cost >= 0 && salvage >= 0 && life > 0 && given > 0 && months >= 1 && months <= 12);
    need(period <= life + Number(months < 12));
    const rate = cost === 0 ? 0 : rounded(1 - (salvage / cost) ** (1 / life), 3);
    const first = (cost * rate * months) / 12;
    return period === 1
      ? first
      : (cost - first) * (1 - rate) ** (period - 2) * rate * (period > life ? 1 - months / 12 : 1);
  }),
};
