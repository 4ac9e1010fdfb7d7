// The keeper: a small process that runs one program for a crew, keeps its output, and types into it.

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, openSync, statSync, truncateSync, watch } from "node:fs";
import { FileLock } from "../workspace/file-lock.ts";
import { type Input, Kept, type Program, readFrom } from "./kept.ts";

const MAX_TERMINAL_BYTES = 64 * 2 ** 20;
const GRACE_MS = 3000;
/**
 * A program that is starting may throw away what is typed, and one that draws a prompt may take a quick Enter for a
 * paste.
 */
const START_MS = 500;
const ENTER_MS = 30;

const kept = new Kept(process.argv[2] as string);
const { command, args = [], cwd, terminal, stdin }: Program = JSON.parse(kept.read("program") as string);
const words = ["-c", args.length > 0 ? `${command} "$@"` : command, "sh", ...args];

interface Running {
  readonly pid: number;
  write?(keys: string): void;
  resize?(columns: number, rows: number): void;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(-pid, name);
  } catch {
    // They have all gone.
  }
}

async function start(onExit: (exitCode: number) => void): Promise<Running> {
  if (terminal === undefined) {
    const child = spawn("sh", words, {
      cwd,
      detached: true,
      stdio: ["pipe", openSync(kept.path("out"), "a"), openSync(kept.path("err"), "a")],
    });
    child.stdin?.on("error", () => {}).end(stdin);
    child.on("error", () => onExit(127)).on("exit", (code) => onExit(code ?? 128));
    return { pid: child.pid as number };
  }
  const pty = (await import("@lydell/node-pty")).spawn("sh", words, {
    cwd,
    name: "xterm-256color",
    cols: 100,
    rows: 30,
  });
  pty.onData((text) => {
    if ((statSync(terminal, { throwIfNoEntry: false })?.size ?? 0) > MAX_TERMINAL_BYTES) truncateSync(terminal);
    appendFileSync(terminal, text);
  });
  pty.onExit(({ exitCode, signal }) => onExit(signal ? 128 + signal : exitCode));
  return pty;
}

/** How many characters the person has typed and not yet entered, after these keys. */
function typedAfter(count: number, keys: string): number {
  // Arrows, and what a terminal answers by itself, add nothing to a line.
  const plain = keys.replace(/\p{Cc}(\[[\d;?>]*[A-Za-z~]|O.|\].*?(\p{Cc}\\?|$))/gu, (sequence) =>
    sequence.startsWith("\x1b") ? "" : sequence,
  );
  let typed = count;
  for (const key of plain) {
    if ("\r\n\x03\x15".includes(key)) typed = 0;
    else if ("\x7f\b".includes(key)) typed = Math.max(0, typed - 1);
    else if (key >= " ") typed++;
  }
  return typed;
}

function serve(running: Running): void {
  const seen = new Set<string>();
  const waiting: { id: string; line: string }[] = [];
  const held: string[] = [];
  let offset = 0;
  let typed = 0;
  let isBusy = true;
  const free = (): void => {
    isBusy = false;
    for (const keys of held.splice(0)) take({ keys });
    const message = typed === 0 ? waiting.shift() : undefined;
    if (!message) return;
    isBusy = true;
    running.write?.(message.line);
    setTimeout(() => {
      running.write?.("\r");
      appendFileSync(kept.path("typed"), `${message.id}\n`);
      free();
    }, ENTER_MS);
  };
  const take = (input: Input): void => {
    if ("isEnd" in input) {
      signal(running.pid, terminal ? "SIGHUP" : "SIGTERM");
      setTimeout(() => signal(running.pid, "SIGKILL"), GRACE_MS);
    } else if ("id" in input) {
      if (!seen.has(input.id)) waiting.push(input);
      seen.add(input.id);
    } else if (input.size) running.resize?.(input.size.columns, input.size.rows);
    if (!("keys" in input) || !input.keys) return;
    if (isBusy) held.push(input.keys);
    else {
      typed = typedAfter(typed, input.keys);
      running.write?.(input.keys);
    }
  };
  const read = (): void => {
    if (!existsSync(kept.path("input"))) take({ isEnd: true });
    const bytes = readFrom(kept.path("input"), offset);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    offset += whole.length;
    for (const line of whole.toString().split("\n").slice(0, -1)) take(JSON.parse(line));
    if (!isBusy) free();
  };
  watch(kept.path("input"), read);
  // Not every file system tells of changes.
  setInterval(read, 1000);
  setTimeout(free, START_MS);
  read();
}

// The handler keeps the lock from being collected, which would release it.
const lock = new FileLock(kept.path("lock"));
process.once("exit", () => lock.close());
lock.hold(async () => {
  const running: Running = await start((exitCode) => {
    signal(running.pid, "SIGKILL");
    if (existsSync(kept.folder)) kept.write("exit", String(exitCode));
    process.exit();
  });
  process.stdout.on("error", () => {}).write("started");
  serve(running);
  await new Promise(() => {});
});
