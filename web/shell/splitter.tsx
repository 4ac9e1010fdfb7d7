// The edge of a pane, which a pointer or the arrow keys move.

import type { KeyboardEvent, PointerEvent, ReactNode } from "react";
import { t } from "./strings.ts";
import { changeView, clampSize, SIZES, type SidePane, view } from "./view.ts";

const STEP_PIXELS = 24;
const STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function Splitter({ pane }: { readonly pane: SidePane }): ReactNode {
  const size = view.get().sizes[pane];
  const isFlat = pane === "terminal";
  const growth = pane === "files" ? 1 : -1;
  const resize = (to: unknown): void => changeView({ sizes: { ...view.get().sizes, [pane]: clampSize(pane, to) } });
  const drag = ({ currentTarget: edge, pointerId, clientX, clientY }: PointerEvent<HTMLElement>): void => {
    edge.setPointerCapture(pointerId);
    edge.onpointermove = (now) => resize(size + growth * (isFlat ? now.clientY - clientY : now.clientX - clientX));
    edge.onlostpointercapture = () => {
      edge.onpointermove = null;
    };
  };
  const step = ({ key }: KeyboardEvent): void => resize(size + growth * (STEPS[key] ?? 0) * STEP_PIXELS);
  return (
    <hr
      className={`splitter splitter-${pane}`}
      tabIndex={0}
      aria-label={t.resize(t[pane])}
      aria-orientation={isFlat ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={SIZES[pane][0]}
      aria-valuemax={SIZES[pane][2]}
      onPointerDown={drag}
      onKeyDown={step}
      onDoubleClick={() => resize(undefined)}
    />
  );
}
