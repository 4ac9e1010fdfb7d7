// A formula is typed one way and stored another. A file marks newer functions and variables with prefixes, and spells
// out `A1#`, `@A1:A9` and `[@Price]`.

import { parseStructRef, stringifyStructRef, type Token } from "@borgar/fx/xlsx";
import type { Formula } from "./formula.ts";
import { bareName } from "./syntax.ts";
import { tokensOf } from "./tokens.ts";

/** Those since Excel 2007 whose names have no full stop. Nearly all that have one are new too. */
const NEWER = new Set(
  `ACOT ACOTH AGGREGATE ANCHORARRAY ARABIC ARRAYTOTEXT BASE BITAND BITLSHIFT BITOR BITRSHIFT BITXOR BYCOL BYROW
  CHOOSECOLS CHOOSEROWS COMBINA CONCAT COT COTH CSC CSCH DAYS DECIMAL DROP ENCODEURL EXPAND FILTERXML FORMULATEXT GAMMA
  GAUSS GROUPBY HSTACK IFNA IFS IMAGE ISFORMULA ISOMITTED ISOWEEKNUM LAMBDA LET MAKEARRAY MAP MAXIFS MINIFS MUNIT
  NUMBERVALUE PDURATION PERCENTOF PERMUTATIONA PHI PIVOTBY RANDARRAY REDUCE REGEXEXTRACT REGEXREPLACE REGEXTEST RRI SCAN
  SEC SECH SEQUENCE SHEET SHEETS SINGLE SORTBY SWITCH TAKE TEXTAFTER TEXTBEFORE TEXTJOIN TEXTSPLIT TOCOL TOROW TRIMRANGE
  UNICHAR UNICODE UNIQUE VALUETOTEXT VSTACK WEBSERVICE WRAPCOLS WRAPROWS XLOOKUP XMATCH XOR`.split(/\s+/),
);
const OLDER_WITH_STOP = new Set(["ERROR.TYPE", "ISO.CEILING", "NETWORKDAYS.INTL", "WORKDAY.INTL"]);

function storedName(name: string): string {
  if (name === "FILTER" || name === "SORT") return `_xlfn._xlws.${name}`;
  return NEWER.has(name) || (name.includes(".") && !OLDER_WITH_STOP.has(name)) ? `_xlfn.${name}` : name;
}

/** The index of the token that ends the operand that starts at one. */
function endOfOperand(tokens: readonly Token[], start: number): number {
  let depth = 0;
  const end = tokens.findIndex(({ type, value }, index) => {
    if (index < start) return false;
    depth += Number(value === "(") - Number(value === ")");
    return depth === 0 && type !== "func";
  });
  return end < 0 ? tokens.length - 1 : end;
}

/** The names that LET and LAMBDA bind, in capitals. */
function variablesIn(tokens: readonly Token[]): Set<string> {
  const variables = new Set<string>();
  const calls: { name: string; place: number }[] = [];
  const solid = tokens.filter(({ type }) => type !== "whitespace" && type !== "newline");
  solid.forEach(({ type, value }, index) => {
    const [call, previous] = [calls.at(-1), solid[index - 1]?.value ?? ""];
    if (value === "(" || value === "{") calls.push({ name: bareName(previous).toUpperCase(), place: 0 });
    else if (value === ")" || value === "}") calls.pop();
    else if (value === "," && call) call.place++;
    const isWhole = type === "range_named" && /^[(,]$/.test(previous) && solid[index + 1]?.value === ",";
    const isBinding = call?.name === "LAMBDA" || (call?.name === "LET" && call.place % 2 === 0);
    if (isWhole && isBinding) variables.add(bareName(value).toUpperCase());
  });
  return variables;
}

/** `table` is the one that the cell is in, which `[@Price]` means. Brackets that were left open are closed. */
export function storedText(typed: string, table = "", isOwnFunction: (name: string) => boolean): string {
  const tokens = tokensOf(typed).filter(({ type }) => type !== "fx_prefix");
  const variables = variablesIn(tokens);
  const texts = tokens.map(({ type, value }) => {
    const name = bareName(value);
    if (/^(func|range_named)$/.test(type) && variables.has(name.toUpperCase())) return `_xlpm.${name}`;
    if (type === "func") return isOwnFunction(name) ? name : storedName(name.toUpperCase());
    const struct = type === "structured" ? parseStructRef(value) : undefined;
    if (struct) return stringifyStructRef({ ...struct, table: struct.table || table }, { thisRow: true });
    return type === "bool" || type === "error" ? value.toUpperCase() : value;
  });
  let open = 0;
  tokens.forEach(({ type, value }, index) => {
    if (type !== "operator") return;
    open += Number(value === "(") - Number(value === ")");
    if (value === "#") texts.splice(index - 1, 2, `_xlfn.ANCHORARRAY(${texts[index - 1]}`, ")");
    if (value !== "@") return;
    texts[index] = "_xlfn.SINGLE(";
    texts[endOfOperand(tokens, index + 1)] += ")";
  });
  return texts.join("") + ")".repeat(Math.max(0, open));
}

/** As a person would type it, with its equals sign. */
export function typedText(formula: Formula, row: number, column: number): string {
  const text = formula.textAt(row, column);
  if (formula.kind === "data-table") return "=TABLE()";
  if (!/_xl|\[#This Row/i.test(text)) return `=${text}`;
  const tokens = tokensOf(text);
  const texts = tokens.map(({ type, value }) => {
    const struct = type === "structured" ? parseStructRef(value) : undefined;
    return struct ? stringifyStructRef(struct) : type === "string" ? value : bareName(value);
  });
  tokens.forEach(({ type }, index) => {
    const [name, end] = [type === "func" && texts[index], endOfOperand(tokens, index)];
    const isOneOperand = endOfOperand(tokens, index + 2) === end - 1;
    if (!isOneOperand || (name !== "ANCHORARRAY" && name !== "SINGLE")) return;
    [texts[index], texts[index + 1], texts[end]] = name === "SINGLE" ? ["@", "", ""] : ["", "", "#"];
  });
  return `=${texts.join("")}`;
}
