import { describe, expect, onTestFinished, test } from "vitest";
import { nodeSandboxes } from "../../hosts/node/sandboxes.ts";
import { compileProbe, lacksLinux, runScript, workspaceOf } from "./linux.ts";

const SEEDS = 60;

describe.skipIf(lacksLinux())("random bytes run as code", () => {
  async function outcomes(jit: false | "eager", count: number) {
    const machine = await nodeSandboxes.open({ root: "/", jit });
    onTestFinished(() => machine.close());
    const { view } = await workspaceOf({});
    await view.land(
      [{ op: "write", path: "probe", content: compileProbe("random-code", "-static", "-O1"), mode: 0o755 }],
      { reason: "test" },
    );
    const { stdout, exitCode, notices } = await runScript(machine, view, "", {
      argv: ["./probe", "0", `${count}`],
      timeoutMs: 50_000,
    });
    expect({ exitCode, notices }).toEqual({ exitCode: 0, notices: [] });
    return stdout.trimEnd().split("\n");
  }

  test("never stop the core", async () => {
    const lines = await outcomes(false, 1000);
    expect(lines.filter((line) => /^\w{8} (\w{16}|endless)$/.test(line))).toHaveLength(1000);
  });

  test("do the same interpreted and translated", async () => {
    const [interpreted, translated] = await Promise.all([outcomes(false, SEEDS), outcomes("eager", SEEDS)]);
    // A timer decides what is endless, so those cannot be compared.
    const ended = (_: string, seed: number) => !`${interpreted[seed]}${translated[seed]}`.includes("endless");
    expect(translated.filter(ended)).toEqual(interpreted.filter(ended));
    expect(translated.filter(ended).length).toBeGreaterThan(SEEDS * 0.8);
  });
});
