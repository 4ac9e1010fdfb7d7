// Review mode, proposals and locks.

import { equal, like } from "../../support/portable-checks.ts";
import { actor, agentIn, aMoment, contentsOf, save, write } from "../actors.ts";
import type { Contract } from "./index.ts";

const REVIEW = { mode: "review", reason: "the task" } as const;
const COLLEAGUE = { kind: "person", name: "colleague" } as const;

export const review: Contract = {
  "a run's changes gather in one proposal that only the run sees, until it is approved": async (workspace) => {
    await save(workspace, { f: "1\n", gone: "", old: "moved" });
    const agent = await agentIn(workspace, "r1", REVIEW);
    const { proposal } = await agent.write("f", "2\n");
    const command = await agent.command();
    equal(await command.read("f"), "2\n");
    const changes = [
      write("f", "3\n"),
      write("d/new", "n"),
      write("scratch", ""),
      { op: "rename", from: "old", path: "d/here" } as const,
    ];
    like(await command.land(...changes, { op: "remove", path: "gone" }), { why: "review", proposal });
    const resumed = await agentIn(workspace, "r1", REVIEW);
    await resumed.remove("scratch");
    equal(
      [(await resumed.view.list("")).map(({ name }) => name).sort(), await agent.read("d/here")],
      [["d", "f"], "moved"],
    );
    equal(await contentsOf(workspace), { f: "1\n", gone: "", old: "moved" });
    equal(
      (await workspace.review.list()).map(({ reason, changes }) => [reason, changes.length]),
      [["the task", 5]],
    );

    like(await workspace.review.approve(proposal), { ok: true });
    equal(
      [await contentsOf(workspace), await workspace.review.list()],
      [{ "d/here": "moved", "d/new": "n", f: "3\n" }, []],
    );
    like((await workspace.why("f"))[0], { run: "r1", reason: "the task", approvedBy: workspace.person });
    await workspace.undo();
    equal(await contentsOf(workspace), { f: "1\n", gone: "", old: "moved" });
  },

  "a proposal that has changed since it was shown is refused, and shown again rebased": async (workspace) => {
    await save(workspace, { f: "1\n2\n3\n" });
    const { proposal } = await (await agentIn(workspace, "r1", REVIEW)).write("f", "one\n2\n3\n");
    const { digest } = await workspace.review.show(proposal);
    await save(workspace, { f: "1\n2\nthree\n" });
    const refused = await workspace.review.approve(proposal);
    like(refused, { ok: false, reason: "moved" });
    like(await workspace.review.approve(proposal, { digest }), { reason: "moved" });
    like(await workspace.review.approve(proposal, { digest: refused.shown.digest }), { ok: true });
    equal(await contentsOf(workspace), { f: "one\n2\nthree\n" });
  },

  "an approval does not cover what the run added after it was shown": async (workspace) => {
    const agent = await agentIn(workspace, "r1", REVIEW);
    const { proposal } = await agent.write("f", "shown");
    await workspace.review.show("r1");
    await agent.write("g", "not shown");
    like(await workspace.review.approve(proposal), { reason: "moved" });
  },

  "a conflicting proposal lands only when the person says to overwrite": async (workspace) => {
    await save(workspace, { f: "1\n" });
    const { proposal } = await (await agentIn(workspace, "r1", REVIEW)).write("f", "agent\n");
    await save(workspace, { f: "person\n" });
    like(await workspace.review.approve(proposal, { overwrite: true }), { reason: "moved" });
    like(await workspace.review.approve(proposal), { reason: "conflict" });
    like(await workspace.review.approve(proposal, { overwrite: true }), { ok: true });
    equal(await contentsOf(workspace), { f: "agent\n" });
  },

  "part of a proposal can be approved, and the rest rejected": async (workspace) => {
    await save(workspace, { old: "moved" });
    const agent = await agentIn(workspace, "r1", REVIEW);
    const { proposal } = await agent.land(write("d/a", "a"), write("d/b", "b"), write("c", "c"), {
      op: "rename",
      from: "old",
      path: "new",
    });
    like(await workspace.review.approve(proposal, { paths: ["d/a", "new"] }), { ok: true, waiting: 2 });
    like(await workspace.review.approve(proposal, { paths: ["c"] }), { ok: true, waiting: 1 });
    await workspace.review.reject(proposal);
    equal(
      [await contentsOf(workspace), await agent.view.stat("d/b")],
      [{ c: "c", "d/a": "a", new: "moved" }, undefined],
    );
  },

  "an agent cannot approve": async (workspace) => {
    const { proposal } = await (await agentIn(workspace, "r1", REVIEW)).write("f", "");
    like(await workspace.review.approve(proposal, { by: { kind: "agent", name: "model" } }), { reason: "role" });
  },

  "the changes of a command that was cut short wait for a person": async (workspace) => {
    const { view } = await actor(await workspace.view()).command();
    const landing = await view.land([write("half", "")], { reason: "slow", interrupted: "timeout" });
    like(landing, { outcome: "proposed", why: "interrupted" });
    equal(await contentsOf(workspace), {});
    await workspace.review.approve(landing.proposal);
    like((await workspace.undo()).target, { reason: "slow" });
  },

  "a proposal whose file is locked stays pending, and does not land by itself": async (workspace) => {
    const grant = await workspace.lock([{ path: "f" }], { holder: COLLEAGUE });
    const { proposal } = await (await agentIn(workspace, "r1", REVIEW)).write("f", "agent");
    like(await workspace.review.approve(proposal), { ok: false, reason: "lock" });
    await workspace.unlock(grant.lease.id);
    equal(await contentsOf(workspace), {});
    like(await workspace.review.approve(proposal), { ok: true });
  },

  "a blocked writer's changes are tried again on release, through every gate": async (workspace) => {
    await save(workspace, { f: "1\n2\n", g: "1\n" });
    const grant = await workspace.lock([{ path: "f" }, { path: "g" }, { path: ".vscode/tasks.json" }]);
    const agent = await agentIn(workspace);
    like(await agent.write("f", "1\ntwo\n"), { why: "lock" });
    await agent.write("g", "agent\n");
    await agent.write(".vscode/tasks.json", "{}");
    await save(workspace, { f: "one\n2\n", g: "holder\n" });
    await workspace.unlock(grant.lease.id);
    equal(await contentsOf(workspace), { f: "one\ntwo\n", g: "holder\n" });
    equal((await workspace.review.list()).map(({ why }) => why).sort(), ["conflict", "protection"]);
  },

  "locks are granted whole, run out, and yield only to an owner": async (workspace) => {
    await workspace.lock([{ path: "b" }], { holder: COLLEAGUE });
    like(await workspace.lock([{ path: "a" }, { path: "b" }]), { ok: false, reason: "lock" });
    like(await (await agentIn(workspace)).write("a", ""), { outcome: "committed" });
    like(await workspace.lock([{ path: "b" }], { holder: { kind: "agent", name: "model" }, takeOver: true }), {
      reason: "role",
    });
    like(await workspace.lock([{ path: "b" }], { takeOver: true, leaseMs: 5 }), { ok: true });
    await aMoment();
    like(await (await agentIn(workspace)).write("b", ""), { outcome: "committed" });
  },

  "a blocked change lands by itself when the lease runs out, or is taken over": async (workspace) => {
    const agent = await agentIn(workspace);
    await workspace.lock([{ path: "a" }, { path: "b" }], { holder: COLLEAGUE });
    like(await agent.write("a", "1"), { why: "lock" });
    await workspace.lock([{ path: "b" }], { takeOver: true, leaseMs: 1500 });
    equal(await contentsOf(workspace), { a: "1" });
    const hasLanded = new Promise((resolve) => workspace.onChange(({ paths }) => paths.includes("b") && resolve(true)));
    like(await agent.write("b", "2"), { why: "lock" });
    await hasLanded;
    equal(await contentsOf(workspace), { a: "1", b: "2" });
  },

  "a long diff says how much it leaves out, and is cut between characters": async (workspace) => {
    const { commit } = await save(workspace, { f: `a${"😀".repeat(600)}\n${"line\n".repeat(2_500)}` });
    const [file] = (await workspace.diff(commit)).files;
    like(file, { addedLines: 2_501, omittedLines: 501 });
    like(file?.hunks[0]?.lines[0], { text: `a${"😀".repeat(499)}`, omittedBytes: 404 });
  },
};
