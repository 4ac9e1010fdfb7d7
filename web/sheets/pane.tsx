// One of a grid's four panes. The top two have the columns' letters and the frozen rows; the left two, likewise.

import { Funnel } from "lucide-react";
import { memo, type ReactNode } from "react";
import { columnName, overlap } from "../../worker/sheets/address.ts";
import { useStore } from "../hooks.ts";
import { CellBox, CellRow } from "./cells.tsx";
import { Marks, type MarksProps } from "./marks.tsx";
import { cornerOf } from "./selection.ts";
import { ROW_PX } from "./snapshot.ts";
import { boxOf, type Viewport } from "./viewport.ts";

interface Props extends MarksProps {
  readonly viewport: Viewport;
  readonly isTop: boolean;
  readonly isLeft: boolean;
}

interface RowNumberProps {
  readonly row: number;
  readonly topPx: number;
  readonly widthPx: number;
  readonly isChosen: boolean;
  readonly isAfterHidden: boolean;
}

const RowNumber = memo(
  ({ row, topPx, widthPx, isChosen, isAfterHidden }: RowNumberProps): ReactNode => (
    <div
      className={`heading ${isChosen ? "chosen" : ""} ${isAfterHidden ? "after-hidden" : ""}`}
      style={{ top: topPx, left: -widthPx, width: widthPx }}
    >
      {row + 1}
    </div>
  ),
);

/** A row that scrolls in takes over the elements of one that has left. New ones would soon need a long collection. */
function inSlots(rows: readonly number[], { snapshot, mostRows }: Viewport): [slot: number, row: number][] {
  const slotOf = (row: number): number => (snapshot.rows.start(row) / ROW_PX) % mostRows;
  return rows.map((row): [number, number] => [slotOf(row), row]).sort(([a], [b]) => a - b);
}

export function Pane({ viewport, isTop, isLeft, ...marks }: Props): ReactNode {
  const { snapshot, frozenWidthPx, frozenHeightPx, downPx, scrolled } = viewport;
  const { selection, filters } = useStore(marks.sheet.shown);
  const rows = viewport.rows[isTop ? 0 : 1] ?? [];
  const columns = viewport.columns[isLeft ? 0 : 1] ?? [];
  const within = { top: rows[0] ?? 0, bottom: rows.at(-1) ?? -1, left: columns[0] ?? 0, right: columns.at(-1) ?? -1 };
  const merges = snapshot.sheet.merges.filter((merge) => overlap(merge, within));
  const { area } = selection;
  const slots = inSlots(rows, viewport);
  const { top, height } = boxOf(snapshot, within);
  const origin = {
    left: isLeft ? snapshot.gutterPx : -frozenWidthPx,
    top: isTop ? ROW_PX : scrolled.scrollTop - downPx - frozenHeightPx,
  };
  const classes = `quarter ${isTop ? "top" : ""} ${isLeft ? "left" : ""}`;
  return (
    <div className={classes} aria-hidden>
      <div className="layer" style={{ ...origin, width: snapshot.columns.lengthPx }}>
        {columns.map((column) => (
          <div key={column} className="rule" style={{ top, height, left: snapshot.columns.start(column + 1) - 1 }} />
        ))}
        {columns.length > 0 &&
          slots.map(([slot, row]) => {
            const crossing = merges.filter((merge) => merge.top <= row && row <= merge.bottom);
            return (
              <CellRow
                key={slot}
                cells={snapshot.row(row) ?? NO_CELLS}
                topPx={snapshot.rows.start(row)}
                columns={snapshot.columns}
                first={within.left}
                last={within.right}
                merges={crossing.length > 0 ? crossing : undefined}
              />
            );
          })}
        {merges.map((merge) => (
          <CellBox
            key={`${merge.top} ${merge.left}`}
            cell={snapshot.cell(cornerOf(merge)) ?? EMPTY}
            box={boxOf(snapshot, merge)}
            className="merged"
          />
        ))}
        {rows.length > 0 && columns.length > 0 && <Marks {...marks} within={within} />}
        {isTop &&
          columns.map((column) => (
            <div
              key={column}
              className={`heading ${column >= area.left && column <= area.right ? "chosen" : ""}`}
              style={{ top: -ROW_PX, left: snapshot.columns.start(column), width: snapshot.columns.size(column) }}
            >
              {columnName(column)}
              {filters.some((filter) => filter.column === column) && <Funnel className="accent" />}
              <span data-handle="width" data-column={column} />
            </div>
          ))}
        {isLeft &&
          slots.map(([slot, row]) => (
            <RowNumber
              key={slot}
              row={row}
              topPx={snapshot.rows.start(row)}
              widthPx={snapshot.gutterPx}
              isChosen={row >= area.top && row <= area.bottom}
              isAfterHidden={row > 0 && snapshot.rows.size(row - 1) === 0}
            />
          ))}
        {isTop && isLeft && (
          <div className="heading" style={{ top: -ROW_PX, left: -snapshot.gutterPx, width: snapshot.gutterPx }} />
        )}
      </div>
    </div>
  );
}

const NO_CELLS: [] = [];
const EMPTY = { column: 0, text: "" };
