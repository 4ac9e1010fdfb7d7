// What a room holds: who may fetch it, how much there may be, and getting rid of it.

import { hash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openBackend } from "../../hosts/hub/database/backend.ts";
import { mockModel } from "../support/mock-model.ts";
import { type Client, ended, eventually, gate, invite, serve } from "./hub.ts";
import { replicaOf } from "./member.ts";

const rangeOf = (bytes: Buffer) => ({ digest: hash("sha256", bytes), sizeBytes: bytes.length, offsetBytes: 0 });
const download = (client: Client, ...ranges: object[]) => client.call("POST ./download", { ranges });

function stateOf(bytes: Buffer) {
  const { digest, sizeBytes } = rangeOf(bytes);
  return { kind: "file", mode: 0o644, mtimeMs: 1, digest, sizeBytes };
}

/** It names contents, and sends none. */
const push = (client: Client, edit: object) =>
  client.call("POST ./push", { changes: [{ id: crypto.randomUUID(), reason: "", edits: [edit] }], contents: {} });

test("a digest does not give a private draft, until that lands or the content itself is sent", async () => {
  const [draft, other] = ["a private draft", "another"].map((text) => Buffer.from(text));
  const calls = [draft, other].map((bytes, at) => ["write_file", { path: `${at}.txt`, content: String(bytes) }]);
  const model = await mockModel([{ calls } as never, { text: "Done." }]);
  const owner = await (await serve({ flags: model.flags })).room();
  const ann = await invite(owner, "Ann");
  await ann.engine("runs.send", "r1", { id: "m", text: "Draft it" });
  await ended(ann, "r1");

  const refused = { answers: [], missing: [rangeOf(draft).digest] };
  expect((await download(owner, rangeOf(draft)))[0] ?? "nothing").toBe("nothing");
  expect(await push(owner, { path: "copy.txt", after: stateOf(draft) })).toMatchObject(refused);
  // Whichever way it is named, the answer is what a content that nobody has would get.
  await owner.write("diff.txt", "public");
  const answersFor = async (bytes: Buffer) => {
    const [named, unknown] = [stateOf(bytes), stateOf(Buffer.from("unknown"))];
    const edits = [
      { after: named },
      { before: named },
      { before: named, hasBase: true },
      { before: named, hasBase: true, after: unknown },
      { before: unknown, hasBase: true, after: named },
    ];
    const found = [];
    for (const edit of edits) {
      const { answers, missing } = await push(owner, { path: "diff.txt", ...edit });
      found.push([answers.map(({ message }) => message), missing.map((digest) => digest === named.digest)]);
    }
    return found;
  };
  expect(await answersFor(draft)).toEqual(await answersFor(Buffer.from("not any draft's")));
  const proposals = await owner.engine("review.list");
  expect(proposals).toHaveLength(2);
  expect(JSON.stringify(proposals)).not.toContain(String(draft));
  for (const { id } of proposals) await owner.engine("review.reject", id);
  const guess = { ...rangeOf(draft), bytes: Buffer.alloc(draft.length) };
  await expect(owner.call("POST ./upload", guess)).rejects.toThrow("does not match");
  expect(await push(owner, { path: "copy.txt", after: stateOf(draft) })).toMatchObject(refused);

  await owner.call("POST ./upload", { ...rangeOf(other), bytes: other });
  expect((await push(owner, { path: "own.txt", after: stateOf(other) })).answers).toMatchObject([
    { outcome: "committed" },
  ]);
  await ann.engine("review.approve", (await ann.engine("review.list"))[0].id, {});
  expect(Buffer.from((await download(owner, rangeOf(draft)))[0])).toEqual(draft);
});

test("a download that understates sizes, to have much read for little, is refused", async () => {
  const owner = await (await serve()).room();
  const bytes = randomBytes(300_000);
  await owner.call("POST ./upload", { ...rangeOf(bytes), bytes });
  expect((await download(owner, rangeOf(bytes)))[0]).toHaveLength(bytes.length);
  for (const tiny of [{ sizeBytes: 1 }, { offsetBytes: bytes.length - 1 }]) {
    const ranges = Array(1024).fill({ ...rangeOf(bytes), ...tiny });
    await expect(download(owner, ...ranges)).rejects.toMatchObject({ code: "bad-request" });
  }
});

test("uploads that are never finished do not pile up", async () => {
  const hub = await serve();
  const owner = await hub.room();
  const bytes = Buffer.alloc(4 * 2 ** 20);
  for (let count = 0; count <= 24; count++)
    await owner.call("POST ./upload", {
      digest: String(count).padStart(64, "0"),
      sizeBytes: 2 * bytes.length,
      offsetBytes: 0,
      bytes,
    });
  const database = await openBackend(join(hub.bothy.home, "hub", "hub.db"), true);
  onTestFinished(() => database.close());
  expect(await database.store(owner.workspace).keys({ prefix: "upload/" })).toHaveLength(16);
});

test("a full room refuses more and loses nothing, and takes it once old versions are freed", async () => {
  const owner = await (await serve({ settings: { hub: { maxRoomBytes: 2500 } } })).room();
  for (const letter of "ab") await owner.write("f.txt", letter.repeat(1000));
  await expect(owner.write("g.txt", "c".repeat(1000))).rejects.toMatchObject({ code: "room-full" });
  const member = await replicaOf(await invite(owner, "Ann"));
  await member.save({ "h.txt": "d".repeat(1000) });
  await eventually(() => member.link.status).toMatchObject({ pending: 1, problem: expect.stringContaining("2,500") });
  expect(await owner.call("GET ./room")).toMatchObject({ sizeBytes: 2000, maxBytes: 2500 });

  expect(await owner.call("POST ./gc", { keepDays: 0 })).toMatchObject({ freed: 1 });
  await eventually(() => owner.read("h.txt")).toBe("d".repeat(1000));
  expect([await owner.read("f.txt"), (await owner.call("GET ./room")).sizeBytes]).toEqual(["b".repeat(1000), 2000]);
  expect(await owner.engine("machine.verify")).toMatchObject({ problems: [] });
});

test("an owner deletes a room: its members are cut off and keep their files, and the hub keeps nothing", async () => {
  const held = gate({ text: "Never heard." });
  const hub = await serve({ flags: (await mockModel([held.turn])).flags });
  const [owner, other] = [await hub.room("Trip"), await hub.room("Other")];
  for (const room of [owner, other]) await room.write("plan.txt", "plan");
  const ann = await invite(owner, "Ann");
  const member = await replicaOf(ann);
  await ann.engine("runs.send", "r1", { id: "m", text: "Think" });
  await held.reached;
  const { code } = await owner.call("POST ./invitations");

  await expect(ann.call("DELETE ./room", { name: "Trip" })).rejects.toMatchObject({ code: "not-allowed" });
  await expect(owner.call("DELETE ./room", { name: "Other" })).rejects.toThrow("nothing was deleted");
  await owner.call("DELETE ./room", { name: "Trip" });
  await eventually(() => member.link.status.connection).toBe("refused");
  expect(await member.contents()).toEqual({ "plan.txt": "plan" });
  await expect(owner.read("plan.txt")).rejects.toMatchObject({ code: "not-allowed" });
  await expect(ann.call("POST /api/join", { code })).rejects.toMatchObject({ code: "bad-invitation" });

  const database = await openBackend(join(hub.bothy.home, "hub", "hub.db"), true);
  onTestFinished(() => database.close());
  const left = async () => {
    const keys: string[] = [];
    for await (const page of database.everything()) keys.push(...page.map(([key]) => key));
    return keys.filter((key) => key.includes(owner.workspace));
  };
  await eventually(left).toEqual([`hub/deleted/${owner.workspace}`]);
  expect([await other.read("plan.txt"), hub.said()]).toEqual(["plan", expect.not.stringMatching(/error/i)]);
});
