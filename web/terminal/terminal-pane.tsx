// The terminal pane: shells, the output of Run, and a row of keys for touch.

import "./terminal.css";
import type { Terminal } from "@xterm/xterm";
import { AppWindow, ChevronDown, Play, Plus, RotateCcw, SquareTerminal, WifiOff, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { embedder, engine } from "../engine.ts";
import { useStore } from "../hooks.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { useCommands } from "../shell/commands.ts";
import { focusPane } from "../shell/focus.ts";
import { hidePane, isShown, openTab } from "../shell/view.ts";
import { type RunRequest, runRequest } from "./requests.ts";
import { Screen } from "./screen.tsx";
import { previewedPort, useServers } from "./servers.ts";
import { t } from "./strings.ts";

interface Session {
  readonly id: string;
  /** Absent for a shell. */
  readonly request?: RunRequest;
}

const KEYS = { Esc: "\x1b", Tab: "\t", "^C": "\x03" };
const ARROWS = { left: ["←", "D"], up: ["↑", "A"], down: ["↓", "B"], right: ["→", "C"] } as const;
const SIGNS = [..."|/-~"];
const CONTROL_BITS = 0x1f;

const newSession = (request?: RunRequest): Session => ({ id: crypto.randomUUID(), request });

/** What has been run once should run offline too. */
async function provide(needs: string): Promise<void> {
  const offered = (await engine.environments.list()).environments.find(({ name }) => name === needs);
  if (!offered) toast(t.lacking(needs), { isFailure: true });
  else if (!offered.kept) await engine.environments.download(needs);
}

function showPreview(port: number): void {
  previewedPort.set(port);
  openTab("preview");
}

export default function TerminalPane(): ReactNode {
  const request = useStore(runRequest);
  const [sessions, setSessions] = useState<readonly Session[]>(() => (request ? [] : [newSession()]));
  const [chosenId, setChosenId] = useState<string>();
  const [holdsControl, setHoldsControl] = useState(false);
  const screens = useRef(new WeakMap<Session, Terminal>());
  // A native app's page may load no frame, so it has no preview to offer.
  const servers = useServers(isShown("terminal") && !embedder);
  const current = sessions.find(({ id }) => id === chosenId) ?? sessions.at(-1);

  useEffect(() => {
    if (!request) return;
    const session = newSession(request);
    setSessions((open) => [...open.filter((other) => other.request?.command !== request.command), session]);
    setChosenId(session.id);
    runRequest.set(undefined);
    attempt(() => provide(request.needs));
  }, [request]);

  const show = (open: readonly Session[], { id }: Session): void => {
    setSessions(open);
    setChosenId(id);
    focusPane("terminal");
  };
  const add = (session = newSession()): void => show([...sessions, session], session);
  const restart = (): void => {
    const session = newSession(current?.request);
    show(
      sessions.map((other) => (other === current ? session : other)),
      session,
    );
  };
  const close = (session: Session): void => {
    setSessions(sessions.length > 1 ? sessions.filter((other) => other !== session) : [newSession()]);
    if (sessions.length === 1) hidePane("terminal");
  };
  const type = (keys: string, id = current?.id ?? ""): void => {
    const isLetter = holdsControl && /^[@-z]$/.test(keys);
    setHoldsControl(false);
    attempt(() => engine.terminals.type(id, isLetter ? String.fromCharCode(keys.charCodeAt(0) & CONTROL_BITS) : keys));
  };
  const arrow = (letter: string): void =>
    type((current && screens.current.get(current)?.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter);
  const touchKey = (text: string, onClick: () => void, more?: object): ReactNode => (
    <button
      key={text}
      type="button"
      className="button"
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
      {...more}
    >
      {text}
    </button>
  );
  useCommands(() => [{ label: t.newShell, icon: SquareTerminal, run: () => add() }]);

  return (
    <>
      <div className="bar tab-strip">
        <nav aria-label={t.terminals}>
          <ul>
            {sessions.map((session) => {
              const name = session.request?.name ?? t.shell;
              return (
                <li key={session.id} className="tab">
                  <button type="button" aria-current={session === current} onClick={() => show(sessions, session)}>
                    {session.request ? <Play /> : <SquareTerminal />}
                    <span className="grow">{name}</span>
                  </button>
                  <IconButton icon={X} label={t.closeNamed(name)} onClick={() => close(session)} />
                </li>
              );
            })}
          </ul>
        </nav>
        {servers.map(({ terminal, port }) => (
          <button
            key={`${terminal} ${port}`}
            type="button"
            className="button"
            aria-label={t.previewPort(port)}
            onClick={() => showPreview(port)}
          >
            <AppWindow className="accent" />
            {port}
          </button>
        ))}
        <IconButton icon={WifiOff} label={t.noNetwork} onClick={() => toast(t.noNetworkAbout)} />
        <IconButton icon={RotateCcw} label={t.restart} onClick={restart} />
        <IconButton icon={Plus} label={t.newShell} onClick={() => add()} />
        <IconButton className="wide-only" icon={ChevronDown} label={t.hide} onClick={() => hidePane("terminal")} />
      </div>
      {sessions.map((session) => (
        <div key={session.id} className="column" hidden={session !== current}>
          <Screen
            id={session.id}
            command={session.request?.command}
            onKeys={(keys) => type(keys, session.id)}
            onOpen={(terminal) => screens.current.set(session, terminal)}
          />
        </div>
      ))}
      <div className="touch-keys" role="toolbar" aria-label={t.touchKeys}>
        {Object.entries(KEYS).map(([text, keys]) => touchKey(text, () => type(keys)))}
        {touchKey("Ctrl", () => setHoldsControl(!holdsControl), { "aria-pressed": holdsControl })}
        {Object.entries(ARROWS).map(([name, [text, letter]]) =>
          touchKey(text, () => arrow(letter), { "aria-label": t[name as keyof typeof ARROWS] }),
        )}
        {SIGNS.map((sign) => touchKey(sign, () => type(sign)))}
      </div>
    </>
  );
}
