// An agent's terminal with its scrollback, and a field for messages to it.

import { SendHorizontal } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { randomHex } from "../../worker/core/bytes.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt, report } from "../parts/toasts.tsx";
import { openXterm } from "../terminal/xterm.ts";
import { crew } from "./crew.ts";
import { t } from "./strings.ts";

const RETRY_MS = 1000;

/** `id` is any address of the agent's. */
export default function AgentTerminal({ id, name }: { readonly id: string; readonly name: string }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  // A retry keeps its id, so that it cannot arrive twice.
  const [message, setMessage] = useState({ id: randomHex(8), text: "" });
  useEffect(() => {
    let isOpen = true;
    let isRaw = false;
    let typing: Promise<unknown> = Promise.resolve();
    const type = (input: object): void => {
      if (isRaw) typing = typing.then(() => crew.type({ name: id, ...input })).catch(report);
    };
    const { terminal, close } = openXterm(holder.current as HTMLElement, (size) => type({ size }));
    terminal.onData((keys) => type({ keys }));
    const follow = async (): Promise<void> => {
      for (let offset: number | undefined; isOpen; ) {
        const output = await crew
          .terminal({ name: id, offset })
          .catch(() => new Promise<undefined>((resume) => setTimeout(resume, RETRY_MS)));
        if (!output || !isOpen) continue;
        // Questions that a program put to a terminal in the past must not be answered now.
        await new Promise<void>((drawn) => terminal.write(output.text, drawn));
        const wasRaw = isRaw;
        [offset, isRaw] = [output.offset, output.isRaw];
        if (!wasRaw) type({ size: { columns: terminal.cols, rows: terminal.rows } });
      }
    };
    follow();
    return () => {
      isOpen = false;
      close();
    };
  }, [id]);
  const send = async (): Promise<void> => {
    await crew.send({ to: id, ...message });
    setMessage((now) => (now === message ? { id: randomHex(8), text: "" } : now));
  };
  return (
    <div className="column">
      <div className="crew-terminal">
        <div ref={holder} className="terminal-screen" />
      </div>
      <form className="row crew-message" action={() => attempt(send)}>
        <input
          className="field grow"
          aria-label={t.message(name)}
          placeholder={t.message(name)}
          required
          value={message.text}
          onChange={({ target }) => setMessage({ id: randomHex(8), text: target.value })}
        />
        <IconButton type="submit" icon={SendHorizontal} label={t.send} />
      </form>
    </div>
  );
}
