// The screen's layout. A wide one shows files, editor, terminal and a side pane; a narrow one shows one at a time.

import "./shell.css";
import { FileCode, Folder, HistoryIcon, MessageSquare, SquareTerminal } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import type { EnvironmentState } from "../../worker/app/engine.ts";
import { Chat } from "../chat/chat.tsx";
import { useAnswer, useEngine, useEvents } from "../engine.ts";
import { Editors } from "../files/editors.tsx";
import { FileTree } from "../files/file-tree.tsx";
import { useTabs } from "../files/tabs.ts";
import { History } from "../history/history.tsx";
import { Toasts } from "../parts/toasts.tsx";
import { TopBar } from "./top-bar.tsx";

const TerminalPane = lazy(() => import("../terminal/terminal-pane.tsx"));

const PANES = {
  files: ["Files", Folder],
  editor: ["Editor", FileCode],
  terminal: ["Terminal", SquareTerminal],
  chat: ["Chat", MessageSquare],
  history: ["History", HistoryIcon],
} as const;
type Pane = keyof typeof PANES;

export function App(): ReactNode {
  const engine = useEngine();
  const tabs = useTabs();
  const [pane, setPane] = useState<Pane>("editor");
  const [side, setSide] = useState<Pane>("chat");
  const [historyOf, setHistoryOf] = useState<string>();
  const [environments, setEnvironments] = useState<EnvironmentState>();
  const proposals = useAnswer(({ review }) => review.list()) ?? [];
  useEvents((event) => event.type === "environments" && setEnvironments(event.environments));
  useEffect(() => void engine.environments.keep(), [engine]);

  const show = (next: Pane): void => {
    setPane(next);
    if (next === "chat" || next === "history") setSide(next);
  };
  const openFile = (path: string): void => {
    tabs.open(path);
    show("editor");
  };
  const showHistoryOf = (path: string): void => {
    setHistoryOf(path);
    show("history");
  };
  const tabFor = (name: Pane, current: Pane): ReactNode => {
    const [label, Icon] = PANES[name];
    return (
      <button key={name} type="button" className="tab" aria-current={name === current} onClick={() => show(name)}>
        <Icon />
        {label}
        {name === "chat" && proposals.length > 0 && <span className="badge">{proposals.length}</span>}
      </button>
    );
  };

  return (
    <div className="app" data-pane={pane} data-side={side}>
      <TopBar environments={environments} />
      {environments?.state === "missing" && (
        <p className="notice" role="alert">
          <span>{environments.message}</span>
          <button type="button" className="button" onClick={() => engine.environments.keep()}>
            Try again
          </button>
        </p>
      )}
      <main>
        <section className="pane files" aria-label="Files">
          <FileTree active={tabs.active} onOpen={openFile} />
        </section>
        <section className="pane editor" aria-label="Editor">
          <Editors tabs={tabs} onWhy={showHistoryOf} />
        </section>
        <section className="pane terminal" aria-label="Terminal">
          <Suspense>
            <TerminalPane />
          </Suspense>
        </section>
        <nav className="side-tabs" aria-label="Side pane">
          {tabFor("chat", side)}
          {tabFor("history", side)}
        </nav>
        <section className="pane chat" aria-label="Chat">
          <Chat proposals={proposals} />
        </section>
        <section className="pane history" aria-label="History">
          <History path={historyOf} onShowAll={() => setHistoryOf(undefined)} />
        </section>
      </main>
      <nav className="pane-tabs" aria-label="Panes">
        {(Object.keys(PANES) as Pane[]).map((name) => tabFor(name, pane))}
      </nav>
      <Toasts />
    </div>
  );
}
