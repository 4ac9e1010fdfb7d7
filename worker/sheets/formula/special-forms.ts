// The functions that choose which of their arguments to calculate, or give them names.

import { CellError, NA, VALUE, type Value } from "../values.ts";
import { broadcast, caught, isArray, toBoolean, toNumber, toValue } from "./coerce.ts";
import { Lambda, type Operand } from "./operands.ts";
import { OPERATORS, type Operator } from "./operators.ts";
import { type Evaluate, intersected, type Scope, type Site } from "./site.ts";
import { bareName, type Expression } from "./syntax.ts";

type Argument = Expression | null | undefined;

/** The compiler, and what holds for the part of the formula that it is in. */
interface Compiling<Context> {
  operand(node: Argument, context: Context): Evaluate;
  single(node: Argument, context: Context): Evaluate;
  spill(node: Argument, context: Context): Evaluate;
  noteArrays(node: Argument, context: Context): void;
}

interface Names {
  readonly onArrays: boolean;
  readonly bound: readonly string[];
}

interface SpecialForm {
  readonly spreads?: boolean;
  takes(count: number): boolean;
  compile<Context extends Names>(compiler: Compiling<Context>, nodes: readonly Argument[], context: Context): Evaluate;
}

/** Asks for the values of the tests that it needs, and gives the index of the argument that is the result. */
type Choose = (test: (index: number) => Value, count: number) => number | Value[];

/** An array among the tests makes the choice once for each of its places. `choose` gives a result itself in brackets. */
function choosing(
  takes: SpecialForm["takes"],
  isTest: (index: number, count: number) => boolean,
  choose: Choose,
): SpecialForm {
  return {
    takes,
    compile: (compiler, nodes, context) => {
      const given = nodes.map((node, index): Evaluate => {
        if (isTest(index, nodes.length)) return compiler.single(node, context);
        compiler.noteArrays(node, context);
        return node ? compiler.operand(node, context) : () => 0;
      });
      const spread = (site: Site): Operand =>
        broadcast(
          given.map((evaluate) => evaluate(site)),
          (values) => {
            const chosen = choose((index) => values[index], values.length);
            return typeof chosen === "number" ? values[chosen] : chosen[0];
          },
        );
      return (site) => {
        let hasArray = false;
        const test = (index: number): Value => {
          const operand = given[index]?.(site);
          hasArray ||= isArray(operand);
          return toValue(operand);
        };
        const chosen = caught(() => choose(test, given.length));
        if (hasArray) return spread(site);
        return typeof chosen === "number" ? given[chosen]?.(site) : chosen instanceof CellError ? chosen : chosen[0];
      };
    },
  };
}

function unlessFailed(isFailure: (value: Value) => boolean): SpecialForm {
  return choosing(
    (count) => count === 2,
    (index) => index === 0,
    (test) => {
      const value = test(0);
      return isFailure(value) ? 1 : [value];
    },
  );
}

const isEqual = OPERATORS["="] as Operator;

function variablesOf(nodes: readonly Argument[]): string[] | undefined {
  const names = nodes.map((node) => (node?.type === "ReferenceIdentifier" ? bareName(node.value).toUpperCase() : ""));
  return names.some((name) => name === "" || name.includes("!")) ? undefined : names;
}

export const SPECIAL_FORMS: Readonly<Record<string, SpecialForm>> = {
  IF: choosing(
    (count) => count === 2 || count === 3,
    (index) => index === 0,
    (test, count) => (toBoolean(test(0)) ? 1 : count === 3 ? 2 : [false]),
  ),
  IFERROR: unlessFailed((value) => value instanceof CellError),
  IFNA: unlessFailed((value) => value === NA),
  IFS: choosing(
    (count) => count >= 2 && count % 2 === 0,
    (index) => index % 2 === 0,
    (test, count) => {
      for (let index = 0; index < count; index += 2) if (toBoolean(test(index))) return index + 1;
      return [NA];
    },
  ),
  CHOOSE: choosing(
    (count) => count >= 2,
    (index) => index === 0,
    (test, count) => {
      const index = Math.trunc(toNumber(test(0)));
      return index >= 1 && index < count ? index : [VALUE];
    },
  ),
  SWITCH: choosing(
    (count) => count >= 3,
    (index, count) => index === 0 || (index % 2 === 1 && index < count - 1),
    (test, count) => {
      const subject = test(0);
      for (let index = 1; index < count - 1; index += 2) if (isEqual(subject, test(index))) return index + 1;
      return count % 2 === 0 ? count - 1 : [NA];
    },
  ),

  LET: {
    spreads: true,
    takes: (count) => count >= 3 && count % 2 === 1,
    compile: (compiler, nodes, context) => {
      const names = variablesOf(nodes.slice(0, -1).filter((_, index) => index % 2 === 0));
      if (!names) return () => VALUE;
      const within = (count: number): typeof context => ({
        ...context,
        bound: [...context.bound, ...names.slice(0, count)],
      });
      const values = names.map((_, index) => compiler.operand(nodes[2 * index + 1], within(index)));
      const body = compiler.operand(nodes.at(-1), within(names.length));
      return (outer) => {
        let site = outer;
        for (const [index, name] of names.entries()) {
          site = { ...site, scope: { name, operand: values[index]?.(site), outer: site.scope } };
        }
        return body(site);
      };
    },
  },
  LAMBDA: {
    takes: (count) => count >= 1,
    compile: (compiler, nodes, context) => {
      const names = variablesOf(nodes.slice(0, -1));
      if (!names) return () => VALUE;
      const body = compiler.operand(nodes.at(-1), { ...context, onArrays: true, bound: [...context.bound, ...names] });
      return (site) =>
        new Lambda((operands) => {
          if (operands.length !== names.length) return VALUE;
          const bind = (outer: Scope | undefined, name: string, at: number): Scope => ({
            name,
            operand: operands[at],
            outer,
          });
          return body({ ...site, scope: names.reduce(bind, site.scope) });
        });
    },
  },

  // A file spells `A1#` and `@A1:A9` as these.
  ANCHORARRAY: {
    spreads: true,
    takes: (count) => count === 1,
    compile: (compiler, nodes, context) => compiler.spill(nodes[0], context),
  },
  SINGLE: {
    takes: (count) => count === 1,
    compile: (compiler, nodes, context) => {
      const evaluate = compiler.operand(nodes[0], context);
      return (site) => intersected(evaluate(site), site);
    },
  },
};
