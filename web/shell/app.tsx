// The screen's layout.
// A wide one shows the sidebar, tabs, terminal and chat together; a narrow one shows one at a time.

import "./shell.css";
import { FileText, Folder, Inbox, type LucideIcon, MessageSquare, SquareTerminal } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect } from "react";
import { Chat } from "../chat/chat.tsx";
import { chatCommands } from "../chat/requests.ts";
import { useCrewWaiting } from "../crew/crew.ts";
import { engine } from "../engine.ts";
import { fileCommands } from "../files/actions.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { language } from "../language.ts";
import { Banners } from "../offline/banners.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Overlays } from "../parts/overlays.tsx";
import { Toasts } from "../parts/toasts.tsx";
import { runShortcut, useCommands } from "./commands.ts";
import { shellCommands } from "./shell-commands.tsx";
import { Sidebar, Waiting } from "./sidebar.tsx";
import { Splitter } from "./splitter.tsx";
import { t } from "./strings.ts";
import { OnceSeen, TabContents, TabStrip } from "./tabs.tsx";
import { isNarrow, isShown, openTab, type Pane, showPane, view } from "./view.ts";

const TerminalPane = lazy(() => import("../terminal/terminal-pane.tsx"));

function PaneBar({ waiting }: { readonly waiting: number }): ReactNode {
  const { pane, active, tabs } = view.get();
  const current = pane === "editor" && active === "inbox" ? "inbox" : pane;
  const show = (name: Pane | "inbox"): void => {
    if (name === "inbox") openTab(name);
    else if (name === "editor" && active === "inbox") openTab(tabs.findLast((tab) => tab !== "inbox") ?? "welcome");
    else showPane(name);
  };
  const item = (name: Pane | "inbox", Icon: LucideIcon): ReactNode => (
    <button type="button" aria-current={name === current} onClick={() => show(name)}>
      <Icon />
      {t[name]}
      {name === "inbox" && <Waiting count={waiting} />}
    </button>
  );
  return (
    <nav className="pane-bar" aria-label={t.panes}>
      {item("files", Folder)}
      {item("editor", FileText)}
      {item("chat", MessageSquare)}
      {item("terminal", SquareTerminal)}
      {item("inbox", Inbox)}
    </nav>
  );
}

export function App(): ReactNode {
  useStore(language);
  const isWide = !useStore(isNarrow);
  const { sizes } = useStore(view);
  const ownWaiting =
    useAnswer(
      () => engine.review.count(),
      "",
      ({ type }) => type === "changed" || type === "conversations",
    ) ?? 0;
  const waiting = ownWaiting + useCrewWaiting();
  useCommands(() => [...shellCommands(), ...chatCommands(), ...fileCommands()]);
  useEffect(() => {
    addEventListener("keydown", runShortcut);
    return () => removeEventListener("keydown", runShortcut);
  }, []);

  const pane = (name: Pane, children: ReactNode): ReactNode => (
    <section className={`pane pane-${name}`} aria-label={t[name]} tabIndex={-1} hidden={!isShown(name)}>
      {children}
      {isWide && name !== "editor" && <Splitter pane={name} />}
    </section>
  );
  const style = { "--files": `${sizes.files}px`, "--chat": `${sizes.chat}px`, "--terminal": `${sizes.terminal}px` };
  return (
    <div className="app" style={style as CSSProperties}>
      <Banners />
      <main>
        {pane("files", <Sidebar waiting={waiting} />)}
        <div className="middle" hidden={!isShown("editor") && !isShown("terminal")}>
          {pane(
            "editor",
            <>
              <TabStrip />
              <TabContents />
            </>,
          )}
          {pane(
            "terminal",
            <OnceSeen isSeen={isShown("terminal")}>
              <TerminalPane />
            </OnceSeen>,
          )}
        </div>
        {pane(
          "chat",
          <OnceSeen isSeen={isShown("chat")}>
            <Chat />
          </OnceSeen>,
        )}
      </main>
      {!isWide && <PaneBar waiting={waiting} />}
      <Overlays />
      <Toasts />
    </div>
  );
}
