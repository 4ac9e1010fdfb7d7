import { describe, expect, test } from "vitest";
import { cellName } from "../../worker/sheets/address.ts";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import type { SheetEdit } from "../../worker/sheets/edit/edits.ts";
import { sheetFormat } from "../../worker/sheets/format.ts";
import { firstLayout } from "../../worker/sheets/merge/layout.ts";
import { type Random, seeded } from "../support/random.ts";
import { bookOf, cells, edited, open, saved, set, values } from "./book.ts";

test("a chain of 50,000 formulas calculates in either direction", () => {
  const down = bookOf(
    [[1, "=B2+1"], ["=A1+1"]],
    { op: "fill", range: "A2:A50000" },
    { op: "fill", range: "B1:B50000" },
  );
  expect(values(edited(down, set("A1", 2), set("B50001", 7)))).toMatchObject({ A50000: 50_001, B1: 50_007 });
});

test("a cycle is reported, survives saving, and ends when it is broken", () => {
  const book = open(saved(bookOf([["=B1+1", "=IFERROR(A1,0)", "=A1*2", 5]])));
  expect(values(book)).toEqual({ A1: "#CIRCULAR!", B1: "#CIRCULAR!", C1: "#CIRCULAR!", D1: 5 });
  expect(cells(book).A1.notCalculated).toMatch(/its own result/);
  expect(values(edited(book, set("B1", "=D1")))).toEqual({ A1: 6, B1: 5, C1: 12, D1: 5 });
});

test("an array spills, shrinks, is blocked and spills again", () => {
  let book = bookOf([[3, "=SEQUENCE(A1)", "=SUM(B1#)", "=B3*2", "=@B1:B3"]]);
  expect(values(book)).toMatchObject({ B3: 3, C1: 6, D1: 6, E1: 1 });
  book = edited(book, set("A1", 2));
  expect(values(book)).toEqual({ A1: 2, B1: 1, B2: 2, C1: 3, D1: 0, E1: 1 });
  book = open(saved(edited(book, set("B2", "mine"))));
  expect(values(book)).toMatchObject({ B1: "#SPILL!", B2: "mine", C1: "#SPILL!" });
  expect(cells(edited(book, set("B2", null)))).toMatchObject({
    B2: { value: 2 },
    C1: { value: 3, formula: "=SUM(B1#)" },
  });
});

test("what many rows ask of one range is worked out once, and again when the range changes", () => {
  const formulas = (n) => [
    `=A${n}/STDEV(A:A)`,
    "=CORREL(A$1:A$60,B$1:B$60)",
    `=COUNTIF(A:A,">"&A${n})`,
    `=COUNTIF(A:A,"<="&A${n})`,
  ];
  const rowsOf = (numbers) => numbers.map((number, at) => [number, at, ...formulas(at + 1)]);
  const numbers = Array.from({ length: 60 }, (_, at) => (at * 7) % 23);
  const book = edited(bookOf([...rowsOf(numbers), ["text"]]), set("A9", 99), set("B2", 500));
  numbers[8] = 99;

  const mean = numbers.reduce((a, b) => a + b) / 60;
  const deviation = Math.sqrt(numbers.reduce((sum, each) => sum + (each - mean) ** 2, 0) / 59);
  const found = values(book);
  for (const [at, number] of numbers.entries()) {
    const greater = numbers.filter((other) => other > number).length;
    expect(found[`C${at + 1}`]).toBeCloseTo(number / deviation);
    expect([found[`E${at + 1}`], found[`F${at + 1}`]]).toEqual([greater, 60 - greater]);
  }
  expect(found.D60).toBe(values(bookOf(rowsOf(numbers).with(1, [numbers[1], 500]))).D60);
});

test("a function that reads past the end of a short range sees changes there", () => {
  const rows = Array.from({ length: 60 }, (_, at) => [0, at + 1, 1, 1]);
  const formulas = ["=SUMIF(A$1:B$60,50,C$1)", "=AVERAGEIF(A:B,50,C$1:C$2)", "=LOOKUP(F9+50,B$1:B$60,D$1:D$2)"];
  formulas.push("=LOOKUP(50,SEQUENCE(60),D$1:D$2)", "=LOOKUP(3,{1;2;3},D48:D49)");
  const book = edited(bookOf(rows), ...formulas.map((formula, at) => set(`F${at + 1}`, formula)));
  expect(values(edited(book, set("D50", 7)))).toMatchObject({ F1: 7, F2: 7, F3: 7, F4: 7, F5: 7 });
});

test("an edit leaves the workbook before it as it was", () => {
  const before = bookOf([[1, "=A1+1"]]);
  const [left, right] = [edited(before, set("A1", 10)), edited(before, set("A1", 20))];
  expect([before, left, right].map((book) => values(book).B1)).toEqual([2, 11, 21]);
});

test.each([
  ["insert", "2:3", "=SUM(A1:A5)+A4+SUM($B:$B)"],
  ["insert", "A:A", "=SUM(B1:B3)+B2+SUM($C:$C)"],
  ["delete", "1:1", "=SUM(A1:A2)+A1+SUM($B:$B)"],
  ["delete", "2:3", "=SUM(A1:A1)+#REF!+SUM($B:$B)"],
  ["delete", "B:B", "=SUM(A1:A3)+A2+SUM(#REF!)"],
] as const)("%s %s moves references as Excel does", (op, range, formula) => {
  const book = bookOf([[1], [2], [3]], set("D9", "=SUM(A1:A3)+A2+SUM($B:$B)"), { op, range });
  expect(Object.values(cells(book)).at(-1).formula).toBe(formula);
});

test("sorting part of a sheet leaves what is beside it, and a running total still runs", () => {
  const rows = [
    [3, "=SUM($A$1:A1)", null, "x"],
    [1, "=SUM($A$1:A2)"],
    [2, "=SUM($A$1:A3)"],
  ];
  const sort = { op: "sort", range: "A1:B3", by: [{ column: "A" }] } as const;
  expect(values(bookOf(rows, sort))).toEqual({ A1: 1, B1: 1, D1: "x", A2: 2, B2: 3, A3: 3, B3: 6 });
  expect(values(bookOf(rows, set("D1", null), sort))).toEqual({ A1: 1, B1: 1, A2: 2, B2: 3, A3: 3, B3: 6 });
});

test("what reads a moved cell follows it to another sheet", () => {
  const book = bookOf(
    [[1, "=A1+C1", 5, "=B1*2"]],
    { op: "add-sheet", name: "B b" },
    { op: "move", range: "A1:B1", to: "'B b'!C3" },
  );
  expect([cells(book).D1, cells(book, 1).D3]).toEqual([
    { value: 12, formula: "='B b'!D3*2" },
    { value: 6, formula: "=C3+Sheet1!C1" },
  ]);
});

test("filling goes on with a series", () => {
  const book = bookOf(
    [
      [1, "2027-01-31", "Q09", "same"],
      [3, "2027-03-31", "Q10", "same"],
    ],
    { op: "fill", range: "A1:D3", from: "A1:D2", series: true },
  );
  expect(values(book)).toMatchObject({ A3: 5, B3: 46538, C3: "Q11", D3: "same" });
});

const [HEIGHT, WIDTH] = [70, 6];

/** Formulas read only columns to their left, so there is never a cycle. */
function randomEdit(random: Random): SheetEdit {
  const [row, column] = [random.below(HEIGHT), random.below(WIDTH)];
  const cell = () =>
    cellName(random.below(HEIGHT), random.below(column || 1)).replace(/\d/, (digit) =>
      random.chance(0.3) ? `$${digit}` : digit,
    );
  const letter = "ABCDEF"[random.below(column || 1)];
  const formulas = [
    `${cell()}+${cell()}`,
    `SUM(${cell()}:${cell()})`,
    `SUM(${letter}$1:${letter}${row + 1})`,
    `COUNTIF(${letter}:${letter},${cell()})`,
    `IFERROR(MATCH(${cell()},${letter}:${letter},0),0)`,
    `${letter}1:${letter}3*2`,
  ];
  const range = `${cellName(row, column)}:${cellName(Math.min(HEIGHT, row + random.below(60)), column)}`;
  const kind = random.below(20);
  if (kind < 7 || column === 0)
    return set(cellName(row, column), random.pick([null, random.below(5), random.below(5), "x"]));
  if (kind < 14) return set(cellName(row, column), `=${random.pick(formulas)}`);
  if (kind < 17) return { op: "fill", range };
  if (kind < 18) return { op: "sort", range: `${row + 1}:${row + 9}`, by: [{ column: "A" }] };
  return { op: random.pick(["insert", "delete"] as const), range: `${row + 1}:${row + 1 + random.below(2)}` };
}

describe.each(Array.from({ length: Number(process.env.SHEET_SEEDS ?? 20) }, (_, seed) => seed))("seed %i", (seed) => {
  const start = (random: Random, withArrays: boolean) => {
    const edits = (count: number) =>
      Array.from({ length: count }, () => randomEdit(random)).filter(
        (edit) => withArrays || !/\*2/.test(`${edit.value}`),
      );
    const document = bookOf(
      Array.from({ length: HEIGHT }, (_, row) => [row % 7, row]),
      ...edits(30),
    );
    return { edits, base: { document, identities: firstLayout(document) } };
  };

  test("results after each edit are those of calculating the saved file afresh", () => {
    const random = seeded(seed);
    const { edits, base } = start(random, seed % 2 === 0);
    let version = base;
    for (const edit of edits(25)) {
      version = applyEdits(version, [edit]);
      const now = cells(version.document);
      expect(cells(open(saved(version.document)))).toEqual(now);
      // Two arrays that want one cell are settled by which came first.
      if (Object.values(now).every(({ value }) => value !== "#SPILL!")) {
        expect(cells(open(saved(version.document), "a.xlsx", { recalculates: true }))).toEqual(now);
      }
    }
  });

  test("a merge has each side's changes, and merging the inverse takes one side's out again", () => {
    const random = seeded(seed);
    const { edits, base } = start(random, false);
    const [ours, theirs] = [applyEdits(base, edits(3)), applyEdits(base, edits(3))];
    expect(cells(sheetFormat.merge(base, ours, base).version.document)).toEqual(cells(ours.document));
    const { version, clashes } = sheetFormat.merge(base, ours, theirs);
    expect(cells(open(saved(version.document), "a.xlsx", { recalculates: true }))).toEqual(cells(version.document));
    for (const side of clashes.length > 0 ? [] : [ours, theirs]) {
      for (const { part, after } of sheetFormat.changes(base, side)) {
        if (part.includes("!") && typeof after === "number")
          expect(sheetFormat.partIn(version, part)?.value).toBe(after);
      }
    }
    expect(cells(sheetFormat.merge(ours, base, ours).version.document)).toEqual(cells(base.document));
  });
});
