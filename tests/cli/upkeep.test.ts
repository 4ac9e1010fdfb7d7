import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { bothyIn } from "../support/bothy.ts";
import { scratchFolder } from "../support/scratch.ts";
import { save } from "../workspace/actors.ts";

async function withHistory(files: Record<string, string>, ...saves: Record<string, string>[]) {
  const bothy = bothyIn(files);
  const workspace = await openWorkspace(bothy.folder, { home: bothy.home });
  for (const each of saves) await save(workspace, each);
  await workspace.close();
  const state = join(bothy.home, "state");
  return {
    ...bothy,
    json: async (...args: string[]) => JSON.parse((await bothy.run([...args, "--json"])).stdout),
    isOnDisk: (text: string) => readdirSync(state).some((name) => readFileSync(join(state, name)).includes(text)),
  };
}

test("a tracked file that was removed outside is in the trash, and is restored", async () => {
  const { folder, run, json } = await withHistory({}, { f: "kept" });
  rmSync(join(folder, "f"));
  expect(await json("trash")).toMatchObject([{ path: "f", author: { kind: "outside" } }]);
  expect((await run(["gc", "--keep-days", ""])).status).toBe(2);
  expect((await run(["restore", "f"])).status).toBe(0);
  expect(readFileSync(join(folder, "f"), "utf8")).toBe("kept");
});

test("restore --at takes back an outside edit too, and undo returns it", async () => {
  const { folder, run, json } = await withHistory({ f: "original", untouched: "u" }, { f: "1", g: "1" });
  writeFileSync(join(folder, "f"), "mine");
  expect(await json("restore", ".", "--at", "0")).toMatchObject({ paths: ["f", "g"] });
  expect([readdirSync(folder), readFileSync(join(folder, "f"), "utf8")]).toEqual([["f", "untouched"], "original"]);
  await run(["undo"]);
  expect(readFileSync(join(folder, "f"), "utf8")).toBe("mine");
  expect((await run(["restore", ".", "--at", "99"])).status).toBe(1);
});

test.each([["purge", "f"], ["forget"]])(
  "%s waits for its code, and then leaves nothing on the disk",
  async (...words) => {
    const args = words.filter((word) => typeof word === "string");
    const { folder, run, json, isOnDisk } = await withHistory({}, { f: "a marker to destroy" }, { f: "clean" });
    const { status, stderr } = await run(args);
    expect([status, isOnDisk("a marker to destroy")]).toEqual([3, true]);
    expect((await run([...args, "--confirm", /--confirm (\w+)/.exec(stderr)[1]])).status).toBe(0);
    expect([isOnDisk("a marker to destroy"), readFileSync(join(folder, "f"), "utf8")]).toEqual([false, "clean"]);
    expect(await json("verify")).toMatchObject({ ok: true });
  },
);

test("an archive holds untracked files too, and says what it left out", async () => {
  const { run, json } = await withHistory({ untracked: "u", ".env": "secret", "node_modules/x": "" }, { f: "1" });
  expect(await json("export", "all.bothy")).toEqual({ files: 2, commits: 1, leftOut: [".env", "node_modules"] });
  const copy = scratchFolder();
  expect((await run(["-C", copy, "import", "all.bothy"])).stdout).toBe("Imported 2 files and 1 commit.\n");
  expect([readdirSync(copy), await json("-C", copy, "log")]).toEqual([["f", "untracked"], await json("log")]);
});
