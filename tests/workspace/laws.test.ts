// Random changes to a tree, checked against a plain map of paths.

import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import type { FileChange } from "../../worker/workspace/file-change.ts";
import type { View } from "../../worker/workspace/view.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { type Random, seeded } from "../support/random.ts";
import { actor, agentIn, decode, encode } from "./actors.ts";
import { folderWith } from "./real-folder.ts";

/** By path: the kind, the mode, and the content or target. */
type Model = Map<string, [string, number, string]>;

const PATHS = ["a", "b", "c", "a/a", "a/b", "a.x", "b/a", "a/a/a", "a/b/c"];

function changeOnce(random: Random, model: Model): FileChange | undefined {
  const [path, from] = [random.pick(PATHS), random.pick(PATHS)];
  const isEmpty = (folder: string) => ![...model.keys()].some((each) => each.startsWith(`${folder}/`));
  const [kind, mode] = model.get(path) ?? [];
  if (path.includes("/") && model.get(path.replace(/\/\w$/, ""))?.[0] !== "folder") return;
  const op = random.pick([
    "write",
    "write",
    "folder",
    "folder",
    "link",
    "remove",
    "rename",
    "rename",
    "attributes",
  ] as const);
  const text = `${random.below(4)}\n`;
  if (op === "write" && (kind ?? "file") === "file") {
    model.set(path, ["file", mode ?? 0o644, text]);
    return { op, path, content: encode(text), mode: mode ?? 0o644 };
  }
  if (op === "folder" && !kind) return model.set(path, [op, 0o755, ""]) && { op, path, mode: 0o755 };
  if (op === "link" && !kind) return model.set(path, [op, 0o777, from]) && { op, path, target: from };
  if (op === "remove" && isEmpty(path) && model.delete(path)) return { op, path };
  if (op === "attributes" && kind && kind !== "link") {
    model.set(path, model.get(path).with(1, mode ^ 0o011) as never);
    return { op, path, mode: mode ^ 0o011 };
  }
  const canMove = model.has(from) && isEmpty(from) && kind !== "folder" && !`${path}/`.startsWith(`${from}/`);
  if (op !== "rename" || !canMove || (kind && model.get(from)[0] === "folder")) return;
  model.set(path, model.get(from)).delete(from);
  return { op, path, from };
}

function changesTo(random: Random, model: Model, count: number) {
  return Array.from({ length: count }, () => changeOnce(random, model)).filter(Boolean);
}

async function treeOf(view: View, folder = "", found: Model = new Map()) {
  for (const { name } of await view.list(folder)) {
    const path = folder ? `${folder}/${name}` : name;
    const { kind, mode, target = "" } = await view.stat(path);
    found.set(path, [kind, mode, kind === "file" ? decode(await view.read(path, 0, 99)) : target]);
    if (kind === "folder") await treeOf(view, path, found);
  }
  return found;
}

async function inMemory() {
  const lock = { hold: (work) => work() };
  return Workspace.open({
    core: await compileCore(),
    store: new MemoryStore(),
    lock,
    clock: { nowMs: Date.now },
    person: "Ana",
  });
}

const HOSTS = [
  ["a folder", () => folderWith().open(), 30],
  ["a store", inMemory, 120],
] as const;

test.each(HOSTS)(
  "in %s, a run lands the same tree with review or without, undo restores it and redo repeats it",
  async (_host, open, seeds) => {
    for (let seed = 0; seed < seeds; seed++) {
      const random = seeded(seed);
      const workspace = await open();
      const expectTree = async (expected: Model, step: string, view?: View) =>
        expect(await treeOf(view ?? (await workspace.view())), `seed ${seed}, ${step}`).toEqual(expected);
      const model: Model = new Map();
      await actor(await workspace.view()).land(...changesTo(random, model, 25));
      const before = new Map(model);
      const agent = await agentIn(workspace, "run", { mode: seed % 2 ? "review" : "automatic" });
      for (let step = 0; step < 4; step++) {
        const changes = changesTo(random, model, 15);
        const landing = await (await agent.command()).land(...changes);
        await expectTree(model, JSON.stringify({ step, changes, landing }), await agent.view.startCommand());
      }
      const proposal = await agent.view.proposal();
      if (proposal) {
        await expectTree(before, "before approval");
        expect(await workspace.review.approve(proposal), `seed ${seed}`).toMatchObject({ ok: true });
      }
      await expectTree(model, "landed");
      if ((await workspace.receipts("run")).length === 0) continue;
      await workspace.diff("run");
      const undone = await workspace.undo("run");
      await expectTree(before, `undone, leaving ${JSON.stringify(undone.left)}`);
      await workspace.undo(undone.commit);
      await expectTree(model, "redone");
      for (const path of PATHS) await workspace.why(path);
      expect((await workspace.verify()).problems).toEqual([]);
    }
  },
);

test.each(HOSTS)("in %s, restoring to any commit gives the tree that it left", async (_host, open, seeds) => {
  for (let seed = 0; seed < seeds / 3; seed++) {
    const random = seeded(seed);
    const workspace = await open();
    const trees: [string, Model][] = [["0", new Map()]];
    let model: Model = new Map();
    for (let step = 0; step < 8; step++) {
      let commit: string | undefined;
      if (step > 2 && random.below(2)) {
        const [id, tree] = random.pick(trees);
        ({ commit } = await workspace.upkeep.restoreAt(id));
        model = new Map(tree);
      } else ({ commit } = await actor(await workspace.view()).land(...changesTo(random, model, 20)));
      expect(await treeOf(await workspace.view()), `seed ${seed}, step ${step}`).toEqual(model);
      if (commit) trees.push([commit, new Map(model)]);
    }
    for (const path of PATHS) await workspace.why(path);
    expect((await workspace.verify()).problems).toEqual([]);
  }
});
