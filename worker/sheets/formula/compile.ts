// Turns a formula into a closure that calculates it at any cell, and notes what it reads.

import { cellArea, cellKey, enclosing, MAX_COLUMNS, MAX_ROWS, overlap, sameName } from "../address.ts";
import { FUNCTIONS } from "../functions/index.ts";
import { CellError, NAME, NULL, REF, VALUE, type Value } from "../values.ts";
import type { DefinedName } from "../workbook.ts";
import { callOf, type Parameter, parametersFor, rememberedCall } from "./call.ts";
import { type Cells, Reference } from "./cells.ts";
import { broadcast, finite, isArray, toNumber, toValue } from "./coerce.ts";
import { areaAt, type Formula, type Ref, sheetsOfPrefix } from "./formula.ts";
import { Block, Lambda, Matrix, NotCalculable, type Operand, Union } from "./operands.ts";
import { OPERATORS, type Operator, snapped } from "./operators.ts";
import { type Evaluate, intersected, type Scope, type World } from "./site.ts";
import { SPECIAL_FORMS } from "./special-forms.ts";
import { bareName, type Call, type Expression, refIndexOf, treeOf } from "./syntax.ts";
import { type SheetRef, tableRef } from "./tables.ts";

export interface Compiled {
  readonly evaluate: Evaluate;
  readonly reads: readonly SheetRef[];
  readonly isVolatile: boolean;
  /** It would give something else, or several values, as a dynamic formula than as a plain one. */
  readonly usesArrays: boolean;
  /** Why it cannot be calculated, if any part of it cannot. */
  readonly problem: string | undefined;
}

/** What holds for one part of a formula. */
export interface Context {
  readonly formula: Formula;
  /** Ranges are worked on whole, where a plain formula would take one cell of them. */
  readonly onArrays: boolean;
  readonly bound: readonly string[];
}

export type Argument = Expression | null | undefined;

/** These ask where a range is, not what it holds, so a formula may name its own cell in them. */
const PLACE_ONLY = new Set(["ROW", "COLUMN", "ROWS", "COLUMNS", "AREAS", "SHEET"]);
/** These read as far in their third argument as the one at this index is large, whatever size it is written. */
const SIZING_ARGUMENTS: Readonly<Record<string, number>> = { SUMIF: 0, AVERAGEIF: 0, LOOKUP: 1 };
const ANY_CELL: Ref = {
  ...{ prefix: "", shape: "area", top: 0, left: 0, bottom: MAX_ROWS - 1, right: MAX_COLUMNS - 1 },
  ...{ fixesTop: true, fixesLeft: true, fixesBottom: true, fixesRight: true },
};

function applied(operator: Operator, a: Value, b: Value): Value {
  if (a instanceof CellError) return a;
  try {
    return operator(a, b);
  } catch (thrown) {
    if (thrown instanceof CellError) return thrown;
    throw thrown;
  }
}

function combined(operator: string, a: Operand, b: Operand): Operand {
  if (a instanceof CellError || b instanceof CellError) return a instanceof CellError ? a : b;
  if (operator === ",") {
    const blocks = [a, b].flatMap((each): readonly Operand[] => (each instanceof Union ? each.blocks : [each]));
    return blocks.every((each) => each instanceof Reference) ? new Union(blocks) : VALUE;
  }
  if (!(a instanceof Reference && b instanceof Reference) || a.cells !== b.cells) return VALUE;
  const area = operator === ":" ? enclosing(a.area, b.area) : overlap(a.area, b.area);
  return area ? new Reference(a.cells, area) : NULL;
}

function spillOf(anchor: Operand): Operand {
  if (!(anchor instanceof Reference)) return anchor instanceof CellError ? anchor : REF;
  const { cells, area } = anchor;
  // Calculating it settles how far it spills.
  anchor.at(0, 0);
  const isFormula = cells.sheet.rows[area.top]?.formulas?.[area.left] !== undefined;
  const filled = cells.sheet.spills.get(cellKey(area.top, area.left)) ?? cellArea(area.top, area.left);
  return isFormula ? new Reference(cells, filled) : REF;
}

/** Whether an argument is a constant, or a range whose rows are fixed and whose values are taken whole. */
function isAlikeInEveryRow(node: Argument, { isSingle, isPlace }: Parameter, { refs }: Formula): boolean {
  if (!node || node.type === "Literal") return true;
  const [index = -1] = (node.type === "ReferenceIdentifier" && refIndexOf(node.value)) || [];
  const ref = refs[index];
  return !isSingle && !isPlace && ref !== undefined && ref.shape !== "name" && ref.fixesTop && ref.fixesBottom;
}

export class Compiler {
  readonly #world: World;
  readonly #cells: Cells;
  readonly #reads: SheetRef[] = [];
  readonly #names = new Map<DefinedName, { evaluate?: Evaluate }>();
  #isVolatile = false;
  #usesArrays = false;
  #problem: string | undefined;

  private constructor(world: World, cells: Cells) {
    this.#world = world;
    this.#cells = cells;
  }

  /** For a cell, it gives values. Otherwise it may give a reference. */
  static compile(world: World, cells: Cells, formula: Formula, isCell = true): Compiled {
    const compiler = new Compiler(world, cells);
    const evaluate = compiler.#whole({ formula, onArrays: formula.kind !== "plain", bound: [] }, isCell);
    const [reads, isVolatile, usesArrays] = [compiler.#reads, compiler.#isVolatile, compiler.#usesArrays];
    return { evaluate, reads, isVolatile, usesArrays, problem: compiler.#problem };
  }

  /** Gives whatever the expression does, a reference too. */
  operand(node: Argument, context: Context): Evaluate {
    if (!node) return () => undefined;
    if (node.type === "Literal" || node.type === "ErrorLiteral") {
      const value = node.type === "Literal" ? node.value : CellError.of(node.value.toUpperCase());
      return () => value;
    }
    if (node.type === "ArrayExpression") {
      const values = node.elements.flat().map((each) => (this.operand(each, context) as () => Value)());
      const matrix = new Matrix(node.elements.length, values.length / node.elements.length, values);
      return () => matrix;
    }
    if (node.type === "ReferenceIdentifier") return this.#reference(node.value, context);
    if (node.type === "UnaryExpression") return this.#unary(node.operator, node.arguments[0], context);
    if (node.type === "BinaryExpression") return this.#binary(node.operator, node.arguments, context);
    return this.#call(node as Call, context);
  }

  /** Gives one value, or an array of several to spread over. */
  single(node: Argument, context: Context): Evaluate {
    const { onArrays, formula } = context;
    const [index = -1, name] = (node?.type === "ReferenceIdentifier" && refIndexOf(node.value)) || [];
    const ref = name === undefined ? formula.refs[index] : undefined;
    const [cells, ...others] = ref?.shape === "cell" ? (this.#sheetsOf(ref.prefix) ?? []) : [];
    if (ref && cells && others.length === 0) return this.#cell(cells, ref);
    const evaluate = this.operand(node, context);
    if (!node || node.type === "Literal") return evaluate;
    this.noteArrays(node, context);
    return (site) => {
      const operand = evaluate(site);
      if (!(operand instanceof Block)) return operand instanceof Union ? VALUE : operand;
      if (operand.size === 1) return operand.at(0, 0);
      return onArrays || !(operand instanceof Reference) ? operand : intersected(operand, site);
    };
  }

  /** Notes an expression that may give several values, in a place where plain and dynamic formulas would differ. */
  noteArrays(node: Argument, { formula, onArrays }: Context): void {
    if (!node || (onArrays && formula.kind === "plain")) return;
    if (node.type === "ReferenceIdentifier") {
      const named = this.#world.book.names.find(({ name }) => sameName(name, node.value))?.formula;
      const ref = named?.parts.join("") === "" ? named.refs[0] : formula.refs[refIndexOf(node.value)?.[0] ?? -1];
      this.#usesArrays ||= (ref ?? tableRef(this.#world.book, node.value)?.ref)?.shape !== "cell";
    } else if (node.type === "CallExpression") {
      const name = bareName(node.callee.name ?? "");
      const definition = FUNCTIONS[name] ?? SPECIAL_FORMS[name];
      const isOwnPlace = node.arguments.length === 0 && PLACE_ONLY.has(name);
      this.#usesArrays ||= !definition || (!isOwnPlace && definition.spreads === true);
    } else this.#usesArrays ||= node.type === "ArrayExpression" || ("operator" in node && /[: #]/.test(node.operator));
  }

  spill(node: Argument, context: Context): Evaluate {
    const anchor = this.operand(node, context);
    return (site) => spillOf(anchor(site));
  }

  #whole(context: Context, isCell = false): Evaluate {
    if (context.formula.kind === "data-table") return this.#notCalculable("What-if data tables are not supported.");
    let tree: Expression;
    try {
      tree = treeOf(context.formula);
    } catch {
      return this.#notCalculable("The formula cannot be read.");
    }
    if (!isCell) return this.operand(tree, context);
    if (tree.type !== "BinaryExpression" || !/[+-]/.test(tree.operator)) return this.single(tree, context);
    return this.#binary(tree.operator, tree.arguments, context, true);
  }

  #notCalculable(why: string, fallback = NAME): Evaluate {
    this.#problem ??= why;
    return () => {
      throw new NotCalculable(why, fallback);
    };
  }

  /** Undefined for another workbook, and empty for a sheet that is not there. */
  #sheetsOf(prefix: string): readonly Cells[] | undefined {
    if (prefix === "") return [this.#cells];
    const { sheets } = this.#world;
    const indexes = sheetsOfPrefix(prefix)?.map((name) => sheets.findIndex(({ sheet }) => sameName(sheet.name, name)));
    return indexes && (indexes.includes(-1) ? [] : sheets.slice(Math.min(...indexes), Math.max(...indexes) + 1));
  }

  #cell(cells: Cells, ref: Ref): Evaluate {
    this.#reads.push({ sheet: cells.index, ref });
    const { top, left } = ref;
    const [down, across] = [ref.fixesTop ? 0 : 1, ref.fixesLeft ? 0 : 1];
    return (site) =>
      cells.value((top + down * site.row) & (MAX_ROWS - 1), (left + across * site.column) & (MAX_COLUMNS - 1));
  }

  #range(sheets: readonly Cells[], ref: Ref): Evaluate {
    for (const { index } of sheets) this.#reads.push({ sheet: index, ref });
    const [first] = sheets;
    if (!first) return () => REF;
    if (sheets.length === 1) return ({ row, column }) => new Reference(first, areaAt(ref, row, column));
    return ({ row, column }) => new Union(sheets.map((cells) => new Reference(cells, areaAt(ref, row, column))));
  }

  #reference(text: string, context: Context): Evaluate {
    const [index = -1, name] = refIndexOf(text) ?? [];
    const ref = context.formula.refs[index];
    if (!ref) return this.#named(text, this.#cells.index, context);
    const sheets = this.#sheetsOf(ref.prefix);
    if (!sheets) return this.#notCalculable("It refers to another workbook.", REF);
    return name === undefined ? this.#range(sheets, ref) : this.#named(name, sheets[0]?.index, context);
  }

  #definedName(name: string, sheet: number | undefined): DefinedName | undefined {
    const found = this.#world.book.names.filter((each) => sameName(each.name.replace(/^_xlnm\./, ""), name));
    return found.find((each) => each.sheet === sheet) ?? found.find((each) => each.sheet === undefined);
  }

  #named(text: string, sheet: number | undefined, context: Context): Evaluate {
    const variable = bareName(text).toUpperCase();
    if (context.bound.includes(variable)) {
      return (site) => {
        let scope = site.scope as Scope;
        while (scope.name !== variable) scope = scope.outer as Scope;
        return scope.operand;
      };
    }
    const defined = this.#definedName(text, sheet);
    if (defined) {
      // The slot is there before the name is compiled, since a LAMBDA may call itself.
      const isKnown = this.#names.has(defined);
      const slot = this.#names.get(defined) ?? {};
      this.#names.set(defined, slot);
      if (!isKnown) slot.evaluate = this.#whole({ formula: defined.formula, onArrays: true, bound: [] });
      return (site) => slot.evaluate?.(site);
    }
    const table = tableRef(this.#world.book, text);
    if (table) return this.#range([this.#world.sheets[table.sheet] as Cells], table.ref);
    if (/\.:|:\./.test(text)) return this.#notCalculable("Trimmed ranges are not supported.");
    return () => (text.includes("[") ? REF : NAME);
  }

  #unary(operator: string, node: Argument, context: Context): Evaluate {
    if (operator === "#") return this.spill(node, context);
    if (operator === "@") {
      const evaluate = this.operand(node, context);
      return (site) => intersected(evaluate(site), site);
    }
    const evaluate = this.single(node, context);
    if (operator === "+") return evaluate;
    const apply: Operator = operator === "-" ? (value) => finite(-toNumber(value)) : (value) => toNumber(value) / 100;
    return (site) => {
      const operand = evaluate(site);
      return isArray(operand)
        ? broadcast([operand], ([value]) => apply(value, 0))
        : applied(apply, toValue(operand), 0);
    };
  }

  #binary(symbol: string, nodes: readonly Expression[], context: Context, isLast = false): Evaluate {
    const plain = OPERATORS[symbol];
    if (!plain) {
      const readsBefore = this.#reads.length;
      const [left, right] = [this.operand(nodes[0], context), this.operand(nodes[1], context)];
      // Cells between the two ends are read too, and where those are is known only once it runs.
      for (const { sheet } of symbol === ":" ? this.#reads.slice(readsBefore) : [])
        this.#reads.push({ sheet, ref: ANY_CELL });
      return (site) => combined(symbol, left(site), right(site));
    }
    const operator = isLast ? snapped(plain) : plain;
    const [left, right] = [this.single(nodes[0], context), this.single(nodes[1], context)];
    return (site) => {
      const a = left(site);
      const b = right(site);
      if (typeof a === "number" && typeof b === "number") return operator(a, b);
      if (isArray(a) || isArray(b)) return broadcast([a, b], (values) => applied(operator, values[0], values[1]));
      return applied(operator, toValue(a), toValue(b));
    };
  }

  #call({ callee, arguments: nodes }: Call, context: Context): Evaluate {
    const name = callee.type === "Identifier" ? bareName(callee.name) : "";
    const special = SPECIAL_FORMS[name];
    if (special?.takes(nodes.length)) return special.compile(this, nodes, context);
    const definition = FUNCTIONS[name];
    if (!definition && !special) return this.#callLambda(name, callee as unknown as Expression, nodes, context);
    const parameters = definition && parametersFor(definition, nodes.length);
    if (!parameters) return this.#notCalculable(`${name} does not take ${nodes.length} arguments.`, VALUE);
    this.#isVolatile ||= definition.isVolatile === true;
    const readsBefore = this.#reads.length;
    const firstReads: number[] = [];
    const given = parameters.map(({ isSingle, wantsArrays }, index) => {
      firstReads.push(this.#reads.length);
      const node = nodes[index];
      if (!node) return undefined;
      return isSingle
        ? this.single(node, context)
        : this.operand(node, wantsArrays ? { ...context, onArrays: true } : context);
    });
    if (PLACE_ONLY.has(name) && nodes[0]?.type === "ReferenceIdentifier" && refIndexOf(nodes[0].value)) {
      this.#reads.length = readsBefore;
    }
    const sizing = nodes.length === 3 ? SIZING_ARGUMENTS[name] : undefined;
    if (sizing !== undefined && this.#reads.length > (firstReads[2] as number))
      this.#readAsFarAs(nodes[sizing], this.#reads.slice(firstReads[sizing], firstReads[sizing + 1]));
    const call = callOf(definition, parameters, given);
    const isAlike = parameters.every((each, index) => isAlikeInEveryRow(nodes[index], each, context.formula));
    const dependsOnMore = definition.isVolatile || definition.signature.startsWith("site") || sizing !== undefined;
    if (isAlike && !dependsOnMore) return rememberedCall(name, call, given);
    if (context.onArrays || (name !== "ROW" && name !== "COLUMN")) return call;
    return (site) => toValue(call(site));
  }

  /** Unless the last range is of this argument's size, or of one that it reads, any cell of its sheet may be read. */
  #readAsFarAs(node: Argument | undefined, reads: readonly SheetRef[]): void {
    const last = this.#reads.at(-1) as SheetRef;
    const sizeOf = ({ ref }: SheetRef): string => `${ref.bottom - ref.top + 1},${ref.right - ref.left + 1}`;
    const sizes =
      node?.type === "ArrayExpression" ? [`${node.elements.length},${node.elements[0]?.length}`] : reads.map(sizeOf);
    if (!sizes.includes(sizeOf(last))) this.#reads.push({ ...last, ref: ANY_CELL });
  }

  #callLambda(name: string, callee: Expression, nodes: readonly Argument[], context: Context): Evaluate {
    const isKnown = name === "" || context.bound.includes(name) || this.#definedName(name, this.#cells.index);
    if (!isKnown) return this.#notCalculable(`The function ${name} is not supported.`);
    const target = name === "" ? this.operand(callee, context) : this.#named(name, this.#cells.index, context);
    const given = nodes.map((node) => this.operand(node, { ...context, onArrays: true }));
    return (site) => {
      const lambda = target(site);
      if (!(lambda instanceof Lambda)) return lambda instanceof CellError ? lambda : VALUE;
      return lambda.call(given.map((evaluate) => evaluate(site)));
    };
  }
}
