// Makes the workbook in which rows, columns and sheets have moved, and every reference with them.

import { BothyError } from "../../errors.ts";
import { areaName, cellCount, cellKey, MAX_COLUMNS, MAX_ROWS } from "../address.ts";
import { Draft } from "../draft.ts";
import { ownFormula, SPILLED } from "../formula/formula.ts";
import { eachCell, withdraw } from "../formula/spill.ts";
import { type BookMove, isStill, movedArea, type SheetMove } from "../moves.ts";
import { hasContent, newRow, newSheet, type Row, type Sheet, type Table, type Workbook } from "../workbook.ts";

function offTheSheet(): BothyError {
  return new BothyError("bad-cell", "That would push cells off the edge of the sheet.");
}

function movedRow(row: Row, index: number, toRow: number, move: BookMove, own: SheetMove): Row {
  const formulas = row.formulas?.map((formula, column) => {
    return formula?.moved({ move, own, row: index, column, toRow, toColumn: own.columns.at(column) ?? column });
  });
  const isSame =
    !formulas || (index === toRow && formulas.every((formula, column) => formula === row.formulas?.[column]));
  if (isSame && own.columns.isStill) return row;
  const across = <T>(items: (T | undefined)[]): (T | undefined)[] => {
    const moved: (T | undefined)[] = [];
    items.forEach((item, column) => {
      const to = item === undefined ? undefined : own.columns.at(column);
      if (to !== undefined && to < MAX_COLUMNS) moved[to] = item;
      else if (to !== undefined && items === row.values) throw offTheSheet();
    });
    return moved;
  };
  const { values, styles, spellings, details } = row;
  const cells = { values: across(values), formulas: formulas && across(formulas), styles: styles && across(styles) };
  return { ...newRow(details), ...cells, spellings: spellings && across(spellings) };
}

function movedTable(table: Table, own: SheetMove): Table {
  const { top, left, bottom } = table.area;
  const area = movedArea(table.area, own);
  const keepsEnds =
    (!table.headerRows || own.rows.at(top) === area?.top) &&
    (!table.totalsRows || own.rows.at(bottom) === area?.bottom);
  if (!area || !keepsEnds || area.bottom - area.top < table.headerRows + table.totalsRows) {
    throw new BothyError(
      "bad-cell",
      `The table ${table.name} must keep its header, its totals and a row of data where they are.`,
    );
  }
  const back = own.columns.inverse();
  let number = 0;
  const unused = (): string => (table.columns.includes(`Column${++number}`) ? unused() : `Column${number}`);
  const columns = Array.from(
    { length: area.right - area.left + 1 },
    (_, at) => table.columns[(back.at(area.left + at) ?? -1) - left] ?? unused(),
  );
  return { ...table, area, columns };
}

function movedSheet(sheet: Sheet, move: BookMove, own: SheetMove): Sheet {
  const rows: Sheet["rows"] = [];
  let width = 0;
  let isSame = own.rows.isStill;
  sheet.rows.forEach((row, index) => {
    const to = own.rows.at(index);
    if (!row || to === undefined) return;
    if (to >= MAX_ROWS && hasContent(row)) throw offTheSheet();
    const moved = movedRow(row, index, to, move, own);
    if (to < MAX_ROWS) rows[to] = moved;
    width = Math.max(width, moved.values.length, moved.formulas?.length ?? 0, moved.styles?.length ?? 0);
    isSame &&= moved === row;
  });
  if (isSame && own.columns.isStill) return { ...sheet, name: own.newName };
  const steady = { rows: own.rows.unsorted(), columns: own.columns.unsorted() };
  const columns = sheet.columns.flatMap((look) => {
    const [first, last] = steady.columns.span(look.first, look.last, MAX_COLUMNS) ?? [];
    return first === undefined || last === undefined ? [] : [{ ...look, first, last }];
  });
  return {
    ...sheet,
    name: own.newName,
    rows,
    width,
    columns,
    merges: sheet.merges.flatMap((area) => movedArea(area, own) ?? []).filter((area) => cellCount(area) > 1),
    filters: sheet.filters.flatMap((area) => movedArea(area, steady) ?? []),
    tables: sheet.tables.map((table) => movedTable(table, own)),
    drawings: sheet.drawings.map((drawing) => ({ ...drawing, area: movedArea(drawing.area, steady) ?? drawing.area })),
  };
}

/** An array's results go with its formula. They matter only if it cannot be calculated again. */
function relaySpills(draft: Draft, from: Sheet, to: Sheet, own: SheetMove): void {
  to.spills = new Map();
  for (const area of from.spills.values()) {
    const top = own.rows.at(area.top);
    const left = own.columns.at(area.left);
    const isFixed = from.rows[area.top]?.formulas?.[area.left]?.kind === "array";
    const down = (top ?? 0) - area.top;
    const across = (left ?? 0) - area.left;
    const shifted = {
      top: area.top + down,
      left: area.left + across,
      bottom: area.bottom + down,
      right: area.right + across,
    };
    const moved = movedArea(area, own);
    if (isFixed && moved && areaName(moved) !== areaName(shifted)) {
      throw new BothyError("bad-cell", `That would split the array formula in ${areaName(area)}.`);
    }
    if (top === undefined || left === undefined) continue;
    draft.setSpill(to, cellKey(top, left), shifted);
    eachCell(shifted, (row, column) => {
      const isEmpty = to.rows[row]?.values[column] === undefined && !ownFormula(to.rows[row]?.formulas?.[column]);
      if (isEmpty)
        draft.put(to, row, column, { value: from.rows[row - down]?.values[column - across], formula: SPILLED });
    });
  }
}

/** `names` are those of all the sheets afterwards. One that no sheet moves to is new. Results are not calculated. */
export function restructured(book: Workbook, move: BookMove, names: readonly string[]): Workbook {
  const sheets = names.map(newSheet);
  const emptied = new Draft(book);
  emptied.book.sheets.forEach((sheet, index) => {
    const own = move[index] as SheetMove;
    for (const area of own.rows.isStill && own.columns.isStill ? [] : sheet.spills.values())
      withdraw(emptied, sheet, area, () => {});
    if (own.to !== undefined) sheets[own.to] = isStill(move) ? sheet : movedSheet(sheet, move, own);
  });
  const definitions = book.names.flatMap((name) => {
    const own = move[name.sheet ?? -1];
    const formula = name.formula.moved({ move, own: undefined, row: 0, column: 0, toRow: 0, toColumn: 0 });
    return own && own.to === undefined ? [] : [{ ...name, sheet: own?.to, formula }];
  });
  const draft = new Draft({
    ...book,
    sheets,
    names: definitions,
    file: isStill(move) ? book.file : book.file.moved(book, move),
  });
  move.forEach((own, index) => {
    const from = book.sheets[index];
    const to = draft.book.sheets[own.to ?? -1];
    if (!from || !to || (own.rows.isStill && own.columns.isStill)) return;
    relaySpills(draft, from, to, own);
    for (const { area, columns } of to.tables.filter(({ headerRows }) => headerRows > 0)) {
      for (const [at, value] of columns.entries()) {
        if (to.rows[area.top]?.values[area.left + at] === undefined) draft.put(to, area.top, area.left + at, { value });
      }
    }
  });
  return draft.finish();
}
