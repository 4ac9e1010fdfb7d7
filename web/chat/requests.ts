// What other screens ask of the chat, which may not have loaded yet.

import { MessagesSquare, SquarePen } from "lucide-react";
import { newRunId } from "../../worker/agent/journal.ts";
import type { Action } from "../parts/menus.tsx";
import { focusPane } from "../shell/focus.ts";
import { changeView } from "../shell/view.ts";
import { createStore } from "../store.ts";
import { t } from "./strings.ts";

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

/** The chat shows the list of conversations, and not one of them. */
export const isListing = createStore(false);

export function listConversations(): void {
  isListing.set(true);
  focusPane("chat");
}

export const chatCommands = (): Action[] => [
  { label: t.newConversation, icon: SquarePen, keys: "Mod+Shift+O", run: () => showConversation(newRunId()) },
  { label: t.searchConversations, icon: MessagesSquare, keys: "Mod+Alt+O", run: listConversations },
];

export function showConversation(run: string): void {
  isListing.set(false);
  changeView({ conversation: run });
  focusPane("chat");
}
