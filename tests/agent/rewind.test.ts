import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodeAgentHost } from "../../hosts/node/agent-host.ts";
import { type Entry, journalOf } from "../../worker/agent/journal.ts";
import { rewindRun } from "../../worker/agent/rewind.ts";
import { localRuns } from "../../worker/agent/runs.ts";
import { bothyIn } from "../support/bothy.ts";
import { mockModel } from "../support/mock-model.ts";
import { agentIn, call, edit } from "./agent.ts";

const write = (path: string, content: string) => call("write_file", { path, content });

async function twoTurns(mode: "automatic" | "review") {
  const agent = await agentIn({ f: "0\n", g: "0\n" });
  await agent.run([write("f", "1\n")], { mode, task: "First" });
  await agent.run([write("f", "2\n"), write("new/h", "2\n"), edit("g", "0", "2")], { mode, task: "Second" });
  const journal = await agent.workspace.logs.read<Entry>(journalOf("r1"));
  const second = journal.findLastIndex(({ type }) => type === "task");
  return { ...agent, rewind: (index = second) => rewindRun(agent.workspace, "r1", index) };
}

test("a rewind takes back the later turn and its files, keeps a person's edit, and lets the run go on", async () => {
  const agent = await twoTurns("automatic");
  agent.write({ g: "mine\n" });
  expect(await agent.rewind()).toMatchObject({ task: { text: "Second" }, left: [{ path: "g" }] });
  expect([agent.read("f"), agent.read("g"), existsSync(join(agent.folder, "new"))]).toEqual(["1\n", "mine\n", false]);
  const { requests, results } = await agent.run([write("f", "3\n")], { task: "Third" });
  expect([results, agent.read("f")]).toEqual([["Wrote f.", "Wrote f."], "3\n"]);
  expect(JSON.stringify(requests)).not.toContain("Second");
  expect((await agent.workspace.diff("r1")).files.map(({ path }) => path)).toEqual(["f"]);
  await agent.rewind(0);
  expect(agent.read("f")).toBe("0\n");
});

test.each([false, true])(
  "in review mode the proposal goes back as it was (approved meanwhile: %s)",
  async (isApproved) => {
    const agent = await twoTurns("review");
    if (isApproved) await agent.workspace.review.approve("r1");
    expect((await agent.rewind()).reversed.toSorted()).toEqual(["f", "g", "new/h"]);
    expect([agent.read("f"), agent.read("g")]).toEqual(["0\n", "0\n"]);
    expect(await agent.workspace.review.approve("r1")).toMatchObject({ ok: true, paths: ["f"] });
    expect(agent.read("f")).toBe("1\n");
  },
);

test("a proposal that was rejected does not come back", async () => {
  const agent = await twoTurns("review");
  await agent.workspace.review.reject("r1");
  await agent.rewind();
  expect(await agent.workspace.review.list()).toEqual([]);
});

test("what the run read after that message no longer counts as seen", async () => {
  const agent = await agentIn({ f: "old\n" });
  const read = call("read_file", { path: "f" });
  await agent.run([read]);
  agent.write({ f: "mine\n" });
  await agent.run([read]);
  await rewindRun(agent.workspace, "r1", 5);
  await agent.run([write("f", "old!\n")]);
  expect(agent.read("f")).toBe("mine\n");
});

test("a screen can edit and resend a message, with its attachments, while the run is working", async () => {
  const agent = await agentIn({ f: "0" });
  let resent: Promise<void>;
  const interrupted = () => new Promise<never>(() => (resent = runs.resend("r1", 0, "Better")));
  const { baseUrl, requests } = await mockModel([write("f", "1"), interrupted, edit("f", "0", "2"), { text: "Done." }]);
  const options = { ...nodeAgentHost, mode: "automatic", model: { model: "mock", baseUrl } } as const;
  const runs = localRuns(
    agent.workspace,
    async () => options,
    () => {},
  );
  await runs.send("r1", "Worse", [{ name: "note", bytes: Buffer.from("Attached words") }]);
  await resent;
  expect(JSON.stringify(requests[2]?.messages.slice(1))).toMatch(/^(?!.*Worse).*Attached words.*Better/);
  expect([agent.read("f"), await runs.list("better DONE")]).toMatchObject(["2", [{ excerpt: "Better" }]]);
});

test("bothy runs rewind counts the person's messages", async () => {
  const bothy = bothyIn({ f: "0" });
  const { run } = JSON.parse((await bothy.run(["run", "--yes", "--json", "replace 0 with 1"])).stdout);
  await bothy.run(["run", "--resume", "replace 1 with 2"]);
  expect((await bothy.run(["runs", "rewind", run, "3"])).stderr).toContain("2. replace 1 with 2");
  expect((await bothy.run(["runs", "rewind", run])).stdout).toMatch(/before: replace 1 with 2\n.*1 file:\n {2}f\n/);
  expect(readFileSync(join(bothy.folder, "f"), "utf8")).toBe("1");
});
