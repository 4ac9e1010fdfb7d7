import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type CreateOptions, Sandbox } from "../../hosts/node/index.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacksLinux } from "./linux.ts";

async function create(options: CreateOptions = {}) {
  vi.stubEnv("BOTHY_HOME", scratchFolder());
  const sandbox = await Sandbox.create({ root: "/", ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

describe.skipIf(lacksLinux())("Sandbox", () => {
  test("runs commands over files that persist, and tells each one's changes", async () => {
    const sandbox = await create({ files: { "src/a.txt": "é\n" } });
    const first = await sandbox.exec('cat a.txt - > "$OUT"; echo no >&2; exit 4', {
      cwd: "src",
      env: { OUT: "b" },
      stdin: "in",
    });
    expect(first).toMatchObject({
      exitCode: 4,
      stderr: "no\n",
      timedOut: false,
      changes: [{ op: "write", path: "src/b" }],
    });
    expect(await sandbox.exec(["cat", "src/b"])).toMatchObject({ stdout: "é\nin", changes: [] });
    await sandbox.writeFile("/workspace/src/b", "by the host");
    await sandbox.exec("mv src lib");
    expect(await sandbox.readFile("lib/b")).toBe("by the host");
    expect(await sandbox.listFiles()).toEqual([{ name: "lib", kind: "folder" }]);
    await expect(sandbox.writeFile("../out", "")).rejects.toMatchObject({ code: "outside-workspace" });
  });

  test("keeps raw bytes, and cuts long output between characters", async () => {
    const sandbox = await create();
    expect([...(await sandbox.exec("printf '\\377\\0'")).stdoutBytes]).toEqual([255, 0]);
    let streamed = "";
    const onStdout = (text: string) => {
      streamed += text;
    };
    expect(await sandbox.exec("printf ééé", { maxOutputBytes: 3, onStdout })).toMatchObject({
      stdout: "é",
      truncated: true,
    });
    expect(streamed).toBe("ééé");
  });

  test("stops a command at its time limit or its signal", async () => {
    const sandbox = await create();
    expect(await sandbox.exec("sleep 60", { timeoutMs: 100 })).toMatchObject({ exitCode: 124, timedOut: true });
    expect(await sandbox.exec("sleep 60", { signal: AbortSignal.timeout(100) })).toMatchObject({ exitCode: 130 });
  });

  test("runs other commands beside a background process", async () => {
    const sandbox = await create();
    const [reader, sleeper] = [sandbox.spawn("read -r name; cat $name -"), sandbox.spawn(["sleep", "60"])];
    await sandbox.exec("echo made > later");
    reader.write("later\nrest");
    reader.closeStdin();
    sleeper.kill();
    expect((await reader.wait()).stdout).toBe("made\nrest");
    expect((await sleeper.wait()).exitCode).toBe(143);
  });

  test("gives a command a terminal, with its size and its keys", async () => {
    const sandbox = await create();
    let screen = "";
    const onStdout = (text: string) => {
      screen += text;
    };
    const shell = sandbox.spawn(["bash", "--norc"], { terminal: { columns: 80, rows: 24 }, onStdout });
    const type = async (keys: string, expected: string) => {
      screen = "";
      shell.write(keys);
      await vi.waitFor(() => expect(screen).toContain(expected), { timeout: 20_000 });
    };
    await type("stty size\r", "24 80");
    shell.resize({ columns: 100, rows: 30 });
    await type("sh -c 'stty size; exec tr a-z A-Z'\r", "30 100");
    await type("\x1a", "Stopped");
    await type("fg\r", "exec tr");
    await type("again\r", "AGAIN");
    await type("\x03", "^C");
    shell.write("exit\r");
    expect((await shell.wait()).exitCode).toBe(130);
  });

  test("forks into a sandbox with files of its own", async () => {
    const sandbox = await create({ files: { a: "1" } });
    const fork = await sandbox.fork();
    onTestFinished(() => fork.close());
    await fork.exec("printf 2 >> a");
    expect([await sandbox.readFile("a"), await fork.readFile("a")]).toEqual(["1", "12"]);
  });

  test("changes its folder only when applied, and then not over a newer edit", async () => {
    const folder = scratchFolder({ a: "old\n" });
    const sandbox = await create({ folder });
    await sandbox.exec("sed -i s/old/new/ a; mkdir d; mv a d/b");
    expect(readFileSync(join(folder, "a"), "utf8")).toBe("old\n");
    expect(await sandbox.apply()).toMatchObject({ outcome: "committed" });
    await sandbox.exec("sed -i s/new/newer/ d/b");
    expect(readFileSync(join(folder, "d/b"), "utf8")).toBe("new\n");
    writeFileSync(join(folder, "d/b"), "by a person\n");
    expect(await sandbox.apply()).toMatchObject({ outcome: "proposed" });
    expect(readFileSync(join(folder, "d/b"), "utf8")).toBe("by a person\n");
  });

  test("refuses work once closed", async () => {
    const sandbox = await create();
    const running = sandbox.exec("sleep 60");
    const refused = expect(running).rejects.toMatchObject({ code: "sandbox-stopped" });
    await sandbox.close();
    await refused;
  });
});
