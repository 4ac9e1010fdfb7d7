// Shows how far slow work has come, on stderr: a bar on a terminal, and else one line for each stage.

import type { Progress } from "../../worker/sandbox/port.ts";
import { notice, paint } from "./output.ts";

const BAR_COLUMNS = 24;
const CLEAR_LINE = "\r\x1b[2K";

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
