// What a cell can hold, and how Excel compares and spells it.

/** An error value. There is one object for each, and a function may throw it or return it. */
export class CellError {
  static readonly #known = new Map<string, CellError>();
  readonly text: string;

  private constructor(text: string) {
    this.text = text;
  }

  static of(text: string): CellError {
    const error = CellError.#known.get(text) ?? new CellError(text);
    CellError.#known.set(text, error);
    return error;
  }
}

export const NULL = CellError.of("#NULL!");
export const DIV0 = CellError.of("#DIV/0!");
export const VALUE = CellError.of("#VALUE!");
export const REF = CellError.of("#REF!");
export const NAME = CellError.of("#NAME?");
export const NUM = CellError.of("#NUM!");
export const NA = CellError.of("#N/A");
export const SPILL = CellError.of("#SPILL!");
export const CALC = CellError.of("#CALC!");
/** Bothy's own. Excel shows 0 and a warning, which a script would take for a result. */
export const CIRCULAR = CellError.of("#CIRCULAR!");
/** Those that every version of Excel reads from a file, in the order of ERROR.TYPE. */
export const CLASSIC_ERRORS: readonly CellError[] = [NULL, DIV0, VALUE, REF, NAME, NUM, NA];

/** Undefined is an empty cell. A date is its serial number. */
export type Scalar = number | string | boolean | undefined;
export type Value = Scalar | CellError;

export const MAX_TEXT_CHARACTERS = 32_767;
const DIGITS = 15;
const MAX_PLAIN_CHARACTERS = 20;

/** To the 15 digits that Excel shows and compares. */
export function significant(number: number): number {
  return Number(number.toPrecision(DIGITS));
}

/** As `&` spells it. */
function numberText(number: number): string {
  if (Number.isInteger(number) && Math.abs(number) < 10 ** DIGITS) return String(number);
  const [mantissa = "", power = ""] = significant(Math.abs(number)).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const exponent = Number(power);
  const sign = number < 0 ? "-" : "";
  if (exponent >= MAX_PLAIN_CHARACTERS || 1 - exponent + digits.length > MAX_PLAIN_CHARACTERS) {
    return `${sign}${mantissa}E${power[0]}${power.slice(1).padStart(2, "0")}`;
  }
  if (exponent < 0) return `${sign}0.${"0".repeat(-exponent - 1)}${digits}`;
  const fraction = digits.slice(exponent + 1);
  return sign + digits.slice(0, exponent + 1).padEnd(exponent + 1, "0") + (fraction && `.${fraction}`);
}

export function valueText(value: Value): string {
  if (typeof value === "string") return value;
  if (typeof value === "number") return numberText(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return value?.text ?? "";
}

function compareNumbers(a: number, b: number): number {
  if (a === b) return 0;
  const isNear = Math.abs(a - b) < Math.abs(a) * 1e-14;
  if (isNear && significant(a) === significant(b)) return 0;
  return a < b ? -1 : 1;
}

let collator: Intl.Collator | undefined;

function rankOf(value: Value): number {
  if (typeof value === "number") return 0;
  if (typeof value === "string") return 1;
  if (typeof value === "boolean") return 2;
  return value ? 3 : 4;
}

/** Sorting order: numbers, text without regard to case, booleans, errors, and then empty cells. */
export function compareValues(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (a === b) return 0;
  if (typeof a === "string" && typeof b === "string") {
    collator ??= new Intl.Collator("en", { sensitivity: "accent" });
    return collator.compare(a, b);
  }
  return typeof a === "boolean" && typeof b === "boolean" ? Number(a) - Number(b) : rankOf(a) - rankOf(b);
}

/** Two values have the same key when an exact lookup would match them. */
export function matchKey(value: Value): Value {
  return typeof value === "string" ? value.toLowerCase() : value;
}
