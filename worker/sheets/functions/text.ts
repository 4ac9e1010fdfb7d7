// Functions on text.

import { format } from "numfmt";
import { numberInText, toText, toValue } from "../formula/coerce.ts";
import { type Block, Matrix, type Operand } from "../formula/operands.ts";
import { withinLength } from "../formula/operators.ts";
import { inFormat } from "../number-format.ts";
import { DAYS_TO_1904, showsDate } from "../styles.ts";
import { CALC, CellError, MAX_TEXT_CHARACTERS, NA, VALUE, type Value, valueText } from "../values.ts";
import { wildcardFinder } from "./criteria.ts";
import { type Definition, type Definitions, fn, need, SPREADS } from "./define.ts";
import { blocksOf } from "./gather.ts";
import { rounded } from "./math.ts";

/** CHAR and CODE use Windows-1252, which differs from Unicode from 128 to 159. */
const WINDOWS_HIGH = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Empty cells too, unless they are to be skipped anyway. */
function textsOf(operands: readonly Operand[], skipsEmpty: boolean): string[] {
  const texts = operands.flatMap((operand) =>
    (blocksOf(operand) ?? [Matrix.column([operand as Value])]).flatMap((block) => {
      const [height, width] = skipsEmpty ? [block.usedHeight, block.usedWidth] : [block.height, block.width];
      return Matrix.from(height, width, (row, column) => toText(block.at(row, column))).values as string[];
    }),
  );
  return skipsEmpty ? texts.filter(Boolean) : texts;
}

function anyOf(delimiters: Block, ignoresCase: number | undefined): RegExp {
  return new RegExp(textsOf([delimiters], false).map(escaped).join("|"), ignoresCase ? "gi" : "g");
}

function beside(isAfter: boolean): Definition {
  return fn(
    "text array int~ number~ number~ any~",
    (text, delimiters, which = 1, ignoresCase, matchesEnd, otherwise = NA) => {
      need(which !== 0 && Math.abs(which) <= Math.max(1, text.length), VALUE);
      const pattern = anyOf(delimiters, ignoresCase);
      const found = [...text.matchAll(pattern)].map(({ index, 0: match }) => [index, index + match.length] as const);
      if (matchesEnd) found.splice(which > 0 ? found.length : 0, 0, which > 0 ? [text.length, text.length] : [0, 0]);
      const index = which > 0 ? which - 1 : which;
      const place = found.at(pattern.source === "(?:)" ? Math.min(0, Math.sign(which)) : index);
      if (!place) return otherwise;
      return isAfter ? text.slice(place[1]) : text.slice(0, place[0]);
    },
  );
}

function finder(find: (wanted: string, text: string, from: number) => number): Definition {
  return fn("text text int?", (wanted, text, from = 1) => {
    return (from >= 1 && from <= text.length + 1 && find(wanted, text, from - 1) + 1) || VALUE;
  });
}

function withDecimals(number: number, decimals: number, pattern: (digits: string) => string): string {
  need(decimals <= 127, VALUE);
  return format(pattern(decimals > 0 ? `.${"0".repeat(decimals)}` : ""), rounded(number, decimals));
}

const quoted = (value: Value): string =>
  typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : valueText(value);

export const TEXT: Definitions = {
  LEN: fn("text", (text) => text.length),
  LOWER: fn("text", (text) => text.toLowerCase()),
  UPPER: fn("text", (text) => text.replace(/[^ß]+/g, (part) => part.toUpperCase())),
  PROPER: fn("text", (text) => text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase())),
  TRIM: fn("text", (text) => text.split(" ").filter(Boolean).join(" ")),
  CLEAN: fn("text", (text) => text.replace(/[^ -\uffff]/g, "")),
  EXACT: fn("text text", (a, b) => a === b),
  LEFT: fn("text number?", (text, length = 1) => (length < 0 ? VALUE : text.slice(0, length))),
  RIGHT: fn("text number?", (text, length = 1) =>
    length < 0 ? VALUE : text.slice(Math.max(0, text.length - Math.floor(length))),
  ),
  MID: fn("text int number", (text, from, length) =>
    from < 1 || length < 0 ? VALUE : text.slice(from - 1, from - 1 + length),
  ),
  REPT: fn("text number", (text, times) =>
    times < 0 || text.length * Math.floor(times) > MAX_TEXT_CHARACTERS ? VALUE : text.repeat(times),
  ),
  REPLACE: fn("text int int text", (text, from, length, added) => {
    return from < 1 || length < 0
      ? VALUE
      : withinLength(text.slice(0, from - 1) + added + text.slice(from - 1 + length));
  }),
  SUBSTITUTE: fn("text text text int?", (text, old, added, which) => {
    need(which === undefined || which >= 1, VALUE);
    let seen = 0;
    const replace = (): string => (which === undefined || ++seen === which ? added : old);
    return old === "" ? text : withinLength(text.replaceAll(old, replace));
  }),
  FIND: finder((wanted, text, from) => text.indexOf(wanted, from)),
  SEARCH: finder((wanted, text, from) => wildcardFinder(wanted, false)(text, from)),

  CONCATENATE: fn("text*", (...texts) => withinLength(texts.join(""))),
  CONCAT: fn("anyArray*", (...operands) => withinLength(textsOf(operands, true).join(""))),
  TEXTJOIN: fn("anyArray bool~ anyArray anyArray*", (between, skipsEmpty = true, ...operands) => {
    const delimiters = textsOf([between], false);
    const joined = textsOf(operands, skipsEmpty).map((text, at) =>
      at ? delimiters[(at - 1) % delimiters.length] + text : text,
    );
    return withinLength(joined.join(""));
  }),
  TEXTBEFORE: beside(false),
  TEXTAFTER: beside(true),
  TEXTSPLIT: fn(
    "text array~ array~ bool~ number~ value~",
    (text, across, down, skipsEmpty = false, ignoresCase, padding = NA) => {
      need(text !== "" && (across || down), VALUE);
      const split = (whole: string, delimiters: Block | undefined): string[] => {
        need(!delimiters || !textsOf([delimiters], false).includes(""), VALUE);
        return (delimiters ? whole.split(anyOf(delimiters, ignoresCase)) : [whole]).filter(
          (part) => part || !skipsEmpty,
        );
      };
      const rows = split(text, down)
        .map((row) => split(row, across))
        .filter((row) => row.length > 0);
      const width = Math.max(0, ...rows.map((row) => row.length));
      return width === 0 ? CALC : Matrix.from(rows.length, width, (row, column) => rows[row]?.[column] ?? padding);
    },
    SPREADS,
  ),

  CHAR: fn("int", (code) => (code < 1 || code > 255 ? VALUE : (WINDOWS_HIGH[code - 128] ?? String.fromCharCode(code)))),
  CODE: fn("text", (text) => {
    need(text !== "", VALUE);
    const code = text.charCodeAt(0);
    const high = WINDOWS_HIGH.indexOf(text.charAt(0));
    if (high >= 0) return 128 + high;
    return code < 256 ? code : "?".charCodeAt(0);
  }),
  UNICHAR: fn("int", (code) => {
    if (code < 1 || code > 0x10ffff) return VALUE;
    const isSurrogate = code >> 11 === 27;
    return isSurrogate ? NA : String.fromCodePoint(code);
  }),
  UNICODE: fn("text", (text) => text.codePointAt(0) ?? VALUE),

  T: fn("any", (operand) => {
    const value = toValue(operand);
    return typeof value === "string" || value instanceof CellError ? value : "";
  }),
  TEXT: fn("site scalar text", ({ world }, given, pattern) => {
    if (typeof given === "boolean" || pattern === "") return typeof given === "boolean" ? valueText(given) : "";
    const value = typeof given === "string" ? (numberInText(given) ?? given) : (given ?? 0);
    const offset = typeof given !== "string" && world.book.is1904 && showsDate(pattern) ? DAYS_TO_1904 : 0;
    try {
      const options = { dateErrorThrows: true, dateSpanLarge: false };
      return inFormat(pattern, typeof value === "number" ? value + offset : value, options);
    } catch {
      return VALUE;
    }
  }),
  FIXED: fn("number int~ bool?", (number, decimals = 2, isBare) => {
    return withDecimals(number, decimals, (digits) => (isBare ? "0" : "#,##0") + digits);
  }),
  DOLLAR: fn("number int?", (number, decimals = 2) =>
    withDecimals(number, decimals, (end) => `$#,##0${end};($#,##0${end})`),
  ),
  VALUE: fn("scalar", (value = 0) =>
    typeof value === "number" ? value : ((typeof value === "string" ? numberInText(value) : undefined) ?? VALUE),
  ),
  NUMBERVALUE: fn("text text~ text~", (text, [decimal] = ".", [group] = decimal === "," ? "." : ",") => {
    need(decimal && group && decimal !== group, VALUE);
    const [, digits = "", percents = ""] = /^(.*?)(%*)$/s.exec(text.replace(/\s/g, "")) ?? [];
    const [whole = "", ...fractions] = digits.split(decimal);
    need(fractions.length < 2 && !fractions[0]?.includes(group), VALUE);
    const number = digits === "" ? 0 : numberInText([whole.replaceAll(group, ""), ...fractions].join("."));
    return number === undefined ? VALUE : number / 100 ** percents.length;
  }),
  VALUETOTEXT: fn("value int~", (value, isStrict) => (isStrict ? quoted(value) : valueText(value))),
  ARRAYTOTEXT: fn("array int~", (block, isStrict) => {
    const { values } = Matrix.from(block.height, block.width, (row, column) => block.at(row, column));
    if (!isStrict) return withinLength(values.map(valueText).join(", "));
    return withinLength(
      `{${values.map((value, at) => (at ? (at % block.width ? "," : ";") : "") + quoted(value)).join("")}}`,
    );
  }),
  ENCODEURL: fn("text", (text) => {
    return encodeURIComponent(text.toWellFormed()).replace(
      /[!'()*~]/g,
      (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  }),
};
