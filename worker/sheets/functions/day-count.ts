// The conventions by which finance counts days: 0 is US 30/360, 1 actual, 2 actual/360, 3 actual/365, 4 European.

import { civilOf, daysInMonth, serialOf } from "../calendar.ts";
import { need } from "./define.ts";

/** `february` is how the US method treats the last day of February, on which DAYS360 and YEARFRAC differ. */
export function days360(start: number, end: number, isEuropean: boolean, february: "start" | "both" = "both"): number {
  const [y1, m1, d1] = civilOf(start);
  const [y2, m2, d2] = civilOf(end);
  const endsFebruary = (year: number, month: number, day: number): boolean =>
    month === 2 && day === daysInMonth(year, 2);
  const startsThere = !isEuropean && endsFebruary(y1, m1, d1);
  const from = startsThere ? 30 : Math.min(d1, 30);
  const isCapped = d2 === 31 && (isEuropean || (february === "start" ? from : d1) >= 30);
  const to = isCapped || (february === "both" && startsThere && endsFebruary(y2, m2, d2)) ? 30 : d2;
  return 360 * (y2 - y1) + 30 * (m2 - m1) + to - from;
}

export function daysBetween(start: number, end: number, basis: number): number {
  need(basis >= 0 && basis <= 4);
  return basis === 0 || basis === 4 ? days360(start, end, basis === 4) : end - start;
}

function daysInYear(start: number, end: number, basis: number): number {
  if (basis !== 1) return basis === 3 ? 365 : 360;
  const [first, month, day] = civilOf(start);
  const [last] = civilOf(end);
  if (first === last || end > serialOf(first + 1, month, day)) {
    return (serialOf(last + 1, 1, 1) - serialOf(first, 1, 1)) / (last - first + 1);
  }
  const spansLeapDay = (year: number): boolean =>
    daysInMonth(year, 2) === 29 && serialOf(year, 2, 29) >= start && serialOf(year, 2, 29) <= end;
  return spansLeapDay(first) || spansLeapDay(last) ? 366 : 365;
}

export function yearFraction(start: number, end: number, basis = 0): number {
  const from = Math.min(start, end);
  const to = Math.max(start, end);
  const kind = Math.trunc(basis);
  return daysBetween(from, to, kind) / daysInYear(from, to, kind);
}
