import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { SPECIAL_FORMS } from "../../worker/sheets/formula/special-forms.ts";
import { FUNCTIONS } from "../../worker/sheets/functions/index.ts";
import { readXlsx } from "../../worker/sheets/xlsx/read.ts";
import { lacks } from "../support/programs.ts";
import {
  bookOf,
  cells,
  edited,
  isNear,
  open,
  publicFiles,
  saved,
  set,
  soffice,
  throughLibreOffice,
  values,
} from "./book.ts";

const DATA = [
  [1, 3.5, "apple", 10, "k", "n", "n", "=A1+1"],
  [2, 9, "pear", 14, "a", 4, ">2"],
  [4, 7.25, "fig", 13, "b", 2],
  [4, 20, "Pear", 30, "c", 9],
  [8, 11, "plum", 21, "d", 5],
  [9, 31, "pear", 47],
];
/** Spaces part them, except inside brackets and quotes. */
const ORDINARY = readFileSync(new URL("formulas.txt", import.meta.url), "utf8")
  .split(/(?<=\)|\S) (?=[A-Z][\w.]*\(|[-\d"]|A9|Nowhere)(?=(?:[^"\n]*"[^"\n]*")*[^"\n]*$)|\n/m)
  .filter(Boolean);

/** LibreOffice 7 lacks these, or gives them another meaning. Each result is worked out from Microsoft's description. */
const DESCRIBED: [string, string][] = [
  ['XLOOKUP("FIG",C1:C6,A1:B6)', "4,7.25"],
  ['XLOOKUP(5,A1:A6,C1:C6,"none")&XLOOKUP(5,A1:A6,C1:C6,,1)&XLOOKUP(4,A1:A6,C1:C6,,0,-1)', "noneplumPear"],
  ['XMATCH("p*r",C1:C6,2)&XMATCH(7,A1:A6,-1,2)', "24"],
  ["FILTER(A1:B6,A1:A6>4)", "8,11;9,31"],
  ["FILTER(A1:A6,A1:A6>40)", "#CALC!"],
  ["UNIQUE(C1:C6)", "apple;pear;fig;plum"],
  ["UNIQUE(A1:A6,,TRUE)", "1;2;8;9"],
  ["SORT(A1:B4,2,-1)", "4,20;2,9;4,7.25;1,3.5"],
  ["SORTBY(C1:C4,A1:A4,-1,B1:B4,-1)", "Pear;fig;pear;apple"],
  ["SEQUENCE(2,2,10,-1)", "10,9;8,7"],
  ["VSTACK(A1:B1,A2)", "1,3.5;2,#N/A"],
  ["HSTACK(TAKE(A1:A6,-2),DROP(B1:B3,1))", "8,9;9,7.25"],
  ["CHOOSECOLS(CHOOSEROWS(A1:C6,-1,1),3)", "pear;apple"],
  ["EXPAND(A1,2,2,0)", "1,0;0,0"],
  ["WRAPROWS(TOCOL(A5:B7,1),3,0)", "8,11,9;31,0,0"],
  ["WRAPCOLS(TOROW(A1:B2,0,TRUE),2)", "1,3.5;2,9"],
  ['TEXTSPLIT("a,b;c",",",";")', "a,b;c,#N/A"],
  ['TEXTBEFORE("a-b-c","-",-1)&TEXTAFTER("a-b-c","-",2)&TEXTAFTER("a","-",,,,"!")', "a-bc!"],
  ['ARRAYTOTEXT(B1:C2,1)&VALUETOTEXT("a",1)', '{3.5,"apple";9,"pear"}"a"'],
  ["LET(x,A1:A3,y,SUM(x),x/y*7)", "1;2;4"],
  ["LAMBDA(x,y,IF(ISOMITTED(y),x,x*y))(3,)", "3"],
  ["MAP(A1:A2,B1:B2,LAMBDA(x,y,x+y))", "4.5;11"],
  ["REDUCE(0,A1:A6,LAMBDA(s,x,s+x))", "28"],
  ["SCAN(1,A2:A4,LAMBDA(s,x,s*x))", "2;8;32"],
  ["BYROW(A1:B2,LAMBDA(x,MAX(x)))&BYCOL(A1:B2,LAMBDA(x,MIN(x)))", "3.51,3.53.5;91,93.5"],
  ["MAKEARRAY(2,2,LAMBDA(i,j,i*10+j))", "11,12;21,22"],
  ["PERCENTRANK.EXC({1,2,3,6,6,6,7,8,9},5.43)", "0.381"],
  ["ROUND(BINOM.DIST.RANGE(60,0.75,45,50),3)", "0.524"],
  ["SQRT(-1)", "#NUM!"],
  ["PERCENTOF(A1:A3,A1:A6)", "0.25"],
  [
    "ROUND(TBILLPRICE(39538,39600,0.09),2)&ROUND(TBILLYIELD(39538,39600,98.45),4)&ROUND(TBILLEQ(39538,39600,0.0914),4)",
    "98.450.09140.0942",
  ],
  ["AND(RAND()<1,RANDBETWEEN(3,3)=3,SUM(RANDARRAY(2,2,1,1,TRUE))=4,NOW()-TODAY()<1)", "true"],
  ['1/3&"|"&1E+20&"|"&0.00001&"|"&(0.1+0.2-0.3)', "0.333333333333333|1E+20|0.00001|5.55111512312578E-17"],
  ["0.5-0.4-0.1", "0"],
];

test("every function is checked against something", () => {
  const text = [...ORDINARY, ...DESCRIBED.map(([formula]) => formula)].join(" ");
  const named = new Set(text.match(/[A-Z][\w.]*(?=\()/g));
  // A file's spellings of two operators are tested with the arrays that they work on.
  expect(Object.keys({ ...FUNCTIONS, ...SPECIAL_FORMS }).filter((name) => !named.has(name))).toEqual([
    "ANCHORARRAY",
    "SINGLE",
  ]);
});

test.each(DESCRIBED)("%s", (formula, expected) => {
  const book = bookOf(DATA, set("J10", `=${formula}`));
  const shown = (each: typeof book) =>
    each.sheets[0].rows.slice(9).map((row) =>
      row.values
        .slice(9)
        .map((value) => value?.text ?? value)
        .join(","),
    );
  expect(shown(book).join(";")).toBe(expected);
  const reopened = open(saved(book), "a.xlsx", { recalculates: true });
  expect(shown(reopened).join(";")).toBe(expected);
  expect(cells(reopened).J10.formula).toBe(`=${formula}`);
});

test.skipIf(lacks(soffice, "LibreOffice"))(
  "results are those of LibreOffice",
  () => {
    const book = bookOf(DATA, ...ORDINARY.map((formula, row) => set(`J${row + 1}`, `=${formula}`)));
    const theirs = cells(readXlsx(throughLibreOffice({ "a.xlsx": saved(book) })["a.xlsx"]).book);
    const differing = Object.entries(cells(book)).flatMap(([name, { value, formula, notCalculated }]) => {
      const other = theirs[name]?.value;
      return !notCalculated && isNear(value, typeof value === "boolean" ? Boolean(other) : other)
        ? []
        : `${formula}: ${value}, not ${other}`;
    });
    expect(differing).toEqual([]);
  },
  120_000,
);

const workbooks = publicFiles("xlsx", ".xlsx");

describe.skipIf(workbooks.size === 0)("the public workbooks", () => {
  /** Those that show today's date, and the serial number of the day when they were saved. */
  const SAVED_ON = { gantt_project_tracker: 46226, weekly_timesheet: 46226, invoice: 46233 };
  /** docs/formulas.md gives the cause of each. */
  const KNOWN = [
    "errors A7",
    "HVLOOKUP N13",
    "FormulaEvalTestData_Copy M936",
    "FormulaEvalTestData_Copy J1328",
    ...[93, 97, 101, 104].map((row) => `NumberFormatTests A${row}`),
  ];

  test.each([...workbooks])("%s gives the results that Excel stored", (path, bytes) => {
    const name = path.replace(/.*[\\/]|\.xlsx/g, "");
    vi.setSystemTime(new Date(1899, 11, 30 + (SAVED_ON[name] ?? 46226), 12));
    const [stored, calculated] = [readXlsx(bytes).book, open(bytes, path, { recalculates: true })];
    vi.useRealTimers();
    const differing = calculated.sheets.flatMap((_, sheet) => {
      const [before, after] = [values(stored, sheet), values(calculated, sheet)];
      for (const [cell, { formula }] of Object.entries(cells(stored, sheet)))
        if (formula === "=NOW()") after[cell] = before[cell];
      return Object.keys({ ...before, ...after }).filter(
        (cell) => !isNear(before[cell], after[cell]) && !KNOWN.includes(`${name} ${cell}`),
      );
    });
    expect(differing).toEqual([]);
  });
});

test("what cannot be calculated keeps its stored result, and says so", () => {
  const first = bookOf([[2, "=A1*3", "=B1+1"]]);
  const row = first.sheets[0].rows[0];
  const foreign = edited(first, set("B1", "=CUBEVALUE(A1)"));
  expect(cells(foreign).B1).toMatchObject({
    value: "#NAME?",
    notCalculated: "The function CUBEVALUE is not supported.",
  });
  row.formulas[1] = foreign.sheets[0].rows[0].formulas[1];
  expect(cells(open(saved(first), "a.xlsx", { recalculates: true }))).toMatchObject({
    B1: { value: 6, notCalculated: /CUBEVALUE/ },
    C1: { value: 7 },
  });
});

test("a date in text whose day and month could be either is not guessed", () => {
  expect(cells(bookOf([['=DATEVALUE("3/4/2024")', '=DATEVALUE("4/4/2024")']]))).toMatchObject({
    A1: { value: "#VALUE!", notCalculated: expect.stringContaining("day first or month first") },
    B1: { value: 45386 },
  });
});
