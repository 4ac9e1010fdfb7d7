// How cells look, as far as Bothy shows and sets it.

import { formatColor } from "numfmt";
import { inFormat } from "./number-format.ts";
import { type Value, valueText } from "./values.ts";

export interface Style {
  /** A number format, such as `#,##0.00` or `yyyy-mm-dd`. */
  readonly format?: string;
  readonly bold?: boolean;
  readonly italic?: boolean;
  readonly underline?: boolean;
  readonly strike?: boolean;
  /** `#RRGGBB`. */
  readonly color?: string;
  readonly fill?: string;
  readonly align?: "left" | "center" | "right";
  readonly wrap?: boolean;
  /** The initials of the sides that have a line, from `lrtb`. */
  readonly border?: string;
}

/** Null takes a property away. */
export type StyleChange = { readonly [Key in keyof Style]?: Style[Key] | null };

const PROPERTIES = "format bold italic underline strike color fill align wrap border".split(" ") as (keyof Style)[];

/** What turns one style into the other, or undefined if they look the same. */
export function styleChange(from: Style, to: Style): StyleChange | undefined {
  const changed = PROPERTIES.filter((name) => (from[name] || undefined) !== (to[name] || undefined));
  return changed.length > 0 ? Object.fromEntries(changed.map((name) => [name, to[name] ?? null])) : undefined;
}

/** It only grows, so all the workbooks that descend from one file share it, and an index keeps its meaning. */
export class Styles {
  readonly list: Style[];
  /** For each style that was added, the file's own that it was made from, and so keeps the rest of. */
  readonly origins = new Map<number, number>();
  readonly #derived = new Map<string, number>();

  constructor(list: Style[] = []) {
    this.list = list.length > 0 ? list : [{}];
  }

  at(index = 0): Style {
    return this.list[index] ?? {};
  }

  derive(index: number, change: StyleChange): number {
    const changed = { ...this.at(index), ...change };
    const style: Style = Object.fromEntries(
      PROPERTIES.flatMap((name) => (changed[name] ? [[name, changed[name]]] : [])),
    );
    const origin = this.origins.get(index) ?? index;
    if (!styleChange(this.at(origin), style)) return origin;
    const key = origin + JSON.stringify(style);
    const derived = this.#derived.get(key) ?? this.list.push(style) - 1;
    this.#derived.set(key, derived);
    this.origins.set(derived, origin);
    return derived;
  }
}

/** The days from the start of the 1900 date system to that of the 1904 one. */
export const DAYS_TO_1904 = 1462;
const dateFormats = new Map<string, boolean>();

/** A time of day or a duration is not one. */
export function showsDate(pattern: string | undefined): boolean {
  if (pattern === undefined) return false;
  const known = dateFormats.get(pattern) ?? /[dy]|mmm/i.test(pattern.replace(/"[^"]*"|\\.|\[[^\]]*\]/g, ""));
  dateFormats.set(pattern, known);
  return known;
}

/** A value as its number format shows it. */
export function formatted(value: Value, pattern: string | undefined, is1904: boolean): string {
  if (typeof value !== "number" && (typeof value !== "string" || !pattern)) return valueText(value);
  const shown = typeof value === "number" && is1904 && showsDate(pattern) ? value + DAYS_TO_1904 : value;
  return inFormat(pattern ?? "General", shown, { throws: false, invalid: valueText(value) });
}

/** The colour that a format such as `0;[Red]-0` gives a value. */
export function formattedColor(value: Value, pattern: string | undefined): string | undefined {
  if (typeof value !== "number" || !pattern?.includes("[")) return undefined;
  return formatColor(pattern, value, { throws: false })?.toString();
}
