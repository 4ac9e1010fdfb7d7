// Opens an .xlsx or .xlsm file.

import { BothyError } from "../../errors.ts";
import { readZip } from "../../zip/zip.ts";
import { type Area, cellArea, parseArea } from "../address.ts";
import { Formula } from "../formula/formula.ts";
import { Styles } from "../styles.ts";
import {
  type ColumnLook,
  type DefinedName,
  type Drawing,
  newSheet,
  type Sheet,
  type Table,
  type Workbook,
} from "../workbook.ts";
import { XlsxFile } from "./file.ts";
import { blankPackage, Package } from "./package.ts";
import { CellReader, type Reading, type SharedStrings } from "./read-cells.ts";
import type { Surroundings } from "./source.ts";
import { BLANK_STYLES, readStyles } from "./styles.ts";
import { attribute, decoded, element, elements, isOn, numberAttribute, textOf, withAttributes } from "./xml.ts";

const COMPOUND_FILE = 0xd0cf11e0;

function readStrings(xml: string | undefined): SharedStrings {
  const texts: string[] = [];
  const rich = new Set<number>();
  for (const { inner } of elements(xml, "si")) {
    if (inner.includes("<r")) rich.add(texts.length);
    texts.push(textOf(inner));
  }
  return { texts, rich };
}

function areasOf(xml: string | undefined, name: string): Area[] {
  return [...elements(xml, name)].flatMap(({ attributes }) => parseArea(attribute(attributes, "ref") ?? "") ?? []);
}

function columnsOf(head: string): ColumnLook[] {
  return Array.from(elements(element(head, "cols")?.inner, "col"), ({ attributes }) => ({
    first: (numberAttribute(attributes, "min") ?? 1) - 1,
    last: (numberAttribute(attributes, "max") ?? 1) - 1,
    width: numberAttribute(attributes, "width"),
    style: numberAttribute(attributes, "style"),
    isHidden: isOn(attributes, "hidden"),
    details: withAttributes(attributes, { min: undefined, max: undefined }),
  }));
}

function tableOf(xml: string | undefined, part: string): Table[] {
  const attributes = element(xml, "table")?.attributes;
  const area = parseArea(attribute(attributes, "ref") ?? "");
  if (!area) return [];
  const name = attribute(attributes, "displayName") ?? attribute(attributes, "name") ?? "";
  const [headerRows = 1, totalsRows = 0] = ["headerRowCount", "totalsRowCount"].map((each) =>
    numberAttribute(attributes, each),
  );
  const columns = Array.from(elements(xml, "tableColumn"), (column) => attribute(column.attributes, "name") ?? "");
  return [{ name, area, headerRows, totalsRows, columns, part }];
}

function drawingsOf(parts: Package, part: string): Drawing[] {
  const charts = parts.related(part, "chart");
  return Array.from(elements(parts.text(part), "twoCellAnchor|oneCellAnchor|absoluteAnchor"), ({ inner }) => {
    const place = (end: string, axis: string): number | undefined => {
      const found = element(element(inner, end)?.inner, axis);
      return found && Number(found.inner);
    };
    const top = place("from", "row") ?? 0;
    const left = place("from", "col") ?? 0;
    const area = {
      ...cellArea(top, left),
      bottom: place("to", "row") ?? top + 12,
      right: place("to", "col") ?? left + 6,
    };
    const chart = element(inner, "chart");
    const chartXml = parts.text(charts.find(({ id }) => id === attribute(chart?.attributes, "\\w+:id"))?.part);
    const heading = element(chartXml?.split(/<(?:\w+:)?plotArea/)[0], "title")?.inner;
    const title = Array.from(elements(heading, "t|v"), (text) => decoded(text.inner)).join("");
    const kind = chart ? "chart" : element(inner, "pic") ? "picture" : "shape";
    return { kind, area, title: title || (attribute(element(inner, "cNvPr")?.attributes, "name") ?? "") };
  });
}

/** Gives the text around the cells. A sheet that is only a chart has none. */
function readSheet(
  parts: Package,
  part: string,
  sheet: Sheet,
  reading: Reading,
): Omit<Surroundings, "read"> | undefined {
  const xml = parts.text(part);
  if (xml === undefined) throw new RangeError(`The sheet ${sheet.name} is missing.`);
  sheet.drawings = parts.related(part, "drawing").flatMap((drawing) => drawingsOf(parts, drawing.part));
  const opening = /<sheetData\s*(\/?)>/.exec(xml);
  if (!opening) return undefined;
  const start = opening.index + opening[0].length;
  const end = opening[1] ? start : xml.lastIndexOf("</sheetData>");
  if (end < start) throw new RangeError(`The sheet ${sheet.name} is cut short.`);
  const head = xml.slice(0, opening.index);
  const tail = xml.slice(opening[1] ? end : end + "</sheetData>".length);
  new CellReader(sheet, reading).read(xml.slice(start, end));
  const pane = element(head, "pane")?.attributes;
  if (attribute(pane, "state")?.startsWith("frozen")) {
    sheet.frozen = { rows: numberAttribute(pane, "ySplit") ?? 0, columns: numberAttribute(pane, "xSplit") ?? 0 };
  }
  sheet.columns = columnsOf(head);
  sheet.merges = areasOf(tail, "mergeCell");
  const tables = parts.related(part, "table").map((table) => [parts.text(table.part), table.part] as const);
  sheet.tables = tables.flatMap((table) => tableOf(...table));
  const filtering = [tail, ...tables.map(([text]) => text)].filter((text) => text?.includes("<filterColumn"));
  sheet.filters = filtering.flatMap((text) => areasOf(text, "autoFilter"));
  return { head, tail };
}

function readPackage(parts: Package): { book: Workbook; isStale: boolean } {
  const main = parts.related("", "officeDocument")[0]?.part ?? "";
  const xml = main.endsWith(".bin") ? undefined : parts.text(main);
  if (!element(xml, "sheets")) throw new BothyError("bad-workbook", "It is a zip file, but not an .xlsx workbook.");
  const related = parts.related(main);
  const textOfKind = (kind: string): string | undefined => parts.text(related.find((each) => each.kind === kind)?.part);
  const is1904 = isOn(element(xml, "workbookPr")?.attributes, "date1904");
  const reading = { strings: readStrings(textOfKind("sharedStrings")), is1904, cells: 0 };
  const surroundings = new Map<string, Surroundings>();
  const sheets = Array.from(elements(element(xml, "sheets")?.inner, "sheet"), ({ attributes }) => {
    const sheet = newSheet(attribute(attributes, "name") ?? "");
    sheet.isHidden = (attribute(attributes, "state") ?? "visible") !== "visible";
    sheet.part = related.find(({ id }) => id === attribute(attributes, "\\w+:id"))?.part ?? "";
    const around = sheet.part === "" ? undefined : readSheet(parts, sheet.part, sheet, reading);
    if (around) surroundings.set(sheet.part, { ...around, read: sheet });
    return sheet;
  });
  const names = Array.from(
    elements(element(xml, "definedNames")?.inner, "definedName"),
    ({ attributes, inner }): DefinedName => ({
      name: attribute(attributes, "name") ?? "",
      sheet: numberAttribute(attributes, "localSheetId"),
      formula: Formula.parse(decoded(inner), 0, 0),
      details: attributes,
    }),
  );
  const styles = new Styles(readStyles(textOfKind("styles") ?? BLANK_STYLES, textOfKind("theme")));
  const calculation = element(xml, "calcPr")?.attributes;
  const file = new XlsxFile({ parts, main, names, strings: reading.strings, surroundings });
  const book = { sheets, names, styles, is1904, iterates: isOn(calculation, "iterate"), file, notices: [] };
  return { book, isStale: isOn(calculation, "fullCalcOnLoad") };
}

/** `isStale` when the file says that its stored results are not to be trusted. */
export function readXlsx(bytes: Uint8Array): { book: Workbook; isStale: boolean } {
  if (bytes.length > 4 && new DataView(bytes.buffer, bytes.byteOffset).getUint32(0) === COMPOUND_FILE) {
    const isEncrypted = new TextDecoder("utf-16le").decode(bytes).includes("EncryptedPackage");
    throw new BothyError(
      "bad-workbook",
      isEncrypted ? "It is protected by a password." : "It is in the old .xls format.",
    );
  }
  try {
    return readPackage(new Package(readZip(bytes)));
  } catch (cause) {
    if (cause instanceof BothyError) throw cause;
    throw new BothyError("bad-workbook", "It is damaged, or is not a workbook.", { cause });
  }
}

export function blankXlsx(sheetName: string): Workbook {
  return { ...readPackage(blankPackage()).book, sheets: [newSheet(sheetName)] };
}
