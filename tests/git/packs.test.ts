import { chmodSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { NODE_CODEC } from "../../hosts/node/git/codec.ts";
import { HostFolder } from "../../hosts/node/workspace/host-folder.ts";
import { toHex } from "../../worker/core/bytes.ts";
import { PORTABLE_CODEC } from "../../worker/git/codec.ts";
import { Draft } from "../../worker/git/draft.ts";
import { PackedObjects } from "../../worker/git/packed-objects.ts";
import { lacksGit } from "../support/programs.ts";
import { project, SLOWLY } from "./remotes.ts";

type Project = Awaited<ReturnType<typeof project>>;

/** It does not compress. */
function noise(sizeBytes: number) {
  const blocks = Array.from({ length: sizeBytes / 20 }, (_, index) => NODE_CODEC.sha1(Buffer.from(String(index))));
  return Buffer.concat(blocks as Uint8Array[]);
}

/** Long chains of deltas, copies of over 64 KiB, and entries that span windows. */
async function withHistory() {
  const here = await project();
  here.git("init", "-b", "main");
  const rows = Array.from({ length: 12_000 }, (_, index) => `row ${index} of the ledger`);
  here.commit({ empty: "", noise: noise(600_000), small: noise(200_000).reverse() });
  for (const at of fc.sample(fc.nat(rows.length), { seed: 1, numRuns: 20 })) {
    rows.splice(at, 1, `edit at ${at}`, "and more");
    here.commit({ "deep/rows.txt": rows.join("\n") });
  }
  here.git("tag", "-a", "v1", "-m", "One");
  return here;
}

function packOf({ folder }: Project, ending: string) {
  const packs = join(folder, ".git/objects/pack");
  const path = join(
    packs,
    readdirSync(packs).find((name) => name.endsWith(ending)),
  );
  chmodSync(path, 0o644);
  return path;
}

const readerOf = async ({ workspace }: Project, codec = NODE_CODEC) =>
  new PackedObjects(new Draft(await workspace.view()), codec);

describe.skipIf(lacksGit())("Git's packs", SLOWLY, () => {
  test.each([
    ["deltas by offset", NODE_CODEC, true, "2"],
    ["deltas by id, and the portable codec", PORTABLE_CODEC, false, "2"],
    ["64-bit offsets", NODE_CODEC, true, "2,1000"],
  ])("give every object as Git does, with %s", async (_, codec, isByOffset, indexVersion) => {
    const here = await withHistory();
    here.git("-c", `repack.useDeltaBaseOffset=${isByOffset}`, "repack", "-adf");
    packOf(here, ".idx");
    here.git("index-pack", `--index-version=${indexVersion}`, "-o", "index", packOf(here, ".pack"));
    writeFileSync(packOf(here, ".idx"), readFileSync(join(here.folder, "index")));
    expect(here.git("verify-pack", "-s", packOf(here, ".idx"))).toMatch(/chain length = 3:/);

    const reader = await readerOf(here, codec);
    for (const line of here.git("cat-file", "--batch-all-objects", "--batch-check").split("\n")) {
      const { type, content } = await reader.read(line.slice(0, 40));
      const hashed = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
      expect(`${toHex(await NODE_CODEC.sha1(hashed))} ${type} ${content.length}`).toBe(line);
    }
    for (const digit of "08f") expect(await reader.read(digit.repeat(40))).toBeUndefined();
  });

  test("a status, a log and a commit read little of a large history", async () => {
    const here = await project();
    here.git("init", "-b", "main");
    here.commit({ old: noise(8_000_000) });
    here.git("rm", "old");
    here.commit({ "a.txt": "one" });
    here.git("gc");
    here.write({ "a.txt": "two" });
    const read = vi.spyOn(HostFolder.prototype, "read");
    expect((await here.ours.status()).unstaged).toEqual([{ path: "a.txt", change: "changed" }]);
    expect(await here.ours.log(5)).toHaveLength(2);
    await here.ours.commit("Two", []);
    const sizes = read.mock.results.map(({ value }) => value.length ?? 0);
    read.mockRestore();
    expect(Math.max(...sizes)).toBe(256 * 1024);
    here.expectSound();
  });

  test("a sound copy is used in place of a damaged one, and a broken index hides no other pack", async () => {
    const here = await project();
    here.git("init", "-b", "main");
    const commit = here.commit({ "a.txt": "one" });
    here.git("repack", "-a");
    const pack = packOf(here, ".pack");
    const sound = readFileSync(pack);
    writeFileSync(pack, Buffer.from(sound).fill(0, 12));
    here.write({ ".git/objects/pack/pack-0.pack": "", ".git/objects/pack/pack-0.idx": "" });
    expect(await here.ours.status()).toMatchObject({ head: commit, staged: [] });
    writeFileSync(pack, sound);
    here.git("prune-packed");
    expect(await here.ours.status()).toMatchObject({ head: commit, staged: [] });
  });

  test("an object is still found after Git has repacked", async () => {
    const here = await withHistory();
    here.git("gc");
    const reader = await readerOf(here);
    await reader.read(here.git("rev-parse", "HEAD"));
    here.commit({ more: "more" });
    here.git("gc");
    expect((await reader.read(here.git("rev-parse", "HEAD:noise"))).content).toHaveLength(600_000);
  });

  test("a diff gives only the sizes of packed files that are too large to compare, whole or as deltas", async () => {
    const here = await project();
    here.git("init", "-b", "main");
    here.commit({ big: new Uint8Array(40_000_000) });
    here.commit({ big: new Uint8Array(40_000_007), small: "one\n" });
    here.git("gc");
    const inflate = vi.spyOn(PORTABLE_CODEC, "inflate");
    const { files } = await here.ours.diff({ commit: "HEAD" });
    const sizes = inflate.mock.calls.map(([, sizeBytes]) => sizeBytes);
    inflate.mockRestore();
    expect(files.map(({ notes, addedLines }) => notes[0] ?? addedLines)).toEqual([
      "too large to compare, 40,000,000 → 40,000,007 bytes",
      1,
    ]);
    expect(sizes.length > 0 && Math.max(...sizes) < 100_000).toBe(true);
  });

  test("a damaged pack or index gives the right content or says that it is damaged", async () => {
    const here = await withHistory();
    here.git("rm", "noise", "small");
    here.git("gc");
    const oids = here.git("log", "--format=%T", "-8").split("\n");
    oids.push(...[1, 10, 19].map((back) => here.git("rev-parse", `HEAD~${back}:deep/rows.txt`)));
    const readAll = async () => {
      const reader = await readerOf(here);
      const found = [];
      for (const oid of oids) found.push(await reader.read(oid).catch(({ code }) => code));
      return found.map((each) => (each?.content ? toHex(NODE_CODEC.sha1(each.content) as Uint8Array) : each));
    };
    const whole = await readAll();
    const outcomes = new Set();
    const starts = here.git("verify-pack", "-v", packOf(here, ".idx")).split("\n");
    const offsets = starts.filter((line) => oids.includes(line.slice(0, 40))).map((line) => line.split(/ +/)[4]);
    const bytes = readFileSync(packOf(here, ".pack"));
    const faults = fc.tuple(fc.constantFrom(...offsets), fc.nat(30), fc.integer({ min: 1, max: 255 }));
    for (const [offset, inner, mask] of fc.sample(faults, { seed: 2, numRuns: 60 })) {
      const broken = Buffer.from(bytes);
      broken[Number(offset) + inner] ^= mask;
      writeFileSync(packOf(here, ".pack"), broken);
      for (const [index, found] of (await readAll()).entries()) outcomes.add(found === whole[index] ? "right" : found);
    }
    // A damaged size may pass for that of a file which is too large.
    outcomes.delete("git-unsupported");
    expect([...outcomes].sort()).toEqual(["git-damaged", "right"]);

    truncateSync(packOf(here, ".idx"), 500);
    await expect(here.ours.log(1)).rejects.toMatchObject({ code: "git-damaged" });
  });
});
