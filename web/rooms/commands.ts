// What each of a controller's verbs does in this window. The hub has checked the verb and its arguments.

import { showConversation } from "../chat/requests.ts";
import { focusPane } from "../shell/focus.ts";
import { goTo, openPalette, stepTab, togglePane } from "../shell/shell-commands.tsx";
import { closeTabs } from "../shell/unsaved.ts";
import { offeredPages, openFile, view } from "../shell/view.ts";

const VERBS: Readonly<Record<string, (args: Record<string, never>) => unknown>> = {
  "open-file": ({ path, line, cell }) => openFile(String(path), { line, part: cell }),
  "open-page": ({ page }) =>
    offeredPages()
      .filter((name) => name === page)
      .map(goTo),
  "open-conversation": ({ run }) => showConversation(String(run)),
  "show-pane": ({ pane }) => pane && focusPane(pane),
  "toggle-pane": ({ pane }) => pane && togglePane(pane),
  "next-tab": () => stepTab(1),
  "previous-tab": () => stepTab(-1),
  "close-tab": () => closeTabs([view.get().active]),
  "open-palette": () => openPalette(),
};

export const obey = (verb: string, args: object): unknown => VERBS[verb]?.(args as Record<string, never>);
