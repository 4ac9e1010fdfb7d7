// Runs a command on this machine's Linux and in a sandbox over the same programs, each in a new folder.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { nodeSandboxes } from "../../hosts/node/sandboxes.ts";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import type { Command, Machine, SandboxOptions } from "../../worker/sandbox/port.ts";
import { runCommand } from "../../worker/sandbox/run-command.ts";
import type { View } from "../../worker/workspace/view.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

export const FILES = { "list.txt": "pear\napple\nfig\n", "docs/a.md": "# A\n", "docs/deep/b.md": "# B\n" };
const VARIABLES = { PATH: "/usr/bin:/bin", LANG: "C.UTF-8" };

/** For `describe.skipIf`. */
export function lacksLinux() {
  const isLinux = process.platform === "linux" && process.arch === "x64";
  const programs = ["bash", "gcc", "lua5.4", "python3", "sqlite3"];
  return lacks(isLinux && programs.every((name) => findProgram(name)), `x86-64 Linux with ${programs.join(", ")}`);
}

/** One machine for all the tests of a file or group. */
export function sharedMachine(options: SandboxOptions = {}) {
  let machine: Machine;
  beforeAll(async () => {
    machine = await nodeSandboxes.open({ root: "/", ...options });
  });
  afterAll(() => machine.close());
  return () => machine;
}

export function compileProbe(name: string, ...flags: string[]) {
  const program = join(scratchFolder(), name);
  const source = fileURLToPath(new URL(`probes/${name}.c`, import.meta.url));
  execFileSync("gcc", ["-w", "-pthread", ...flags, source, "-o", program]);
  return readFileSync(program);
}

export function filesIn(folder: string) {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry): string[] => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return [`${entry.name} -> ${readlinkSync(path)}`];
      const name = `${entry.name} ${(lstatSync(path).mode & 0o777).toString(8)}`;
      if (entry.isDirectory()) return [name, ...filesIn(path).map((inner) => `${entry.name}/${inner}`)];
      return [`${name} ${createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 12)}`];
    });
}

export async function workspaceOf(files: Record<string, string | Uint8Array> = FILES) {
  const folder = scratchFolder(files);
  const workspace = await openWorkspace(folder, { home: scratchFolder() });
  onTestFinished(() => workspace.close());
  return { folder, workspace, view: await workspace.view() };
}

export async function runScript(machine: Machine, view: View, script: string, more: Partial<Command> = {}) {
  const output = { stdout: "", stderr: "" };
  const gather = (stream: keyof typeof output) => (bytes: Uint8Array) => {
    output[stream] += Buffer.from(bytes).toString("latin1");
  };
  const command = { env: VARIABLES, onStdout: gather("stdout"), onStderr: gather("stderr"), ...more };
  const result = await runCommand(
    machine,
    view,
    { argv: ["bash", "--norc", "-c", script], ...command },
    { reason: "test" },
  );
  return { ...result, ...output };
}

/** Each script is a command of its own. Gives what Linux did, then what the sandbox did. */
export async function onBoth(machine: Machine, scripts: string[], files: Record<string, string | Uint8Array> = FILES) {
  const real = scratchFolder(files);
  const { folder, view } = await workspaceOf(files);
  const [expected, actual]: [unknown[], unknown[]] = [[], []];
  for (const script of scripts) {
    const { stdout, status } = spawnSync("bash", ["--norc", "-c", script], { cwd: real, env: VARIABLES, input: "" });
    expected.push({ lines: stdout.toString("latin1").split("\n"), status, files: filesIn(real) });
    const guest = await runScript(machine, view, script, { timeoutMs: 50_000, lingerMs: 5000 });
    actual.push({ lines: guest.stdout.split("\n"), status: guest.exitCode, files: filesIn(folder) });
  }
  return [expected, actual];
}
