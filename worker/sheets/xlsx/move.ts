// Moves the references in what Bothy keeps as text: rules, links, filters, tables, charts, pivot tables and notes.

import { type Area, areaName, MAX_COLUMNS, MAX_ROWS, parseArea } from "../address.ts";
import { movedText } from "../formula/formula.ts";
import { type AxisMove, type BookMove, movedArea, moveOfSheet, type SheetMove } from "../moves.ts";
import type { Table, Workbook } from "../workbook.ts";
import { Package } from "./package.ts";
import type { Source } from "./source.ts";
import {
  attribute,
  decoded,
  element,
  elements,
  encoded,
  numberAttribute,
  replaced,
  withAttributes,
  written,
} from "./xml.ts";

const PLACED = "mergeCell|hyperlink|protectedRange|ignoredError|sortCondition|comment|threadedComment|location";
const RULES = "conditionalFormatting|dataValidation|sparkline";
/** Excel refuses each of these when it is empty. */
const LISTS = "mergeCells|hyperlinks|protectedRanges|ignoredErrors|dataValidations|conditionalFormattings|sortState";

const areasIn = (text = ""): Area[] => text.split(/\s+/).flatMap((each) => parseArea(each) ?? []);
const movedAreas = (text: string, own: SheetMove): string =>
  areasIn(text)
    .flatMap((area) => movedArea(area, own) ?? [])
    .map(areaName)
    .join(" ");

function withFormulasMoved(xml: string, names: string, change: (text: string) => string): string {
  return replaced(xml, names, ({ name, attributes, inner }) => {
    const moved = inner.includes("<") ? undefined : change(decoded(inner));
    if (moved === undefined) return written(name, attributes, withFormulasMoved(inner, "f", change));
    return moved === decoded(inner) ? undefined : written(name, attributes, encoded(moved));
  });
}

/** An element whose cells are all gone goes too. */
function withPlacesMoved(xml: string, names: string, own: SheetMove): string {
  return replaced(xml, names, ({ name, attributes, inner }) => {
    const key = attribute(attributes, "sqref") === undefined ? "ref" : "sqref";
    const was = attribute(attributes, key);
    const now = was && movedAreas(was, own);
    if (now === was) return undefined;
    return now && (name !== "mergeCell" || now.includes(":"))
      ? written(name, withAttributes(attributes, { [key]: now }), inner)
      : "";
  });
}

/** A rule's formulas are written for its first cell, and it stays where it is when rows are sorted. */
function withRulesMoved(xml: string, move: BookMove, sorted: SheetMove): string {
  const own = { ...sorted, rows: sorted.rows.unsorted() };
  const steady = move.map((each) => (each === sorted ? own : each));
  return replaced(xml, RULES, ({ name, attributes, inner }) => {
    const listed = element(inner, "sqref")?.inner;
    const places = movedAreas(listed ?? attribute(attributes, "sqref") ?? "", own);
    const [first] = areasIn(places);
    if (!first) return "";
    const row = own.rows.inverse().at(first.top);
    const column = own.columns.inverse().at(first.left);
    const rules = withFormulasMoved(inner, "formula[12]?|f", (text) => movedText(text, steady, own, row, column));
    if (listed === undefined) return written(name, withAttributes(attributes, { sqref: places }), rules);
    return written(
      name,
      attributes,
      replaced(rules, "sqref", (each) => written(each.name, "", places)),
    );
  });
}

function withFilterMoved(xml: string, own: SheetMove): string {
  const renumbered = replaced(xml, "autoFilter", ({ name, attributes, inner }) => {
    const [area] = areasIn(attribute(attributes, "ref"));
    const moved = area && movedArea(area, own);
    if (!moved) return "";
    const columns = replaced(inner, "filterColumn", (column) => {
      const place = own.columns.at(area.left + (numberAttribute(column.attributes, "colId") ?? 0));
      return place === undefined
        ? ""
        : written(column.name, withAttributes(column.attributes, { colId: place - moved.left }), column.inner);
    });
    return written(name, attributes, columns);
  });
  return ["autoFilter", "sortState", PLACED].reduce((text, names) => withPlacesMoved(text, names, own), renumbered);
}

function withoutEmptyLists(xml: string): string {
  return replaced(xml, LISTS, ({ name, attributes, inner }) => {
    const count = attribute(attributes, "count") && [...elements(inner, "mergeCell|dataValidation")].length;
    return inner.trim() === "" ? "" : written(name, withAttributes(attributes, { count }), inner);
  });
}

/** What lay on a row that is deleted goes to the next one. */
function nearest(axis: AxisMove, place: number): number {
  return axis.unsorted().span(place, MAX_ROWS - 2, MAX_ROWS)?.[0] ?? 0;
}

function withAnchorsMoved(xml: string, { rows, columns }: SheetMove): string {
  return replaced(xml, "row|col", ({ name, inner }) =>
    written(name, "", String(nearest(name.endsWith("row") ? rows : columns, Number(inner)))),
  );
}

/** The boxes in which notes appear. */
function withBoxesMoved(xml: string, { rows, columns }: SheetMove): string {
  return replaced(xml, "shape", (shape) => {
    const [row, column] = ["Row", "Column"].map((name) => Number(element(shape.inner, name)?.inner)) as [
      number,
      number,
    ];
    if (Number.isNaN(row + column)) return undefined;
    const toRow = rows.at(row);
    const toColumn = columns.at(column);
    if (toRow === undefined || toColumn === undefined) return "";
    const shifts = [toColumn - column, 0, toRow - row, 0];
    return replaced(shape.xml, "Row|Column|Anchor", ({ name, inner }) => {
      const numbers = inner.split(",").map((each, at) => Math.max(0, Number(each) + (shifts[at % 4] as number)));
      return written(
        name,
        "",
        name.endsWith("Anchor") ? numbers.join(", ") : String(name.endsWith("Row") ? toRow : toColumn),
      );
    });
  });
}

/** Names for its new columns are given when the workbook is saved. */
function withTableMoved(xml: string, { area }: Table, move: BookMove, own: SheetMove): string {
  const [left, right] = own.columns.span(area.left, area.right, MAX_COLUMNS) ?? [0, -1];
  const former = [...elements(xml, "tableColumn")];
  let lastId = Math.max(...former.map(({ attributes }) => numberAttribute(attributes, "id") ?? 0));
  const back = own.columns.inverse();
  const columns = Array.from({ length: right - left + 1 }, (_, at) => {
    return former[(back.at(left + at) ?? -1) - area.left]?.xml ?? written("tableColumn", ` id="${++lastId}"`);
  });
  const listed = replaced(xml, "tableColumns", ({ name }) =>
    written(name, ` count="${columns.length}"`, columns.join("")),
  );
  const change = (text: string): string =>
    movedText(text, move, { ...own, rows: own.rows.unsorted() }, area.top + 1, area.left);
  return withoutEmptyLists(
    withFilterMoved(withFormulasMoved(listed, "calculatedColumnFormula|totalsRowFormula", change), own),
  );
}

function withPivotSourceMoved(xml: string, move: BookMove): string {
  return replaced(xml, "worksheetSource", ({ name, attributes }) => {
    const own = moveOfSheet(move, attribute(attributes, "sheet") ?? "");
    if (!own || attribute(attributes, "\\w+:id")) return undefined;
    const ref = attribute(attributes, "ref");
    return written(name, withAttributes(attributes, { sheet: own.newName, ref: (ref && movedAreas(ref, own)) || ref }));
  });
}

export function movedSource(source: Source, before: Workbook, move: BookMove): Source {
  const parts = new Package(source.parts.entries);
  const surroundings = new Map(source.surroundings);
  before.sheets.forEach(({ part, tables }, index) => {
    const own = move[index] as SheetMove;
    const around = surroundings.get(part ?? "");
    if (!part || !around || own.to === undefined) return;
    const linked = replaced(around.tail, "hyperlink", ({ name, attributes }) => {
      const target = attribute(attributes, "\\w+:id") ? undefined : attribute(attributes, "location");
      return target && written(name, withAttributes(attributes, { location: movedText(target, move) }));
    });
    const tail = withoutEmptyLists(withFilterMoved(withRulesMoved(linked, move, own), own));
    if (tail !== around.tail) surroundings.set(part, { head: around.head, tail });
    for (const table of tables) parts.change(table.part, (xml) => withTableMoved(xml, table, move, own));
    for (const related of own.rows.isStill && own.columns.isStill ? [] : parts.related(part)) {
      if (related.kind === "drawing") parts.change(related.part, (xml) => withAnchorsMoved(xml, own));
      if (related.kind === "vmlDrawing") parts.change(related.part, (xml) => withBoxesMoved(xml, own));
      if (/comment|pivotTable/i.test(related.kind))
        parts.change(related.part, (xml) => withPlacesMoved(xml, PLACED, own));
    }
  });
  for (const part of parts.entries.keys()) {
    if (/charts\/chart[^/]*\.xml$/.test(part))
      parts.change(part, (xml) => withFormulasMoved(xml, "f", (text) => movedText(text, move)));
    if (/pivotCacheDefinition[^/]*\.xml$/.test(part)) parts.change(part, (xml) => withPivotSourceMoved(xml, move));
  }
  return { ...source, parts, surroundings };
}
