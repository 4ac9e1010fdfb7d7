// A terminal on a shell in the sandbox. The shell starts when the pane is first seen.

import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { RotateCcw } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useEngine, useEvents } from "../engine.ts";
import { IconButton } from "../parts/icon-button.tsx";

/** Keys that a phone's keyboard lacks. */
const TOUCH_KEYS = { Esc: "\x1b", Tab: "\t", "Ctrl-C": "\x03", "↑": "\x1b[A", "↓": "\x1b[B", "|": "|", "-": "-" };

const token = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function currentTheme(): ITheme {
  const [red, green, yellow, blue, magenta] = ["removed", "added", "warning", "name", "keyword"].map(token);
  const [background, foreground, cyan] = ["surface", "text", "accent"].map(token);
  const selectionBackground = token("line-strong");
  return { background, foreground, cursor: foreground, selectionBackground, red, green, yellow, blue, magenta, cyan };
}

export default function TerminalPane(): ReactNode {
  const { terminals } = useEngine();
  const holder = useRef<HTMLDivElement>(null);
  const screen = useRef<Terminal>(undefined);
  const [id, setId] = useState(() => crypto.randomUUID());
  const [ended, setEnded] = useState<string>();
  const restart = (): void => setId(crypto.randomUUID());

  useEvents((event) => {
    if (event.type === "terminal-exit") setEnded(event.terminal);
    if (event.type !== "terminal-output" || event.terminal !== id) return undefined;
    return new Promise<void>((drawn) => screen.current?.write(event.text, drawn));
  });

  useEffect(() => {
    const element = holder.current as HTMLElement;
    const terminal = new Terminal({
      fontFamily: token("mono"),
      fontSize: 12.5,
      lineHeight: 1.25,
      scrollback: 5000,
      drawBoldTextInBrightColors: false,
      minimumContrastRatio: 4.5,
      theme: currentTheme(),
    });
    const fitter = new FitAddon();
    terminal.loadAddon(fitter);
    terminal.onData((text) => terminals.type(id, text));
    screen.current = terminal;
    const watcher = new ResizeObserver(() => {
      if (element.clientWidth === 0) return;
      const isOpen = terminal.element !== undefined;
      if (!isOpen) terminal.open(element);
      fitter.fit();
      const size = { columns: terminal.cols, rows: terminal.rows };
      if (isOpen) terminals.resize(id, size);
      else terminals.open(id, size);
    });
    watcher.observe(element);
    const repaint = (): void => {
      terminal.options.theme = currentTheme();
    };
    addEventListener("themechange", repaint);
    return () => {
      removeEventListener("themechange", repaint);
      watcher.disconnect();
      terminals.close(id);
      terminal.dispose();
    };
  }, [terminals, id]);

  return (
    <>
      <header className="bar">
        <h2>Terminal</h2>
        <span className="muted small grow terminal-about">Debian, in this page. Every change lands in History.</span>
        {ended === id ? (
          <button type="button" className="button" onClick={restart}>
            Start a new shell
          </button>
        ) : (
          <IconButton icon={RotateCcw} label="Restart the shell" onClick={restart} />
        )}
      </header>
      <div ref={holder} className="terminal-screen" />
      <div className="touch-keys">
        {Object.entries(TOUCH_KEYS).map(([label, keys]) => (
          <button
            key={label}
            type="button"
            className="button"
            onPointerDown={(event) => event.preventDefault()}
            onClick={() => terminals.type(id, keys)}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}
