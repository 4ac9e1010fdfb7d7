// Looks through a workbook for what is usually a mistake.

import { tokenize } from "@borgar/fx/xlsx";
import { cellName } from "./address.ts";
import { Editor } from "./edit/editor.ts";
import { areaAt, type Formula, ownFormula } from "./formula/formula.ts";
import { typedText } from "./formula/spelling.ts";
import { isTotal, outlineOf } from "./outline.ts";
import { recognise } from "./recognise.ts";
import { CellError, CIRCULAR, type Value, valueText } from "./values.ts";
import { labelOf, type Sheet, type Workbook } from "./workbook.ts";

export interface Finding {
  readonly cell: string;
  readonly kind: "error" | "stale" | "not-calculated" | "broken-pattern" | "hard-coded" | "text-number" | "short-range";
  readonly detail: string;
}

type Note = readonly [Finding["kind"], string];

/** These convert units, and are nobody's assumption. */
const PLAIN_NUMBERS = new Set([0, 1, 2, 3, 4, 7, 10, 12, 24, 52, 60, 100, 360, 365, 1000, 3600, 1e6]);
const DIRECTIONS = [
  [1, 0],
  [0, 1],
] as const;

/** A number that is multiplied or added, as a rate typed into a formula is. */
function buriedNumber({ parts, refs }: Formula): string | undefined {
  const tokens = refs.length > 0 ? tokenize(parts.join("A1")).filter(({ type }) => type !== "whitespace") : [];
  const isArithmetic = (index: number): boolean => /^[*/+-]$/.test(tokens[index]?.value ?? "");
  return tokens.find(
    ({ type, value }, at) =>
      type === "number" &&
      !PLAIN_NUMBERS.has(Math.abs(Number(value))) &&
      (isArithmetic(at - 1) || isArithmetic(at + 1)),
  )?.value;
}

function differs(a: Value, b: Value): boolean {
  return typeof a === "number" && typeof b === "number" ? Math.abs(a - b) > 1e-9 * Math.max(1, Math.abs(a)) : a !== b;
}

class SheetAudit {
  readonly #sheet: Sheet;
  readonly #header: number;
  readonly #seen = new Set<Formula>();

  constructor(sheet: Sheet) {
    this.#sheet = sheet;
    this.#header = outlineOf(sheet).header ?? -1;
  }

  *notesAt(row: number, column: number): Generator<Note> {
    const value = this.#value(row, column);
    const formula = this.#formula(row, column);
    if (this.#sheet.rows[row]?.formulas?.[column] && !formula) return;
    const expected = this.#patternAt(row, column);
    const usual = expected && `where its neighbours' pattern gives ${typedText(expected, row, column)}`;
    if (!formula) {
      if (usual && typeof value === "number") yield ["hard-coded", `${valueText(value)} is typed in, ${usual}.`];
      const isAmongNumbers = [-1, 1].some((down) => typeof this.#value(row + down, column) === "number");
      const isSpelled =
        typeof value === "string" && row > this.#header && typeof recognise(value, { decimal: "." }).value === "number";
      if (isSpelled && isAmongNumbers) yield ["text-number", `${value} is text, so sums leave it out.`];
      return;
    }
    if (usual && expected !== formula && !isTotal(this.#sheet, row, column))
      yield ["broken-pattern", `It is ${typedText(formula, row, column)}, ${usual}.`];
    const missed = this.#leftOut(formula, row, column);
    if (missed) yield ["short-range", `${typedText(formula, row, column)} stops short of ${missed}.`];
    const buried = this.#seen.size < this.#seen.add(formula).size && buriedNumber(formula);
    if (buried)
      yield ["hard-coded", `${buried} is typed into ${typedText(formula, row, column)}, and into any copies of it.`];
  }

  /** Whether the error starts here, and is not only passed on from a cell that it reads. */
  isSourceOfError(row: number, column: number): boolean {
    const error = this.#value(row, column);
    const read =
      this.#formula(row, column)
        ?.refs.filter(({ prefix }) => prefix === "")
        .map((ref) => areaAt(ref, row, column)) ?? [];
    const isPassedOn = read.some(({ top, left, bottom, right }) =>
      this.#sheet.rows.slice(top, bottom + 1).some((cells) => cells?.values.slice(left, right + 1).includes(error)),
    );
    return !isPassedOn;
  }

  #value(row: number, column: number): Value {
    return this.#sheet.rows[row]?.values[column];
  }

  #formula(row: number, column: number): Formula | undefined {
    return ownFormula(this.#sheet.rows[row]?.formulas?.[column]);
  }

  /**
   * The formula on both sides of a cell, or in the three before it.
   * A cell that goes with its row or its column has none.
   */
  #patternAt(row: number, column: number): Formula | undefined {
    const own = this.#formula(row, column);
    const along = DIRECTIONS.map(
      ([down, across]) =>
        (step: number) =>
          this.#formula(row + step * down, column + step * across),
    );
    if (own && along.some((at) => at(-1) === own || at(1) === own)) return undefined;
    const [inColumn] = along;
    const before = inColumn?.(-1);
    const endsRun =
      before === inColumn?.(-2) && before === inColumn?.(-3) && this.#value(row + 1, column) === undefined;
    const beforeTotal = before === inColumn?.(-2) && isTotal(this.#sheet, row + 1, column);
    return along.find((at) => at(-1) && at(-1) === at(1))?.(-1) ?? (endsRun || beforeTotal ? before : undefined);
  }

  /** A number between a total and the end of what it adds up. */
  #leftOut({ refs }: Formula, row: number, column: number): string | undefined {
    const [ref, ...others] = refs;
    if (!ref || others.length > 0 || !isTotal(this.#sheet, row, column)) return undefined;
    const next = areaAt(ref, row, column).bottom + 1;
    return next < row && typeof this.#value(next, column) === "number" && !isTotal(this.#sheet, next, column)
      ? cellName(next, column)
      : undefined;
  }
}

/** It calculates everything afresh, and compares that with what the file stored. */
export function* audit(stored: Workbook, only?: number): Generator<Finding> {
  const book = Editor.calculated({ ...stored }, "all");
  const calculator = Editor.calculatorOf(book);
  const hasVolatile = book.sheets.some(({ rows }, index) =>
    rows.some((row) =>
      row?.formulas?.some((each) => ownFormula(each) && calculator.compiled(index, each as Formula).isVolatile),
    ),
  );
  for (const [index, sheet] of book.sheets.entries()) {
    const checks = new SheetAudit(sheet);
    for (let row = 0; row < sheet.rows.length && (only ?? index) === index; row++) {
      for (const [column, value] of sheet.rows[row]?.values.entries() ?? []) {
        if (value === undefined) continue;
        const was = stored.sheets[index]?.rows[row]?.values[column];
        const problem = calculator.problemAt(index, row, column);
        const notes = [...checks.notesAt(row, column)];
        if (problem) notes.unshift([value === CIRCULAR ? "error" : "not-calculated", problem]);
        else if (value instanceof CellError && checks.isSourceOfError(row, column))
          notes.unshift(["error", `It gives ${value.text}.`]);
        else if (!hasVolatile && differs(was, value))
          notes.unshift(["stale", `The file stores ${valueText(was)}, but it comes to ${valueText(value)}.`]);
        for (const [kind, detail] of notes) yield { cell: labelOf(book, index, cellName(row, column)), kind, detail };
      }
    }
  }
}
