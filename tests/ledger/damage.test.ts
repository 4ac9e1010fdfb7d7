import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { eraseBody, openRecord } from "../../worker/core/gates.ts";
import { KEY, PREFIX } from "../../worker/ledger/keys.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { agentIn, contentsOf, decode, encode, save } from "../workspace/actors.ts";

async function withHistory() {
  const store = new MemoryStore();
  const lock = { hold: (work) => work() };
  const workspace = await Workspace.open({
    core: await compileCore(),
    store,
    lock,
    clock: { nowMs: Date.now },
    person: "Ana",
  });
  await save(workspace, { f: "one", g: "other" });
  await (await agentIn(workspace)).write("f", "two");
  await save(workspace, { g: "changed" });
  const rows = async () =>
    (await Promise.all([PREFIX.commit, PREFIX.element, PREFIX.blob].map((prefix) => store.scan({ prefix })))).flat();
  return { store, workspace, rows };
}

test("verify finds a changed bit in any commit, index entry or content, and mends nothing", async () => {
  const { store, workspace, rows } = await withHistory();
  for (const [key, value] of await rows()) {
    // Every byte of a header, and a sample of the rest.
    for (let at = 0; at < value.length; at += key === KEY.commit(3) && at < 128 ? 1 : 23) {
      const damaged = value.map((byte, index) => (index === at ? byte ^ 1 : byte));
      await store.write([[key, damaged]]);
      expect((await workspace.verify()).ok, `${key} at ${at}`).toBe(false);
      expect(await store.get([key])).toEqual([damaged]);
    }
    await store.write([[key, value]]);
  }
  expect(await workspace.verify()).toMatchObject({ ok: true, commits: 3, contents: 4 });
});

test("verify finds any row that is missing, the latest commit too", async () => {
  const { store, workspace, rows } = await withHistory();
  for (const [key, value] of await rows()) {
    await store.write([[key, undefined]]);
    expect((await workspace.verify()).ok, key).toBe(false);
    await store.write([[key, value]]);
  }
});

test("an altered body cannot pass for one that was purged", async () => {
  const { store, workspace } = await withHistory();
  const [record] = await store.get([KEY.commit(2)]);
  await store.write([
    [KEY.commit(2), eraseBody(record, encode(decode(openRecord(record).body).replace("model", "other")))],
  ]);
  expect((await workspace.verify()).problems).toEqual(["Commit 2 was erased or altered, and no purge says so."]);
});

test("undo does not bring back damaged content", async () => {
  const { store, workspace } = await withHistory();
  const { digest } = (await workspace.why("f"))[0].changes[0].before;
  await store.write([[KEY.chunk(digest, 0), encode("bad")]]);
  await expect(workspace.undo()).rejects.toMatchObject({ code: "damaged" });
  expect(await contentsOf(workspace)).toEqual({ f: "two", g: "changed" });
});
