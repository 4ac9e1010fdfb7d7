// What a replica has fetched from its hub, when something goes wrong before that is used.

import { createHash, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { PREFIX } from "../../worker/ledger/keys.ts";
import { ledgerFeed } from "../../worker/sync/ledger-feed.ts";
import { PART_BYTES } from "../../worker/sync/protocol.ts";
import { Replica } from "../../worker/sync/replica.ts";
import { sourceFor } from "../../worker/sync/source.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { seeded } from "../support/random.ts";
import { Machine } from "./machine.ts";

/** A folder that is about to fetch these files. `beforeRequest` is told the number of each download. */
async function joining(files: Record<string, Uint8Array>, beforeRequest: (count: number, own: Workspace) => unknown) {
  const core = await compileCore();
  const [server, machine] = [false, true].map((hasFolder) => new Machine(core, seeded(1), hasFolder));
  const [hub, { workspace }] = [(await server.start()).workspace, await machine.start()];
  const changes = Object.entries(files).map(([path, content]) => ({ op: "write", path, content }) as const);
  await (await hub.view()).land(changes, { reason: "Add" });
  const engine = Workspace.engineOf(hub);
  const source = sourceFor(engine, ledgerFeed(engine), { kind: "person", name: "ann" });
  let count = 0;
  const download = async (ranges) => {
    await beforeRequest(++count, workspace);
    return source.download(ranges);
  };
  return { machine, workspace, replica: new Replica(workspace, { ...source, download }) };
}

test("a file that gc frees between its download and its landing is fetched again", async () => {
  const files = { first: randomBytes(PART_BYTES), second: randomBytes(PART_BYTES) };
  const { workspace, replica } = await joining(files, (count, own) => count === 2 && own.upkeep.gc());
  await replica.pull();
  expect(await replica.heldBack()).toEqual([]);
  expect(files.first.equals(await (await workspace.view()).read("first", 0, PART_BYTES))).toBe(true);
});

test("an edit does not wait for a download, even a second one", async () => {
  const files = { first: randomBytes(PART_BYTES), second: randomBytes(PART_BYTES) };
  const { workspace, replica } = await joining(files, async (count, own) => {
    if (count === 2) await own.upkeep.gc();
    await (await own.view()).land([{ op: "write", path: `mine${count}`, content: randomBytes(1) }], { reason: "Add" });
  });
  await replica.pull();
  expect(await (await workspace.view()).stat("mine3")).toBeDefined();
});

test.each([
  ["gc", (own: Workspace) => own.upkeep.gc()],
  ["another that failed", (own: Workspace, digest: string) => Workspace.engineOf(own).blobs.dropUnfinished(digest)],
])("a download whose start is freed by %s does not pass for whole", async (_, free) => {
  const large = randomBytes(6 * PART_BYTES);
  const digest = createHash("sha256").update(large).digest("hex");
  const { workspace, replica } = await joining({ large }, (count, own) => count === 6 && free(own, digest));
  await expect(replica.pull()).rejects.toMatchObject({ code: "busy" });
  expect(await Workspace.engineOf(workspace).blobs.has([digest])).toEqual([false]);
  await replica.pull();
  expect(large.equals(await (await workspace.view()).read("large", 0, large.length))).toBe(true);
});

test("a download that fails halfway leaves nothing in the store", async () => {
  const { machine, replica } = await joining({ large: randomBytes(6 * PART_BYTES) }, (count) => {
    if (count === 6) throw new Error("The line is down.");
  });
  await expect(replica.pull()).rejects.toThrow("down");
  expect(await machine.store.keys({ prefix: PREFIX.blob })).toEqual([]);
});
