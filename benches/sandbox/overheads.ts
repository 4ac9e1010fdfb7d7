// What the sandbox costs apart from computing: starting, files, and memory over time.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { prepareEnvironments } from "../../hosts/node/environments/index.ts";
import { Sandbox } from "../../hosts/node/sandbox.ts";
import { median } from "../core/measure.ts";
import { runNatively } from "./native.ts";

const BOTHY = [process.execPath, fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url))];
const LARGE_FILE_BYTES = 500_000_000;
const FILE_LAPS = 3;
const START_LAPS = 15;

const ms = (timeMs: number): string => `${timeMs.toFixed(timeMs < 20 ? 1 : 0)} ms`;
const megabytes = (sizeBytes: number): string => `${(sizeBytes / 1e6).toFixed(0)} MB`;

function printRow(work: string, ours: string, beside: string, target: string, isMet?: boolean): void {
  console.log(`| ${work} | ${ours} | ${beside} | ${target} | ${isMet === undefined ? "" : isMet ? "yes" : "no"} |`);
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

async function run(sandbox: Sandbox, command: string | string[]): Promise<void> {
  const { exitCode, stderr } = await sandbox.exec(command);
  if (exitCode !== 0) throw new Error(`${command} failed: ${stderr}`);
}

async function medianMs(sandbox: Sandbox, command: string | string[], count: number): Promise<number> {
  const times: number[] = [];
  while (times.length < count) times.push(await timed(() => run(sandbox, command)));
  return median(times);
}

function folderIn(scratch: string, name: string): string {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

function starting(scratch: string, environments: string): void {
  for (let file = 0; file < 100_000; file++)
    writeFileSync(join(folderIn(scratch, `crowded/${file % 300}`), `${file}`), "x");
  // The disk would otherwise still be taking those files while the commands run.
  runNatively(["sync"], scratch, 1);
  const env = { BOTHY_HOME: process.env.BOTHY_HOME, BOTHY_ENVIRONMENTS: environments };
  const exec = (folder: string): number =>
    runNatively([...BOTHY, "exec", "--", "true"], folderIn(scratch, folder), 1, env).timeMs;
  const laps = Array.from({ length: START_LAPS }, () => ({
    node: runNatively([process.execPath, "-e", "0"], scratch, 1).timeMs,
    empty: exec("empty"),
    crowded: exec("crowded"),
  }));
  const node = median(laps.map((lap) => lap.node));
  const empty = median(laps.map((lap) => lap.empty));
  const crowded = median(laps.map((lap) => lap.crowded));
  printRow("`bothy exec -- true`", ms(empty), `\`node -e 0\` ${ms(node)}`, "2.5x + 100 ms", empty < 2.5 * node + 100);
  printRow("The same among 100,000 files", ms(crowded), ms(empty), "within 10%", crowded < empty * 1.1);
}

/** Garbage that merely waits to be collected moves the figure by a tenth either way. */
async function residentBytes(): Promise<number> {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  // The heap's pages go back to the system from another thread.
  await sleep(500);
  return process.memoryUsage.rss();
}

async function live(scratch: string): Promise<void> {
  const sandbox = await Sandbox.create({ root: "/" });
  const nothing = await medianMs(sandbox, "true", 200);
  printRow('`exec("true")` in a live sandbox', ms(nothing), "", "10 ms", nothing < 10);
  const python = ["python3", "-c", "pass"];
  const [ours, native] = [await medianMs(sandbox, python, 41), runNatively(python, scratch, 9).timeMs];
  printRow("`python3 -c pass` there", ms(ours), `native ${ms(native)}`, "10x", ours < 10 * native);
  // The JavaScript heaps of both threads take about this long to reach their working size.
  await medianMs(sandbox, "true", 10_000);
  const before = await residentBytes();
  await medianMs(sandbox, "true", 10_000);
  const after = await residentBytes();
  printRow(
    "Memory after 10,000 more commands",
    megabytes(after),
    `${megabytes(before)} before`,
    "within 5%",
    after < before * 1.05,
  );
  await sandbox.close();
}

interface FileTimes {
  readonly native: number;
  readonly ours: number;
  readonly landing: number;
}

async function timeFiles(script: string, real: string, folder: string): Promise<FileTimes> {
  const native = runNatively(["bash", "-c", script], real, 1).timeMs;
  const sandbox = await Sandbox.create({ root: "/", folder });
  await run(sandbox, "true");
  const ours = await timed(() => run(sandbox, script));
  const landing = await timed(() => sandbox.apply());
  await sandbox.close();
  return { native, ours, landing };
}

async function files(scratch: string): Promise<void> {
  const scripts = [
    ["Writing a 500 MB file", `head -c ${LARGE_FILE_BYTES} /dev/zero > large`],
    ["Reading it", "cat large > /dev/null"],
    ["Creating 20,000 small files", "tar -xf small.tar"],
  ] as const;
  for (let file = 0; file < 20_000; file++)
    writeFileSync(join(folderIn(scratch, `small/${file % 100}`), `${file}`), `${file}`);
  const times: FileTimes[][] = scripts.map(() => []);
  // In a virtual machine the first use of each page of memory can cost several times the later ones, on either side.
  for (let lap = 0; lap < FILE_LAPS; lap++) {
    const [real, folder] = [folderIn(scratch, `real-${lap}`), folderIn(scratch, `guest-${lap}`)];
    for (const place of [real, folder]) runNatively(["tar", "-cf", join(place, "small.tar"), "small"], scratch, 1);
    for (const [index, [, script]] of scripts.entries()) times[index]?.push(await timeFiles(script, real, folder));
    for (const place of [real, folder]) rmSync(place, { recursive: true });
  }
  for (const [index, [work, script]] of scripts.entries()) {
    const best = (side: keyof FileTimes): number => Math.min(...(times[index] ?? []).map((lap) => lap[side]));
    printRow(work, ms(best("ours")), `native ${ms(best("native"))}`, "5x", best("ours") < 5 * best("native"));
    if (!script.startsWith("cat")) printRow("Landing that", ms(best("landing")), "", "");
  }
}

async function idle(scratch: string): Promise<void> {
  const [program = "", ...args] = [...BOTHY, "shell", "--root", "/"];
  const shell = spawn(program, args, { cwd: folderIn(scratch, "empty"), env: { BOTHY_HOME: process.env.BOTHY_HOME } });
  const cpuMs = (): number => Number(readFileSync(`/proc/${shell.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
  await sleep(3000);
  const beforeMs = cpuMs();
  await sleep(3000);
  const usedMs = cpuMs() - beforeMs;
  const resident = 1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${shell.pid}/status`, "utf8"))?.[1]);
  printRow(
    "An idle shell",
    `${megabytes(resident)}; ${ms(usedMs)} of CPU in 3 s`,
    "",
    "100 MB; under 1%",
    resident < 100e6 && usedMs < 30,
  );
  shell.stdin.end();
  await once(shell, "exit");
}

export async function overheads(scratch: string): Promise<void> {
  console.log("\n| Work | Bothy | Beside | Target | Met |\n|---|--:|--:|--:|---|");
  // First, or what preparing an environment took would count as the sandbox's memory.
  await live(scratch);
  starting(scratch, (await prepareEnvironments([])).location);
  await idle(scratch);
  await files(scratch);
}
