// Keeps two processes from building the same environment at once. It only saves work: a shelf is safe without it.

import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TransferOptions } from "../../../worker/environments/shelf.ts";

const POLL_MS = 250;
const HEARTBEAT_MS = 5000;
/** A process id can be reused, and a thread can be ended while its process lives. */
const SILENCE_MS = 60_000;

function isHeld(marker: string): boolean {
  try {
    process.kill(Number(readFileSync(marker, "utf8")) || process.pid, 0);
    return Date.now() - statSync(marker).mtimeMs < SILENCE_MS;
  } catch {
    return false;
  }
}

function claim(marker: string): boolean {
  try {
    writeFileSync(marker, String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    if (isHeld(marker)) return false;
    rmSync(marker, { force: true });
    return claim(marker);
  }
}

export async function takeTurn(folder: string, options: TransferOptions, work: () => Promise<void>): Promise<void> {
  const marker = join(folder, "building.pid");
  mkdirSync(folder, { recursive: true });
  while (!claim(marker)) {
    options.onProgress?.({ message: "Waiting for another Bothy that is building an environment" });
    await sleep(POLL_MS, undefined, { signal: options.signal });
  }
  const heartbeat = setInterval(() => writeFileSync(marker, String(process.pid)), HEARTBEAT_MS);
  try {
    await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(marker, { force: true });
  }
}
