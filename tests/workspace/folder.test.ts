import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { actor, agentIn, aMoment, contentsOf, save, write } from "./actors.ts";
import { folderWith, intercepting } from "./real-folder.ts";

const story = (receipts) => receipts.map(({ author, changes }) => `${author.kind} ${changes.map(({ path }) => path)}`);

test("files are tracked from first touch, and nothing of Bothy's is left in the folder", async () => {
  const { folder, open } = folderWith({ touched: "1\n", read: "1\n", other: "1\n" });
  const workspace = await open();
  const agent = await agentIn(workspace);
  await agent.read("read");
  await agent.write("touched", "2\n");
  expect(story(await workspace.log())).toEqual(["agent touched"]);
  await workspace.undo();
  expect(await contentsOf(workspace)).toEqual({ other: "1\n", read: "1\n", touched: "1\n" });
  expect(fs.readdirSync(folder)).toEqual(["other", "read", "touched"]);
});

test("an edit made elsewhere becomes a commit by outside, even with its size and time unchanged", async () => {
  const { folder, open } = folderWith({ f: "1\n2\n3\n" });
  const keepingTimes = (text: string) => {
    writeFiles(folder, { f: text });
    fs.utimesSync(join(folder, "f"), 1000, 1000);
  };
  keepingTimes("1\n2\n3\n");
  const workspace = await open();
  const agent = await agentIn(workspace);
  await agent.read("f");
  keepingTimes("A\n2\n3\n");
  expect(await agent.write("f", "1\n2\nC\n")).toMatchObject({ merged: ["f"] });
  keepingTimes("A\nB\nC\n");
  await workspace.log();
  keepingTimes("A\nb\nC\n");
  expect(story(await workspace.log())).toEqual(["outside f", "outside f", "agent f", "outside f"]);
  fs.rmSync(join(folder, "f"));
  expect((await workspace.why("f"))[0]?.changes).toMatchObject([{ change: "removed" }]);
});

test("a file too large to keep as a base is still defended", async () => {
  const large = "x".repeat(5_000_000);
  const { folder, open } = folderWith({ changed: large, same: large });
  await aMoment();
  await aMoment();
  const command = await (await agentIn(await open())).command();
  for (const path of ["changed", "same"]) await command.view.read(path, 0, 10);
  writeFiles(folder, { changed: `y${large.slice(1)}` });
  expect(await command.write("same", "short")).toMatchObject({ outcome: "committed" });
  expect(await command.write("changed", "short")).toMatchObject({ why: "conflict" });
});

test("a folder inside a known workspace shares its ledger, and sees its own part of it", async () => {
  const { folder, open } = folderWith({ "sub/f": "1\n", top: "1\n" });
  const outer = await open();
  const inner = await open(join(folder, "sub"));
  await (await agentIn(inner, "inner")).write("f", "2\n");
  await (await agentIn(outer, "outer")).write("top", "2\n");
  expect([story(await outer.log()), story(await inner.log())]).toEqual([["agent top", "agent sub/f"], ["agent f"]]);
  expect(await (await agentIn(inner)).write("../top", "")).toMatchObject({ why: "outside-workspace" });
  await inner.undo();
  expect(await contentsOf(outer)).toEqual({ "sub/f": "1\n", top: "2\n" });
});

test("history follows a moved folder, and another folder at its path inherits nothing", async () => {
  const { folder, open } = folderWith({ "project/f": "1\n" });
  const first = await open(join(folder, "project"));
  await (await agentIn(first)).write("f", "2\n");
  await (await agentIn(first, "r2", { mode: "review" })).write("g", "");
  fs.renameSync(join(folder, "project"), join(folder, "moved"));
  writeFiles(folder, { "project/f": "2\n" });
  const [moved, newcomer] = [await open(join(folder, "moved")), await open(join(folder, "project"))];
  expect([await newcomer.log(), await newcomer.review.list()]).toEqual([[], []]);
  await moved.undo();
  expect([await contentsOf(moved), (await moved.review.list()).length]).toEqual([{ f: "1\n" }, 1]);
});

test("a save that slips in as a change lands is kept as a conflict", async () => {
  const { folder, open } = folderWith({ f: "old\n" });
  let slips = 1;
  const workspace = await open(
    folder,
    intercepting("displace", () => slips-- > 0 && writeFiles(folder, { f: "slipped\n" })),
  );
  await (await agentIn(workspace)).write("f", "agent\n");
  const [proposal] = await workspace.review.list();
  expect(proposal).toMatchObject({ why: "conflict", author: { kind: "outside" } });
  await workspace.review.show(proposal.id);
  await workspace.review.approve(proposal.id, { overwrite: true });
  expect([fs.readdirSync(folder), await contentsOf(workspace)]).toEqual([["f"], { f: "slipped\n" }]);
});

test("a save made between moving the old file and placing the new one stays", async () => {
  const { folder, open } = folderWith({ f: "old\n" });
  const workspace = await open(
    folder,
    intercepting("place", () => writeFiles(folder, { f: "slipped\n" })),
  );
  await (await agentIn(workspace)).write("f", "agent\n");
  expect([fs.readdirSync(folder), await contentsOf(workspace)]).toEqual([["f"], { f: "slipped\n" }]);
  expect(story(await workspace.log())).toEqual(["outside f", "agent f"]);
});

test("recovery finishes a landing, but leaves a file that was edited after the crash", async () => {
  const { folder, open } = folderWith({ a: "old", b: "old", c: "old" });
  const crashing = await open(
    folder,
    intercepting("place", () => Promise.reject(new Error("crash"))),
  );
  await expect(save(crashing, { a: "new", b: "new", c: "new", "d/e": "new" })).rejects.toThrow("crash");
  writeFiles(folder, { b: "edited since" });
  const workspace = await open();
  expect(await contentsOf(workspace)).toEqual({ a: "new", b: "edited since", c: "new", "d/e": "new" });
  expect([fs.readdirSync(folder), await workspace.review.list()]).toEqual([["a", "b", "c", "d"], []]);
});

test("links are never followed, in reading or in landing, even one that appears at the last moment", async () => {
  const elsewhere = scratchFolder({ f: "untouched" });
  const { folder, open } = folderWith({ "late/keep": "" });
  fs.symlinkSync(elsewhere, join(folder, "folder-link"));
  fs.symlinkSync(join(elsewhere, "f"), join(folder, "file-link"));
  const agent = await agentIn(await open());
  expect([await agent.view.stat("folder-link/f"), await agent.view.list("folder-link")]).toEqual([undefined, []]);
  for (const path of ["folder-link/f", "file-link"])
    await expect(agent.read(path)).rejects.toMatchObject({ code: "file-refused" });
  await agent.land({ op: "attributes", path: "file-link", mode: 0 });
  await agent.write("file-link", "replaces the link");

  const swapForLink = () => {
    fs.renameSync(join(folder, "late"), join(folder, "was-late"));
    fs.symlinkSync(elsewhere, join(folder, "late"));
  };
  const racing = await open(folder, intercepting("place", swapForLink));
  await expect(save(racing, { "late/new": "" })).rejects.toMatchObject({ code: "unknown-outcome" });
  expect([fs.readdirSync(elsewhere), fs.readFileSync(join(elsewhere, "f"), "utf8")]).toEqual([["f"], "untouched"]);
  expect(fs.statSync(join(elsewhere, "f")).mode & 0o400).toBe(0o400);
});

test("names that the host takes for one, or cannot hold, are refused before anything lands", async () => {
  const { folder, open } = folderWith({ README: "", "caf\u00e9": "" });
  const workspace = await open(folder, (host) => ({
    ...host,
    folder: Object.assign(host.folder, { foldsNames: () => true }),
  }));
  const person = actor(await workspace.view());
  for (const names of [["readme"], ["cafe\u0301"], ["d/a", "D/b"], ["ok", "x".repeat(256)], [".bothy-landing-1"]]) {
    expect(await person.land(...names.map((name) => write(name, "")))).toMatchObject({
      outcome: "refused",
      why: "bad-path",
    });
  }
  expect(await person.land({ op: "rename", from: "README", path: "ReadMe" })).toMatchObject({ outcome: "committed" });
  expect(fs.readdirSync(folder)).toEqual(["ReadMe", "caf\u00e9"]);
});

test("modes and times reach the folder, but never set-user-id", async () => {
  const { folder, open } = folderWith({ script: "1" });
  fs.chmodSync(join(folder, "script"), 0o750);
  const agent = await agentIn(await open());
  await agent.land(
    write("script", "2"),
    { op: "folder", path: "sealed", mode: 0o555 },
    { op: "write", path: "sealed/f", content: new Uint8Array(), mode: 0o4755, mtimeMs: 1_700_000_000_123 },
  );
  const modes = ["script", "sealed", "sealed/f"].map((path) => fs.statSync(join(folder, path)).mode & 0o7777);
  expect([modes, Math.floor(fs.statSync(join(folder, "sealed/f")).mtimeMs)]).toEqual([
    [0o750, 0o555, 0o755],
    1_700_000_000_123,
  ]);
  await agent.land({ op: "remove", path: "sealed/f" }, { op: "remove", path: "sealed" });
  expect(fs.readdirSync(folder)).toEqual(["script"]);
});

test("Bothy's own state cannot be seen or written when it lies inside the folder", async () => {
  const { folder, open } = folderWith({ f: "" }, "data");
  const agent = await agentIn(await open());
  expect([await agent.view.list(""), await agent.view.stat("data/state/bothy.db")]).toEqual([
    [{ name: "f", kind: "file" }],
    undefined,
  ]);
  expect(await agent.write("data/state/x", "")).toMatchObject({ outcome: "refused" });
  await expect(open(join(folder, "data"))).rejects.toMatchObject({ code: "no-folder" });
});

test("a folder that may not be written refuses a change whole, and an unreadable file blocks neither undo nor log", () => {
  const script = fileURLToPath(new URL("./unprivileged.mjs", import.meta.url));
  expect(JSON.parse(`${execFileSync(process.execPath, [script, scratchFolder()], { env: {} })}`)).toEqual({
    outcomes: ["refused", "refused", "committed", "committed", "committed"],
    commits: 5,
    files: ["sealed", "sealed/new", "sealed/old"],
  });
});

test("a change that waited for a holder who died lands at the next opening", async () => {
  const { folder, open } = folderWith();
  let laterMs = 0;
  const shifted = (host) => ({ ...host, clock: { nowMs: () => Date.now() + laterMs } });
  const first = await open(folder, shifted);
  await first.lock([{ path: "f" }]);
  expect(await (await agentIn(first)).write("f", "waited")).toMatchObject({ why: "lock" });
  await first.close();
  laterMs = 61_000;
  await open(folder, shifted);
  expect(fs.readFileSync(join(folder, "f"), "utf8")).toBe("waited");
});
