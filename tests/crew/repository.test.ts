import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hostRepository } from "../../hosts/node/crew/repository.ts";
import { lacksGit } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

async function started() {
  const [main, home] = [scratchFolder({ "a.txt": "one\n", "b.txt": "b\n" }), scratchFolder()];
  const git = (cwd: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=ann@example.com", ...args], {
      cwd,
      env: { PATH: process.env.PATH, HOME: home },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  git(main, "init", "-b", "main");
  git(main, "add", ".");
  git(main, "commit", "-m", "Start");
  const repository = hostRepository(main, home, async () => ({}));
  const place = await repository.addWorktree("x.1", "x");
  const put = (path: string, text: string, root = place.worktree) => writeFileSync(join(root, path), text);
  const commit = async () => (await repository.commit(place, "x", "Work")).commit;
  return { main, git, repository, place, put, commit };
}

describe.skipIf(lacksGit())("a builder's worktree", { timeout: 60_000 }, () => {
  test("each file has its own patch, whatever another holds", async () => {
    const { repository, put, commit } = await started();
    put("a.txt", "x\rdiff --git y\u2028diff --git z\n");
    put("b.txt", "must be seen\n");
    const files = await repository.changes("main", await commit());
    expect(files.map(({ patch }) => patch)).toEqual([
      "@@ -1 +1 @@\n-one\n+x\rdiff --git y\u2028diff --git z\n",
      "@@ -1 +1 @@\n-b\n+must be seen\n",
    ]);
  });

  test("an edit of the same size, in the second of the checkout, is saved at clean-up", async () => {
    const { main, git, repository, place, put } = await started();
    const [file, then] = [join(place.worktree, "a.txt"), Math.floor(Date.now() / 1000) - 60];
    git(main, "config", "core.trustctime", "false");
    utimesSync(file, then, then);
    git(place.worktree, "update-index", "--refresh");
    put("a.txt", "uno\n");
    for (const path of [file, join(main, ".git/worktrees/x.1/index")]) utimesSync(path, then, then);
    expect(git(main, "show", `${await repository.removeWorktree(place, "x.1")}:a.txt`)).toBe("uno");
  });

  test("a repository inside it is named, and not committed as a pointer", async () => {
    const { git, repository, place } = await started();
    mkdirSync(join(place.worktree, "inner"));
    git(join(place.worktree, "inner"), "init");
    expect(await repository.commit(place, "x", "Work")).toMatchObject({
      leftOut: ["inner/"],
      commit: git(place.worktree, "rev-parse", "main"),
    });
  });

  test("going back keeps what was merged in from the base, and counts the base's unpushed commits", async () => {
    const { main, git, repository, place, put, commit } = await started();
    git(main, "update-ref", "refs/remotes/origin/main", "main");
    put("plan.md", "Plan\n");
    put("b.txt", "early\n");
    const start = await commit();
    put("late.txt", "late\n");
    await commit();
    put("a.txt", "theirs\n", main);
    put("b.txt", "theirs\n", main);
    git(main, "commit", "-am", "Others' work");
    git(place.worktree, "merge", "-X", "ours", "main");
    await repository.restore(place, start);
    const head = await commit();
    expect((await repository.changes("main", head)).map(({ path }) => path)).toEqual(["b.txt", "plan.md"]);
    expect(readFileSync(join(place.worktree, "b.txt"), "utf8")).toMatch(/^<{7} .*early.*theirs/s);
    expect(await repository.unpushed(place, head)).toBe(1);
  });
});
