import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { NODE_CODEC } from "../../hosts/node/git/codec.ts";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { PORTABLE_CODEC } from "../../worker/git/codec.ts";
import { personsGit } from "../../worker/git/persons.ts";
import { lacksGit } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { HOST, project, realGit, SLOWLY } from "./remotes.ts";

const lines = (...given: (string | number)[]) => `${given.join("\n")}\n`;

async function started(files: Record<string, string | Uint8Array> = { "a.txt": lines(1, 2, 3, 4, 5, 6, 7) }) {
  const here = await project();
  here.git("init", "-b", "main");
  here.commit(files, "First");
  const sides = (ours: typeof files, theirs: typeof files) => {
    here.git("switch", "-c", "other");
    here.commit(theirs);
    here.git("switch", "main");
    here.commit(ours);
  };
  return { ...here, sides };
}

describe.skipIf(lacksGit())("Git in a workspace", SLOWLY, () => {
  test("a first commit has the tree that Git makes of the same files, and is one receipt", async () => {
    const files = {
      "a.txt": "a",
      "a/b": "b",
      "a-b": "",
      "深/é x.md": "c",
      "😀": "d",
      "￮": "e",
      ".gitignore": "out/\n",
      "out/x": "x",
      "run.sh": "",
    };
    const [here, twin] = [await project(files), realGit(scratchFolder(files))];
    for (const { folder } of [here, twin]) {
      chmodSync(join(folder, "run.sh"), 0o755);
      symlinkSync("a/b", join(folder, "link"));
      writeFileSync(Buffer.from(`${folder}/caf\xe9`, "latin1"), "not UTF-8");
    }
    await here.ours.init();
    const { commit } = await here.ours.commit("First\n\nWhy.", []);
    twin.git("init");
    twin.commit({});
    expect(here.git("rev-parse", "HEAD^{tree}")).toBe(twin.git("rev-parse", "HEAD^{tree}"));
    expect(here.git("log", "--format=%H %an %s")).toBe(`${commit} Ann First`);
    expect(here.git("status", "--porcelain")).toBe("");
    expect(here.git("reflog")).toMatch(/commit: First/);
    here.expectSound();
    expect(
      (await here.workspace.log()).filter(({ author }) => author.kind === "person").map(({ reason }) => reason),
    ).toEqual([`Git commit ${commit.slice(0, 7)}: First`, "Git init"]);
    await here.workspace.undo();
    expect(await here.ours.log(5)).toEqual([]);
    await expect(here.ours.init()).rejects.toThrow(/already/);
  });

  test.each([
    ["Node's", NODE_CODEC],
    ["the portable", PORTABLE_CODEC],
  ])("many new objects are packed as Git would index them, and undone, with %s codec", async (_, codec) => {
    // Each size at which an entry's header grows, twice over, and one that is too large to pack.
    const sizes = [0, 15, 16, 2047, 2048, 2 ** 18 - 1, 2 ** 18];
    const here = await project({
      ...Object.fromEntries(Array.from({ length: 120 }, (_, count) => [`d${count}/f`, lines(count)])),
      ...Object.fromEntries([...sizes, ...sizes].map((size, count) => [`s${count}`, "x".repeat(size)])),
      large: "x".repeat(2 ** 18 + 1),
    });
    const ours = await personsGit(here.workspace, { ...HOST, codec: async () => codec });
    const packs = () => readdirSync(join(here.folder, ".git/objects/pack")).filter((name) => name.endsWith(".pack"));
    await ours.init();
    const { commit, landing } = await ours.commit("First", []);

    expect(here.git("count-objects", "-v")).toMatch(/^count: 2\n.*\nin-pack: 248\npacks: 2\n/);
    for (const pack of packs().map((name) => `.git/objects/pack/${name}`)) {
      here.git("verify-pack", pack);
      const theirs = join(scratchFolder(), "theirs.idx");
      here.git("index-pack", "--strict", "-o", theirs, pack);
      expect(readFileSync(join(here.folder, pack.replace(/pack$/, "idx")))).toEqual(readFileSync(theirs));
    }
    here.expectSound();
    expect(here.git("status", "--porcelain")).toBe("");

    const undone = await here.workspace.undo(landing.commit);
    expect([packs(), await ours.log(1)]).toEqual([[], []]);
    await here.workspace.undo(undone.commit);
    here.write({ "d7/f": "changed" });
    await ours.discard(["d7/f"]);
    expect([here.git("rev-parse", "HEAD"), here.read("d7/f")]).toEqual([commit, "7\n"]);
  });

  test.each(["2", "4"])("status and staging agree with Git on random edits, with index version %s", async (version) => {
    const here = await started({ a: "0", "d/a": "0", "d/e/f": "0" });
    const step = fc.tuple(
      fc.constantFrom("write", "write", "remove", "chmod", "link", "stage", "add", "unstage", "commit"),
      fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/f", "b/c"),
    );
    for (const [count, [what, path]] of fc.sample(step, { seed: Number(version), numRuns: 60 }).entries()) {
      const place = join(here.folder, path);
      try {
        if (["write", "remove", "link"].includes(what)) rmSync(place, { recursive: true, force: true });
        if (what === "write") here.write({ [path]: String(count % 10) });
        if (what === "link") symlinkSync("nowhere", place);
        if (what === "chmod") chmodSync(place, 0o755);
        if (what === "add") here.git("add", "-A", path);
      } catch {
        // The path leads through a file, or to nothing.
      }
      if (what === "stage" || what === "unstage") await here.ours[what]();
      if (what === "stage") expect(here.git("status", "--porcelain")).not.toMatch(/^.[^ ]/m);
      if (what === "commit" && (await here.ours.status()).staged.length > 0) await here.ours.commit("Step");
      here.git("update-index", "--index-version", version);
      const { staged, unstaged } = await here.ours.status();
      const names = (...args: string[]) =>
        here
          .git(...args)
          .split("\n")
          .filter(Boolean);
      expect(staged.map(({ path }) => path)).toEqual(names("diff", "--cached", "--name-only", "--no-renames").sort());
      expect(unstaged.map(({ path }) => path)).toEqual(
        [...names("diff", "--name-only"), ...names("ls-files", "-o")].sort(),
      );
    }
    here.expectSound();
  });

  test("an edit that keeps a file's size and time is seen", async () => {
    const here = await started({ a: "old" });
    const place = join(here.folder, "a");
    utimesSync(place, 1000, 1000);
    here.git("add", "a");
    await expect.poll(() => Date.now() - statSync(place).ctimeMs).toBeGreaterThan(20);
    here.write({ a: "new" });
    utimesSync(place, 1000, 1000);
    expect((await here.ours.status()).unstaged).toEqual([{ path: "a", change: "changed" }]);
  });

  test("Git still sees an edit from the second of its own staging after we rewrite the index", async () => {
    const here = await started();
    await sleep(1020 - (Date.now() % 1000));
    here.write({ a: "old", b: "b" });
    await sleep(30);
    here.git("add", "a");
    here.write({ a: "new" });
    await sleep(1020 - (Date.now() % 1000));
    await here.ours.stage(["b"]);
    expect(here.git("diff", "--name-only").trim()).toBe("a");
  });

  test("a commit that Git makes meanwhile is not overwritten", async () => {
    const here = await started();
    here.write({ mine: "m" });
    await here.ours.stage();
    let theirs: string;
    // The author is asked for once the parent has been read.
    const settings = async () => {
      theirs = here.commit({}, "Meanwhile");
      return HOST.settings();
    };
    const racing = await personsGit(here.workspace, { ...HOST, settings });
    await expect(racing.commit("Mine")).rejects.toMatchObject({ code: "stale-read" });
    expect([here.git("rev-parse", "HEAD"), await here.workspace.review.list()]).toEqual([theirs, []]);
  });

  test("a secret file is staged only by name, and no diff shows it", async () => {
    const { ours, write } = await started();
    write({ ".env": "KEY=hunter2", "a.txt": lines(1, "two", 3, 4, 5, 6, 7) });
    const { files } = await ours.diff();
    expect(files.map(({ notes, addedLines }) => [notes, addedLines])).toEqual([
      [["secret, not shown"], 0],
      [[], 1],
    ]);
    expect(await ours.stage()).toMatchObject({ paths: ["a.txt"], left: [".env"] });
    expect((await ours.stage([".env"])).paths).toEqual([".env"]);
    expect(JSON.stringify(await ours.diff({ staged: true }))).not.toMatch(/hunter2/);
    await expect(ours.stage(["typo"])).rejects.toMatchObject({ code: "no-file" });
  });

  test("a file that is too large to stage does not hide the other changes from a diff", async () => {
    const here = await started({ "a.txt": "one\n", "data.csv": "a,b\n" });
    here.write({ "a.txt": "two\n", "video.bin": "", ".env": "" });
    for (const name of ["data.csv", "video.bin", ".env"]) truncateSync(join(here.folder, name), 300_000_000);
    chmodSync(join(here.folder, "data.csv"), 0o755);
    const { files } = await here.ours.diff();
    expect(files[2].notes[0]).toBe("mode 644 → 755");
    expect(files.map(({ path, notes, addedLines }) => [path, notes.at(-1) ?? addedLines])).toEqual([
      [".env", "too large to compare, 300,000,000 bytes"],
      ["a.txt", 1],
      ["data.csv", "too large to compare, 4 → 300,000,000 bytes"],
      ["video.bin", "too large to compare, 300,000,000 bytes"],
    ]);
    await expect(here.ours.stage(["video.bin"])).rejects.toThrow("video.bin is over 256 MiB");
  });

  test("a diff shows a file that became a folder, and its files share one limit of lines", async () => {
    const here = await started({ a: lines(1, 2) });
    rmSync(join(here.folder, "a"));
    here.write({ "a/b": lines(1, 2), c: lines(1, 2) });
    const { files } = await here.ours.diff({ limits: { maxLines: 5, maxLinesPerFile: 5, maxLineBytes: 80 } });
    expect(files.map(({ path, change, omittedLines }) => `${change} ${path} ${omittedLines}`)).toEqual([
      "removed a 0",
      "added a/b 0",
      "added c 1",
    ]);
  });

  test("a switch turns files into folders and back, carries other edits along, and overwrites no work", async () => {
    const here = await started({ x: "file", "y/deep/z": "z", same: "s", both: "1", ".gitignore": "*.log\n" });
    here.git("switch", "-c", "other");
    here.git("rm", "-r", "x", "y");
    here.write({ "a.log": "theirs" });
    here.git("add", "-f", "a.log");
    here.commit({ "x/in": "in", y: "file", both: "2", new: "n", "node_modules/kept.js": "k" });
    here.git("switch", "main");
    for (const path of ["both", "new", "a.log", "y/mine"]) {
      here.write({ [path]: "mine" });
      await expect(here.ours.switch("other"), path).rejects.toThrow(/would overwrite/);
      expect(here.read(path)).toBe("mine");
      here.git("reset", "--hard");
      here.git("clean", "-fdx");
    }
    here.write({ same: "edited" });
    for (const branch of ["other", "main"]) {
      await here.ours.switch(branch);
      expect(here.git("status", "--porcelain", "-b")).toBe(`## ${branch}\n M same`);
    }
    expect(here.has("node_modules")).toBe(false);
    await here.ours.discard(["same"]);
    expect(here.read("same")).toBe("s");
    await here.workspace.undo();
    expect(here.read("same")).toBe("edited");
  });

  test("a clean merge has the tree that Git's has, through a move and a criss-cross", async () => {
    const here = await started({ "a.txt": lines(1, 2, 3, 4, 5, 6, 7), old: lines("x", "y") });
    here.sides({ "a.txt": lines("one", 2, 3, 4, 5, 6, 7) }, { "a.txt": lines(1, 2, 3, 4, 5, 6, "seven") });
    const before = here.git("rev-parse", "main");
    here.git("merge", "other");
    here.git("mv", "old", "moved");
    here.commit({ "a.txt": lines("ONE", 2, 3, 4, 5, 6, "seven") });
    here.git("switch", "other");
    here.git("merge", before);
    here.commit({ "a.txt": lines("one", 2, 3, 4, 5, 6, "SEVEN"), old: lines("x", "z") });
    here.git("switch", "main");
    const expected = here.git("merge-tree", "--write-tree", "main", "other");
    expect((await here.ours.merge("other")).merge).toBe("merged");
    expect(here.git("rev-parse", "HEAD^{tree}")).toBe(expected);
    expect(here.git("status", "--porcelain")).toBe("");
    expect((await here.ours.merge("other")).merge).toBe("up-to-date");
    here.expectSound();
  });

  test("an edit does not follow an empty file to another that is empty too", async () => {
    const here = await started({ "a/__init__.py": "" });
    here.git("switch", "-c", "other");
    here.commit({ "a/__init__.py": "x = 1\n" });
    here.git("switch", "main");
    here.git("rm", "a/__init__.py");
    here.commit({ "b/.gitkeep": "" });
    expect((await here.ours.merge("other")).conflicts).toEqual(["a/__init__.py"]);
    expect(here.read("b/.gitkeep")).toBe("");
  });

  test("conflicts are left as Git leaves them, and can be aborted or settled", async () => {
    const here = await started({ "a.txt": lines(1, 2, 3, 4, 5, 6, 7), bin: "\0a", gone: "g" });
    here.sides(
      { "a.txt": lines(1, "ours", 3, 4, 5, 6, 7), bin: "\0b", both: "x" },
      { "a.txt": lines(1, "theirs", 3, 4, 5, 6, "end"), bin: "\0c", both: "y", gone: "h", new: "n" },
    );
    here.git("rm", "gone");
    here.commit({});
    const state = () => [
      here.git("ls-files", "--stage"),
      here.git("status", "--porcelain"),
      ...["a.txt", "both", "bin", "gone"].map(here.read),
    ];
    expect(() => here.git("merge", "other")).toThrow();
    const gits = state();
    here.git("merge", "--abort");
    expect((await here.ours.merge("other")).conflicts).toEqual(["a.txt", "bin", "both", "gone"]);
    expect(state()).toEqual(gits);
    await here.ours.abortMerge();
    expect(here.git("status", "--porcelain")).toBe("");

    await here.ours.merge("other");
    await expect(here.ours.commit("")).rejects.toThrow(/Settle/);
    await expect(here.ours.stage(["a.txt"])).rejects.toThrow(/markers/);
    await expect(here.ours.switch("other")).rejects.toThrow(/merge is under way/);
    await here.ours.take("theirs", ["bin", "both"]);
    await here.ours.take("ours", ["gone"]);
    here.write({ "a.txt": "settled\n" });
    await here.ours.commit("", ["a.txt"]);
    expect(here.git("log", "-1", "--format=%s %p")).toMatch(/^Merge other into main \w+ \w+$/);
    expect([
      here.read("bin"),
      here.has("gone"),
      here.has(".git/MERGE_HEAD"),
      here.git("status", "--porcelain"),
    ]).toEqual(["\0c", false, false, ""]);
    here.expectSound();
  });

  test("line endings follow .gitattributes as Git's do", async () => {
    const files = {
      ".gitattributes": "* text=auto\n*.bat eol=crlf\n*.raw -text\n",
      "a.txt": "a\r\n",
      "b.bat": "b\r\n",
      "c.raw": "c\r\n",
      d: "\0\r\n",
    };
    const [here, twin] = [await project(files), await started(files)];
    await here.ours.init();
    await here.ours.commit("First", []);
    expect(here.git("ls-files", "--stage")).toBe(twin.git("ls-files", "--stage"));
    rmSync(join(here.folder, "b.bat"));
    await here.ours.discard(["b.bat"]);
    expect(here.read("b.bat")).toBe("b\r\n");
  });

  test("a branch is deleted only when that loses nothing, and a name must be one that Git takes", async () => {
    const here = await started();
    here.sides({ x: "x" }, { y: "y" });
    here.git("pack-refs", "--all");
    await expect(here.ours.deleteBranch("other")).rejects.toThrow(/neither merged nor pushed/);
    for (const name of ["../config", "-x", "a b", "a.lock", "HEAD", "other/x", "main", ""])
      await expect(here.ours.branch(name), name).rejects.toMatchObject({ code: "git-name" });
    await here.ours.merge("other");
    await here.ours.deleteBranch("other");
    expect(here.git("branch")).toBe("* main");
  });

  test("submodules, LFS and a rebase are refused by name, and a submodule that is not touched stays", async () => {
    const here = await started({ ".gitattributes": "*.psd filter=lfs -text\n" });
    here.git("branch", "before");
    mkdirSync(join(here.folder, "lib"));
    here.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},lib`);
    here.write({ a: "a" });
    await here.ours.commit("With a submodule", []);
    expect(here.git("ls-tree", "HEAD", "lib")).toMatch(/^160000 commit/);
    await expect(here.ours.switch("before")).rejects.toThrow(/lib is a submodule/);
    here.write({ "big.psd": "x" });
    await expect(here.ours.stage()).rejects.toThrow(/big.psd uses Git LFS/);
    await expect(here.ours.push()).rejects.toThrow(/Git LFS/);
    here.write({ ".git/rebase-merge/head-name": "" });
    await expect(here.ours.commit("x")).rejects.toThrow(/A rebase/);
  });

  test("attributes are read as Git reads them: folders, brackets, quotes and macros", async () => {
    const rules = [
      "[attr]prose text",
      "vendor text",
      "top/* text",
      "deep/** text",
      "[Aa].c text",
      '"two words" text',
      "*.md prose",
      "raw.md binary",
    ];
    const paths = ["vendor/x", "top/x", "top/in/x", "deep/in/x", "a.c", "two words", "in/x.md", "raw.md"];
    const files = { ".gitattributes": lines(...rules), ...Object.fromEntries(paths.map((path) => [path, "a\r\n"])) };
    const [here, twin] = [await project(files), realGit(scratchFolder(files))];
    await here.ours.init();
    await here.ours.commit("First", []);
    twin.git("init");
    twin.commit({});
    expect(here.git("ls-tree", "-r", "HEAD")).toBe(twin.git("ls-tree", "-r", "HEAD"));
  });

  test("a file that Git would not merge by line is a conflict, with our side whole", async () => {
    const all = (text: string) => Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, text]));
    const rules = lines("a binary", "b -merge", "c merge=own", "d merge=unset-up");
    const here = await started({ ...all(lines(1, 2, 3, 4, 5)), ".gitattributes": rules });
    here.git("config", "merge.own.driver", "false");
    here.sides(all(lines("ours", 2, 3, 4, 5)), all(lines(1, 2, 3, 4, "theirs")));
    expect((await here.ours.merge("other")).conflicts).toEqual(["a", "b", "c"]);
    expect(["a", "d"].map(here.read)).toEqual([lines("ours", 2, 3, 4, 5), lines("ours", 2, 3, 4, "theirs")]);
  });

  test("a repository with an extension that is not known is refused", async () => {
    const here = await started();
    here.git("config", "extensions.preciousObjects", "true");
    await here.ours.status();
    here.git("config", "extensions.compatObjectFormat", "sha256");
    await expect(here.ours.status()).rejects.toThrow(/extension compatObjectFormat/);
  });

  test("a linked worktree commits to its own branch, and a subfolder is refused", async () => {
    const here = await started({ "src/a": "a" });
    const linked = realGit(join(scratchFolder(), "linked"));
    here.git("worktree", "add", "-b", "side", linked.folder);
    const gitIn = async (folder: string) => {
      const workspace = await openWorkspace(folder, { home: scratchFolder() });
      onTestFinished(() => workspace.close());
      return personsGit(workspace, HOST);
    };
    linked.write({ b: "b" });
    const { commit } = await (await gitIn(linked.folder)).commit("Side", []);
    expect([here.git("rev-parse", "side"), linked.git("status", "--porcelain")]).toEqual([commit, ""]);
    await expect(here.ours.switch("side")).rejects.toThrow(/checked out/);
    await expect((await gitIn(join(here.folder, "src"))).status()).rejects.toThrow(/below a repository's top/);
    here.expectSound();
  });
});
