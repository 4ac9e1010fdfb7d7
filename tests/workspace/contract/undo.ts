// Undo and redo.

import { equal, failsWith, like } from "../../support/portable-checks.ts";
import { actor, agentIn, contentsOf, save, write } from "../actors.ts";
import type { Contract } from "./index.ts";

export const undo: Contract = {
  "why on a folder tells of all that is or was in it": async (workspace) => {
    await save(workspace, { "d/a": "1", other: "1" });
    await save(workspace, { other: "2" });
    await save(workspace, { "d/a": "2" });
    const story = async () =>
      (await workspace.why("d")).map(({ id, changes }) => `${id} ${changes.map(({ path }) => path)}`);
    equal(await story(), ["3 d/a", "1 d/a"]);
    await workspace.upkeep.restoreAt("0");
    equal(await story(), ["4 d/a", "3 d/a", "1 d/a"]);
  },

  "undo reverses all that a command did, and undoing that redoes it": async (workspace) => {
    const before = { "d/gone": "2\n", edited: "1\n", kind: "file", moved: "3\n", touched: "" };
    await save(workspace, before);
    const person = actor(await workspace.view());
    const touchedMs = async () => Math.round((await person.view.stat("touched")).mtimeMs);
    const firstMs = await touchedMs();
    await (await person.command()).land(
      write("edited", "one\n"),
      { op: "attributes", path: "edited", mode: 0o755 },
      { op: "remove", path: "d/gone" },
      { op: "remove", path: "d" },
      write("new/empty", ""),
      { op: "attributes", path: "touched", mtimeMs: 86_400_000 },
      { op: "rename", from: "moved", path: "there" },
      { op: "link", path: "link", target: "there" },
      { op: "remove", path: "kind" },
      { op: "folder", path: "kind" },
    );
    const after = { edited: "one\n", "kind/": "", link: "-> there", "new/empty": "", there: "3\n", touched: "" };
    equal([await contentsOf(workspace), await touchedMs()], [after, 86_400_000]);
    const undone = await workspace.undo();
    equal([undone.left, await contentsOf(workspace)], [[], before]);
    equal([(await person.view.stat("edited"))?.mode, await touchedMs()], [0o644, firstMs]);
    await failsWith("not-in-history", () => workspace.undo());
    await workspace.undo(undone.commit);
    equal(await contentsOf(workspace), after);
    await workspace.undo();
    equal(await contentsOf(workspace), before);
  },

  "undo takes one run out from among others, and names what it cannot reverse": async (workspace) => {
    await save(workspace, { f: "1\n2\n3\n4\n", g: "old\n" });
    const [first, second] = [await agentIn(workspace, "first"), await agentIn(workspace, "second")];
    const replace = async (agent, from: string, to: string) =>
      agent.write("f", (await agent.read("f")).replace(from, to));
    await replace(first, "1", "one");
    await replace(second, "2", "two");
    await replace(first, "4", "four");
    await first.land(write("g", "agent\n"), write("h", "new\n"));
    await save(workspace, { f: "one\ntwo\n3\nfour\nperson\n", g: "person\n" });
    const undone = await workspace.undo();
    like(undone.target, { kind: "run", id: "first" });
    equal([undone.reversed, undone.left.map(({ path }) => path)], [["f", "h"], ["g"]]);
    equal(await contentsOf(workspace), { f: "1\ntwo\n3\n4\nperson\n", g: "person\n" });
    await failsWith("not-in-history", () => workspace.undo("first"));
    like((await workspace.undo()).target, { id: "second" });
  },

  "undo passes the lock gate": async (workspace) => {
    await (await agentIn(workspace)).write("f", "agent\n");
    await workspace.lock([{ path: "f" }], { holder: { kind: "person", name: "someone else" } });
    like(await workspace.undo(), { commit: undefined, reversed: [] });
    equal(await contentsOf(workspace), { f: "agent\n" });
  },

  "a run's diff is its net change": async (workspace) => {
    await save(workspace, { f: "1\n" });
    const agent = await agentIn(workspace);
    await agent.land(write("f", "2\n"), write("scratch", ""));
    await agent.land(write("f", "3"), { op: "remove", path: "scratch" });
    const { files } = await workspace.diff("r1");
    equal(
      files.map(({ path, hunks }) => [path, hunks[0]?.lines.map(({ sign, text }) => sign + text)]),
      [["f", ["-1", "+3"]]],
    );
  },
};
