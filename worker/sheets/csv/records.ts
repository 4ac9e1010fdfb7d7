// Cuts delimited text into fields, keeping each exactly as it was written, and works out what separates them.

import { BothyError } from "../../errors.ts";

const QUOTE = 34;
const CARRIAGE_RETURN = 13;
const LINE_FEED = 10;
const SPACE = 32;
/** In the order in which they win a tie: text and numbers hold commas more often than semicolons. */
const SEPARATORS = ["\t", ";", ",", "|"];
const MIN_FIT = 0.3;
/** A header with no separator, and then nothing but numbers. */
const COLUMN_WITH_DECIMAL_COMMAS = /^[^,;\t|\r\n]+[\r\n]+(?=[^,]*,)(?:-?[\d.]+(?:,\d+)?[\r\n]+)+$/;
const SAMPLE_CHARACTERS = 64 * 1024;

/** Gives each record's fields, its line end, and where it lay. Any of CRLF, LF and CR ends one. */
export function eachRecord(
  text: string,
  separator: string,
  visit: (fields: string[], end: string, from: number, to: number) => void,
  isSample = false,
): void {
  const mark = separator.charCodeAt(0);
  for (let at = 0; at < text.length; ) {
    const from = at;
    const fields: string[] = [];
    for (let code = mark; code === mark; at++) {
      const start = at;
      let opening = at;
      while (text.charCodeAt(opening) === SPACE) opening++;
      if (text.charCodeAt(opening) === QUOTE) {
        for (at = opening; text.charCodeAt(at) === QUOTE; ) at = text.indexOf('"', at + 1) + 1 || Infinity;
        if (at === Infinity && isSample) return;
        if (at === Infinity) {
          const line = text.slice(0, start).split(/\r\n?|\n/).length;
          throw new BothyError("bad-csv", `The quotation mark that opens a field on line ${line} is never closed.`);
        }
      }
      for (
        code = text.charCodeAt(at);
        at < text.length && code !== mark && code !== LINE_FEED && code !== CARRIAGE_RETURN;
      ) {
        code = text.charCodeAt(++at);
      }
      fields.push(text.slice(start, at));
    }
    const end = text.startsWith("\r\n", at - 1) ? "\r\n" : text.charAt(at - 1);
    at += end.length > 1 ? 1 : 0;
    visit(fields, end, from, at);
  }
}

export function isQuoted(field: string): boolean {
  return field.includes('"') && /^ *".*" *$/s.test(field);
}

export function unquoted(field: string): string {
  return isQuoted(field) ? field.trim().slice(1, -1).replaceAll('""', '"') : field;
}

/** The share of lines that a separator cuts into the usual number of fields, less those whose quotes it breaks. */
function fitOf(sample: string, separator: string): number {
  const counts = new Map<number, number>();
  let lines = 0;
  let strays = 0;
  const count = (fields: string[]): void => {
    if (fields.length === 1 && fields[0]?.trim() === "") return;
    lines++;
    if (fields.length > 1) counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
    strays += Number(fields.some((field) => field.trimStart().startsWith('"') && !isQuoted(field)));
  };
  eachRecord(sample, separator, count, true);
  return (Math.max(0, ...counts.values()) - strays) / Math.max(1, lines);
}

/** `usual` is the one that the file's name suggests. Another must fit much of the file, and fit it at least as well. */
export function separatorOf(text: string, usual: string): string {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  if (COLUMN_WITH_DECIMAL_COMMAS.test(sample.slice(0, sample.lastIndexOf("\n") + 1)))
    return usual === "," ? ";" : usual;
  const fits = new Map(SEPARATORS.map((separator) => [separator, fitOf(sample, separator)]));
  const own = fits.get(usual) ?? 0;
  const best = Math.max(...fits.values());
  if (best < MIN_FIT || (usual !== "," && own > 0)) return usual;
  return SEPARATORS.find((separator) => fits.get(separator) === best) ?? usual;
}
