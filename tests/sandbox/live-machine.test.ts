import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { RootTree } from "../../hosts/node/root-tree.ts";
import type { Tree } from "../../worker/ports/tree.ts";
import { startMachine } from "../../worker/sandbox/machine.ts";
import { startShell } from "../../worker/sandbox/shell.ts";
import { lacksLinux, runScript, sharedMachine, workspaceOf } from "./linux.ts";

describe.skipIf(lacksLinux())("a live machine", () => {
  const machine = sharedMachine();

  test("sees what others changed since its last command", async () => {
    const { folder, view } = await workspaceOf();
    await runScript(machine(), view, "cat list.txt; ls docs; test -e new; echo mine > own");
    writeFileSync(join(folder, "list.txt"), "PEAR\nAPPLE\nFIG\n");
    writeFileSync(join(folder, "new"), "new\n");
    writeFileSync(join(folder, "own"), "ours\n");
    rmSync(join(folder, "docs/a.md"));
    const { stdout } = await runScript(machine(), view, "head -1 list.txt; cat new own; ls docs");
    expect(stdout).toBe("PEAR\nnew\nours\ndeep\n");
  });

  test("keeps an edit that a person made while the command ran", async () => {
    const { folder, view } = await workspaceOf();
    async function* editThenAnswer() {
      writeFileSync(join(folder, "docs/a.md"), "# By a person\n");
      yield Buffer.from("go\n");
    }
    const script = 'old=$(<docs/a.md); read -r; echo "$old!" > docs/a.md';
    const { landing } = await runScript(machine(), view, script, { stdin: editThenAnswer() });
    expect(landing?.outcome).toBe("proposed");
    expect(readFileSync(join(folder, "docs/a.md"), "utf8")).toBe("# By a person\n");
    expect((await runScript(machine(), view, "cat docs/a.md")).stdout).toBe("# By a person\n");
  });

  test("keeps dependency folders and the rest of the tree to itself", async () => {
    const { folder, view } = await workspaceOf({ "node_modules/old/index.js": "host\n" });
    const script =
      "mkdir -p node_modules/new py/.venv; echo a > node_modules/new/a; echo b > py/.venv/b; echo c > /usr/c-of-guest";
    const first = await runScript(machine(), view, script);
    expect(first.landing?.keptInSandbox).toEqual(["node_modules", "py/.venv"]);
    const second = await runScript(machine(), view, "cat node_modules/*/* py/.venv/b /usr/c-of-guest; rm -r py/.venv");
    expect(second.stdout).toBe("a\nhost\nb\nc\n");
    expect([join(folder, "node_modules/new"), "/usr/c-of-guest"].filter(existsSync)).toEqual([]);
  });

  test("lands what a background process writes with the next command", async () => {
    const { folder, view } = await workspaceOf();
    const start =
      "mkfifo go done; (echo one; read -r < go; echo two; echo > done) > log 2>&1 & until [ -s log ]; do sleep 0.01; done";
    await runScript(machine(), view, start);
    expect(readFileSync(join(folder, "log"), "utf8")).toBe("one\n");
    await runScript(machine(), view, "echo > go; read -r < done; rm go done");
    expect(readFileSync(join(folder, "log"), "utf8")).toBe("one\ntwo\n");
  });

  test("lets a background process read on in a file that has moved", async () => {
    const { view } = await workspaceOf();
    const script =
      "exec 3< list.txt; mkfifo /tmp/go; (read -r < /tmp/go; cat > /tmp/read) <&3 > /dev/null 2>&1 & mv list.txt old; echo new > list.txt";
    await runScript(machine(), view, script);
    const { stdout } = await runScript(
      machine(),
      view,
      "echo > /tmp/go; until [ -s /tmp/read ]; do sleep 0.01; done; cat /tmp/read",
    );
    expect(stdout).toBe("pear\napple\nfig\n");
  });

  test("reports a move as renames, without the bytes", async () => {
    const { view } = await workspaceOf();
    const { changes } = await runScript(machine(), view, "mv docs/deep moved; touch gone; rm gone");
    expect(changes).toMatchObject([
      { op: "folder", path: "moved" },
      { op: "rename", path: "moved/b.md", from: "docs/deep/b.md" },
      { op: "remove", path: "docs/deep" },
    ]);
  });

  test("lets an agent's command see that a secret exists, but not read it", async () => {
    const { workspace } = await workspaceOf({ ".env": "KEY=marker\n" });
    expect((await runScript(machine(), await workspace.view(), "cat .env")).stdout).toBe("KEY=marker\n");
    const agent = await workspace.view({ author: { kind: "agent", name: "model", run: "r1" } });
    const { stdout, stderr } = await runScript(
      machine(),
      agent,
      "ls -A; cat .env; mv .env /tmp/e; ln .env e; cat e /tmp/e",
    );
    expect(stdout).toBe(".env\n");
    expect(stderr).toContain("cat: .env: Permission denied");
    await runScript(machine(), agent, "mv .env plain");
    expect((await runScript(machine(), agent, "cat plain .env")).stdout).toBe("");
  });

  test("lands each command of a shell under its own name", async () => {
    const { folder, workspace, view } = await workspaceOf();
    const stdin = Buffer.from("echo 1 > a\nsleep 0\nmv a b\nexit 3\n");
    const job = await startShell(machine(), view, { stdin, terminal: { columns: 80, rows: 24 } });
    expect((await job.finished).exitCode).toBe(3);
    expect((await workspace.log()).map(({ reason }) => reason)).toEqual(["mv a b", "echo 1 > a"]);
    expect(readFileSync(join(folder, "b"), "utf8")).toBe("1\n");
  });
});

describe.skipIf(lacksLinux())("a machine in the calling thread", () => {
  test("keeps a command's files for review after a fault of its own, and runs the next", async () => {
    const root = new RootTree("/");
    const overruns: Tree = {
      stat: (path) => root.stat(path),
      list: (path) => root.list(path),
      read: (path, offset, length) =>
        path === "usr/bin/tac" ? new Uint8Array(length + 1) : root.read(path, offset, length),
    };
    const machine = await startMachine(await compileCore(), overruns);
    const { view } = await workspaceOf();
    const faulted = await runScript(machine, view, "echo half > a; sleep 60 & cat /usr/bin/tac");
    expect(faulted).toMatchObject({
      exitCode: 125,
      interrupted: "fault",
      landing: { outcome: "proposed", paths: ["a"] },
    });
    expect((await runScript(machine, view, "ls")).stdout).toBe("docs\nlist.txt\n");
    await machine.close();
  });

  test("runs from a tree whose every answer is late, and reports what it wrote there", async () => {
    const root = new RootTree("/");
    const late: Tree = {
      stat: async (path) => root.stat(path),
      list: async (path) => root.list(path),
      read: async (...range) => root.read(...range),
    };
    const machine = await startMachine(await compileCore(), late);
    const script = "mkdir -m 700 /opt/made; python3 -Bc 'print(6 * 7)' > /opt/made/answer; touch /tmp/left-out";
    expect(await machine.start({ argv: ["sh", "-c", script] }).finished).toEqual({ exitCode: 0, notices: [] });
    expect(await machine.takeSystemChanges()).toMatchObject([
      { op: "folder", path: "opt/made", mode: 0o700 },
      { op: "write", path: "opt/made/answer", mode: 0o644, content: new TextEncoder().encode("42\n") },
    ]);
    await machine.close();
  });
});
