// Keeps a draft's results up to date, calculating only the formulas that a change reaches.

import { cellArea, cellKey, cellOfKey, contains } from "../address.ts";
import { serialOfNow } from "../calendar.ts";
import type { Content, Draft } from "../draft.ts";
import { CALC, CellError, CIRCULAR, NUM, REF, SPILL, type Value } from "../values.ts";
import type { Workbook } from "../workbook.ts";
import { CALCULATING, Cells, FRESH, Reference, STALE } from "./cells.ts";
import { toValue } from "./coerce.ts";
import { type Compiled, Compiler } from "./compile.ts";
import { Dependants, type Run } from "./dependants.ts";
import { Formula, ownFormula, SPILLED } from "./formula.ts";
import { Lambda, NotCalculable, type Operand } from "./operands.ts";
import type { Site, World } from "./site.ts";
import { spill, withdraw } from "./spill.ts";

/** A chain of formulas that is longer is unwound, and calculated from its far end, so that the stack cannot overflow. */
const MAX_DEPTH = 150;
/** Each round takes in what the last one spilled. Arrays that feed each other never settle. */
const MAX_ROUNDS = 64;
/** Past this many changes at once, the dependants are listed afresh in place of being added to. */
const MAX_ADDED_RUNS = 2000;
const UNWIND = Symbol("unwind");

interface Place {
  readonly cells: Cells;
  readonly row: number;
  readonly column: number;
}

interface Frame extends Site {
  isCircular: boolean;
}

export class Calculator implements World {
  readonly sheets: readonly Cells[];
  now = 0;
  readonly #draft: Draft;
  readonly #compiled: Map<Formula, Compiled>[];
  /** By sheet and cell, why the last calculation could not be made. */
  readonly #problems: Map<number, string>[];
  #dependants: Dependants | undefined;
  #volatile: Run[] = [];
  #addedRuns = 0;
  #changed: Place[] = [];
  #stale: Place[] = [];
  /** Dynamic formulas that something is in the way of. */
  #blocked: Place[] = [];
  /** The formulas being calculated, outermost first. Those below `#floor` wait for their turn to be begun again. */
  readonly #stack: Frame[] = [];
  #floor = 0;

  constructor(draft: Draft) {
    this.#draft = draft;
    const settle = (cells: Cells, row: number, column: number): void => this.#settle(cells, row, column);
    this.sheets = draft.book.sheets.map((sheet, index) => new Cells(index, sheet, settle));
    this.#compiled = this.sheets.map(() => new Map());
    this.#problems = this.sheets.map(() => new Map());
  }

  get book(): Workbook {
    return this.#draft.book;
  }

  compiled(sheet: number, formula: Formula): Compiled {
    const known = this.#compiled[sheet] as Map<Formula, Compiled>;
    let compiled = known.get(formula);
    if (!compiled) {
      compiled = Compiler.compile(this, this.sheets[sheet] as Cells, formula);
      known.set(formula, compiled);
    }
    return compiled;
  }

  /** Why a cell shows its stored result, or an error, in place of a calculated one. */
  problemAt(sheet: number, row: number, column: number): string | undefined {
    const formula = ownFormula(this.sheets[sheet]?.sheet.rows[row]?.formulas?.[column]);
    return formula && (this.#problems[sheet]?.get(cellKey(row, column)) ?? this.compiled(sheet, formula).problem);
  }

  resolve(text: string, site: Site): Operand {
    const formula = Formula.parse(text, site.row, site.column, "dynamic");
    if (/[(+*&^]/.test(formula.parts.join("").replace(/\[.*\]/s, ""))) return REF;
    const { evaluate, problem } = Compiler.compile(this, site.cells, formula, false);
    const operand = problem && !text.includes("[") ? REF : evaluate(site);
    return operand instanceof Reference ? operand : REF;
  }

  /** Changes a cell. Nothing is calculated until `recalculate`. */
  set(sheet: number, row: number, column: number, content: Content): void {
    const cells = this.sheets[sheet] as Cells;
    const former = cells.sheet.rows[row]?.formulas?.[column];
    for (const [key, area] of former ? cells.sheet.spills : []) {
      if (!contains(area, row, column)) continue;
      if (former === SPILLED) this.#markReached(cells, area.top, area.left);
      else {
        withdraw(this.#draft, cells.sheet, area, (down, across) => this.#noteChange(cells, down, across));
        this.#draft.setSpill(cells.sheet, key, undefined);
      }
    }
    this.#draft.put(cells.sheet, row, column, content);
    this.#problems[sheet]?.delete(cellKey(row, column));
    this.#noteChange(cells, row, column);
    if (!content.formula) {
      if (cells.states[column]) cells.setState(row, column, FRESH);
      return;
    }
    this.#markStale(cells, row, column);
    if (++this.#addedRuns > MAX_ADDED_RUNS) this.#dependants = undefined;
    if (this.#dependants)
      this.#addRun(this.#dependants, { sheet, column, first: row, last: row, formula: content.formula });
  }

  /** Calculates every formula, or only those that the file stored no result for. */
  calculate(which: "all" | "missing"): void {
    for (const cells of this.sheets) {
      cells.sheet.rows.forEach((row, index) => {
        const formulas = row?.formulas ?? [];
        for (let column = 0; column < formulas.length; column++) {
          const isWanted = ownFormula(formulas[column]) && (which === "all" || row?.values[column] === undefined);
          if (isWanted) this.#markStale(cells, index, column);
        }
      });
    }
    this.#run();
  }

  /** Brings up to date all that the changes reach, and every volatile formula. */
  recalculate(): void {
    if (this.#changed.length === 0) return;
    this.#listDependants();
    for (const { cells, row, column } of this.#blocked.splice(0)) this.#markReached(cells, row, column);
    for (const run of this.#volatile) this.#markRun(run, run.first, run.last);
    this.#run();
  }

  #noteChange(cells: Cells, row: number, column: number): void {
    cells.touch(row, column);
    this.#changed.push({ cells, row, column });
  }

  #markStale(cells: Cells, row: number, column: number): void {
    if (cells.states[column]?.[row]) return;
    cells.setState(row, column, STALE);
    cells.touch(row, column);
    this.#stale.push({ cells, row, column });
  }

  #markReached(cells: Cells, row: number, column: number): void {
    if (cells.states[column]?.[row] || !ownFormula(cells.sheet.rows[row]?.formulas?.[column])) return;
    this.#markStale(cells, row, column);
    this.#changed.push({ cells, row, column });
  }

  readonly #markRun = ({ sheet, column, formula }: Run, first: number, last: number): void => {
    const cells = this.sheets[sheet] as Cells;
    for (let row = first; row <= last; row++) {
      if (cells.sheet.rows[row]?.formulas?.[column] === formula) this.#markReached(cells, row, column);
    }
  };

  #addRun(dependants: Dependants, run: Run): void {
    const { reads, isVolatile } = this.compiled(run.sheet, run.formula);
    for (const read of reads) dependants.add(run, read);
    if (isVolatile) this.#volatile.push(run);
  }

  #listDependants(): Dependants {
    if (this.#dependants) return this.#dependants;
    const dependants = new Dependants();
    [this.#dependants, this.#volatile, this.#addedRuns] = [dependants, [], 0];
    for (const cells of this.sheets) {
      const open: ({ -readonly [Key in keyof Run]: Run[Key] } | undefined)[] = [];
      cells.sheet.rows.forEach((row, index) => {
        const formulas = row?.formulas ?? [];
        for (let column = 0; column < formulas.length; column++) {
          const [formula, run] = [ownFormula(formulas[column]), open[column]];
          if (!formula) continue;
          if (row?.values[column] === SPILL) this.#blocked.push({ cells, row: index, column });
          if (run?.formula === formula && run.last === index - 1) run.last = index;
          else {
            if (run) this.#addRun(dependants, run);
            open[column] = { sheet: cells.index, column, first: index, last: index, formula };
          }
        }
      });
      for (const run of open) if (run) this.#addRun(dependants, run);
    }
    return dependants;
  }

  #run(): void {
    this.now = serialOfNow();
    for (let round = 0; round < MAX_ROUNDS && this.#changed.length + this.#stale.length > 0; round++) {
      const dependants = this.#changed.length > 0 ? this.#listDependants() : undefined;
      dependants?.startSearch();
      // The list grows as it is read.
      for (const { cells, row, column } of this.#changed) dependants?.each(cells.index, row, column, this.#markRun);
      const stale = this.#stale;
      [this.#changed, this.#stale] = [[], []];
      for (const { cells, row, column } of stale) if (cells.states[column]?.[row]) this.#drive(cells, row, column);
    }
    this.#changed = [];
  }

  #drive(cells: Cells, row: number, column: number): void {
    const stack = this.#stack;
    this.#push(cells, row, column);
    while (stack.length > 0) {
      this.#floor = stack.length - 1;
      try {
        this.#calculateTop();
      } catch (thrown) {
        if (thrown !== UNWIND) throw thrown;
      }
    }
  }

  #push(cells: Cells, row: number, column: number): void {
    cells.setState(row, column, CALCULATING);
    this.#stack.push({ world: this, cells, row, column, scope: undefined, isCircular: false });
  }

  #settle(cells: Cells, row: number, column: number): void {
    const stack = this.#stack;
    if (cells.states[column]?.[row] === STALE) {
      this.#push(cells, row, column);
      if (stack.length - this.#floor > MAX_DEPTH) throw UNWIND;
      this.#calculateTop();
      return;
    }
    const start = stack.findLastIndex((frame) => frame.cells === cells && frame.row === row && frame.column === column);
    for (const frame of stack.slice(start)) frame.isCircular = true;
    // What was remembered of a range with this cell in it holds a result that is about to change.
    cells.touch(row, column);
  }

  #calculateTop(): void {
    const depth = this.#stack.length;
    const frame = this.#stack[depth - 1] as Frame;
    const { cells, row, column } = frame;
    const stored = cells.sheet.rows[row]?.values[column];
    const formula = cells.sheet.rows[row]?.formulas?.[column] as Formula;
    let value: Value;
    let problem: string | undefined;
    try {
      value = this.#resultOf(formula, frame);
    } catch (thrown) {
      if (thrown instanceof NotCalculable) [value, problem] = [stored ?? thrown.fallback, thrown.why];
      else if (thrown instanceof CellError) value = thrown;
      // Only a name or LAMBDA that calls itself without end can overflow the stack.
      else if (thrown instanceof RangeError && this.#stack.length === depth) value = NUM;
      else throw thrown instanceof RangeError ? UNWIND : thrown;
    }
    if (frame.isCircular) {
      cells.touch(row, column);
      value = this.book.iterates ? (stored ?? CIRCULAR) : CIRCULAR;
      problem = "It depends on its own result.";
    }
    const problems = this.#problems[cells.index] as Map<number, string>;
    if (problem) problems.set(cellKey(row, column), problem);
    else if (problems.size > 0) problems.delete(cellKey(row, column));
    this.#draft.setResult(cells.sheet, row, column, value);
    cells.setState(row, column, FRESH);
    this.#stack.pop();
  }

  #resultOf(formula: Formula, frame: Frame): Value {
    const { cells, row, column } = frame;
    const evaluated = this.compiled(cells.index, formula).evaluate(frame);
    const result = evaluated instanceof Lambda ? CALC : evaluated;
    if (formula.kind === "plain") return toValue(result) ?? 0;
    const changed = (down: number, across: number): void => this.#noteChange(cells, down, across);
    const value = spill(this.#draft, cells.sheet, cellArea(row, column), result, formula.kind === "array", changed);
    if (value === SPILL) this.#blocked.push({ cells, row, column });
    return value;
  }

  /** Every cell that the last calculation could not settle, by sheet, row and column. */
  *problems(): Generator<[sheet: number, row: number, column: number, why: string]> {
    for (const [sheet, problems] of this.#problems.entries()) {
      for (const [key, why] of problems) yield [sheet, ...cellOfKey(key), why];
    }
  }
}
