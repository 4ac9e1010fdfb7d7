// Serial numbers in Excel's 1900 date system, which counts a 29 February 1900 that never was.

const DAY_MS = 86_400_000;
const SERIAL_OF_1970 = 25_569;
const FALSE_LEAP_DAY = 60;

export type Civil = readonly [year: number, month: number, day: number];

/** Months count from 1, and a month or day out of range carries over. */
export function serialOf(year: number, month: number, day: number): number {
  const first = Date.UTC(year, month - 1, 1) / DAY_MS + SERIAL_OF_1970;
  return (first <= FALSE_LEAP_DAY ? first - 1 : first) + day - 1;
}

export function civilOf(serial: number): Civil {
  const days = Math.floor(serial);
  if (days <= FALSE_LEAP_DAY) return days <= 31 ? [1900, 1, days] : [1900, 2, days - 31];
  const date = new Date((days - SERIAL_OF_1970) * DAY_MS);
  return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
}

export function daysInMonth(year: number, month: number): number {
  return serialOf(year, month + 1, 1) - serialOf(year, month, 1);
}

/** The same day of another month, or that month's last. */
export function monthsLater(serial: number, months: number, day = civilOf(serial)[2]): number {
  const [year, month] = civilOf(serial);
  return serialOf(year, month + months, Math.min(day, daysInMonth(year, month + months)));
}

/** From 0 for Monday. */
export function weekdayOf(serial: number): number {
  return (((Math.floor(serial) + 5) % 7) + 7) % 7;
}

export function serialOfNow(): number {
  const now = new Date();
  return (now.getTime() - now.getTimezoneOffset() * 60_000) / DAY_MS + SERIAL_OF_1970;
}
