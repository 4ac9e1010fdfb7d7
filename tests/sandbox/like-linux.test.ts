import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileProbe, FILES, lacksLinux, onBoth, sharedMachine } from "./linux.ts";

const cases = readFileSync(new URL("cases/shell.cases", import.meta.url), "utf8")
  .split(/^## /m)
  .slice(1)
  .map((text) => [text.slice(0, text.indexOf("\n")), text.slice(text.indexOf("\n") + 1)] as const);

describe.skipIf(lacksLinux())("the sandbox does as Linux does", () => {
  const machine = sharedMachine();

  test.each(cases)("in the shell: %s", async (_, script) => {
    const [linux, sandbox] = await onBoth(machine(), [script]);
    expect(sandbox).toEqual(linux);
  });

  test.each(["files", "memory", "signals", "processes", "events", "sockets", "terminals", "ipc", "handles"])(
    "in system calls: %s",
    async (name) => {
      const files = { ...FILES, probe: compileProbe(name) };
      const [linux, sandbox] = await onBoth(machine(), ["chmod +x probe; ./probe"], files);
      expect(linux).toMatchObject([{ status: 0 }]);
      expect(sandbox).toEqual(linux);
    },
  );

  test("with a program linked in any way", async () => {
    for (const flag of ["-static", "-static-pie", "-no-pie"]) {
      const files = { ...FILES, probe: compileProbe("events", flag) };
      const [linux, sandbox] = await onBoth(machine(), ["chmod +x probe; ./probe"], files);
      expect(sandbox).toEqual(linux);
    }
  });

  test("whatever commands do to files, one after another", async () => {
    const path = fc.constantFrom(
      "list.txt",
      "docs",
      "docs/a.md",
      "docs/deep",
      "docs/deep/b.md",
      "x",
      "x/a.md",
      "x/deep",
    );
    const step = fc.oneof(
      { weight: 3, arbitrary: fc.tuple(fc.constantFrom("mv -T", "mv -T", "cp -rPT", "ln -s"), path, path) },
      fc.tuple(fc.constantFrom("rm -r", "mkdir -p", "chmod 750", "truncate -s 2", "cat"), path),
      fc.tuple(fc.constantFrom("echo new >", "echo more >>"), path),
    );
    const script = fc
      .array(step, { minLength: 3, maxLength: 8 })
      .map((steps) => steps.map((words) => words.join(" ")).join("; "));
    const landsAsOnLinux = fc.asyncProperty(fc.array(script, { minLength: 2, maxLength: 3 }), async (scripts) => {
      const [linux, sandbox] = await onBoth(machine(), scripts);
      expect(sandbox).toEqual(linux);
    });
    await fc.assert(landsAsOnLinux, { seed: 7, numRuns: 25 });
  });
});
