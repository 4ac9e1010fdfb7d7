// The scrolling grid. It draws only what is on the screen, and fetches cells a little ahead of that.

import {
  type CSSProperties,
  type MouseEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useLayoutEffect,
  useReducer,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { overlap } from "../../worker/sheets/address.ts";
import { useStore } from "../hooks.ts";
import { attempt } from "../parts/toasts.tsx";
import type { Others } from "./activity.ts";
import { CellField } from "./cell-field.tsx";
import type { OpenSheet } from "./open-sheet.ts";
import { Pane } from "./pane.tsx";
import { Pointer } from "./pointer.ts";
import { ROW_PX } from "./snapshot.ts";
import type { Typing } from "./typing.ts";
import { type Scrolled, Viewport } from "./viewport.ts";

const AHEAD_PX = 40 * ROW_PX;

interface Props {
  readonly sheet: OpenSheet;
  readonly typing: Typing;
  readonly others: Others;
  readonly field: RefObject<HTMLTextAreaElement | null>;
}

const measured = ({ scrollTop, scrollLeft, clientWidth, clientHeight }: Scrolled): Scrolled => ({
  scrollTop,
  scrollLeft,
  clientWidth,
  clientHeight,
});

function useCells(sheet: OpenSheet, viewport: Viewport): void {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const { snapshot, downPx, scrolled } = viewport;
    const rows = viewport.rows.flat();
    const columns = viewport.columns.flat();
    if (rows.length === 0) return;
    const screen = { top: viewport.rows[1][0] ?? 0, bottom: rows.at(-1) ?? 0, left: 0, right: columns.at(-1) ?? 0 };
    const merges = snapshot.sheet.merges.filter((merge) => overlap(merge, screen));
    const ahead = [downPx - AHEAD_PX, downPx + scrolled.clientHeight + AHEAD_PX].map((px) => snapshot.rows.at(px));
    sheet.inView = { rows, columns };
    snapshot
      .fetch([...rows, ...ahead, ...merges.map(({ top }) => top)], [...columns, ...merges.map(({ left }) => left)])
      .then(
        (isAny) => isAny && redraw(),
        () => sheet.refresh(),
      );
  });
}

export function Grid({ sheet, typing, others, field }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [pointer] = useState(() => new Pointer(sheet, typing, () => scroller.current as HTMLElement));
  const [scrolled, setScrolled] = useState<Scrolled>({ scrollTop: 0, scrollLeft: 0, clientWidth: 0, clientHeight: 0 });
  const lastPointer = useRef("");
  const wanted = useStore(sheet.wanted);
  useStore(sheet.shown);
  const { snapshot } = sheet;
  const viewport = new Viewport(snapshot, scrolled);
  useCells(sheet, viewport);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => element.clientHeight > 0 && setScrolled(measured(element)));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    element.scrollTo(new Viewport(sheet.snapshot, measured(element)).revealing(wanted));
  }, [sheet, wanted]);

  /** Neither the field's own text nor a scroll bar. */
  const isOnCells = ({ target }: MouseEvent): boolean =>
    target !== scroller.current && !(target === field.current && typing.draft.get());
  const keepFocus = (event: MouseEvent): void => {
    if (!isOnCells(event)) return;
    event.preventDefault();
    if (!typing.draft.get()) field.current?.focus({ preventScroll: true });
  };
  const canvas = {
    "--row": `${ROW_PX}px`,
    gridTemplateColumns: `${snapshot.gutterPx + viewport.frozenWidthPx}px ${snapshot.columns.lengthPx - viewport.frozenWidthPx}px`,
    gridTemplateRows: `${ROW_PX + viewport.frozenHeightPx}px ${viewport.scrollHeightPx - viewport.frozenHeightPx}px`,
  } as CSSProperties;
  const shared = { sheet, typing, pointer, others, viewport };
  return (
    <div
      ref={scroller}
      className="scroll sheet-grid"
      role="application"
      aria-label={snapshot.name}
      tabIndex={-1}
      onScroll={({ currentTarget }) => flushSync(() => setScrolled(measured(currentTarget)))}
      onPointerDown={(event) => {
        lastPointer.current = event.pointerType;
        if (isOnCells(event)) pointer.down(event.nativeEvent);
      }}
      onKeyDown={() => {
        lastPointer.current = "";
      }}
      onMouseDown={keepFocus}
      onClick={(event) => lastPointer.current === "touch" && isOnCells(event) && pointer.tap(event.nativeEvent)}
      onDoubleClick={(event) => isOnCells(event) && attempt(() => pointer.doubleClick(event.nativeEvent))}
      onContextMenu={(event) => {
        if (!isOnCells(event)) return;
        event.preventDefault();
        pointer.menu(event.nativeEvent, lastPointer.current !== "");
      }}
    >
      <div className="sheet-canvas" style={canvas}>
        {[true, false].map((isTop) =>
          [true, false].map((isLeft) => <Pane key={`${isTop} ${isLeft}`} {...shared} isTop={isTop} isLeft={isLeft} />),
        )}
        <CellField ref={field} sheet={sheet} typing={typing} viewport={viewport} />
      </div>
    </div>
  );
}
