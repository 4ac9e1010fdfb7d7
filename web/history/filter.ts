// What the timeline is narrowed to. Any screen can ask "why" by setting it.

import type { HistoryFilter } from "../../worker/app/history.ts";
import { focusPane } from "../shell/focus.ts";
import { openTab } from "../shell/view.ts";
import { createStore } from "../store.ts";

export const historyFilter = createStore<HistoryFilter>({});

export function showHistory(filter: HistoryFilter): void {
  historyFilter.set(filter);
  openTab("history");
  focusPane("editor");
}
