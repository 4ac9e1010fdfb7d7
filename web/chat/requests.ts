// What other screens ask of the chat, which may not have loaded yet.

import { focusPane } from "../shell/focus.ts";
import { changeView } from "../shell/view.ts";
import { createStore } from "../store.ts";

/** Words for the composer to take. */
export const insertion = createStore("");

/** `range` is lines, as in `3-9`, or cells, as in `Costs!B2:B9`. */
export const mentionOf = (path: string, range?: string): string => {
  const named = range ? `${path}:${range}` : path;
  return /\s/.test(named) ? `@"${named}"` : `@${named}`;
};

export function mention(path: string, range?: string): void {
  insertion.set(`${insertion.get()}${mentionOf(path, range)} `);
  focusPane("chat");
}

/** With no run, a new one. */
export function showConversation(run: string | undefined): void {
  changeView({ conversation: run });
  focusPane("chat");
}
