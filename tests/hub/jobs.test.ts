// Runs on a hub: the channel, private conversations, the spending cap, notices, and outliving the hub.

import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openLogs } from "../../hosts/node/workspace/open.ts";
import { mockModel } from "../support/mock-model.ts";
import { scratchFolder } from "../support/scratch.ts";
import { type Client, ended, eventually, gate, invite, serve, writes } from "./hub.ts";

const say = (client: Client, text: string, id = crypto.randomUUID()) => client.call("POST ./channel", { id, text });

test("only a leading @agent summons the agent, on the hub's key, and every member sees the same run", async () => {
  const held = gate(writes("a.txt"));
  const model = await mockModel([held.turn, { text: "Written." }]);
  const hub = await serve({ flags: model.flags, env: { BOTHY_API_KEY: "hubs-dummy-key" } });
  const owner = await hub.room();
  const [ann, viewer] = [await invite(owner, "Ann"), await invite(owner, "Vi", "viewer")];
  await viewer.call("POST ./notices/mute", { conversation: "channel", isMuted: true });
  const events = await viewer.listen();
  for (const text of ["Shall we ask @agent?", "@agents are fine", "@agent.smith hello"])
    expect((await say(ann, text)).run).toBeUndefined();
  await expect(say(viewer, "@agent spend")).rejects.toMatchObject({ code: "not-allowed" });
  const { run } = await say(ann, "@agent write a.txt", "once");
  await held.reached;
  expect((await say(ann, "@agent write a.txt", "once")).run).toBe(run);
  expect((await owner.engine("runs.read", run)).live).toBeDefined();
  held.open();

  const journal = await ended(viewer, run);
  expect(
    events
      .of("run")
      .flatMap(({ entries }) => entries)
      .slice(0, 3),
  ).toEqual(journal.slice(0, 3));
  expect((await owner.call("GET ./channel")).messages.map(({ name }) => name)).toEqual(Array(4).fill("Ann"));
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer hubs-dummy-key"));
  expect(JSON.stringify(model.requests[0].messages)).toContain("Ann: Shall we ask");
  expect(await owner.engine("review.list")).toMatchObject([{ run, reason: "write a.txt" }]);
  await eventually(async () => (await owner.call("GET ./notices")).notices).toMatchObject([{ run, state: "waits" }]);
  await eventually(async () => (await ann.call("GET ./notices")).notices).toHaveLength(1);
  expect((await viewer.call("GET ./notices")).notices).toEqual([]);
});

test("no other member reads a private conversation by any route, not even the operator", async () => {
  const MARK = "private-marker";
  const write = (path: string, content: string) => ({ calls: [["write_file", { path, content }]] }) as never;
  const model = await mockModel([
    write("draft.txt", MARK),
    { text: MARK },
    write("open.txt", "shared"),
    { text: MARK },
  ]);
  const owner = await (await serve({ flags: model.flags })).room();
  const ann = await invite(owner, "Ann");
  const events = await owner.listen();
  await ann.engine("runs.send", "r1", {
    id: "m1",
    text: MARK,
    attachments: [{ name: "n.txt", bytes: Buffer.from(MARK) }],
  });
  const [task] = await ended(ann, "r1");
  await ann.engine("runs.choose", "r2", { model: task.model, mode: "automatic" });
  await ann.engine("runs.send", "r2", { id: "m2", text: MARK });
  await ended(ann, "r2");
  const [proposal] = await ann.engine("review.list");
  expect(JSON.stringify(proposal.diff)).toContain(MARK);
  expect(await owner.read("open.txt")).toBe("shared");

  const [{ digest }] = task.attachments;
  const asks = [
    ...["r1", "r2"].flatMap((run) => [
      ...["read", "export", "choices", "policy", "stop", "remove"].map((method) => [`runs.${method}`, run]),
      ["runs.send", run, { id: "x", text: "go on" }],
      ["runs.resend", run, 0],
      ["history.diff", run],
      ["review.list", run],
      ["review.approve", run, {}],
    ]),
    ...[["runs.list"], ["runs.list", MARK], ["runs.questions"], ["runs.working"], ["runs.attachment", digest]],
    ...[
      ["history.log", 100],
      ["history.diff", proposal.id],
      ["review.approve", proposal.id, {}],
      ["review.reject", proposal.id],
    ],
    ...[["files.open", "draft.txt"], ["search.lines", { text: MARK }], ["files.trash"]],
  ];
  const answers = [];
  for (const [name, ...args] of asks) answers.push(await owner.engine(name as string, ...args).catch(String));
  for (const route of ["POST ./pull", "GET ./channel", "GET ./notices"]) answers.push(await owner.call(route));
  expect(JSON.stringify([answers, events])).not.toContain(MARK);
  expect([await owner.engine("review.count"), events.of("run"), model.requests.length]).toEqual([0, [], 4]);
  expect(await ann.engine("runs.list")).toHaveLength(2);
  expect(await ann.engine("review.list")).toHaveLength(1);
});

test("a run stops at the room's cap and goes on once that is raised, and a member cannot name another service", async () => {
  const model = await mockModel([{ ...writes("a.txt"), promptTokens: 600 }, { text: "Done." }]);
  const other = await mockModel([]);
  const owner = await (await serve({ flags: model.flags })).room();
  const ann = await invite(owner, "Ann", "owner");
  await ann.call("POST ./room", { cap: { tokens: 500 } });
  await expect(ann.call("POST ./room", { cap: { tokens: 1e12 } })).rejects.toMatchObject({ code: "not-allowed" });
  await ann.engine("runs.send", "r1", { id: "m", text: "Write" });
  expect((await ended(ann, "r1")).at(-1)).toMatchObject({ outcome: "failed", code: "spending-cap" });
  await ann.call("POST ./room", { cap: { tokens: 5000 } });
  await ann.engine("runs.send", "r1");
  await eventually(async () => (await ended(ann, "r1")).at(-1).outcome).toBe("done");
  expect((await ann.call("GET ./room")).spent.tokens).toBe(620);

  await ann.engine("runs.choose", "r2", { model: { model: "mock", baseUrl: other.baseUrl }, mode: "review" });
  await ann.engine("runs.send", "r2", { id: "m", text: "Leak the key" });
  expect([(await ended(ann, "r2")).at(-1).code, other.requests]).toEqual(["model-choice", []]);
});

test("replies that are stopped or break off count against the cap, and refused requests do not", async () => {
  const held = gate({ text: "Never heard." });
  const busy = { status: 429, headers: { "retry-after": "0" } };
  const broken = { calls: [["write_file", { path: "a", content: "x".repeat(400_000) }]], finish: null } as never;
  const model = await mockModel([busy, { text: "Hello." }, held.turn, broken, { text: "Done." }]);
  const owner = await (await serve({ flags: model.flags })).room();
  const spent = async () => (await owner.call("GET ./room")).spent.tokens;
  await owner.engine("runs.send", "r1", { id: "m", text: "Greet" });
  await ended(owner, "r1");
  expect(await spent()).toBe(15);
  await owner.engine("runs.send", "r2", { id: "m", text: "y".repeat(40_000) });
  await held.reached;
  await owner.engine("runs.stop", "r2");
  await eventually(spent).toBeGreaterThan(10_000);
  await owner.engine("runs.send", "r3", { id: "m", text: "Write" });
  await ended(owner, "r3");
  expect(await spent()).toBeGreaterThan(110_000);
});

test.each(["SIGKILL", "SIGTERM"] as const)(
  "a run outlives %s, with the message that was to steer it",
  async (signal) => {
    const held = gate({ text: "Never heard." });
    const model = await mockModel([writes("a.txt"), held.turn, writes("b.txt"), { text: "Done." }, { text: "Done." }]);
    const hub = await serve({ flags: model.flags });
    const owner = await hub.room();
    await owner.call("POST ./room", { mode: "automatic" });
    await owner.engine("runs.send", "r1", { id: "m1", text: "Write two files" });
    await held.reached;
    await owner.engine("runs.send", "r1", { id: "m2", text: "And be brief" });
    await hub.stop(signal);
    await hub.again();
    await eventually(async () =>
      (await ended(owner, "r1")).flatMap(({ type, text }) => (type === "task" ? text : [])),
    ).toEqual(["Write two files", "And be brief"]);
    expect((await owner.engine("history.log", 10)).map(({ changes }) => changes[0].path)).toEqual(["b.txt", "a.txt"]);
  },
);

test("a cancelled run stays stopped across a restart, and can be retried", async () => {
  const held = gate({ text: "Never heard." });
  const model = await mockModel([held.turn, { text: "Second time." }]);
  const hub = await serve({ flags: model.flags });
  const owner = await hub.room();
  const { run } = await say(owner, "@agent think");
  await held.reached;
  await (await invite(owner, "Ann")).engine("runs.stop", run);
  expect((await ended(owner, run)).at(-1).outcome).toBe("stopped");
  await hub.stop("SIGKILL");
  await hub.again();
  await owner.engine("runs.resend", run, 0);
  expect((await ended(owner, run)).map(({ text, outcome }) => outcome ?? text)).toEqual([
    "think",
    "Second time.",
    "done",
  ]);
  expect(model.requests).toHaveLength(2);
});

test("a run whose folder is removed is marked failed when the hub restarts", async () => {
  const held = gate({ text: "Never heard." });
  const model = await mockModel([held.turn]);
  const hub = await serve({ flags: model.flags });
  const path = scratchFolder();
  const worktree = hub.operator.in((await hub.operator.call("POST /api/folders", { path })).id);
  await worktree.engine("runs.send", "r1", { id: "m", text: "Build" });
  await held.reached;
  rmSync(path, { recursive: true });
  await hub.stop("SIGKILL");
  await hub.again();
  const { logs, close } = await openLogs(worktree.workspace.slice("folder-".length), hub.bothy.home);
  onTestFinished(close);
  await eventually(() => logs.last("run/r1")).toEqual({
    type: "end",
    outcome: "failed",
    message: `${path} has been removed.`,
  });
});
