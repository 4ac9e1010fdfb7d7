// Prints the agent's figures, as Markdown. A word after the command narrows it: `rounds` or `folder`.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram, lacks } from "../../tests/support/programs.ts";
import type { Call } from "../../tests/support/replies.ts";
import { APIS } from "../../worker/agent/models/providers.ts";
import { median, rounded } from "../core/measure.ts";
import { timeRun } from "./instant-model.ts";
import { writeLargeFolder } from "./large-folder.ts";

const ROUNDS = 1000;
const PATTERNS = ["needle_\\d+", "(?i)NEEDLE_\\d+", "\\b(needle|haystack)_\\d{3,}"];
const NEEDLES = 100;

const ms = (timeMs: number): string => `${rounded(timeMs)} ms`;

function printRow(work: string, ours: string, beside: string, target: string, isMet: boolean): void {
  console.log(`| ${work} | ${ours} | ${beside} | ${target} | ${isMet ? "yes" : "no"} |`);
}

function timeProgram(program: string, args: string[], cwd: string): number {
  const startMs = performance.now();
  execFileSync(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  return performance.now() - startMs;
}

async function rounds(scratch: string): Promise<void> {
  const read = (): Call => ["read_file", { path: "notes.txt" }];
  const write = (round: number): Call => ["write_file", { path: `file${round % 20}.txt`, content: `${round}\n` }];
  const cases = [
    ...APIS.map((api) => ({ work: `reads, over \`${api}\``, api, call: read, flags: ["--yes"] })),
    { work: "writes", api: "chat", call: write, flags: ["--yes"] },
    { work: "writes, in review mode", api: "chat", call: write, flags: [] },
  ] as const;
  for (const [index, { work, api, call, flags }] of cases.entries()) {
    const folder = join(scratch, `rounds${index}`);
    mkdirSync(folder);
    writeFileSync(join(folder, "notes.txt"), "A line of a small file.\n".repeat(10));
    const { gapsMs } = await timeRun(
      folder,
      api,
      Array.from({ length: ROUNDS }, (_, round) => call(round)),
      [...flags],
    );
    const [first, last] = [median(gapsMs.slice(1, 101)), median(gapsMs.slice(-100))];
    const isMet = Math.max(first, last) < 10 && last < first * 1.1;
    printRow(
      `A round that ${work}: the last 100 of 1,000`,
      ms(last),
      `the first 100: ${ms(first)}`,
      "10 ms, and flat",
      isMet,
    );
  }
}

async function largeFolder(scratch: string): Promise<void> {
  const folder = join(scratch, "large");
  writeLargeFolder(folder);
  for (const api of APIS) {
    const [ours, node]: [number[], number[]] = [[], []];
    while (ours.length < 7) {
      ours.push((await timeRun(folder, api, [])).gapsMs[0] as number);
      node.push(timeProgram(process.execPath, ["-e", "0"], folder));
    }
    printRow(
      `The first request, over \`${api}\``,
      ms(median(ours)),
      `\`node -e 0\` ${ms(median(node))}`,
      "300 ms",
      median(ours) < 300,
    );
  }
  const rg = findProgram("rg");
  if (lacks(rg, "ripgrep")) return;
  for (const pattern of PATTERNS) {
    const [ours, theirs]: [number[], number[]] = [[], []];
    while (ours.length < 3) {
      const { gapsMs, lastRequest } = await timeRun(folder, "chat", [["search", { pattern }]]);
      if (lastRequest.match(/:needle_/g)?.length !== NEEDLES) throw new Error(`The search for ${pattern} was wrong.`);
      ours.push(gapsMs[1] as number);
      theirs.push(timeProgram(rg as string, ["-n", pattern, "."], folder));
    }
    const ratio = median(ours) / median(theirs);
    const work = `A run's first \`search\`, for \`${pattern.replaceAll("|", "\\|")}\``;
    printRow(work, ms(median(ours)), `ripgrep ${ms(median(theirs))} (${rounded(ratio)}x)`, "3x", ratio <= 3);
  }
}

const only = process.argv[2];
const scratch = mkdtempSync(join(tmpdir(), "bothy-bench-"));
try {
  console.log("\n| Work | Bothy | Beside | Target | Met |\n|---|--:|--:|--:|---|");
  if (only !== "folder") await rounds(scratch);
  if (only !== "rounds") await largeFolder(scratch);
} finally {
  rmSync(scratch, { recursive: true });
}
