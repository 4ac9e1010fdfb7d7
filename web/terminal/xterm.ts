// An xterm.js screen in the app's theme, which fits its element.

import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import type { TerminalSize } from "../../worker/sandbox/port.ts";
import { screenReader } from "../settings/section.ts";
import { commandFor } from "../shell/commands.ts";
import { scheme, token } from "../theme.ts";
import { t } from "./strings.ts";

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

/** It opens when it first has room. */
export function openXterm(
  element: HTMLElement,
  onSize: (size: TerminalSize, isFirst: boolean) => void,
): { terminal: Terminal; close(): void } {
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
  const watcher = new ResizeObserver(() => {
    if (element.clientWidth === 0) return;
    const isFirst = terminal.element === undefined;
    if (isFirst) terminal.open(element);
    fitter.fit();
    onSize({ columns: terminal.cols, rows: terminal.rows }, isFirst);
  });
  watcher.observe(element);
  const stops = [
    scheme.subscribe(restyle),
    screenReader.subscribe(restyle),
    () => watcher.disconnect(),
    () => terminal.dispose(),
  ];
  return {
    terminal,
    close: () => {
      for (const stop of stops) stop();
    },
  };
}
