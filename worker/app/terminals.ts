// A person's shells in the sandbox, each in a machine of its own.

import { toBytes } from "../core/bytes.ts";
import type { Job, SandboxPort, TerminalSize } from "../sandbox/port.ts";
import { startShell } from "../sandbox/shell.ts";
import type { Landing } from "../workspace/view.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { AppEngine, EngineListener } from "./engine.ts";

const SIGKILL = 9;

interface Terminal {
  /** Keys that are typed while the shell starts wait here. */
  readonly keys: WritableStreamDefaultWriter<Uint8Array>;
  size: TerminalSize;
  job?: Job;
}

/** Safari's streams are not iterable. */
async function* piecesOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

function remarkOn(landing: Landing | undefined): string | undefined {
  if (landing?.outcome === "proposed") return `${landing.message} The changes wait for you in the chat.`;
  return landing?.outcome === "refused" ? landing.message : undefined;
}

export function appTerminals(
  workspace: Workspace,
  sandboxes: SandboxPort,
  emit: EngineListener,
): AppEngine["terminals"] {
  const terminals = new Map<string, Terminal>();

  const serve = async (id: string, terminal: Terminal, input: ReadableStream<Uint8Array>): Promise<void> => {
    const decoder = new TextDecoder();
    const show = async (text: string): Promise<void> =>
      void (await emit({ type: "terminal-output", terminal: id, text }));
    const say = (sentence?: string): void => {
      if (sentence) show(`\x1b[33m${sentence.replace(/\p{Cc}/gu, " ")}\x1b[0m\r\n`);
    };
    try {
      const machine = await sandboxes.open({});
      try {
        terminal.job = await startShell(machine, await workspace.view(), {
          terminal: terminal.size,
          stdin: piecesOf(input),
          onStdout: (bytes) => show(decoder.decode(bytes, { stream: true })),
          onLanded: ({ landing }) => say(remarkOn(landing)),
        });
        if (terminals.has(id)) terminal.job.resize(terminal.size);
        else terminal.job.kill(SIGKILL);
        for (const notice of (await terminal.job.finished).notices) say(notice);
      } finally {
        await machine.close();
      }
    } catch (error) {
      say((error as Error).message);
    }
    terminals.delete(id);
    await emit({ type: "terminal-exit", terminal: id });
  };

  return {
    open: async (id, size) => {
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const terminal = { keys: writable.getWriter(), size };
      terminals.set(id, terminal);
      serve(id, terminal, readable);
    },
    type: async (id, text) => void terminals.get(id)?.keys.write(toBytes(text)),
    resize: async (id, size) => {
      const terminal = terminals.get(id);
      if (terminal) Object.assign(terminal, { size }).job?.resize(size);
    },
    close: async (id) => {
      terminals.get(id)?.job?.kill(SIGKILL);
      terminals.delete(id);
    },
  };
}
