// Collects the numbers that a function such as SUM works on. Text and booleans count if typed in, and not in a range.

import { toNumber } from "../formula/coerce.ts";
import { Block, Lambda, type Operand, Totals, Union } from "../formula/operands.ts";
import { CellError, NA, VALUE, type Value } from "../values.ts";
import { need } from "./define.ts";

export function blocksOf(operand: Operand): readonly Block[] | undefined {
  need(!(operand instanceof Lambda), VALUE);
  if (operand instanceof Block) return [operand];
  return operand instanceof Union ? operand.blocks : undefined;
}

export function eachValue(operands: readonly Operand[], visit: (value: Value, isTyped: boolean) => void): void {
  for (const operand of operands) {
    const blocks = blocksOf(operand);
    if (!blocks) visit(operand as Value, true);
    for (const block of blocks ?? []) block.each((value) => visit(value, false));
  }
}

/** With `countsAll`, as for AVERAGEA, text in a range is 0 and a boolean 0 or 1. */
export function numbersOf(operands: readonly Operand[], countsAll = false): number[] {
  const numbers: number[] = [];
  eachValue(operands, (value, isTyped) => {
    if (isTyped || typeof value === "number" || value instanceof CellError) numbers.push(toNumber(value));
    else if (countsAll && value !== undefined) numbers.push(Number(value === true));
  });
  return numbers;
}

/** For the functions from the Analysis ToolPak, to which text or a boolean is an error even in a range. */
export function strictNumbersOf(operands: readonly Operand[]): number[] {
  const numbers: number[] = [];
  eachValue(operands, (value) => {
    need(typeof value !== "boolean", VALUE);
    if (value !== undefined) numbers.push(toNumber(value));
  });
  return numbers;
}

export function sortedNumbersOf(operand: Operand): readonly number[] {
  const sorted = (): number[] => numbersOf([operand]).sort((a, b) => a - b);
  return operand instanceof Block ? operand.remembered("sorted", sorted) : sorted();
}

export function totalsOf(operands: readonly Operand[]): Totals {
  const totals = new Totals();
  for (const operand of operands) {
    if (operand instanceof Block) totals.include(operand.totals());
    else if (operand instanceof Union) for (const block of operand.blocks) totals.include(block.totals());
    else totals.add(toNumber(operand instanceof Lambda ? VALUE : operand));
    if (totals.error) throw totals.error;
  }
  return totals;
}

/** The places at which both ranges hold a number. */
export function pairsOf(first: Block, second: Block): [number[], number[]] {
  need(first.size === second.size, NA);
  const pairs: [number[], number[]] = [[], []];
  const count = Math.max(first.usedHeight * first.width, second.usedHeight * second.width);
  for (let index = 0; index < count; index++) {
    const a = first.nth(index);
    const b = second.nth(index);
    if (a instanceof CellError || b instanceof CellError) throw a instanceof CellError ? a : b;
    if (typeof a !== "number" || typeof b !== "number") continue;
    pairs[0].push(a);
    pairs[1].push(b);
  }
  return pairs;
}

export function sum(
  numbers: readonly number[],
  term: (number: number, index: number) => number = (each) => each,
): number {
  return numbers.reduce((total, number, index) => total + term(number, index), 0);
}
