// Splits a formula into tokens. Formulas that differ only in their digits split alike, so each shape is worked out once.

import { type Token, tokenize } from "@borgar/fx/xlsx";

const MAX_SHAPES = 10_000;
const ONES = Array.from({ length: 7 }, (_, length) => "1".repeat(length));
const shapes = new Map<string, readonly Token[]>();

/** A number that starts with 0, or is as long as the last row's, may decide whether something is a cell, so it stays. */
const masked = (digits: string): string => (digits[0] === "0" ? digits : (ONES[digits.length] ?? digits));

export function tokensOf(text: string): Token[] {
  const shape = text.replace(/\d+/g, masked);
  if (shapes.size > MAX_SHAPES) shapes.clear();
  const model = shapes.get(shape) ?? tokenize(text);
  shapes.set(shape, model);
  let end = 0;
  return model.map(({ type, value }) => {
    end += value.length;
    return { type, value: text.slice(end - value.length, end) };
  });
}
