import { describe, expect, test } from "vitest";
import { exported } from "../../worker/sheets/export.ts";
import { shownText } from "../../worker/sheets/find.ts";
import { bookOf, cells, edited, open, publicFiles, saved, set, values } from "./book.ts";

const csv = (content: string | Uint8Array, options = {}) => open(content, "a.csv", options);
const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([...publicFiles("csv", ".csv")])(
  "%s has the fields that it is published with, and saves unchanged",
  (name, bytes) => {
    const book = csv(bytes);
    const [sheet] = book.sheets;
    const [header, ...rows] = sheet.rows.map((_, row) =>
      Array.from({ length: sheet.width }, (_, column) => shownText(book, sheet, row, column)),
    );
    const records = rows.map((row) => Object.fromEntries(header.map((key, column) => [key, row[column]])));
    expect(records).toEqual(JSON.parse(publicFiles("csv", ".json").get(name.replace(".csv", ".json")).toString()));
    expect(Buffer.from(saved(book))).toEqual(bytes);
  },
);

describe("a file as people save it", () => {
  const CLEAN = { A1: "name", B1: "cost", C1: "day", A2: "Zoë, Jr", B2: 1234.5, C2: 45351, A3: "b", B3: -2, C3: 45352 };
  const FORMS: Record<string, string | Uint8Array> = {
    clean: 'name,cost,day\n"Zoë, Jr",1234.5,2024-02-29\nb,-2,2024-03-01\n',
    "mixed line ends": 'name,cost,day\r\n"Zoë, Jr",1234.5,2024-02-29\rb,-2,2024-03-01',
    "a mark before a quoted field":
      '\ufeff"name","cost","day"\r\n"Zoë, Jr","1234.5","2024-02-29"\r\n"b","-2","2024-03-01"\r\n',
    "semicolons and decimal commas": "name;cost;day\nZoë, Jr;1.234,50;29.02.2024\nb;-2;01.03.2024\n",
    "a line that names the separator": "sep=|\nname|cost|day\nZoë, Jr|1 234,5|29/02/2024\nb|-2|01/03/2024\n",
    "tabs in UTF-16": utf16("name\tcost\tday\r\nZoë, Jr\t$1,234.50\t2/29/2024\r\nb\t($2.00)\t3/1/2024\r\n"),
    "months by name": 'name,cost,day\n"Zoë, Jr", 1234.5 ,29-Feb-24\nb,-2,"March 1, 2024"\n',
  };

  test.each(Object.entries(FORMS))("%s reads like a clean one, and saves byte for byte", (_, content) => {
    const book = csv(content);
    expect([values(book), book.notices]).toEqual([CLEAN, []]);
    expect(Buffer.from(saved(book))).toEqual(Buffer.from(content));
  });

  test.each([
    ["mixed line ends", 'name,cost,day\r\n"Zoë, Jr",1234.5,2024-02-29\rb,0.25,2024-03-05\r\n"x;""y"", z",,'],
    [
      "a mark before a quoted field",
      '\ufeff"name","cost","day"\r\n"Zoë, Jr","1234.5","2024-02-29"\r\n"b","0.25","2024-03-05"\r\n"x;""y"", z","",""\r\n',
    ],
    [
      "semicolons and decimal commas",
      'name;cost;day\nZoë, Jr;1.234,50;29.02.2024\nb;0,25;05.03.2024\n"x;""y"", z";;\n',
    ],
    [
      "tabs in UTF-16",
      utf16('name\tcost\tday\r\nZoë, Jr\t$1,234.50\t2/29/2024\r\nb\t0.25\t3/5/2024\r\n"x;""y"", z"\t\t\r\n'),
    ],
  ])("an edit keeps %s", (name, expected) => {
    const book = edited(csv(FORMS[name]), set("B3", "0.25"), set("C3", "2024-03-05"), set("A4", 'x;"y", z'));
    expect(Buffer.from(saved(book)).toString("latin1")).toBe(Buffer.from(expected).toString("latin1"));
  });

  test("a title and empty rows do not hide the separator", () => {
    expect(values(csv("Costs, by month\n\nname;cost\n\na;1,5\nb;2\n;\n"))).toEqual({
      A1: "Costs, by month",
      A3: "name",
      B3: "cost",
      A5: "a",
      B5: 1.5,
      A6: "b",
      B6: 2,
    });
    expect(values(csv("cost\n1,5\n20,25\n"))).toEqual({ A1: "cost", A2: 1.5, A3: 20.25 });
  });

  test("what only looks like a number stays text", () => {
    const texts = [
      "0010",
      "007",
      "12345678901234567",
      "+4412345",
      "12E3",
      "1.2.3",
      "192.168.1.10",
      "555-1234",
      "3-4",
      "42",
    ];
    expect(Object.values(values(csv(`0010,"007",${texts.slice(2, -1).join(",")},"42",42\n`)))).toEqual([...texts, 42]);
  });

  test.each([
    ["day\n03/04/2024\n", "--dates", { dates: "dmy" }, 45385],
    ['a,b\n"1,234",1\n', "--decimal", { decimal: "," }, 1.234],
    ["a;b\n1.234;1\n", "--decimal", { decimal: "," }, 1234],
  ])("%j is not guessed, and names %s", (content, option, options, value) => {
    expect(values(csv(content)).A2).toBeTypeOf("string");
    expect(csv(content).notices).toEqual([expect.stringContaining(option)]);
    expect([values(csv(content, options)).A2, csv(content, options).notices]).toEqual([value, []]);
  });

  test("another encoding is named, and then kept", () => {
    const bytes = Uint8Array.of(0x80, 0x35, 0x2c, 0xe9, 0x0a);
    expect(() => csv(bytes)).toThrow(expect.objectContaining({ hint: expect.stringContaining("--encoding") }));
    const book = csv(bytes, { encoding: "windows-1252" });
    expect(values(book)).toEqual({ A1: 5, B1: "é" });
    expect([...saved(edited(book, set("B1", "œ")))]).toEqual([0x80, 0x35, 0x2c, 0x9c, 0x0a]);
  });

  test("a quotation mark that never closes is refused, with its line", () => {
    expect(() => csv('a,b\n1,2\n3,"x\n4,5\n')).toThrow(/line 3/);
  });
});

test("a new column fills out the other lines", () => {
  expect(textOf(saved(edited(csv("a,b\n1,2\n3,4\n"), set("C1", "c"), set("C2", "=A2+B2"))))).toBe(
    "a,b,c\n1,2,=A2+B2\n3,4,\n",
  );
});

test("text cannot become a formula, whether it is written or exported", () => {
  const texts = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1"];
  const book = bookOf([[...texts.map((text) => `'${text}`), '="="&"2"', -2]]);
  const bytes = exported(book, 0, "a.csv");
  expect(textOf(bytes)).toBe(`${texts.map((text) => `'${text}`).join(",")},'=2,-2\n`);
  expect(Object.values(cells(csv(bytes, { separator: "," })))).toEqual(
    [...texts, "=2", -2].map((value) => ({ value })),
  );
  expect(textOf(saved(edited(csv("a\n"), set("A1", "'=A2"))))).toBe("'=A2\n");
});
