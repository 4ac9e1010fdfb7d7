// Saves a workbook into the file that it came from, rewriting only the parts that it has changed.

import { BothyError } from "../../errors.ts";
import { writeZip } from "../../zip/zip.ts";
import { areaName } from "../address.ts";
import type { Sheet, Table, Workbook } from "../workbook.ts";
import { MAIN_NAMESPACE, Package, PROLOGUE, RELATIONSHIPS } from "./package.ts";
import type { Source } from "./source.ts";
import { BLANK_STYLES, withAddedStyles } from "./styles.ts";
import { sheetEntry, type Writing } from "./write-sheet.ts";
import {
  attribute,
  element,
  elements,
  encoded,
  numberAttribute,
  replaced,
  replacedAttributes,
  withAttributes,
  written,
} from "./xml.ts";

const NEW_SHEET = {
  head: `${PROLOGUE}<worksheet xmlns="${MAIN_NAMESPACE}"><dimension ref="A1"/>`,
  tail: "</worksheet>",
};
const DYNAMIC_ARRAYS = "XLDAPR";
const METADATA = `${PROLOGUE}<metadata xmlns="${MAIN_NAMESPACE}" ${[
  'xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray"><metadataTypes count="1">',
  `<metadataType name="${DYNAMIC_ARRAYS}" minSupportedVersion="120000" copy="1" pasteAll="1" pasteValues="1" merge="1" `,
  'splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1" coerce="1" cellMeta="1"/></metadataTypes>',
  `<futureMetadata name="${DYNAMIC_ARRAYS}" count="1"><bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}">`,
  '<xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/></ext></extLst></bk></futureMetadata>',
  '<cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata></metadata>',
].join("")}`;

function unusedName(parts: Package, folder: string, stem: string): string {
  let number = 1;
  while (parts.entries.has(`${folder}${stem}${number}.xml`)) number++;
  return `${folder}${stem}${number}.xml`;
}

function tableXml(xml: string, { area, columns, totalsRows }: Table): string {
  let index = 0;
  const named = replaced(xml, "tableColumn", ({ name, attributes, inner }) => {
    const wanted = columns[index++];
    return attribute(attributes, "name") === wanted
      ? undefined
      : written(name, withAttributes(attributes, { name: wanted }), inner);
  });
  if (attribute(element(xml, "table")?.attributes, "ref") === areaName(area)) return named;
  const filtered = replacedAttributes(named, "autoFilter", {
    ref: areaName({ ...area, bottom: area.bottom - totalsRows }),
  });
  return replacedAttributes(filtered, "table", { ref: areaName(area) });
}

class Writer {
  readonly #source: Source;
  readonly #book: Workbook;
  readonly #parts: Package;
  readonly #folder: string;

  constructor(source: Source, book: Workbook) {
    this.#source = source;
    this.#book = book;
    this.#parts = new Package(source.parts.entries);
    this.#folder = source.main.slice(0, source.main.lastIndexOf("/") + 1);
  }

  write(): Uint8Array {
    const parts = this.#parts;
    const { main, strings } = this.#source;
    const { sheets, styles } = this.#book;
    const writing = { strings, dynamicMark: this.#dynamicMark() };
    const ids = sheets.map((sheet) => this.#writeSheet(sheet, writing));
    parts.change(main, (xml) => this.#withNames(this.#withSheets(xml, ids)));
    // It lists every formula's cell.
    // Excel calls the file damaged if it is out of date, and makes it again if it is gone.
    for (const { id } of parts.related(main, "calcChain")) parts.unrelate(main, id);
    const stylesPart = this.#partOf("styles", "styles", BLANK_STYLES);
    if (styles.origins.size > 0) parts.change(stylesPart, (xml) => withAddedStyles(xml, styles));
    return writeZip(parts.entries);
  }

  /** The workbook's part of this kind, which is made if there is none. */
  #partOf(kind: string, stem: string, blank: string): string {
    const known = this.#parts.related(this.#source.main, kind)[0]?.part;
    const part = known ?? `${this.#folder}${stem}.xml`;
    if (!known) this.#parts.relate(this.#source.main, part, kind, kind);
    if (!this.#parts.entries.has(part)) this.#parts.set(part, blank);
    return part;
  }

  #dynamicMark(): string {
    const isDynamic = (sheet: Sheet): boolean =>
      [...sheet.spills.values()].some(({ top, left }) => sheet.rows[top]?.formulas?.[left]?.kind === "dynamic");
    if (!this.#book.sheets.some(isDynamic)) return "";
    return this.#parts.text(this.#partOf("sheetMetadata", "metadata", METADATA))?.includes(DYNAMIC_ARRAYS)
      ? ' cm="1"'
      : "";
  }

  /** Gives the id of the relationship to it. */
  #writeSheet(sheet: Sheet, writing: Writing): string | undefined {
    const parts = this.#parts;
    const { main, surroundings } = this.#source;
    if (sheet.part === undefined) {
      const part = unusedName(parts, this.#folder, "worksheets/sheet");
      parts.entries.set(part, sheetEntry(sheet, NEW_SHEET, writing));
      return parts.relate(main, part, "worksheet", "worksheet");
    }
    const around = surroundings.get(sheet.part);
    if (!around && sheet.rows.length > 0)
      throw new BothyError("bad-cell", `${sheet.name} is a chart, and has no cells.`);
    const isAsRead = (["rows", "columns", "frozen"] as const).every((field) => around?.read?.[field] === sheet[field]);
    if (around && !isAsRead) parts.entries.set(sheet.part, sheetEntry(sheet, around, writing));
    for (const table of sheet.tables === around?.read?.tables ? [] : sheet.tables)
      parts.change(table.part, (xml) => tableXml(xml, table));
    return parts.related(main).find(({ part }) => part === sheet.part)?.id ?? "";
  }

  #withSheets(xml: string, ids: readonly (string | undefined)[]): string {
    const former = new Map(
      Array.from(elements(element(xml, "sheets")?.inner, "sheet"), (each) => [
        attribute(each.attributes, "\\w+:id"),
        each,
      ]),
    );
    let lastId = Math.max(
      0,
      ...Array.from(former.values(), ({ attributes }) => numberAttribute(attributes, "sheetId") ?? 0),
    );
    const listed = this.#book.sheets.map(({ name }, index) => {
      const known = former.get(ids[index]);
      if (known)
        return attribute(known.attributes, "name") === name
          ? known.xml
          : written("sheet", withAttributes(known.attributes, { name }));
      return written(
        "sheet",
        withAttributes("", { "xmlns:r": RELATIONSHIPS, name, sheetId: ++lastId, "r:id": ids[index] }),
      );
    });
    const removed = [...former.keys()].filter((id) => !ids.includes(id));
    for (const id of removed) this.#parts.unrelate(this.#source.main, id ?? "");
    const text = replaced(xml, "sheets", ({ name, attributes }) => written(name, attributes, listed.join("")));
    return removed.length > 0
      ? replacedAttributes(text, "workbookView", { activeTab: undefined, firstSheet: undefined })
      : text;
  }

  #withNames(xml: string): string {
    const { names } = this.#book;
    if (names === this.#source.names) return xml;
    const listed = names.map(({ details, sheet, formula }) => {
      return written("definedName", withAttributes(details, { localSheetId: sheet }), encoded(formula.textAt(0, 0)));
    });
    return replaced(xml, "definedNames", ({ name }) => (listed.length > 0 ? written(name, "", listed.join("")) : ""));
  }
}

export function writeXlsx(source: Source, book: Workbook): Uint8Array {
  return new Writer(source, book).write();
}
