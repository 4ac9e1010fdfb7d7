// Moves the keyboard's focus between panes.

import { isShown, PANES, type Pane, showPane } from "./view.ts";

/** A pane's content may still be loading. */
const PATIENCE_MS = 3000;
const WORKPLACES = "[data-workplace], .cm-content, .xterm-helper-textarea";

let moves = 0;

/** Shows the pane, and focuses where work is done in it: the element marked `data-workplace`, or its editor. */
export function focusPane(pane: Pane): void {
  showPane(pane);
  const move = ++moves;
  const untilMs = performance.now() + PATIENCE_MS;
  let parked = document.activeElement;
  const seek = (): void => {
    const region = document.querySelector<HTMLElement>(`.pane-${pane}`);
    // The person has gone somewhere else meanwhile.
    if (move !== moves || !region || ![parked, document.body].includes(document.activeElement)) return;
    const places = [...region.querySelectorAll<HTMLElement>(WORKPLACES)];
    const target = places.find((place) => place.getClientRects().length > 0);
    (target ?? region).focus({ preventScroll: true });
    parked = region;
    if (!target && performance.now() < untilMs) requestAnimationFrame(seek);
  };
  requestAnimationFrame(seek);
}

export function focusNextPane(): void {
  const shown = PANES.filter(isShown);
  const at = shown.findIndex((pane) => document.activeElement?.closest(`.pane-${pane}`));
  focusPane(shown[(at + 1) % shown.length] as Pane);
}
