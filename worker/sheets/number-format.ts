// Shows a value in a number format. The library does all but fractions, where it departs from Excel if text lies among
// the digits.

import { dec2frac, type FormatOptions, format, tokenize } from "numfmt";

/** A placeholder for a digit, or text. */
type Piece = { readonly digit: "0" | "#" | "?" } | { readonly digit?: undefined; readonly text: string };

const DIGITS: Readonly<Record<string, Piece>> = { ZERO: { digit: "0" }, HASH: { digit: "#" }, QMARK: { digit: "?" } };
const PADDING = { "0": "0", "?": " ", "#": "" };

const has = (pieces: readonly Piece[], digit: string): boolean => pieces.some((piece) => piece.digit === digit);
const textOf = (pieces: readonly Piece[]): string => pieces.map((piece) => (piece.digit ? " " : piece.text)).join("");

/** From the right. The first placeholder takes all the digits that are left. */
function filled(pieces: readonly Piece[], digits: string): string {
  const first = pieces.findIndex(({ digit }) => digit);
  const left = [...digits];
  return pieces.reduceRight((text, piece, at) => {
    return (piece.digit ? left.splice(at === first ? 0 : -1).join("") || PADDING[piece.digit] : piece.text) + text;
  }, "");
}

/** Undefined unless the pattern is one section with a fraction whose denominator is free. */
function fraction(pattern: string, number: number): string | undefined {
  const tokens = tokenize(pattern);
  const kinds = tokens.map(({ type }) => {
    if (type in DIGITS) return "d";
    if (type === "SLASH") return "/";
    return /CHAR|SPACE|STRING|ESCAPED|SKIP|MINUS/.test(type) ? "t" : "x";
  });
  const groups = /^(t*)((?:d[dt]*)?d|)((?<!d)|t+)(d+)(t*\/t*)(d+)(t*)$/d.exec(kinds.join(""))?.indices?.slice(1);
  if (!groups) return undefined;
  const pieces = tokens.map(({ type, value }): Piece => DIGITS[type] ?? { text: type === "SKIP" ? " " : value });
  const [lead = [], wholes = [], gap = [], above = [], bar = [], below = [], trail = []] = groups.map((ends) =>
    pieces.slice(...(ends ?? [])),
  );

  let whole = wholes.length > 0 ? Math.floor(Math.abs(number)) : 0;
  let [numerator, denominator] = dec2frac(Math.abs(number) - whole, Infinity, below.length);
  if (wholes.length > 0 && numerator === denominator) [whole, numerator, denominator] = [whole + 1, 0, 1];
  const isHidden = wholes.length > 0 && numerator === 0 && !has(above, "0");
  const showsZero = numerator === 0 && (isHidden || wholes.at(-1)?.digit === "?");
  const front = filled(wholes, whole > 0 || showsZero ? String(whole) : "");
  const keepsRoom = has([...wholes, ...above, ...(isHidden ? below : [])], "?");
  const blank = (some: readonly Piece[]): string => (keepsRoom ? " ".repeat(textOf(some).length) : "");
  const under = has(below, "0")
    ? filled(below, String(denominator))
    : String(denominator).padEnd(below.filter(({ digit }) => digit === "?").length);
  const rest = isHidden
    ? blank([...gap, ...above, ...bar, ...below])
    : (/\d/.test(front) ? textOf(gap) : blank(gap)) + filled(above, String(numerator)) + textOf(bar) + under;
  return (number < 0 && whole + numerator > 0 ? "-" : "") + textOf(lead) + front + rest + textOf(trail);
}

export function inFormat(pattern: string, value: number | string, options: Partial<FormatOptions>): string {
  const mayBeFraction = typeof value === "number" && Math.abs(value) < 1e15 && /[#?0][^/]*\/[^/]*[#?0]/.test(pattern);
  return (mayBeFraction && fraction(pattern, value)) || format(pattern, value, options);
}
