import { expect, test } from "vitest";
import { journalOf } from "../../worker/agent/journal.ts";
import { totalUsage } from "../../worker/agent/usage.ts";
import { agentIn, call, edit } from "./agent.ts";

const delegate = (read_only?: boolean) => call("delegate", { task: "A part", read_only });
const READ = call("read_file", { path: "f" });

test("a sub-run has a context of its own, and its work and its tokens are its parent's", async () => {
  const agent = await agentIn({ f: "a" });
  const { requests, results } = await agent.run([delegate(), edit("f", "a", "b"), { text: "A report." }]);
  expect(requests[1]?.messages.slice(1)).toEqual([{ role: "user", content: "A part" }]);
  expect(requests[1]?.tools.map((tool) => tool.function.name).join()).not.toMatch(/delegate|ask_person/);
  expect([results, agent.read("f")]).toEqual([["A report.\n[It changed f.]"], "b"]);
  expect(totalUsage(await agent.workspace.logs.read(journalOf("r1"))).inputTokens).toBe(40);
  await agent.workspace.undo("r1");
  expect(agent.read("f")).toBe("a");
});

test.each([
  ["read-only", false],
  ["automatic", true],
] as const)("under a parent in %s mode, with read_only %s, a sub-run cannot write", async (mode, isReadOnly) => {
  const agent = await agentIn({ f: "a" });
  const { requests } = await agent.run([delegate(isReadOnly), edit("f", "a", "b"), { text: "No." }], { mode });
  expect([requests[2]?.result, agent.read("f")]).toEqual([expect.stringContaining("may only read"), "a"]);
  expect(await agent.workspace.review.list()).toEqual([]);
});

test("in review mode a sub-run shares the proposal, and a read-only one sees it and adds nothing", async () => {
  const agent = await agentIn({ f: "a" });
  const script = [
    delegate(),
    edit("f", "a", "b"),
    { text: "Yes." },
    delegate(true),
    edit("f", "b", "c"),
    READ,
    { text: "No." },
  ];
  const { requests } = await agent.run(script, { mode: "review" });
  expect([requests[6]?.results, agent.read("f")]).toEqual([[expect.stringContaining("may only read"), "b"], "a"]);
  await agent.workspace.review.approve("r1");
  expect(agent.read("f")).toBe("b");
});

test("what a sub-run reads does not let its parent overwrite a person's edit", async () => {
  const agent = await agentIn({ f: "old\n" });
  const meanwhile = () => {
    agent.write({ f: "mine\n" });
    return delegate();
  };
  await agent.run([READ, meanwhile, READ, { text: "Seen." }]);
  await agent.run([call("write_file", { path: "f", content: "old!\n" })]);
  expect(agent.read("f")).toBe("mine\n");
});

test("a sub-run draws on its parent's budget, and both leave a handoff", async () => {
  const agent = await agentIn({ f: "a" });
  const { end, requests } = await agent.run([delegate(), edit("f", "a", "b"), READ, READ], { budget: { steps: 3 } });
  expect([end.outcome, requests.length]).toEqual(["limit", 3]);
  expect(end.handoff).toBe("Changed so far: f.\nLast step: delegate A part");
  expect((await agent.run([], { task: undefined })).results[0]).toMatch(/did not finish.*Last step: read_file f/s);
});
