// The trash, gc, purge, erasing and archives.

import { joinBytes } from "../../../worker/core/bytes.ts";
import { equal, failsWith, like } from "../../support/portable-checks.ts";
import { actor, agentIn, aMoment, contentsOf, decode, save } from "../actors.ts";
import type { Contract } from "./index.ts";

async function exported(workspace) {
  const chunks = [];
  await workspace.upkeep.export((chunk) => void chunks.push(chunk));
  return joinBytes(chunks);
}

export const upkeep: Contract = {
  "a removed file or folder is in the trash, and can be restored": async (workspace) => {
    await save(workspace, { "d/a": "a", "d/b": "b", f: "f", moved: "m" });
    const person = actor(await workspace.view());
    await person.land(...["d/a", "d/b", "d"].map((path) => ({ op: "remove" as const, path })));
    await person.land({ op: "remove", path: "f" }, { op: "rename", from: "moved", path: "here" });
    equal(
      (await workspace.upkeep.trash()).map(({ path }) => path),
      ["f", "d/a", "d/b"],
    );
    like(await workspace.upkeep.restore("d"), { paths: ["d/a", "d/b"] });
    await failsWith("not-in-history", () => workspace.upkeep.restore("here"));
    equal(await contentsOf(workspace), { "d/a": "a", "d/b": "b", here: "m" });
  },

  "files go back to an earlier commit whoever changed them, and that can be undone": async (workspace) => {
    await save(workspace, { "d/a": "1", "d/old": "o", f: "1", gone: "g", ".git/HEAD": "1" });
    const then = await contentsOf(workspace);
    await (await agentIn(workspace)).write("d/a", "2");
    await save(workspace, { "d/a": "3", f: "2", "new/n": "n", ".git/HEAD": "2" });
    const person = actor(await workspace.view());
    await person.land({ op: "remove", path: "gone" }, { op: "rename", from: "d/old", path: "d/renamed" });
    const latest = await contentsOf(workspace);

    const { commit } = await workspace.upkeep.restoreAt("1");
    equal(await contentsOf(workspace), { ...then, ".git/HEAD": "2" });
    equal(
      (await workspace.why("d/old")).map(({ id }) => id),
      [commit, "4", "1"],
    );
    equal(await workspace.upkeep.restoreAt("1"), { paths: [], left: [] });
    await workspace.undo(commit);
    equal(await contentsOf(workspace), latest);
    like(await workspace.upkeep.restoreAt("2", "d/a"), { paths: ["d/a"] });
    equal(await contentsOf(workspace), { ...latest, "d/a": "2" });
    for (const id of ["99", "-1", "r1"]) await failsWith("not-in-history", () => workspace.upkeep.restoreAt(id));
  },

  "going back passes the gates, and names what is no longer kept": async (workspace) => {
    await save(workspace, { f: "first", ".vscode/tasks.json": "1" });
    await save(workspace, { f: "second", g: "new", ".vscode/tasks.json": "2" });
    await failsWith("not-allowed", () => workspace.upkeep.restoreAt("1", "", { kind: "agent", name: "model" }));
    await aMoment();
    await workspace.upkeep.gc(0);
    const { paths, left } = await workspace.upkeep.restoreAt("1");
    equal([paths, left.map(({ path }) => path)], [["g"], [".vscode/tasks.json", "f"]]);
  },

  "gc frees only old versions, and undo then says what it cannot bring back": async (workspace) => {
    await save(workspace, { f: "first", g: "kept" });
    await (await agentIn(workspace)).write("f", "second");
    const { proposal } = await (await agentIn(workspace, "r2", { mode: "review" })).write("h", "waiting");
    like(await workspace.upkeep.gc(), { keepDays: 90, freed: 0 });
    await aMoment();
    like(await workspace.upkeep.gc(0), { freed: 1 });
    like(await workspace.upkeep.gc(), { keepDays: 0 });
    like(await workspace.undo(), { left: [{ path: "f", why: "Its earlier content is no longer kept." }] });
    await workspace.review.approve(proposal);
    equal([await contentsOf(workspace), (await workspace.log()).length], [{ f: "second", g: "kept", h: "waiting" }, 3]);
  },

  "a purge destroys a file's past under every name, once what was shown is confirmed": async (workspace) => {
    await save(workspace, { "old.csv": "key=marker", other: "1" });
    const digest = (await workspace.why("old.csv"))[0].changes[0].after.digest;
    await save(workspace, { "old.csv": "key=second" });
    await actor(await workspace.view()).land({ op: "rename", from: "old.csv", path: "new.csv" });
    const stale = await workspace.upkeep.purge("new.csv");
    await save(workspace, { "new.csv": "key=clean" });
    await failsWith("unconfirmed", () => workspace.upkeep.purge("new.csv", stale.code));
    const { code } = await workspace.upkeep.purge("new.csv");
    await failsWith("not-allowed", () => workspace.upkeep.purge("new.csv", code, { kind: "agent", name: "model" }));
    equal(decode(await exported(workspace)).includes("marker"), true);
    like(await workspace.upkeep.purge("new.csv", code), { versions: 2, stillHeldBy: ["new.csv"] });
    const everything = decode(await exported(workspace));
    equal(
      ["marker", "second", digest].filter((text) => everything.includes(text)),
      [],
    );
    like(await workspace.undo("1"), { reversed: ["other"] });
    equal(await contentsOf(workspace), { "new.csv": "key=clean" });
  },

  "erasing needs a code for the workspace as it is, and history then starts afresh": async (workspace) => {
    await save(workspace, { f: "1" });
    const stale = await workspace.upkeep.erase();
    await workspace.logs.append("run/chat", "hello");
    await failsWith("unconfirmed", () => workspace.upkeep.erase(stale.code));
    like(await workspace.upkeep.erase((await workspace.upkeep.erase()).code), { commits: 1, conversations: 1 });
    equal([await workspace.log(), await workspace.logs.names()], [[], []]);
    like(await save(workspace, { g: "1" }), { commit: "1" });
  },

  "an archive carries files, history, proposals and logs, and no secret": async (workspace, another) => {
    await save(workspace, { "d/f": "1\n", ".env": "KEY=marker", big: "x".repeat(600_000), empty: "" });
    await (await agentIn(workspace)).write("d/f", "2\n");
    await save(workspace, { ".git/config": "url = https://marker@example.com" });
    const { proposal } = await (await agentIn(workspace, "r2", { mode: "review" })).write("g", "waiting");
    await workspace.logs.append("chat", "hello");
    const archive = await exported(workspace);
    equal(decode(archive).includes("marker"), false);

    const copy = await another();
    const flipped = archive.map((byte, index) => (index === 300_000 ? byte ^ 1 : byte));
    for (const bad of [archive.subarray(0, -1), flipped, new Uint8Array(99)])
      await failsWith("bad-archive", () => copy.upkeep.import([bad]));
    like(await copy.upkeep.import([archive.subarray(0, 21), archive.subarray(21)]), { files: 3, commits: 3 });
    await failsWith("bad-archive", () => copy.upkeep.import([archive]));
    equal([await copy.why("d/f"), await copy.logs.read("chat")], [await workspace.why("d/f"), ["hello"]]);
    await copy.undo("r1");
    await copy.review.approve(proposal);
    equal(await contentsOf(copy), { big: "x".repeat(600_000), "d/f": "1\n", empty: "", g: "waiting" });
  },
};
