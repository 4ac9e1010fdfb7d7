// Tells a number, date or boolean from text, in a CSV file or as someone types it. It never guesses.

import { daysInMonth, serialOf } from "./calendar.ts";
import { CLASSIC_ERRORS, type Value } from "./values.ts";
import type { Conventions } from "./workbook.ts";

export interface Recognised {
  readonly value: Value;
  /** A number format that shows it much as it was written. */
  readonly format?: string;
  /** What the text proves about the conventions of its file. */
  readonly shows?: Conventions;
  /** It reads two ways, and stays text until this convention is known. */
  readonly needs?: keyof Conventions;
}

/** A longer run of digits is an id, which a number would round. */
const MAX_DIGITS = 15;
const AMOUNT = /^(\()?([-−]?)\s?([$€£¥₹]?)\s?([-−]?)([\d.,'’ \u00a0\u202f]*\d)\s?([%$€£¥₹]?)(\))?$/;
const SCIENTIFIC = /^-?\d+(?:([.,])\d+e[+-]?|e[+-])\d{1,3}$/i;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME = /^(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([ap])m)?$/i;
const DATE = /^(\d{1,4}|[a-z]{3,9})([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:\2|, ) ?(\d{1,4})(?:(?:T|,? )(.+))?$/i;

function numberIn(digits: string, decimal: "." | ","): number | undefined {
  const [whole = "", fraction = "", ...more] = digits.split(decimal);
  const isWhole = /^(0|[1-9]\d*|)$/.test(whole) || /^[1-9]\d{0,2}(\D)(\d{2,3}\1)*\d{3}$/.test(whole);
  const plain = whole.replace(/\D/g, "");
  // Groups of two are Indian, and with full stops they would make a number of an address.
  const isGrouped = !/[^\d,]\d\d\D/.test(whole);
  return more.length === 0 && isWhole && isGrouped && /^\d*$/.test(fraction) && plain.length <= MAX_DIGITS
    ? Number(`${plain}.${fraction}`)
    : undefined;
}

function amount(text: string, { decimal }: Conventions): Recognised | undefined {
  const [, open, sign, before = "", innerSign, digits, after = "", close] = AMOUNT.exec(text) ?? [];
  if (digits === undefined || !open !== !close || [open, sign, innerSign].filter(Boolean).length > 1) return undefined;
  const withPoint = numberIn(digits, ".");
  const withComma = numberIn(digits, ",");
  const isTwoWays = withPoint !== undefined && withComma !== undefined && withPoint !== withComma;
  if (isTwoWays && !decimal) return { value: text, needs: "decimal" };
  const onlyMark = withPoint === undefined ? "," : ".";
  const mark = isTwoWays ? decimal : onlyMark;
  const size = mark === "." ? withPoint : withComma;
  if (size === undefined) return undefined;
  const [whole = "", fraction] = digits.split(mark as string);
  const pattern = (/\D/.test(whole) || before ? "#,##0" : "0") + (fraction ? `.${"0".repeat(fraction.length)}` : "");
  const unit = after === "%" ? "%" : after && ` "${after}"`;
  return {
    value: (open || sign || innerSign ? -1 : 1) * (after === "%" ? Number(`${size}e-2`) || size / 100 : size) + 0,
    format: before || after || /\D/.test(whole) ? (before && `"${before}"`) + pattern + unit : undefined,
    shows: withPoint === withComma || isTwoWays || fraction === undefined ? undefined : { decimal: mark },
  };
}

function time(text: string): Recognised | undefined {
  const [, hours, minutes, seconds, half] = TIME.exec(text) ?? [];
  if (hours === undefined || (half && Number(hours) > 12)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const ofDay = hours.length > 1 ? "hh" : "h";
  const format = `${hour > 23 ? "[h]" : ofDay}:mm${seconds ? ":ss" : ""}${half ? " AM/PM" : ""}`;
  return { value: (hour * 3600 + Number(minutes) * 60 + Number(seconds ?? 0)) / 86_400, format };
}

function date(text: string, { dates }: Conventions): Recognised | undefined {
  const [, first, mark, second = "", third = "", rest] = DATE.exec(text) ?? [];
  const clock = rest === undefined ? undefined : time(rest);
  if (first === undefined || (rest !== undefined && !clock)) return undefined;
  const fields = [first, second, third];
  const named = fields.findIndex((field) => /\D/.test(field));
  const numbers = fields.map(
    (field) => Number(field) || MONTHS.findIndex((name) => name.startsWith(field.toLowerCase())) + 1,
  );
  const read = (order: string): Recognised | undefined => {
    const [year = 0, month = 0, day = 0] = [..."ymd"].map((letter) => numbers[order.indexOf(letter)]);
    const yearText = fields[order.indexOf("y")] as string;
    // With full stops or spaces, two digits are more often part of a version or a telephone number.
    const isShort = yearText.length === 2 && order !== "ymd" && (mark === "/" || named >= 0);
    const full = isShort ? Number(yearText) + (Number(yearText) < 30 ? 2000 : 1900) : year;
    const isValid = full >= 1900 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(full, month);
    if (!isValid || (named >= 0 ? order[named] !== "m" : mark === " ")) return undefined;
    const codes = fields.map((field, at) =>
      (order[at] as string).repeat(at === named ? Math.min(4, field.length) : field.length),
    );
    const format = codes.join(mark === "." ? "\\." : mark) + (clock ? ` ${clock.format}` : "");
    return { value: serialOf(full, month, day) + Number(clock?.value ?? 0), format };
  };
  if (first.length === 4 && named !== 0) return read("ymd");
  const dayFirst = read("dmy");
  const monthFirst = mark === "." && dates !== "mdy" ? undefined : read("mdy");
  if (dayFirst && monthFirst) {
    if (dates) return dates === "dmy" ? dayFirst : monthFirst;
    return dayFirst.value === monthFirst.value ? dayFirst : { value: text, needs: "dates" };
  }
  const only = dayFirst ?? monthFirst;
  return only && { ...only, shows: named < 0 ? { dates: dayFirst ? "dmy" : "mdy" } : undefined };
}

/** Text that is nothing else comes back as it is. So do leading zeros and long ids. */
export function recognise(given: string, conventions: Conventions): Recognised {
  // A Chinese or Japanese keyboard types digits and their signs at full width.
  const text = (/[０-９]/.test(given) ? given.normalize("NFKC") : given).trim();
  if (/^(true|false)$/i.test(text)) return { value: text.length === 4 };
  if (!/\d/.test(text) || text.startsWith("#"))
    return { value: CLASSIC_ERRORS.find((error) => error.text === text) ?? given };
  const scientific = SCIENTIFIC.test(text) ? Number(text.replace(",", ".")) : NaN;
  if (Number.isFinite(scientific)) return { value: scientific };
  return amount(text, conventions) ?? time(text) ?? date(text, conventions) ?? { value: given };
}
