// Shows how far slow work has come, on stderr: a bar on a terminal, and else one line for each stage.

import type { Progress } from "../../worker/sandbox/port.ts";
import { notice, paint } from "./output.ts";

const BAR_COLUMNS = 24;
const CLEAR_LINE = "\r\x1b[2K";
const SAVE_CURSOR = "\x1b7";
const ERASE_FROM_SAVED = "\x1b8\x1b[J";
const TICK_MS = 1000;
const LONG_MS = 10_000;

export interface ProgressBar {
  update(progress: Progress): void;
  /** Takes the bar away. Call it before printing anything else. */
  clear(): void;
}

function draw({ message, done, total }: Progress): string {
  const text = message.slice(0, Math.max((process.stderr.columns || 80) - BAR_COLUMNS - 8, 10));
  if (done === undefined || !total) return `${text}…`;
  const share = Math.min(done / total, 1);
  const filled = Math.round(share * BAR_COLUMNS);
  const bar =
    paint("green", "━".repeat(filled), process.stderr) + paint("dim", "─".repeat(BAR_COLUMNS - filled), process.stderr);
  return `${bar} ${String(Math.floor(share * 100)).padStart(3)}% ${text}`;
}

export function progressBar(): ProgressBar {
  let shown = "";
  return {
    update(progress): void {
      const line = process.stderr.isTTY ? draw(progress) : `${progress.message}…`;
      if (line === shown) return;
      shown = line;
      if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + line);
      else notice(line);
    },
    clear(): void {
      if (shown && process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
      shown = "";
    },
  };
}

export async function withProgress<T>(work: (onProgress: ProgressBar["update"]) => Promise<T>): Promise<T> {
  const bar = progressBar();
  try {
    return await work(bar.update);
  } finally {
    bar.clear();
  }
}

/**
 * For work that cannot tell how far it has come, and that prints nothing. Gives the function that ends it. A terminal is
 * told at once, since such work may leave no turn for a timer; a log, only when it has taken long.
 */
export function showBusy(doing: () => string): () => void {
  const { stderr } = process;
  // The reader of a pipe may be writing to the same terminal, and that must not be erased.
  if (!stderr.isTTY || !process.stdout.isTTY) {
    const timer = setInterval(() => notice(`${doing()}…`), LONG_MS);
    return () => clearInterval(timer);
  }
  const startMs = Date.now();
  const redraw = (): void => {
    const seconds = Math.round((Date.now() - startMs) / 1000);
    stderr.write(ERASE_FROM_SAVED + paint("dim", `${doing()}…${seconds > 0 ? ` ${seconds} s` : ""}`, stderr));
  };
  stderr.write(SAVE_CURSOR);
  redraw();
  const timer = setInterval(redraw, TICK_MS);
  return () => {
    clearInterval(timer);
    stderr.write(ERASE_FROM_SAVED);
  };
}

export async function whileBusy<T>(doing: string, work: () => Promise<T>): Promise<T> {
  const end = showBusy(() => doing);
  try {
    return await work();
  } finally {
    end();
  }
}
