import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { FileChange } from "../../worker/workspace/file-change.ts";
import type { View } from "../../worker/workspace/view.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { actor, agentIn } from "./actors.ts";
import { folderWith } from "./real-folder.ts";

function git(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  return execFileSync("git", [...identity, ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

function repository(...initFlags: string[]) {
  const made = folderWith({ "main/f": "1\n", "main/sub/g": "1\n" });
  const main = join(made.folder, "main");
  git(main, "init", "-qb", "main", ...initFlags);
  git(main, "add", ".");
  git(main, "commit", "-qm", "one");
  return { ...made, main };
}

/** Runs real Git on a copy of what a command's view shows, and lands what it wrote, as the sandbox would. */
async function gitThrough(outer: View, ...commands: string[][]) {
  const view = await outer.startCommand();
  const copy = scratchFolder();
  const before = new Map<string, Uint8Array>();
  const copyOut = async (path: string) => {
    const entry = await view.stat(path);
    if (entry?.kind === "file") before.set(path, await view.read(path, 0, 2 ** 30));
    if (entry?.kind !== "folder") return;
    fs.mkdirSync(join(copy, path), { recursive: true });
    for (const { name } of await view.list(path)) await copyOut(path ? `${path}/${name}` : name);
  };
  await copyOut("");
  await copyOut(".git");
  writeFiles(copy, Object.fromEntries(before));
  const output = commands.map((args) => git(copy, ...args)).join("\n");
  const changes = fs.readdirSync(copy, { recursive: true, encoding: "utf8" }).flatMap((path): FileChange[] => {
    const content = fs.statSync(join(copy, path)).isFile() && fs.readFileSync(join(copy, path));
    return content && !(before.has(path) && content.equals(before.get(path))) ? [{ op: "write", path, content }] : [];
  });
  return { output, changed: changes.map(({ path }) => path), landing: await view.land(changes, { reason: "git" }) };
}

describe.skipIf(lacks(findProgram("git"), "git"))("a Git folder", () => {
  test.each([["2"], ["4"], ["2", "--object-format=sha256"]])(
    "an index refresh is dropped: version %s %s",
    async (version, ...flags) => {
      const { main, open } = repository(...flags.filter((flag) => typeof flag === "string"));
      git(main, "update-index", "--index-version", version);
      writeFiles(main, { f: "2\n" });
      const { view } = await agentIn(await open(main));
      expect(await gitThrough(view, ["status"])).toMatchObject({
        changed: [".git/index"],
        landing: { outcome: "unchanged" },
      });
      await gitThrough(view, ["add", "f"]);
      expect(git(main, "status", "--short")).toBe("M  f");
    },
  );

  test("an agent's commit waits for a person, and is approved as one unit", async () => {
    const { main, open } = repository();
    writeFiles(main, { f: "2\n" });
    const workspace = await open(main);
    const { landing } = await gitThrough((await agentIn(workspace)).view, ["commit", "-qam", "two"]);
    expect([landing.why, git(main, "log", "--format=%s")]).toEqual(["protection", "one"]);
    expect(await workspace.review.approve(landing.proposal, { paths: [".git/refs"] })).toMatchObject({ waiting: 0 });
    expect([git(main, "log", "--format=%s"), git(main, "fsck")]).toEqual(["two\none", ""]);
  });

  test("a commit is undone after an index refresh, but not once the refs have moved", async () => {
    const { main, open } = repository();
    writeFiles(main, { f: "2\n" });
    const workspace = await open(main);
    await gitThrough(await workspace.view(), ["commit", "-qam", "two"]);
    git(main, "branch", "built-on-it");
    expect(await workspace.undo()).toMatchObject({ reversed: [], left: [{ path: ".git" }] });
    git(main, "branch", "-D", "built-on-it");
    git(main, "status");
    expect((await workspace.undo()).left).toEqual([]);
    expect([git(main, "log", "--format=%s"), git(main, "status", "--short"), git(main, "fsck")]).toEqual([
      "one",
      "M f",
      "",
    ]);
  });

  test("after an undo, Git still sees an edit that was made in the same second as the index", async () => {
    const { main, open } = repository();
    const backdate = (path: string) => fs.utimesSync(join(main, path), 1e9, 1e9);
    git(main, "config", "core.trustctime", "false");
    backdate("f");
    git(main, "add", "f");
    fs.writeFileSync(join(main, "f"), "2\n");
    backdate("f");
    backdate(".git/index");
    const workspace = await open(main);
    await gitThrough(await workspace.view(), ["commit", "-qam", "two"]);
    expect((await workspace.undo()).left).toEqual([]);
    expect(git(main, "status", "--short")).toBe("M f");
  });

  test("two commits made at once are never merged", async () => {
    const { main, open } = repository();
    const workspace = await open(main);
    const { landing } = await gitThrough((await agentIn(workspace)).view, ["commit", "--allow-empty", "-qm", "agent"]);
    git(main, "commit", "--allow-empty", "-qm", "person");
    await workspace.review.show(landing.proposal);
    expect(await workspace.review.approve(landing.proposal, { overwrite: true })).toMatchObject({ reason: "conflict" });
  });

  test("from a worktree, Git reads its own branch and can commit to it", async () => {
    const { folder, main, open } = repository();
    const worktree = join(folder, "side");
    git(main, "worktree", "add", "-q", worktree);
    writeFiles(worktree, { f: "2\n" });
    const view = await (await open(worktree)).view();
    expect((await gitThrough(view, ["status", "--short", "--branch"], ["commit", "-qam", "two"])).output).toContain(
      "## side\n M f",
    );
    expect([
      git(main, "log", "--format=%s", "side"),
      git(main, "status", "--short"),
      git(worktree, "status", "--short"),
    ]).toEqual(["two\none", "", ""]);
    expect(await actor(view).write(".git/config", "")).toMatchObject({ outcome: "refused" });
  });

  test("from a subfolder, Git reads the history and changes nothing", async () => {
    const { main, open } = repository();
    const view = await (await open(join(main, "sub"))).view();
    expect(await view.list("")).toEqual([{ name: "g", kind: "file" }]);
    expect((await gitThrough(view, ["log", "--format=%s"])).output).toBe("one");
    expect((await gitThrough(view, ["branch", "new"])).landing).toMatchObject({ outcome: "refused" });
  });

  test("a `.git` file that names someone else's repository opens nothing", async () => {
    const { folder, main, open } = repository();
    writeFiles(folder, { "other/.git": `gitdir: ${main}/.git\n` });
    expect(await (await (await open(join(folder, "other"))).view()).stat(".git/HEAD")).toBeUndefined();
  });
});
