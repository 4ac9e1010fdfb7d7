// Dates, times and working days.

import { parseDate, parseTime } from "numfmt";
import { civilOf, monthsLater, serialOf, weekdayOf } from "../calendar.ts";
import { numberInText } from "../formula/coerce.ts";
import type { Operand } from "../formula/operands.ts";
import type { Site } from "../formula/site.ts";
import { DAYS_TO_1904 } from "../styles.ts";
import { NUM, type Scalar, VALUE } from "../values.ts";
import { days360, yearFraction } from "./day-count.ts";
import { type Definition, type Definitions, fn, GIVES_DATE, need, VOLATILE } from "./define.ts";
import { strictNumbersOf } from "./gather.ts";

const DAY_SECONDS = 86_400;
const MAX_WORKING_DAYS = 3_000_000;
const SUNDAY = 6;

const secondsOf = (serial: number): number => Math.round(serial * DAY_SECONDS) % DAY_SECONDS;
/** A time that rounds up to midnight belongs to the next day. */
const partOf = (part: number): Definition => fn("date", (serial) => civilOf(serial + 0.5 / DAY_SECONDS)[part]);

/** Which day a numbering of weeks starts on. */
function firstWeekday(kind: number): number {
  need(kind === 1 || kind === 2 || (kind >= 11 && kind <= 17));
  return kind === 1 ? SUNDAY : Math.max(0, kind - 11);
}

function isoWeek(serial: number): number {
  const thursday = Math.floor(serial) - weekdayOf(serial) + 3;
  return thursday < 1 ? 52 : Math.floor((thursday - serialOf(civilOf(thursday)[0], 1, 1)) / 7) + 1;
}

function spelledMoment(text: Scalar): number {
  need(typeof text === "string", VALUE);
  const serial = numberInText(text);
  need(serial !== undefined && (parseDate(text.trim()) ?? parseTime(text.trim())), VALUE);
  return serial;
}

/** From Monday, whether each day is off. */
function weekendOf(given: Scalar = 1): boolean[] {
  if (typeof given === "string") {
    need(/^[01]{7}$/.test(given), VALUE);
    return [...given].map((digit) => digit === "1");
  }
  const code = Math.trunc(Number(given));
  need((code >= 1 && code <= 7) || (code >= 11 && code <= 17));
  const off = code <= 7 ? [(code + 4) % 7, (code + 5) % 7] : [(code + 2) % 7];
  return Array.from({ length: 7 }, (_, day) => off.includes(day));
}

function holidaysOf({ world }: Site, listed: Operand): Set<number> {
  return new Set(strictNumbersOf([listed]).map((day) => Math.floor(day) + (world.book.is1904 ? DAYS_TO_1904 : 0)));
}

function workingDays(site: Site, start: number, end: number, weekend: Scalar, listed: Operand): number {
  if (start > end) return -workingDays(site, end, start, weekend, listed);
  const off = weekendOf(weekend);
  const weeks = Math.floor((end - start + 1) / 7);
  let days = weeks * off.filter((isOff) => !isOff).length;
  for (let day = start + weeks * 7; day <= end; day++) days += Number(!off[weekdayOf(day)]);
  return (
    days - [...holidaysOf(site, listed)].filter((day) => day >= start && day <= end && !off[weekdayOf(day)]).length
  );
}

function workingDay(site: Site, start: number, days: number, weekend: Scalar, listed: Operand): number {
  const off = weekendOf(weekend);
  const holidays = holidaysOf(site, listed);
  const step = Math.sign(days);
  need(off.includes(false), VALUE);
  need(Math.abs(days) < MAX_WORKING_DAYS);
  let day = start;
  for (let left = Math.abs(Math.floor(days)); left > 0; left -= Number(!off[weekdayOf(day)] && !holidays.has(day)))
    day += step;
  return day;
}

function difference(start: number, end: number, unit: string): number {
  need(start <= end);
  const [y1, m1, d1] = civilOf(start);
  const [y2, m2, d2] = civilOf(end);
  const months = 12 * (y2 - y1) + m2 - m1 - Number(d2 < d1);
  const years = Math.floor(months / 12);
  const units: Record<string, number> = {
    D: end - start,
    M: months,
    Y: years,
    YM: months % 12,
    MD: d2 >= d1 ? d2 - d1 : end - serialOf(y2, m2 - 1, d1),
    YD: end - serialOf(y1 + years, m1, d1),
  };
  return units[unit.toUpperCase()] ?? NaN;
}

export const DATES: Definitions = {
  NOW: fn("site", ({ world }) => world.now, { ...VOLATILE, ...GIVES_DATE }),
  TODAY: fn("site", ({ world }) => Math.floor(world.now), { ...VOLATILE, ...GIVES_DATE }),
  DATE: fn(
    "number number number",
    (year, month, day) => {
      need(year >= 0 && year < 10_000);
      return serialOf(
        Math.floor(year) + (year < 1900 ? 1900 : 0),
        Math.floor(month),
        Math.min(Math.floor(day), 32_767),
      );
    },
    GIVES_DATE,
  ),
  TIME: fn("int int int", (hours, minutes, seconds) => {
    const total = hours * 3600 + minutes * 60 + seconds;
    return total < 0 || Math.max(hours, minutes, seconds) > 32_767 ? NUM : (total % DAY_SECONDS) / DAY_SECONDS;
  }),
  DATEVALUE: fn("scalar", (text) => Math.floor(spelledMoment(text)), GIVES_DATE),
  TIMEVALUE: fn("scalar", (text) => spelledMoment(text) % 1),
  YEAR: partOf(0),
  MONTH: partOf(1),
  DAY: partOf(2),
  HOUR: fn("date", (serial) => Math.floor(secondsOf(serial) / 3600)),
  MINUTE: fn("date", (serial) => Math.floor(secondsOf(serial) / 60) % 60),
  SECOND: fn("date", (serial) => secondsOf(serial) % 60),
  WEEKDAY: fn("date int?", (serial, kind = 1) => {
    return kind === 3 ? weekdayOf(serial) : ((weekdayOf(serial) - firstWeekday(kind) + 7) % 7) + 1;
  }),
  WEEKNUM: fn("day int~", (serial, kind = 1) => {
    if (kind === 21) return isoWeek(serial);
    const first = serialOf(civilOf(serial)[0], 1, 1);
    return Math.floor((serial - first + ((weekdayOf(first) - firstWeekday(kind) + 7) % 7)) / 7) + 1;
  }),
  ISOWEEKNUM: fn("date", isoWeek),
  EDATE: fn("day strict", (start, months) => monthsLater(start, Math.trunc(months)), GIVES_DATE),
  EOMONTH: fn("day strict", (start, months) => monthsLater(start, Math.trunc(months), 31), GIVES_DATE),
  DAYS: fn("date date", (end, start) => Math.floor(end) - Math.floor(start)),
  DAYS360: fn("date date bool?", (start, end, isEuropean = false) => days360(start, end, isEuropean, "start")),
  DATEDIF: fn("date date text", (start, end, unit) => difference(Math.floor(start), Math.floor(end), unit)),
  YEARFRAC: fn("day day strict?", yearFraction),
  NETWORKDAYS: fn("site day day any?", (site, start, end, holidays) => workingDays(site, start, end, 1, holidays)),
  "NETWORKDAYS.INTL": fn("site day day scalar~ any?", workingDays),
  WORKDAY: fn(
    "site day strict any?",
    (site, start, days, holidays) => workingDay(site, start, days, 1, holidays),
    GIVES_DATE,
  ),
  "WORKDAY.INTL": fn("site day strict scalar~ any?", workingDay, GIVES_DATE),
};
