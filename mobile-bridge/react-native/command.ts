// One command at a time in the sandbox, with its output as plain text.

import { useEffect, useRef, useState } from "react";
import { useBothy, useEvents } from "./hooks.ts";
import { newId } from "./ids.ts";

interface Progress {
  /** The end of what it has printed. */
  readonly output: string;
  readonly isRunning: boolean;
  readonly exitCode?: number;
  readonly problem?: string;
}

export interface Command extends Progress {
  /** Ends the one before, if that is still running. */
  run(command: string): Promise<void>;
  stop(): Promise<void>;
}

const SIZE = { columns: 80, rows: 24 };
const MAX_OUTPUT_CHARACTERS = 100_000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
const ESCAPES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\r/g;
const RESTARTED = "The engine restarted, which ended the command.";

export function useCommand(): Command {
  const bothy = useBothy();
  const terminal = useRef<string>(undefined);
  const [progress, setProgress] = useState<Progress>({ output: "", isRunning: false });
  const stop = async (): Promise<void> =>
    void (terminal.current && (await bothy.engine.terminals.close(terminal.current)));
  useEvents((event) => {
    if (!("terminal" in event) || event.terminal !== terminal.current) return;
    setProgress((last) => {
      if (event.type === "terminal-exit") return { ...last, isRunning: false, exitCode: event.exitCode };
      if (event.type === "terminal-problem") return { ...last, problem: event.message };
      return { ...last, output: (last.output + event.text).slice(-MAX_OUTPUT_CHARACTERS) };
    });
  });
  useEffect(() => {
    if (bothy.status.state !== "ready") return;
    return () => {
      const ended = terminal.current;
      terminal.current = undefined;
      // After a restart it has gone already.
      if (ended) bothy.engine.terminals.close(ended).catch(() => {});
      setProgress((last) => (last.isRunning ? { ...last, isRunning: false, problem: RESTARTED } : last));
    };
  }, [bothy]);
  return {
    ...progress,
    output: progress.output.replace(ESCAPES, ""),
    stop,
    run: async (command) => {
      await stop();
      terminal.current = newId();
      setProgress({ output: "", isRunning: true });
      await bothy.engine.terminals
        .open(terminal.current, SIZE, command)
        .catch(({ message }: Error) => setProgress({ output: "", isRunning: false, problem: message }));
    },
  };
}
