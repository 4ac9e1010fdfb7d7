// Parses a formula into a tree in which each reference is the index of one of the formula's own.

import { type AstExpression, parse, type Token } from "@borgar/fx/xlsx";
import type { Formula } from "./formula.ts";
import { tokensOf } from "./tokens.ts";

export type Expression = AstExpression;
export type Call = Extract<Expression, { type: "CallExpression" }>;

const FILE_PREFIXES = /^(_xlfn\.|_xlws\.|_xlpm\.|_xludf\.)+/i;

/** A function's or a variable's name, without what files put before it. */
export function bareName(name: string): string {
  return name.replace(FILE_PREFIXES, "");
}

/** Excel leaves the sheet before a broken reference, or the cell after it. */
function withoutDebris(tokens: readonly Token[]): Token[] {
  return tokens.filter(({ type, value }, index) => {
    if (type.startsWith("context")) return tokens[index + 2]?.type !== "error";
    if (value === "!") return tokens[index + 1]?.type !== "error" && tokens[index - 1]?.type !== "error";
    return !(type.startsWith("range") && tokens[index - 1]?.type === "error");
  });
}

const MAX_TREES = 1000;
/** Formulas that differ only in where they point have one tree. */
const trees = new Map<string, Expression>();

/** Throws if it is malformed. A name from another sheet follows the index of its sheet: `_2!Rate`. */
export function treeOf(formula: Formula): Expression {
  // Row numbers stand for the references, since the tokeniser reads nothing else as one.
  const text = formula.spelled(({ shape }, index) => (shape === "name" ? `_${index}!` : `_!A${index + 1}`));
  const known = trees.get(text);
  if (known) return known;
  const tokens = withoutDebris(tokensOf(text)).map((token) => {
    // The parser has forms of its own for LET and LAMBDA, but only without the prefix. With it they are plain calls.
    return token.type === "func" ? { ...token, value: `_xlfn.${bareName(token.value).toUpperCase()}` } : token;
  });
  const tree = parse(tokens, { looseRefCalls: true });
  if (trees.size > MAX_TREES) trees.clear();
  trees.set(text, tree);
  return tree;
}

/** The index of the reference that a node's text stands for, and the name after it, if it is a sheet before one. */
export function refIndexOf(text: string): [index: number, name?: string] | undefined {
  const [, row] = /^_!A(\d+)$/.exec(text) ?? [];
  if (row !== undefined) return [Number(row) - 1];
  const [, index, name] = /^_(\d+)!(.*)$/s.exec(text) ?? [];
  return index === undefined ? undefined : [Number(index), name];
}
