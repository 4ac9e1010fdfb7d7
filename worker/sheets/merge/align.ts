// Works out which rows, columns and sheets are which when another program has rewritten a file.

import { randomHex } from "../../core/bytes.ts";
import { AxisMove, type BookMove, STILL } from "../moves.ts";
import { valueText } from "../values.ts";
import { type Row, type Sheet, usedHeight, type Workbook } from "../workbook.ts";
import { deltaOf } from "./delta.ts";
import { type Layout, movedLayout, namesOf, type SheetVersion } from "./layout.ts";

const MAX_TITLE_ROWS = 10;
const MAX_KEY_COLUMNS = 4;

/** For each new item, the old one that it is. */
type Sources = (number | undefined)[];

/** A formula's text and result both change when other cells do, so it counts only as being one. */
const cellPrint = (row: Row | undefined, column: number): string =>
  row?.formulas?.[column] ? "=" : valueText(row?.values[column]);

/** The old and new places of what is still unpaired and occurs just once on each side. */
function uniquePairs(old: readonly string[], fresh: readonly string[], sources: Sources): [from: number, to: number][] {
  const taken = new Set(sources);
  const places = (prints: readonly string[], isFree: (index: number) => boolean): Map<string, number> => {
    const found = new Map<string, number>();
    for (const [index, print] of prints.entries())
      if (print !== "" && isFree(index)) found.set(print, found.has(print) ? -1 : index);
    return found;
  };
  const from = places(old, (index) => !taken.has(index));
  return [...places(fresh, (index) => sources[index] === undefined)]
    .map(([print, index]): [number, number] => [from.get(print) ?? -1, index])
    .filter(([source, index]) => source >= 0 && index >= 0);
}

/** `pairMore` has its turn after the identical are paired, and before the rest are paired by their neighbours. */
function aligned(old: readonly string[], fresh: readonly string[], pairMore?: (sources: Sources) => void): AxisMove {
  const sources: Sources = Array.from(fresh, () => undefined);
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  let tail = 1;
  for (; head < shorter && old[head] === fresh[head]; head++) sources[head] = head;
  for (; head + tail <= shorter && old.at(-tail) === fresh.at(-tail); tail++)
    sources[fresh.length - tail] = old.length - tail;
  for (const [from, to] of uniquePairs(old, fresh, sources)) sources[to] = from;
  if (sources.includes(undefined)) pairMore?.(sources);
  const taken = new Set(sources);
  const lastPaired = sources.findLastIndex((source) => source !== undefined);
  let rest = old.length;
  for (let index = 0; index < fresh.length; index++) {
    const next = index === 0 ? 0 : (sources[index - 1] ?? NaN) + 1;
    // What follows the last old item was written into the empty ones after it, and was not inserted.
    if (
      sources[index] !== undefined ||
      Number.isNaN(next) ||
      taken.has(next) ||
      (next >= old.length && index < lastPaired)
    )
      continue;
    sources[index] = next;
    taken.add(next);
    rest = Math.max(rest, next + 1);
  }
  return AxisMove.fromSources(sources, rest);
}

/** By the two top rows that have most in common. The fullest may not be the header, since a heading can be blank. */
function alignedColumns(old: Sheet, fresh: Sheet): AxisMove {
  const topOf = ({ rows, width }: Sheet): string[][] =>
    Array.from(rows.slice(0, MAX_TITLE_ROWS), (row) => {
      const prints = Array.from({ length: width }, (_, column) => cellPrint(row, column));
      return prints.slice(0, prints.findLastIndex(Boolean) + 1);
    });
  const freshTop = topOf(fresh);
  let best = { shared: 0, was: [] as string[], now: [] as string[] };
  for (const was of topOf(old))
    for (const now of freshTop) {
      const shared = uniquePairs(was, now, []).length;
      if (shared > best.shared) best = { shared, was, now };
    }
  return best.shared > 0 ? aligned(best.was, best.now) : STILL;
}

function alignedRows(old: Sheet, fresh: Sheet, columns: AxisMove): AxisMove {
  const hasAny = ({ rows }: Sheet, column: number): boolean => rows.some((row) => row?.values[column] !== undefined);
  const pairs = Array.from({ length: old.width }, (_, column) => [column, columns.at(column) ?? -1] as const).filter(
    ([from, to]) => hasAny(old, from) && hasAny(fresh, to),
  );
  const prints = (sheet: Sheet, side: 0 | 1, some = pairs): string[] =>
    Array.from({ length: usedHeight(sheet) }, (_, row) =>
      some
        .map((pair) => cellPrint(sheet.rows[row], pair[side]))
        .join("\0")
        .replace(/^\0+$/, ""),
    );
  const likeness = (from: number, to: number): number =>
    pairs.filter(([a, b]) => cellPrint(old.rows[from], a) === cellPrint(fresh.rows[to], b)).length;
  // A row whose cells were edited is still known by a column that tells rows apart, such as an id or a name.
  return aligned(prints(old, 0), prints(fresh, 1), (sources) => {
    const candidates = pairs.slice(0, MAX_KEY_COLUMNS).flatMap((key) => {
      const was = prints(old, 0, [key]).map(folded);
      const now = prints(fresh, 1, [key]).map(folded);
      const isId = isDistinct(was) && isDistinct(now);
      return uniquePairs(was, now, sources).flatMap(([from, to]) => {
        const alike = likeness(from, to);
        const isName = typeof old.rows[from]?.values[key[0]] === "string";
        // A number may be only a rank or a row's count, given out again, so a name that does as well comes first.
        return 2 * alike >= pairs.length || (isId && (isName || key === pairs[0]))
          ? { from, to, score: alike + (isName ? 0.5 : 0) }
          : [];
      });
    });
    const taken = new Set<number>();
    for (const { from, to } of candidates.sort((a, b) => b.score - a.score)) {
      if (taken.has(from) || sources[to] !== undefined) continue;
      sources[to] = from;
      taken.add(from);
    }
  });
}

/** Tidying a name does not make it another. */
const folded = (print: string): string => print.trim().toLowerCase();

function isDistinct(prints: readonly string[]): boolean {
  const filled = prints.filter(Boolean);
  return new Set(filled).size === filled.length;
}

/** By name, and then the rest in order, as renamed. */
function pairedSheets(old: Workbook, fresh: Workbook): (number | undefined)[] {
  const names = namesOf(fresh);
  const spare = [...names.keys()].filter((index) => !namesOf(old).includes(names[index] as string));
  const mayRename = old.sheets.length === fresh.sheets.length;
  return old.sheets.map(({ name }) => {
    if (names.includes(name)) return names.indexOf(name);
    return mayRename ? spare.shift() : undefined;
  });
}

/** Any pairing gives a true account of the difference. This looks for the one that makes it smallest. */
export function alignedLayout(known: SheetVersion, document: Workbook): Layout {
  const names = namesOf(document);
  const still: BookMove = pairedSheets(known.document, document).map((to, index) => {
    const name = known.document.sheets[index]?.name ?? "";
    return { name, to, newName: names[to ?? -1] ?? name, rows: STILL, columns: STILL };
  });
  const layoutOf = (move: BookMove): Layout => ({
    ...movedLayout(known.identities, move, names),
    origin: randomHex(4),
  });
  const costOf = (identities: Layout): number => deltaOf(known, { document, identities }).cells.length;
  const unmoved = layoutOf(still);
  const { cells } = deltaOf(known, { document, identities: unmoved });
  const changed = new Set(cells.map(({ to }) => to?.[0]));
  let best = { identities: unmoved, cost: cells.length };
  for (const movesColumns of cells.length > 1 ? [false, true] : []) {
    const move = still.map((own, index) => {
      const old = known.document.sheets[index] as Sheet;
      const fresh = document.sheets[own.to ?? -1];
      if (!fresh || !changed.has(own.to)) return own;
      const columns = movesColumns ? alignedColumns(old, fresh) : STILL;
      return movesColumns && columns.isStill && still.length === 1
        ? own
        : { ...own, columns, rows: alignedRows(old, fresh, columns) };
    });
    if (move.every(({ rows, columns }) => rows.isStill && columns.isStill)) continue;
    const identities = layoutOf(move);
    const cost = costOf(identities);
    // Rows that moved and were numbered again differ no less for being followed, so a tie goes to following them.
    const followsRows = move.some(({ rows }, index) => {
      const height = usedHeight(known.document.sheets[index] as Sheet);
      return rows.stretches.some(({ from, to }) => from < height && from !== to);
    });
    if (cost < best.cost || (cost === best.cost && best.identities === unmoved && followsRows))
      best = { identities, cost };
  }
  return best.identities;
}
