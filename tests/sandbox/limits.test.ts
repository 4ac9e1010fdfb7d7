import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { MemoryTree } from "../../worker/sandbox/memory-tree.ts";
import { compileProbe, FILES, lacksLinux, runScript, sharedMachine, workspaceOf } from "./linux.ts";

describe.skipIf(lacksLinux())("a machine outlives", () => {
  const machine = sharedMachine({ limits: { memoryBytes: 64 << 20, processes: 40 } });
  const run = async (script: string, timeoutMs = 30_000) =>
    runScript(machine(), (await workspaceOf()).view, script, { timeoutMs });

  afterEach(async () => {
    await machine().mount(new MemoryTree());
    const exit = await machine().start({ argv: ["sh", "-c", "seq 3 | tail -1 > /tmp/three; exit $(cat /tmp/three)"] })
      .finished;
    expect(exit).toEqual({ exitCode: 3, notices: [] });
  });

  test("an endless loop that ignores signals", async () => {
    const result = await run("trap '' TERM INT; echo kept > made; while :; do :; done", 1000);
    expect(result).toMatchObject({ exitCode: 124, interrupted: "timeout", landing: { outcome: "proposed" } });
  });

  test("processes that fork without end", async () => {
    const { stderr, interrupted } = await run("f() { f | f & wait; }; f", 1500);
    expect(stderr).toContain("Resource temporarily unavailable");
    expect(interrupted).toBe("timeout");
  });

  test("an endless allocation", async () => {
    const { stdout, notices } = await run(
      `lua5.4 -e 'local t, s = {}, ("x"):rep(1e5) for i = 1, 1e9 do t[i] = s .. i end'; echo $?`,
    );
    expect(stdout).toBe("137\n");
    expect(notices).toEqual(["lua5.4 was killed, since the sandbox's 64 MiB of memory ran out."]);
  });

  test("a file that grows without end", async () => {
    const { stderr, exitCode } = await run("cat /dev/zero > /tmp/all; rm /tmp/all");
    expect(exitCode).toBe(0);
    expect(stderr).toContain("No space left on device");
  });

  test("files made without end", async () => {
    const script = `mkdir /tmp/all; lua5.4 -e 'for i = 1, 1e9 do assert(io.open("/tmp/all/" .. i, "w")):close() end'; rm -r /tmp/all`;
    expect((await run(script)).stderr).toContain("No space left on device");
  });

  test("folders nested without end, and lands them", async () => {
    const { stderr, landing } = await run(`while mkdir ${"d".repeat(100)}; do cd dd*; done`);
    expect(stderr).toContain("File name too long");
    expect(landing?.outcome).toBe("committed");
  });

  test("changes that no host could hold", async () => {
    await expect(run("truncate -s 2000M a b c")).rejects.toMatchObject({ code: "too-large" });
  });

  test("a file of over 2 GiB moved onto another", async () => {
    const { view, folder } = await workspaceOf({ big: "", small: "kept" });
    truncateSync(join(folder, "big"), 2 ** 31);
    await expect(runScript(machine(), view, "mv big small")).rejects.toThrow("moved a file of over 2 GiB onto small");
    expect(readFileSync(join(folder, "small"), "utf8")).toBe("kept");
  });

  test("reading a file larger than its memory", async () => {
    const { view } = await workspaceOf({ big: new Uint8Array(100 << 20) });
    expect((await runScript(machine(), view, "cat big | wc -c")).stdout).toBe(`${100 << 20}\n`);
  });

  test("system calls with arbitrary arguments", async () => {
    const files = new MemoryTree();
    await files.apply([
      { op: "write", path: "probe", content: compileProbe("random-calls"), mode: 0o755 },
      { op: "write", path: "list.txt", content: Buffer.from(FILES["list.txt"]) },
    ]);
    await machine().mount(files);
    const exit = await machine().start({ argv: ["./probe", "1", "400"], timeoutMs: 50_000 }).finished;
    await machine().takeChanges();
    expect(exit.exitCode).toBe(0);
  });

  test("programs with damaged headers", async () => {
    const program = compileProbe("events");
    const damage = fc.array(fc.tuple(fc.integer({ min: 4, max: 800 }), fc.nat(255)), { minLength: 1, maxLength: 12 });
    const endsCleanly = fc.asyncProperty(damage, async (edits) => {
      const content = new Uint8Array(program);
      for (const [offset, byte] of edits) content[offset] = byte;
      const files = new MemoryTree();
      await files.apply([{ op: "write", path: "damaged", content, mode: 0o755 }]);
      await machine().mount(files);
      const { interrupted } = await machine().start({ argv: ["./damaged"], timeoutMs: 300 }).finished;
      await machine().takeChanges();
      expect(interrupted).not.toBe("fault");
    });
    await fc.assert(endsCleanly, { seed: 3, numRuns: 150 });
  });
});
