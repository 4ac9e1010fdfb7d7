import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { RootTree } from "../../hosts/node/root-tree.ts";
import { bothyIn } from "../support/bothy.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacksLinux } from "./linux.ts";

const EXEC = ["exec", "--root", "/"];
const script = (source: string, ...flags: string[]) => [...EXEC, ...flags, "--", "sh", "-c", source];

describe.skipIf(lacksLinux())("bothy exec", () => {
  test("passes streams and the status through, and lands one commit that undo reverses", async () => {
    const { run, folder } = bothyIn({ a: "1\n", b: "2\n" });
    const source = "tr a-z A-Z; echo e >&2; sed -i s/1/one/ a; rm b; touch c; exit 9";
    expect(await run(script(source), { stdin: "in" })).toEqual({ stdout: "IN", stderr: "e\n", status: 9 });
    const [commit] = JSON.parse((await run(["log", "--json"])).stdout);
    expect(commit).toMatchObject({
      author: { kind: "person" },
      changes: [{ path: "a" }, { path: "b" }, { path: "c" }],
    });
    await run(["undo"]);
    expect(["a", "b"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["1\n", "2\n"]);
    expect(existsSync(join(folder, "c"))).toBe(false);
  });

  test("streams output before its input has ended", async () => {
    const child = bothyIn().start([...EXEC, "cat"]);
    child.stdin.write("early");
    expect(`${(await once(child.stdout, "data"))[0]}`).toBe("early");
    child.stdin.end();
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  test("breaks the guest's pipe when its reader leaves, and does not wait for unread input", async () => {
    const child = bothyIn().start([...EXEC, "yes"]);
    await once(child.stdout, "data");
    child.stdout.destroy();
    expect(await once(child, "exit")).toEqual([141, null]);
  });

  test("gives the guest four variables and those of --env", async () => {
    const { stdout } = await bothyIn().run([...EXEC, "--env", "A=b=c", "env"], { env: { LEAK: "x" } });
    expect(stdout.match(/^\w+/gm)?.sort()).toEqual(["A", "HOME", "LANG", "PATH", "TERM"]);
    expect(stdout).toContain("A=b=c\n");
  });

  test("only shows the changes of a dry run", async () => {
    const { run, folder } = bothyIn({ a: "old\n" });
    const { stderr, status } = await run(script("echo new > a", "--dry-run"));
    expect([status, readFileSync(join(folder, "a"), "utf8")]).toEqual([0, "old\n"]);
    expect(stderr).toMatch(/-old\n\+new/);
  });

  test("reports as JSON", async () => {
    const { stdout } = await bothyIn().run(script("echo hi | tee a", "--json"));
    expect(JSON.parse(stdout)).toMatchObject({ exitCode: 0, stdout: "hi\n", changes: [{ op: "write", path: "a" }] });
  });

  test("leaves the changes of a command that timed out for review", async () => {
    const { run, folder } = bothyIn();
    const { stderr, status } = await run(script("echo half > a; sleep 60", "--timeout", "1.5"));
    expect([status, existsSync(join(folder, "a"))]).toEqual([124, false]);
    expect(stderr).toContain("time limit of 1.5 s");
    expect(JSON.parse((await run(["review", "list", "--json"])).stdout)).toMatchObject([{ changes: [{ path: "a" }] }]);
  });

  test("ends with 125, and overwrites nothing, when a person edited the file meanwhile", async () => {
    const { start, folder } = bothyIn({ a: "old\n" });
    const child = start(script("cat a; read -r line; echo command > a"));
    await once(child.stdout, "data");
    writeFileSync(join(folder, "a"), "person\n");
    child.stdin.end("go\n");
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
    expect([status, readFileSync(join(folder, "a"), "utf8")]).toEqual([125, "person\n"]);
    expect(stderr).toContain("bothy review show");
  });

  test("leaves the changes for review after Ctrl-C", async () => {
    const { start, run } = bothyIn();
    const child = start(script("echo half | tee a; sleep 60"));
    await once(child.stdout, "data");
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
    expect(JSON.parse((await run(["review", "list", "--json"])).stdout)).toHaveLength(1);
  });

  test.each([
    [["no-such"], 127, "There is no program named no-such"],
    [["./text"], 126, "neither an x86-64 Linux program"],
    [["./arm"], 126, "neither an x86-64 Linux program"],
    [["./orphan"], 127, "needs an interpreter that is not in the sandbox: /no/such"],
    [["./crlf"], 127, "Windows line ends"],
    [["text"], 127, "the one in this folder is ./text"],
    [["ls -l"], 127, "give it to `sh -c`"],
    [[""], 126, "needs a program"],
    [["/usr"], 126, "not an executable file"],
    [["sh", "-c", "kill -SEGV $$"], 139, "sh crashed with SIGSEGV"],
  ])("says in one sentence why %j failed", async (argv, status, sentence) => {
    const arm = readFileSync("/bin/true").fill(183, 18, 19);
    const { run, folder } = bothyIn({ text: "echo hi\n", arm, orphan: "#!/no/such\n", crlf: "#!/bin/sh\r\n" });
    for (const name of ["text", "arm", "orphan", "crlf"]) chmodSync(join(folder, name), 0o755);
    const result = await run([...EXEC, "--", ...argv]);
    expect(result.status).toBe(status);
    expect(result.stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(sentence)]);
  });

  test.each([
    [["--timeout", "soon"], 2],
    [["--env", "NAME"], 2],
    [["--root", "/no/such"], 125],
  ])("refuses %j", async (flags, status) => {
    const result = await bothyIn().run([...EXEC, ...flags, "--", "true"]);
    expect(result.status).toBe(status);
    expect(result.stderr).toContain(flags[1]);
  });

  test("resolves a link in the workspace inside the guest's tree", async () => {
    const outside = scratchFolder({ private: "marker" });
    const { run, folder } = bothyIn();
    symlinkSync(outside, join(folder, "out"));
    const { stdout, status } = await run(script("cat out/private; echo x > out/new"));
    expect([stdout, status, existsSync(join(outside, "new"))]).toEqual(["", 2, false]);
  });
});

test("--root shows only programs and public settings", () => {
  const files = ["usr/bin/a", "usr/project/b", "etc/public", "etc/private", "etc/closed/c", "home/me/d", "srv/e"];
  const root = scratchFolder(Object.fromEntries(files.map((path) => [path, "x"])));
  chmodSync(join(root, "etc/private"), 0o640);
  chmodSync(join(root, "etc/closed"), 0o750);
  const tree = new RootTree(root, [join(root, "usr/project")]);
  const walk = (folder: string): string[] =>
    tree.list(folder).flatMap(({ name, kind }) => {
      const path = folder ? `${folder}/${name}` : name;
      return kind === "folder" ? walk(path) : [path];
    });
  expect(walk("").sort()).toEqual(["etc/public", "usr/bin/a"]);
  expect(["usr/project", "etc/private", "etc/closed", "home/me", "srv"].filter((path) => tree.stat(path))).toEqual([]);
  expect(() => tree.read("etc/private", 0, 1)).toThrow();
});
