import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { bothyIn } from "../support/bothy.ts";
import { writeFiles } from "../support/scratch.ts";
import { agentIn, write } from "../workspace/actors.ts";

async function withAgent(files: Record<string, string>, mode: "automatic" | "review") {
  const bothy = bothyIn(files);
  const workspace = await openWorkspace(bothy.folder, { home: bothy.home });
  onTestFinished(() => workspace.close());
  return {
    ...bothy,
    agent: await agentIn(workspace, "r1", { mode, reason: "mend it" }),
    json: async (...args: string[]) => JSON.parse((await bothy.run([...args, "--json"])).stdout),
    text: (path: string) => readFileSync(join(bothy.folder, path), "utf8"),
  };
}

test("log, why and show name the run, and undo reverses it around a person's edit", async () => {
  const { agent, folder, run, json, text } = await withAgent({ "src/f": "1\n2\n3\n" }, "automatic");
  await agent.write("src/f", "one\n2\n3\n");
  writeFiles(folder, { "src/f": "one\n2\nthree\n" });
  expect(await json("log")).toMatchObject([
    { id: "2", author: { kind: "outside" }, changes: [{ path: "src/f" }] },
    { id: "1", time: expect.stringMatching(/^\d{4}-.*Z$/), author: { kind: "agent", name: "model" }, reason: "a test" },
  ]);
  expect((await run(["why", join(folder, "src/f")])).stdout).toContain("model (agent, run r1)");
  expect(await json("-C", "src", "why", "./f")).toHaveLength(2);
  expect((await run(["show", "r1"])).stdout).toContain("changed src/f +1 -1\n@@ -1,3 +1,3 @@\n-1\n+one\n");
  expect(await run(["undo"])).toMatchObject({ status: 0, stdout: "Undid run r1: a test\n  src/f\n" });
  expect(text("src/f")).toBe("1\n2\nthree\n");
  expect(await json("verify")).toMatchObject({ ok: true, commits: 3 });
});

test("a long log comes whole, in order, and stops at its limit", async () => {
  const { agent, run, json } = await withAgent({}, "automatic");
  expect(await json("log")).toEqual([]);
  for (let turn = 0; turn < 130; turn++) await agent.write("f", `${turn}`);
  const ids = Array.from({ length: 130 }, (_, index) => `${130 - index}`);
  expect((await json("log")).map(({ id }) => id)).toEqual(ids);
  expect((await run(["log", "-n", "129"])).stdout.split("\n\n").map((entry) => entry.split(" ")[0])).toEqual(
    ids.slice(0, 129),
  );
});

test("an undo that must leave a file says so, and fails", async () => {
  const { agent, folder, run, text } = await withAgent({ f: "1\n" }, "automatic");
  await agent.write("f", "agent\n");
  writeFiles(folder, { f: "person\n" });
  expect(await run(["undo"])).toMatchObject({ status: 1, stderr: expect.stringContaining("Left f as it is.") });
  expect(text("f")).toBe("person\n");
});

test("a proposal is listed, refused when the file has moved, shown again and then approved", async () => {
  const { agent, folder, run, json, text } = await withAgent({ f: "1\n2\n3\n" }, "review");
  const { proposal } = await agent.write("f", "one\n2\n3\n");
  expect(await json("review", "list")).toMatchObject([
    { id: proposal, reason: "mend it", author: { kind: "agent" }, changes: [{ path: "f" }] },
  ]);
  writeFiles(folder, { f: "1\n2\nthree\n" });
  expect(await run(["review", "approve", proposal])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("+one\n 2\n three"),
  });
  expect((await run(["review", "approve", proposal])).status).toBe(0);
  expect([text("f"), await json("review", "list")]).toEqual(["one\n2\nthree\n", []]);
});

test("what a proposal holds cannot redraw the terminal, and rejecting it changes nothing", async () => {
  const { agent, run, json } = await withAgent({}, "review");
  const { proposal } = await agent.land(write("a\nb", "\u001b[2Khidden\rshown\u202e\n"));
  expect((await run(["review", "show", proposal])).stdout).toContain(
    "added a\\nb +1\n@@ -0,0 +1 @@\n+\\u{1b}[2Khidden\\rshown\\u{202e}\n",
  );
  expect((await run(["review", "reject", proposal])).status).toBe(0);
  expect([await json("review", "list"), await json("log")]).toEqual([[], []]);
});

test.each([
  [["undo"], 1, "No agent or command"],
  [["undo", "7"], 1, "No commit or run called 7"],
  [["why", "../x"], 1, "outside the workspace"],
  [["why", "missing"], 1, "There is no missing"],
  [["review", "show", "p1"], 1, "No proposal called p1"],
  [["-C", "missing", "log"], 1, "is not a folder"],
  [["why"], 2, "missing required argument"],
  [["log", "-n", "x"], 2, "whole number"],
  [["nonsense"], 2, "unknown command"],
])("bothy %j ends with status %i and a sentence", async (args, status, words) => {
  const result = await bothyIn().run(args);
  expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(words) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test("using Bothy in the home folder does not join the projects below it into one workspace", async () => {
  const { agent, folder, run } = await withAgent({ "project/f": "1\n" }, "automatic");
  await agent.write("project/f", "2\n");
  const logAt = async (env: Record<string, string>) =>
    JSON.parse((await run(["-C", "project", "log", "--json"], { env })).stdout);
  expect([(await logAt({})).length, await logAt({ HOME: folder })]).toEqual([1, []]);
});
