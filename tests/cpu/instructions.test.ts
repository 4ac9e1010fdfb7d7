// Every instruction form, on generated operands, against the real CPU: directly on x86-64 Linux, and on any host
// through digests recorded there. `RECORD_CPU=1` records them again, and `CPU_SEED=n` tries other operands.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { startMachine } from "../../worker/sandbox/machine.ts";
import { MemoryTree } from "../../worker/sandbox/memory-tree.ts";
import type { SandboxOptions } from "../../worker/sandbox/port.ts";
import { scratchFolder } from "../support/scratch.ts";
import { GENERAL_FORMS } from "./general-forms.ts";
import { STATE_BYTES } from "./machine-state.ts";
import { definedPart, difference } from "./outcomes.ts";
import { buildProgram } from "./program.ts";
import { chainOf, type FormTrial, restartsOf, trialsOf } from "./trials.ts";
import { VECTOR_FORMS } from "./vector-forms.ts";
import { X87_FORMS } from "./x87-forms.ts";

const SEED = Number(process.env.CPU_SEED ?? 0) * 100_000;
const HAS_HARDWARE = process.platform === "linux" && process.arch === "x64";
const MODES: [string, SandboxOptions["jit"]][] = [
  ["the interpreter", false],
  ["the translator, on every block", "eager"],
  ["the translator, on hot regions", true],
];

const chainable = [GENERAL_FORMS, [...GENERAL_FORMS, ...VECTOR_FORMS]].map((forms) =>
  forms.filter((form) => form.chains),
);
const SETS: Record<string, () => FormTrial[]> = {
  general: () => GENERAL_FORMS.flatMap((form, index) => trialsOf(form, SEED + index)),
  vector: () => VECTOR_FORMS.flatMap((form, index) => trialsOf(form, SEED + index)),
  x87: () => X87_FORMS.flatMap((form, index) => trialsOf(form, SEED + index)),
  restarts: () => (chainable[1] ?? []).flatMap((form, index) => restartsOf(form, SEED + index)),
  chains: () => Array.from({ length: 400 }, (_, index) => chainOf(chainable[index % 2] ?? [], SEED + index)),
};

function runNatively(program: Buffer) {
  const path = join(scratchFolder(), "trials");
  writeFileSync(path, program, { mode: 0o755 });
  return execFileSync(path, { env: {}, maxBuffer: program.length });
}

async function runInSandbox(program: Buffer, jit: SandboxOptions["jit"]) {
  const system = new MemoryTree();
  await system.apply([{ op: "write", path: "trials", content: program, mode: 0o755 }]);
  const machine = await startMachine(await compileCore(), system, { jit });
  const output: Uint8Array[] = [];
  const end = await machine.start({ argv: ["/trials"], onStdout: (bytes) => void output.push(bytes) }).finished;
  await machine.close();
  expect(end).toMatchObject({ exitCode: 0 });
  return Buffer.concat(output);
}

describe.each(Object.entries(SETS))("%s instructions", (set, makeTrials) => {
  const trials = makeTrials();
  const program = buildProgram(trials);
  const runs = trials.flatMap((trial) => trial.starts.map((start) => ({ trial, start })));
  const recording = new URL(`recorded/${set}.json`, import.meta.url);

  const outcomesOf = (output: Buffer) => {
    expect(output.length).toBe(runs.length * STATE_BYTES);
    return runs.map(({ trial }, index) =>
      definedPart(output.subarray(index * STATE_BYTES, (index + 1) * STATE_BYTES), trial),
    );
  };

  const digestsOf = (outcomes: Buffer[]) => {
    const hashes = new Map<string, ReturnType<typeof createHash>>();
    runs.forEach(({ trial: { form } }, index) => {
      if (!form.approximate)
        hashes.set(form.name, (hashes.get(form.name) ?? createHash("sha256")).update(outcomes[index] ?? ""));
    });
    return Object.fromEntries([...hashes].map(([name, hash]) => [name, hash.digest("hex").slice(0, 16)]));
  };

  test.each(MODES)("do what the hardware does in %s", async (_, jit) => {
    const actual = outcomesOf(await runInSandbox(program, jit));
    if (HAS_HARDWARE) {
      const expected = outcomesOf(runNatively(program));
      if (process.env.RECORD_CPU) writeFileSync(recording, `${JSON.stringify(digestsOf(expected), null, 2)}\n`);
      const reports = new Map<string, string>();
      runs.forEach(({ trial, start }, index) => {
        const report = difference(trial, start, expected[index] as Buffer, actual[index] as Buffer);
        if (report) reports.set(trial.form.name, report);
      });
      expect([...reports.values()].join("\n")).toBe("");
    }
    if (!SEED) expect(digestsOf(actual)).toEqual(JSON.parse(readFileSync(recording, "utf8")));
  });
});
