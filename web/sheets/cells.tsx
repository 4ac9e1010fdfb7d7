// Draws cells: a row at a time, and merged ones over them.

import { type CSSProperties, memo, type ReactNode } from "react";
import type { Area } from "../../worker/sheets/address.ts";
import type { ShownCell } from "../../worker/sheets/grid/shown.ts";
import type { ShownRow } from "./snapshot.ts";
import type { Track } from "./track.ts";

/** How many empty neighbours a long text may run over. */
const MAX_OVERRUN = 12;
const PADDING_PX = 12;
const WIDEST_DIGIT_PX = 9.5;
const WIDEST_LETTER_PX = 15;
const SIDES = { l: "1px 0", r: "-1px 0", t: "0 1px", b: "0 -1px" };

const isDark = (colour: string): boolean =>
  [0.3, 0.59, 0.11].reduce(
    (sum, weight, at) => sum + weight * Number.parseInt(colour.slice(1 + 2 * at, 3 + 2 * at), 16),
    0,
  ) < 140;

/**
 * A workbook's colours were chosen for white paper.
 * On its own fill a text keeps its colour; otherwise it suits the theme.
 */
function lookOf({ style = {} }: ShownCell): CSSProperties {
  const { fill, color, border, underline, strike } = style;
  const onFill = fill && (color ?? (isDark(fill) ? "#fff" : "#1e2421"));
  const onTheme =
    color && color !== "#000000" ? `light-dark(${color}, color-mix(in srgb, ${color} 45%, white))` : undefined;
  return {
    background: fill,
    color: onFill || onTheme,
    fontWeight: style.bold ? 600 : undefined,
    fontStyle: style.italic ? "italic" : undefined,
    textAlign: style.align,
    textDecoration: underline ? "underline" : strike ? "line-through" : undefined,
    boxShadow: border && [...border].map((side) => `inset ${SIDES[side as keyof typeof SIDES]} var(--muted)`).join(),
  };
}

/** Such a cell needs no clipping, which is most of what it costs to paint one. */
function surelyFits({ text }: ShownCell, widthPx: number): boolean {
  const characterPx = /^[\d.,-]*$/.test(text) ? WIDEST_DIGIT_PX : WIDEST_LETTER_PX;
  return !text.includes("\n") && text.length * characterPx <= widthPx - PADDING_PX;
}

interface CellProps {
  readonly cell: ShownCell;
  readonly box: CSSProperties;
  readonly className?: string;
}

export function CellBox({ cell, box, className = "" }: CellProps): ReactNode {
  const classes = `cell ${cell.kind ?? ""} ${cell.notCalculated ? "stale" : ""} ${className}`;
  return (
    <div className={classes} style={{ ...box, ...lookOf(cell) }}>
      {cell.text}
    </div>
  );
}

interface RowProps {
  readonly cells: ShownRow;
  readonly topPx: number;
  readonly columns: Track;
  readonly first: number;
  readonly last: number;
  /** Those that cross this row, which are drawn apart. */
  readonly merges: readonly Area[] | undefined;
}

export const CellRow = memo(({ cells, topPx, columns, first, last, merges }: RowProps): ReactNode => {
  const isMerged = (column: number): boolean =>
    merges?.some(({ left, right }) => column >= left && column <= right) ?? false;
  const boxes: ReactNode[] = [];
  for (let column = Math.max(0, first - 2); column <= last; column++) {
    const cell = cells[column];
    const [left, widthPx] = cell ? [columns.start(column), columns.size(column)] : [0, 0];
    if (!cell || widthPx === 0 || isMerged(column)) continue;
    let end = column + 1;
    const mayOverrun =
      !cell.kind &&
      cell.text.length * 10 > widthPx - PADDING_PX &&
      !cell.style?.wrap &&
      (cell.style?.align ?? "left") === "left";
    while (mayOverrun && end <= column + MAX_OVERRUN && !cells[end]?.text && !isMerged(end)) end++;
    const overruns = end > column + 1;
    const size = overruns ? { minWidth: widthPx, maxWidth: columns.start(end) - left } : { width: widthPx };
    const className = `${overruns ? "overrun" : ""} ${surelyFits(cell, widthPx) ? "fits" : ""}`;
    boxes.push(<CellBox key={column} cell={cell} box={{ marginLeft: left, ...size }} className={className} />);
  }
  return (
    <div className="cell-row" style={{ top: topPx }}>
      {boxes}
    </div>
  );
});
