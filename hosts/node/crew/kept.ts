// A program that a keeper runs, so that it outlives the hub. They speak through the files of one folder.

import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { BothyError } from "../../../worker/errors.ts";
import { FileLock } from "../workspace/file-lock.ts";

export const POLL_MS = 25;

export interface Program {
  /** For `sh -c`. The arguments follow it. */
  readonly command: string;
  readonly args?: readonly string[];
  readonly cwd: string;
  /** It runs on a terminal, whose output goes to this file. Otherwise it reads `stdin`, and writes `out` and `err`. */
  readonly terminal?: string;
  readonly stdin?: string;
}

/** A line of the file `input`. */
export type Input =
  | { readonly keys?: string; readonly size?: { readonly columns: number; readonly rows: number } }
  /** Typed once, when the person has no line half written. Its id then goes in `typed`. */
  | { readonly id: string; readonly line: string }
  | { readonly isEnd: true };

type File = "program" | "lock" | "input" | "typed" | "out" | "err" | "exit" | "shown" | "done" | "turn" | "resumed";

/** The path of a built script. The bundle that this is part of lies two folders below the package's root. */
export function script(name: "bothy" | "crew-keeper" | "crew-guard"): string {
  return fileURLToPath(new URL(`../../dist/node/${name}.js`, import.meta.url));
}

export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Up to `limitBytes` of a file that grows. */
export function readFrom(path: string, offset: number, limitBytes = Infinity): Buffer {
  const bytes = Buffer.alloc(
    Math.max(0, Math.min(limitBytes, (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - offset)),
  );
  if (bytes.length === 0) return bytes;
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset));
  } finally {
    closeSync(file);
  }
}

export class Kept {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  path(file: File): string {
    return join(this.folder, file);
  }

  read(file: File): string | undefined {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), "utf8") : undefined;
  }

  write(file: File, text: string): void {
    writeFileSync(this.path(file), text);
  }

  /** Undefined while it runs, and if its keeper was killed. */
  get exitCode(): number | undefined {
    const text = this.read("exit");
    return text ? Number(text) : undefined;
  }

  /** The keeper's lock dies with it, so no process id is ever trusted. */
  async isRunning(): Promise<boolean> {
    if (!existsSync(this.path("lock")) || this.exitCode !== undefined) return false;
    const lock = new FileLock(this.path("lock"));
    const isFree = lock.seize();
    await lock.close();
    return !isFree;
  }

  async start(program: Program, env: NodeJS.ProcessEnv, turn = ""): Promise<void> {
    await this.end();
    this.clear();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.write("program", JSON.stringify(program));
    this.write("input", "");
    this.write("turn", turn);
    const keeper = spawn(process.execPath, [script("crew-keeper"), this.folder], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    // It speaks once it holds the lock.
    const [said] = await Promise.race([once(keeper.stdout, "data"), once(keeper, "close")]);
    keeper.stdout.destroy();
    keeper.unref();
    if (String(said) !== "started")
      throw new BothyError("crew-failed", `${program.command} could not be started. ${said ?? ""}`);
  }

  send(input: Input): void {
    appendFileSync(this.path("input"), `${JSON.stringify(input)}\n`);
  }

  async end(): Promise<void> {
    if (await this.isRunning()) this.send({ isEnd: true });
    while (await this.isRunning()) await sleep(POLL_MS);
  }

  clear(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
