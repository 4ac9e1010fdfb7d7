// A person's shells and commands in the sandbox, each in a machine of its own, and the web servers that those run.

import { toBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { GuestRequest, GuestResponse } from "../sandbox/network/http.ts";
import type { Exit, Job, Machine, TerminalSize } from "../sandbox/port.ts";
import { type Landed, runCommand } from "../sandbox/run-command.ts";
import { startShell } from "../sandbox/shell.ts";
import type { Release } from "./host.ts";
import type { Context } from "./local-engine.ts";

export interface GuestServer {
  readonly terminal: string;
  readonly port: number;
}

export interface AppTerminals {
  /** The caller picks the id, so that it can know the first output for its own. With no command, it is a shell. */
  open(terminal: string, size: TerminalSize, command?: string): Promise<void>;
  type(terminal: string, text: string): Promise<void>;
  resize(terminal: string, size: TerminalSize): Promise<void>;
  /** With no id, all of them. It resolves once their machines have gone. */
  close(terminal?: string): Promise<void>;
  servers(): Promise<GuestServer[]>;
  request(server: GuestServer, request: GuestRequest): Promise<GuestResponse>;
}

const SIGKILL = 9;
const FAULT = 125;

interface Terminal {
  /** Keys that are typed while the shell starts wait here. */
  readonly keys: WritableStreamDefaultWriter<Uint8Array>;
  size: TerminalSize;
  machine?: Machine;
  job?: Job;
  isClosing?: boolean;
  ended?: Promise<void>;
}

/** Safari's streams are not iterable. */
async function* piecesOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}

export function appTerminals({ workspace, sandboxes, emit, claim }: Context): AppTerminals {
  const terminals = new Map<string, Terminal>();

  const serve = async (
    id: string,
    terminal: Terminal,
    input: ReadableStream<Uint8Array>,
    command?: string,
  ): Promise<void> => {
    const decoder = new TextDecoder();
    const say = (message: string | undefined, code?: string): void =>
      void (message && emit({ type: "terminal-problem", terminal: id, code, message }));
    const onLanded = ({ landing, problem }: Landed): void => {
      if (landing?.outcome === "proposed") say(landing.message, "waits-for-review");
      if (landing?.outcome === "refused") say(landing.message, "file-refused");
      say(problem);
    };
    let claimed: Promise<Release | undefined> = Promise.resolve(undefined);
    const onRunning = (isRunning: boolean): void => {
      claimed = claimed.then(async (release) =>
        isRunning ? (release ?? claim(`terminal/${id}`)) : void (await release?.()),
      );
    };
    const onStart = (job: Job): void => {
      terminal.job = job;
      if (terminal.isClosing) job.kill(SIGKILL);
      else job.resize(terminal.size);
    };
    const streams = {
      terminal: terminal.size,
      stdin: piecesOf(input),
      onStdout: async (bytes: Uint8Array): Promise<void> =>
        void (await emit({ type: "terminal-output", terminal: id, text: decoder.decode(bytes, { stream: true }) })),
    };
    const work = async (machine: Machine): Promise<Exit> => {
      const view = await workspace.view();
      if (command === undefined) {
        const job = await startShell(machine, view, { ...streams, onLanded, onRunning });
        onStart(job);
        return job.finished;
      }
      onRunning(true);
      const result = await runCommand(
        machine,
        view,
        { ...streams, argv: ["bash", "-c", command] },
        { reason: command, onStart },
      );
      onLanded(result);
      return result;
    };

    let exitCode = FAULT;
    try {
      terminal.machine = await sandboxes.open({ installed: workspace.installed.choice });
      const exit = await work(terminal.machine);
      for (const notice of exit.notices) say(notice);
      exitCode = exit.exitCode;
    } catch (error) {
      say((error as Error).message, error instanceof BothyError ? error.code : undefined);
    }
    terminals.delete(id);
    onRunning(false);
    await terminal.machine?.close();
    await emit({ type: "terminal-exit", terminal: id, exitCode });
  };

  return {
    open: async (id, size, command) => {
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const terminal: Terminal = { keys: writable.getWriter(), size };
      terminals.set(id, terminal);
      terminal.ended = serve(id, terminal, readable, command);
    },
    type: async (id, text) => void terminals.get(id)?.keys.write(toBytes(text)),
    resize: async (id, size) => {
      const terminal = terminals.get(id);
      if (!terminal) return;
      terminal.size = size;
      terminal.job?.resize(size);
    },
    close: async (id) => {
      const closing = [...terminals]
        .filter(([each]) => id === undefined || each === id)
        .map(([, terminal]) => terminal);
      for (const terminal of closing) {
        terminal.isClosing = true;
        terminal.job?.kill(SIGKILL);
      }
      await Promise.all(closing.map(({ ended }) => ended));
    },
    servers: async () => {
      // A machine may end while it is being asked.
      const asked = Array.from(terminals, async ([terminal, { machine }]) =>
        ((await machine?.ports().catch(() => [])) ?? []).map((port) => ({ terminal, port })),
      );
      return (await Promise.all(asked)).flat();
    },
    request: async ({ terminal, port }, request) => {
      const machine = terminals.get(terminal)?.machine;
      if (!machine) throw new BothyError("service-failed", "The terminal that ran it has ended.");
      return machine.request(port, request);
    },
  };
}
