import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { formatted } from "../../worker/sheets/styles.ts";
import { readXlsx } from "../../worker/sheets/xlsx/read.ts";
import { lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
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

const PYTHON = "/usr/bin/python3";
const lacksOpenpyxl = lacks(spawnSync(PYTHON, ["-c", "import openpyxl"]).status === 0, "python3-openpyxl");

/** Runs a script in a folder that holds these files, and gives what it printed and what a.xlsx then is. */
function python(script: string, files = {}) {
  const cwd = scratchFolder(files);
  const printed = execFileSync(PYTHON, ["-c", `import openpyxl\n${script}`], { cwd, encoding: "utf8" });
  return { printed: printed.trim().split("\n"), bytes: readFileSync(join(cwd, "a.xlsx")) };
}

function withParts(bytes: Uint8Array, change: (parts: Record<string, string>) => void) {
  const parts = Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, content]) => [name, strFromU8(content)]),
  );
  change(parts);
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])));
}

const RICH = `
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
book = openpyxl.Workbook(); sheet = book.active; sheet.title = "Data"
for row in [["Item", "Cost"], ["a", 1], ["b", 2], ["c", 3]]: sheet.append(row)
sheet.add_table(Table(displayName="Costs", ref="A1:B4"))
sheet["D1"] = "=SUM(Costs[Cost])*Rate"; sheet["D2"] = 2; sheet["B3"].font = Font(name="Georgia", size=15)
book.defined_names.append(DefinedName("Rate", attr_text="Data!$D$2"))
sheet.merge_cells("D4:E5"); sheet["B4"].comment = Comment("note", "me")
sheet.conditional_formatting.add("B2:B4", FormulaRule(formula=["B2>$D$2"], font=Font(bold=True)))
rule = DataValidation(type="list", formula1="$A$2:$A$4"); rule.add("F3"); sheet.add_data_validation(rule)
chart = BarChart(); chart.title = "Costs"; chart.add_data(Reference(sheet, 2, 2, 2, 4)); sheet.add_chart(chart, "G6")
book.save("a.xlsx")`;

describe.skipIf(lacksOpenpyxl)("a workbook that another program wrote", () => {
  test("has its formulas calculated, and a save leaves every other part as it was", () => {
    const bytes = withParts(python(RICH).bytes, (parts) => {
      parts["xl/vbaProject.bin"] = "a macro";
    });
    expect(values(open(bytes)).D1).toBe(12);
    const after = saved(edited(open(bytes), set("B2", 10)));
    expect(values(readXlsx(after).book).D1).toBe(30);
    const [was, now] = [unzipSync(bytes), unzipSync(after)];
    expect(Object.keys(now)).toEqual(Object.keys(was));
    expect(Object.keys(now).filter((name) => strFromU8(now[name]) !== strFromU8(was[name]))).toEqual([
      "xl/worksheets/sheet1.xml",
    ]);
  });

  test("has its table, name, merge, note, rules and chart follow rows, columns and a new name", () => {
    const book = edited(
      open(python(RICH).bytes),
      ...[
        { op: "insert", range: "3:3" },
        { op: "insert", range: "B:B" },
        { op: "rename-sheet", sheet: "Data", name: "My data" },
      ],
      ...[
        set("C1", "Price"),
        set("C6", 10),
        { op: "format", range: "C4", style: { bold: true, format: "0.0", fill: "#FFEE00" } },
      ],
      ...[
        { op: "width", range: "A:A", width: 30 },
        { op: "freeze", rows: 1, columns: 0 },
      ],
    );
    expect(cells(book).E1).toEqual({ value: 32, formula: "=SUM(Costs[Price])*Rate" });
    const { printed } = python(
      `book = openpyxl.load_workbook("a.xlsx"); sheet = book["My data"]; table = sheet.tables["Costs"]; cell = sheet["C4"]
print(table.ref, [column.name for column in table.tableColumns], book.defined_names["Rate"].attr_text)
print(sheet.merged_cells, sheet["C5"].comment.text, [(str(each.sqref), each.rules[0].formula) for each in sheet.conditional_formatting])
print([(str(each.sqref), each.formula1) for each in sheet.data_validations.dataValidation])
chart = sheet._charts[0]; print(chart.series[0].val.numRef.f, chart.anchor._from.row, chart.anchor._from.col)
print(cell.font.name, cell.font.b, cell.number_format, cell.fill.fgColor.rgb, sheet.column_dimensions["A"].width, sheet.freeze_panes)`,
      { "a.xlsx": saved(book) },
    );
    expect(printed).toEqual([
      "A1:C6 ['Item', 'Column1', 'Price'] 'My data'!$E$2",
      "E5:F6 note [('C2:C5', ['C2>$E$2'])]",
      "[('G4', '$A$2:$A$5')]",
      "'My data'!$C$2:$C$5 6 7",
      "Georgia True 0.0 FFFFEE00 30.0 A2",
    ]);
  });

  test("keeps its 1904 dates", () => {
    const script = `import datetime\nbook = openpyxl.Workbook(); book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
book.active.append([datetime.date(2024, 2, 29), "=YEAR(A1)&TEXT(A1,\\"-mm-dd\\")", "=DATE(2024,3,1)-A1"]); book.save("a.xlsx")`;
    const book = edited(open(python(script).bytes), set("D1", "2030-01-02"));
    expect(values(book)).toMatchObject({ A1: 43889, B1: "2024-02-29", C1: 1 });
    expect(formatted(43889, "yyyy-mm-dd", book.is1904)).toBe("2024-02-29");
    expect(
      python('print(openpyxl.load_workbook("a.xlsx").active["D1"].value)', { "a.xlsx": saved(book) }).printed,
    ).toEqual(["2030-01-02 00:00:00"]);
  });
});

test("any text survives saving", () => {
  const texts = ["<a & 'b'>", " padded ", "line\r\nbreak", "\u0001\u001f", "_x0041_", "😀", "]]>"];
  const book = bookOf([texts, texts.map((_, column) => `=${"ABCDEFG"[column]}1&""`)]);
  expect(Object.values(values(readXlsx(saved(book)).book))).toEqual([...texts, ...texts]);
});

test("XML with prefixes, other quotes and no cell names reads the same", () => {
  const bytes = withParts(saved(bookOf([[1]])), (parts) => {
    parts["xl/worksheets/sheet1.xml"] =
      `<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><x:sheetData>
      <x:row>\n <x:c t='inlineStr'><x:is><x:r><x:t>a</x:t></x:r><x:r><x:t>b</x:t></x:r></x:is></x:c> <x:c>\n<x:v>2</x:v>\n</x:c></x:row>
      <x:row ht="9" r="3"><x:c t="d" r="B3"><x:v>2024-02-29T12:00:00</x:v></x:c><x:c><x:f>B1*2</x:f><x:v/></x:c></x:row></x:sheetData></x:worksheet>`;
  });
  expect(values(open(saved(edited(open(bytes), set("C1", true)))))).toEqual({
    A1: "ab",
    B1: 2,
    C1: true,
    B3: 45351.5,
    C3: 4,
  });
});

test("a deleted sheet leaves no trace, and what read it is broken", () => {
  const first = saved(bookOf([["=Other!A1"]], { op: "add-sheet", name: "Other" }, set("Other!A1", 5)));
  const after = saved(edited(open(first), { op: "delete-sheet", sheet: "Other" }));
  expect(cells(open(after)).A1).toEqual({ value: "#REF!", formula: "=#REF!" });
  expect(
    Object.entries(unzipSync(after)).filter(([name, bytes]) => /sheet2|Other/.test(name + strFromU8(bytes))),
  ).toEqual([]);
});

describe("what cannot be opened is refused by name", () => {
  const whole = saved(bookOf([["text", 1]]));
  const compound = Buffer.from("d0cf11e0a1b11ae1", "hex");
  const inflated = Buffer.from(whole);
  inflated.writeUInt32LE(2 ** 31, inflated.lastIndexOf("xl/worksheets/sheet1.xml") - 22);
  test.each([
    [Buffer.concat([compound, Buffer.from("EncryptedPackage", "utf16le")]), /password/],
    [compound, /old \.xls/],
    [whole.subarray(0, -30), /damaged/],
    [whole.with(Buffer.from(whole).indexOf("xl/worksheets/sheet1.xml") + 60, 0), /damaged/],
    [zipSync({ "word/document.xml": strToU8("<a/>") }), /not an \.xlsx/],
    [Buffer.from("a,b\n"), /not a workbook/],
    [inflated, /over 400 MiB/],
  ])("%#", (bytes, message) => expect(() => open(bytes)).toThrow(message));
});

test.skipIf(lacks(soffice, "LibreOffice"))(
  "every edited workbook opens in LibreOffice with the new values",
  () => {
    const books = [
      ["new", open("")],
      ...Array.from(publicFiles("xlsx", ".xlsx"), ([name, bytes]) => [name, open(bytes)]),
    ].map(([name, book]) => {
      const sheet = `'${book.sheets[0].name}'`;
      const changes = [
        ...[
          { op: "insert", range: `${sheet}!1:1` },
          set(`${sheet}!A1`, 21),
          { op: "format", range: `${sheet}!A1`, style: { bold: true } },
        ],
        ...[{ op: "add-sheet", name: "Added" }, set("Added!A1", `=${sheet}!A1*2`), set("Added!B1", "é<")],
      ];
      return [`${name.replace(/\W/g, "-")}.xlsx`, edited(book, ...changes)] as const;
    });
    const files = Object.fromEntries(books.map(([name, book]) => [name, saved(book)]));
    const converted = throughLibreOffice(files);
    const chartsIn = (bytes: Uint8Array) =>
      Object.keys(unzipSync(bytes)).filter((name) => /(charts\/chart|pivotTables\/pivotTable)\d+\.xml$/.test(name))
        .length;
    for (const [name, book] of books) {
      const theirs = readXlsx(converted[name]).book;
      expect([name, values(theirs, theirs.sheets.length - 1), chartsIn(converted[name])]).toEqual([
        name,
        { A1: 42, B1: "é<" },
        chartsIn(files[name]),
      ]);
      // Every constant is where Bothy says that it is.
      const [ours, other] = [cells(book), values(theirs)];
      const numbers = Object.keys(ours).filter(
        (cell) => typeof ours[cell].value === "number" && !book.sheets[0].spills.size && !ours[cell].formula,
      );
      expect([name, numbers.filter((cell) => !isNear(ours[cell].value, other[cell]))]).toEqual([name, []]);
    }
  },
  300_000,
);
