// One xterm.js screen on a shell or a command in the sandbox. It starts when it first has room.

import type { Terminal } from "@xterm/xterm";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { engine, listen } from "../engine.ts";
import { explain } from "../parts/failures.ts";
import { report } from "../parts/toasts.tsx";
import { t } from "./strings.ts";
import { openXterm } from "./xterm.ts";

/** xterm.js breaks off between writes, never within one. */
const WRITE_CHARACTERS = 4096;
const GREY = 90;
const YELLOW = 33;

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
    const { terminal, close } = openXterm(element, (size, isFirst) => {
      (isFirst ? engine.terminals.open(id, size, command) : engine.terminals.resize(id, size)).catch(report);
      if (isFirst) opened(terminal);
    });
    terminal.onData((keys) => type(keys));
    if (command) terminal.write(remark(GREY, `$ ${command}`));

    const undrawn = new Set<() => void>();
    const draw = (text: string): Promise<void> =>
      new Promise((resolve) => {
        undrawn.add(resolve);
        for (let at = 0; at < text.length; at += WRITE_CHARACTERS)
          terminal.write(text.slice(at, at + WRITE_CHARACTERS));
        terminal.write("", () => undrawn.delete(resolve) && resolve());
      });
    const stops = [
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
      engine.terminals.close(id);
      close();
    };
  }, [id, command]);
  return <div ref={holder} className="terminal-screen" />;
}
