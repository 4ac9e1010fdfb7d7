// Writes, stale writes and receipts.

import { equal, failsWith, like } from "../../support/portable-checks.ts";
import { actor, agentIn, aMoment, contentsOf, encode, save, write } from "../actors.ts";
import type { Contract } from "./index.ts";

export const edits: Contract = {
  "a write lands with a receipt, and makes its folders": async (workspace) => {
    const agent = await agentIn(workspace);
    like(await agent.write("a/b/c.txt", "one\n"), { outcome: "committed", commit: "1", paths: ["a/b/c.txt"] });
    equal(await contentsOf(workspace), { "a/b/c.txt": "one\n" });
    const [receipt] = await workspace.why("a/b/c.txt");
    like(receipt, { id: "1", run: "r1", reason: "a test", author: { kind: "agent", name: "model", run: "r1" } });
    like(receipt?.changes[0]?.after, { digest: "2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806" });
    like(await agent.write("a/b/c.txt", "one\n"), { outcome: "unchanged" });
  },

  "a person's edit survives an agent writing its old copy back, by a tool or by a command": async (workspace) => {
    await save(workspace, { f: "old\n", g: "old\n", h: "old\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await agent.read("g");
    await (await agent.command()).read("h");
    await save(workspace, { f: "mine\n", g: "mine\n", h: "mine\n" });
    await aMoment();
    await agent.view.peek.read("f", 0, 100);
    await agent.write("f", "old\n");
    const copies = ["g", "h"].map((path) => ({ ...write(path, "old\n"), mtimeMs: Date.now() }));
    like(await (await agent.command()).land(...copies), { outcome: "unchanged" });
    equal(await contentsOf(workspace), { f: "mine\n", g: "mine\n", h: "mine\n" });
  },

  "a stale edit elsewhere in the text is merged byte for byte, and the receipt says so": async (workspace) => {
    await save(workspace, { f: "\ufeffa\r\nb\nc\r\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await save(workspace, { f: "\ufeffa\r\nb\nC\r\n" });
    like(await agent.write("f", "\ufeffa\r\nB\nc\r\n"), { outcome: "committed", merged: ["f"] });
    like((await workspace.why("f"))[0]?.changes[0], { merged: true });
    // The agent has still not seen the person's line.
    await agent.write("f", "\ufeffA\r\nB\nc\r\n");
    equal(await contentsOf(workspace), { f: "\ufeffA\r\nB\nC\r\n" });
  },

  "editing on top of unseen changes does not let a later rewrite drop them": async (workspace) => {
    await save(workspace, { f: "1\n2\n3\n4\n5\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await save(workspace, { f: "one\n2\n3\n4\n5\n" });
    const sed = await agent.command();
    await sed.write("f", (await sed.read("f")).replace("3", "three"));
    await agent.write("f", "1\n2\nthree\n4\nfive\n");
    equal(await contentsOf(workspace), { f: "one\n2\nthree\n4\nfive\n" });
  },

  "two edits made at once to different lines of one file both land": async (workspace) => {
    await save(workspace, { f: "a\nb\n" });
    const agent = await agentIn(workspace);
    const edit = (text: string) =>
      agent.land({ op: "write", path: "f", content: encode(text), base: encode("a\nb\n") });
    await Promise.all([edit("A\nb\n"), edit("a\nB\n")]);
    equal(await contentsOf(workspace), { f: "A\nB\n" });
  },

  "a conflict lands nothing, keeps the losing content, and is withdrawn once the run has redone it": async (
    workspace,
  ) => {
    await save(workspace, { f: "a\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await save(workspace, { f: "person\n" });
    const landing = await agent.land(write("f", "agent\n"), write("g", "new\n"));
    like(landing, { outcome: "proposed", why: "conflict" });
    equal(await contentsOf(workspace), { f: "person\n" });
    const { diff } = await workspace.review.show(landing.proposal);
    equal(
      diff.files[0]?.hunks[0]?.lines.map(({ sign, text }) => sign + text),
      ["-person", "+agent"],
    );
    await (await agent.command()).read("f");
    like(await agent.land(write("f", "both\n"), write("g", "new\n")), { outcome: "committed" });
    equal(await workspace.review.list(), []);
  },

  "a file that was removed and made again refuses a write from before": async (workspace) => {
    await save(workspace, { f: "same\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await actor(await workspace.view()).remove("f");
    await save(workspace, { f: "same\n" });
    like(await agent.write("f", "stale\n"), { why: "conflict" });
  },

  "a removal is defended once, and the run may then make the file again": async (workspace) => {
    const agent = await agentIn(workspace);
    await agent.write("f", "1\n");
    await actor(await workspace.view()).remove("f");
    like(await agent.write("f", "2\n"), { why: "conflict" });
    like(await agent.write("f", "2\n"), { outcome: "committed" });
  },

  "a command that never read a file is based on it as it was at the start": async (workspace) => {
    await save(workspace, { before: "1\n", during: "1\n", read: "1\n" });
    const person = actor(await workspace.view());
    const [first, second, third] = [await person.command(), await person.command(), await person.command()];
    await first.read("read");
    await aMoment();
    await save(workspace, { during: "person\n", read: "2\n", made: "person\n" });
    like(await first.write("before", "command\n"), { outcome: "committed" });
    like(await second.remove("during"), { why: "conflict" });
    like(await third.write("made", "command\n"), { why: "conflict" });
    equal(await contentsOf(workspace), { before: "command\n", during: "person\n", made: "person\n", read: "2\n" });
  },

  "a resumed run remembers what it read": async (workspace) => {
    await save(workspace, { f: "1\n2\n3\n", g: "old\n" });
    const agent = await agentIn(workspace);
    await agent.read("f");
    await (await agent.command()).read("g");
    await aMoment();
    await save(workspace, { f: "one\n2\n3\n", g: "person\n" });
    await aMoment();
    const resumed = await agentIn(workspace);
    await resumed.write("f", "1\n2\nthree\n");
    await (await resumed.command()).write("g", "old\nmore\n");
    equal(await contentsOf(workspace), { f: "one\n2\nthree\n", g: "person\n" });
  },

  "a repeated id gets its first answer and journals once; with other content it is refused": async (workspace) => {
    const { view } = await agentIn(workspace);
    const options = {
      reason: "once",
      id: "call-1",
      journal: (landing) => ({ log: "runs/r1", entry: landing.outcome }),
    };
    const first = await view.land([write("f", "agent\n")], options);
    await save(workspace, { f: "person\n" });
    equal([await view.land([write("f", "agent\n")], options), await view.recall("call-1")], [first, first]);
    like(await view.land([write("f", "other\n")], options), { outcome: "refused", why: "id-reused" });
    equal([await contentsOf(workspace), await workspace.logs.read("runs/r1")], [{ f: "person\n" }, ["committed"]]);
    like(await (await agentIn(workspace, "r2")).view.land([write("g", "")], options), { outcome: "committed" });
  },

  "renames keep a file's history, swap cleanly, and carry someone else's edit along": async (workspace) => {
    await save(workspace, { a: "A\n", b: "B\n" });
    const command = await (await agentIn(workspace)).command();
    const rename = (from: string, path: string) => ({ op: "rename" as const, from, path });
    await command.read("a");
    await save(workspace, { a: "edited\n" });
    await command.land(rename("a", "d/moved"));
    await command.land(rename("b", "t"), rename("d/moved", "b"), rename("t", "d/moved"));
    equal(await contentsOf(workspace), { b: "edited\n", "d/moved": "B\n" });
    equal(
      (await workspace.why("b")).map(({ changes }) => changes[0]?.path),
      ["b", "d/moved", "a", "a"],
    );
    like((await workspace.why("b"))[0]?.changes[0]?.after, { id: "a" });
  },

  "a folder that someone has added to is not removed": async (workspace) => {
    await save(workspace, { "d/old": "" });
    const command = await (await agentIn(workspace)).command();
    await save(workspace, { "d/new": "mine" });
    await command.land({ op: "remove", path: "d/old" }, { op: "remove", path: "d" });
    equal(await contentsOf(workspace), { "d/new": "mine" });
  },

  "no path leads outside the workspace": async (workspace) => {
    const agent = await agentIn(workspace);
    const link = (path: string, target: string) => ({ op: "link" as const, path, target });
    await agent.land(link("up", ".."), link("absolute", "/nowhere"), link("d/inside", "../f"), link("loop", "loop"));
    for (const path of ["../x", "/nowhere/x", "a/../../x", "up/x", "absolute/x"]) {
      like(await agent.land(write("innocent", ""), write(path, "")), { outcome: "refused", why: "outside-workspace" });
      await failsWith("outside-workspace", () => agent.view.resolve(path));
    }
    await failsWith("outside-workspace", () => agent.read("../x"));
    await failsWith("bad-path", () => agent.view.resolve("loop"));
    like(await agent.write("a\0b", ""), { why: "bad-path" });
    equal([await agent.view.resolve("/workspace/./d/inside"), await agent.view.stat("innocent")], ["f", undefined]);
  },

  "a read-only view changes nothing": async (workspace) => {
    const agent = await agentIn(workspace, "r1", { mode: "read-only" });
    like(await (await agent.command()).write("f", ""), { outcome: "refused", why: "role" });
    equal([await contentsOf(workspace), await workspace.review.list()], [{}, []]);
  },

  "content of several chunks is read back in any range": async (workspace) => {
    const content = new Uint8Array(700_000).map((_, index) => index % 251);
    const { view, land } = await agentIn(workspace, "r1", { mode: "review" });
    const { proposal } = await land({ op: "write", path: "big", content });
    equal(await view.read("big", 262_140, 8), content.slice(262_140, 262_148));
    await workspace.review.approve(proposal);
    equal([await view.read("big", 699_998, 8), await view.read("big", 800_000, 8)], [content.slice(-2), []]);
  },

  "listeners hear which files changed": async (workspace) => {
    const heard = [];
    const stop = workspace.onChange(({ paths }) => heard.push(paths));
    await save(workspace, { f: "1" });
    stop();
    await save(workspace, { f: "2" });
    equal(heard, [["f"]]);
  },

  "logs keep their order, apart from each other, with cut text made well-formed": async ({ logs }) => {
    await Promise.all([
      logs.append("chat/a", 1, 2),
      logs.append("chat/a/b", "other"),
      logs.append("chat/a", "\\ud83d\ud83d"),
    ]);
    equal([await logs.read("chat/a"), await logs.read("chat/a", 2)], [[1, 2, "\\ud83d\ufffd"], ["\\ud83d\ufffd"]]);
    await logs.remove("chat/a");
    equal([await logs.names("chat/"), await logs.read("chat/a")], [["chat/a/b"], []]);
  },
};
