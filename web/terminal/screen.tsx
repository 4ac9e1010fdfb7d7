// One xterm.js screen on a shell or a command in the sandbox. It starts when it first has room.

import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { engine, listen } from "../engine.ts";
import { explain } from "../parts/failures.ts";
import { report } from "../parts/toasts.tsx";
import { screenReader } from "../settings/section.ts";
import { commandFor } from "../shell/commands.ts";
import { scheme, token } from "../theme.ts";
import { t } from "./strings.ts";

/** xterm.js breaks off between writes, never within one. */
const WRITE_CHARACTERS = 4096;
const [GREY, YELLOW] = [90, 33];

function currentTheme(): ITheme {
  const [red, green, yellow, blue, magenta] = ["removed", "added", "warning", "name", "keyword"].map(token);
  const [background, foreground, cyan] = ["surface", "text", "accent"].map(token);
  const [selectionBackground, brightBlack] = ["line-strong", "muted"].map(token);
  return {
    brightBlack,
    background,
    foreground,
    cursor: foreground,
    selectionBackground,
    red,
    green,
    yellow,
    blue,
    magenta,
    cyan,
  };
}

/** Ctrl with a letter is the shell's. The app keeps its other shortcuts. */
function isForShell(event: KeyboardEvent): boolean {
  const isControlCode = event.ctrlKey && !event.shiftKey && !event.altKey && /^[a-z]$/i.test(event.key);
  return isControlCode || !commandFor(event);
}

const remark = (colour: number, text: string): string => `\x1b[${colour}m${text.replace(/\p{Cc}/gu, " ")}\x1b[0m\r\n`;

interface Props {
  readonly id: string;
  readonly command?: string;
  readonly onKeys: (keys: string) => void;
  /** Gets xterm.js's own state, for keys that are sent from elsewhere. */
  readonly onOpen: (terminal: Terminal) => void;
}

export function Screen({ id, command, onKeys, onOpen }: Props): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const type = useEffectEvent(onKeys);
  const opened = useEffectEvent(onOpen);
  useEffect(() => {
    const element = holder.current as HTMLElement;
    Terminal.strings.promptLabel = t.input;
    const terminal = new Terminal({
      fontFamily: token("mono"),
      fontSize: 12.5,
      lineHeight: 1.25,
      scrollback: 5000,
      drawBoldTextInBrightColors: false,
      minimumContrastRatio: 4.5,
    });
    const restyle = (): void =>
      void Object.assign(terminal.options, { theme: currentTheme(), screenReaderMode: screenReader.get() === "on" });
    const fitter = new FitAddon();
    restyle();
    terminal.loadAddon(fitter);
    terminal.attachCustomKeyEventHandler(isForShell);
    terminal.onData((keys) => type(keys));
    if (command) terminal.write(remark(GREY, `$ ${command}`));
    const watcher = new ResizeObserver(() => {
      if (element.clientWidth === 0) return;
      const isOpen = terminal.element !== undefined;
      if (!isOpen) terminal.open(element);
      fitter.fit();
      const size = { columns: terminal.cols, rows: terminal.rows };
      (isOpen ? engine.terminals.resize(id, size) : engine.terminals.open(id, size, command)).catch(report);
      if (!isOpen) opened(terminal);
    });
    watcher.observe(element);

    const undrawn = new Set<() => void>();
    const draw = (text: string): Promise<void> =>
      new Promise((resolve) => {
        undrawn.add(resolve);
        for (let at = 0; at < text.length; at += WRITE_CHARACTERS)
          terminal.write(text.slice(at, at + WRITE_CHARACTERS));
        terminal.write("", () => undrawn.delete(resolve) && resolve());
      });
    const stops = [
      scheme.subscribe(restyle),
      screenReader.subscribe(restyle),
      listen((event) => {
        if (!("terminal" in event) || event.terminal !== id) return undefined;
        if (event.type === "terminal-output") return draw(event.text);
        if (event.type === "terminal-exit")
          return draw(`${terminal.buffer.active.cursorX > 0 ? "\r\n" : ""}${remark(GREY, t.ended(event.exitCode))}`);
        return draw(remark(YELLOW, event.code ? `${explain(event).advice} ${event.message}` : event.message));
      }),
    ];
    return () => {
      // Its program must not be left waiting for a screen that has gone.
      for (const stop of [...stops, ...undrawn]) stop();
      watcher.disconnect();
      engine.terminals.close(id);
      terminal.dispose();
    };
  }, [id, command]);
  return <div ref={holder} className="terminal-screen" />;
}
