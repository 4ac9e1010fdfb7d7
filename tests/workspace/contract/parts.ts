// Elements that are parts of a file, through the test format.

import { equal, like } from "../../support/portable-checks.ts";
import { actor, agentIn, contentsOf, save } from "../actors.ts";
import type { Contract } from "./index.ts";

export const parts: Contract = {
  "a whole-file write is split against its own base, and each part has its own history": async (workspace) => {
    await save(workspace, { "a.settings": "x=1;y=1;z=1" });
    const agent = await agentIn(workspace);
    await agent.read("a.settings");
    await save(workspace, { "a.settings": "x=2;y=1;z=1" });
    like(await agent.write("a.settings", "x=1;y=3;z=1"), { outcome: "committed" });
    await actor(await workspace.view()).land({ op: "rename", from: "a.settings", path: "b.settings" });
    equal(await contentsOf(workspace), { "b.settings": "x=2;y=3;z=1" });
    const story = async (part: string) =>
      (await workspace.why("b.settings", part)).map(({ id, changes }) => [id, changes[0]?.parts]);
    equal(await story("x"), [["2", [{ part: "x", before: "1", after: "2" }]]]);
    equal(await story("y"), [["3", [{ part: "y", before: "1", after: "3" }]]]);
    equal(await story("z"), [["1", undefined]]);
  },

  "undo reverses only its own parts": async (workspace) => {
    await save(workspace, { "a.settings": "x=1;y=1" });
    await (await agentIn(workspace)).write("a.settings", "x=2;y=1");
    await save(workspace, { "a.settings": "x=2;y=3" });
    await workspace.undo();
    equal(await contentsOf(workspace), { "a.settings": "x=1;y=3" });
  },

  "a part that was deleted and made again refuses a write from before": async (workspace) => {
    await save(workspace, { "a.settings": "x=1;y=1" });
    const [stale, elsewhere] = [await agentIn(workspace, "r1"), await agentIn(workspace, "r2")];
    await stale.read("a.settings");
    await elsewhere.read("a.settings");
    await save(workspace, { "a.settings": "x=1" });
    await save(workspace, { "a.settings": "x=1;y=1" });
    like(await stale.write("a.settings", "x=1;y=2"), { why: "conflict" });
    like(await elsewhere.write("a.settings", "x=2;y=1"), { outcome: "committed" });
  },

  "an agent needs a person to remove a formula or replace it with a constant": async (workspace) => {
    await save(workspace, { "a.settings": "x==sum;y=1" });
    const agent = await agentIn(workspace);
    for (const text of ["y=1", "x=5;y=1", "x==5;y=1", "no longer settings"]) {
      like(await agent.write("a.settings", text), { why: "protection" });
    }
    like(await agent.remove("a.settings"), { why: "protection" });
    like(await agent.write("a.settings", "x==max;y=2"), { outcome: "committed" });
    like(await save(workspace, { "a.settings": "x=5" }), { outcome: "committed" });
  },

  "a lock on one part leaves the others free": async (workspace) => {
    await save(workspace, { "a.settings": "x=1;y=1" });
    await workspace.lock([{ path: "a.settings", part: "x" }]);
    const agent = await agentIn(workspace);
    like(await agent.write("a.settings", "x=1;y=2"), { outcome: "committed" });
    like(await agent.write("a.settings", "x=2;y=2"), { why: "lock" });
  },
};
