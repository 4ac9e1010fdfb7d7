// Prints the sandbox's figures beside their peers', as Markdown. A word after the command narrows it: `qemu`,
// `chromium`, `overheads`, or part of a program's name.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lacksChromium } from "../../tests/support/chromium.ts";
import { findProgram, lacks } from "../../tests/support/programs.ts";
import { runNatively } from "./native.ts";
import { overheads } from "./overheads.ts";
import { besideQemu, inChromium } from "./programs.ts";
import { type Workload, workloads } from "./workloads.ts";

const only = process.argv[2] ?? "";
const canCompare =
  process.platform === "linux" && process.arch === "x64" && findProgram("qemu-x86_64") && findProgram("gcc");

if (!lacks(canCompare, "qemu-user and gcc, on x86-64 Linux")) {
  const scratch = mkdtempSync(join(tmpdir(), "bothy-bench-"));
  process.env.BOTHY_HOME = join(scratch, "home");
  try {
    const all = workloads(runNatively(["gcc", "-print-prog-name=cc1"], scratch).output.toString().trim());
    const chosen = (table: string): Workload[] => all.filter(({ name }) => only === table || name.includes(only));
    const portable = chosen("chromium").filter(({ isPortable }) => isPortable);
    if (only === "" || only === "overheads") await overheads(scratch);
    if (chosen("qemu").length > 0) await besideQemu(chosen("qemu"), scratch);
    if (portable.length > 0 && !lacksChromium()) await inChromium(portable);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
