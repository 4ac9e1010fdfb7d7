import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { folderShelf, gunzip } from "../../hosts/node/environments/folder-shelf.ts";
import { installedPlace } from "../../hosts/node/installed.ts";
import { openNodeSystem } from "../../hosts/node/system.ts";
import { chunkReader } from "../../worker/environments/chunks.ts";
import { CHUNK_BYTES, chunkFile, FORMAT } from "../../worker/environments/format.ts";
import { LayerWriter } from "../../worker/environments/layer-writer.ts";
import { LayeredTree } from "../../worker/environments/layered-tree.ts";
import { OfflineEnvironments, readThrough } from "../../worker/environments/offline.ts";
import { readManifest, removeEnvironment, type Source, writeManifest } from "../../worker/environments/shelf.ts";
import { siteSource } from "../../worker/environments/site.ts";
import type { Tree } from "../../worker/ports/tree.ts";
import { openSystem } from "../../worker/sandbox/system.ts";
import { bothyIn } from "../support/bothy.ts";
import { serveFolder } from "../support/listen.ts";
import { scratchFolder } from "../support/scratch.ts";

const LARGE = Buffer.from(Uint32Array.from({ length: CHUNK_BYTES }, (_, index) => index).buffer).subarray(7);
const textOf = async (tree: Tree, path: string) => Buffer.from(await tree.read(path, 0, 1e6)).toString();
const chunksIn = (folder: string) =>
  readdirSync(join(folder, "chunks"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

/** A base, and two environments over it that hold one package in common. */
async function shelved() {
  const shelf = folderShelf(scratchFolder());
  const add = async (name: string, fill: (writer: LayerWriter) => Promise<void>) => {
    const lower = name === "base" ? [] : [await readManifest(shelf, "base")];
    const writer = new LayerWriter(shelf, new LayeredTree(lower, chunkReader(shelf, gunzip)));
    await fill(writer);
    const summary = { name, id: name, release: "13", packages: 1, sizeBytes: 0, compressedBytes: 1 };
    await writeManifest(shelf, { format: FORMAT, ...summary, ...(await writer.layer()) });
  };
  await add("base", async (writer) => {
    await writer.file("etc/passwd", Buffer.from("root:x:0\n"));
    await writer.file("etc/old", Buffer.from("old"));
    await writer.file("usr/lib/large", LARGE, { mode: 0o755, mtimeMs: 5000 });
    writer.link("lib", "usr/lib");
  });
  for (const name of ["one", "two"]) {
    await add(name, async (writer) => {
      await writer.file(writer.resolve("lib/shared"), Buffer.from("shared"));
      writer.endChunk();
      await writer.file(`usr/lib/${name}`, Buffer.from(name));
      await writer.apply({ op: "write", path: "etc/passwd", content: Buffer.from(`root:x:0\n${name}:x:1\n`) });
      if (name === "two") await writer.apply({ op: "rename", from: "etc/old", path: "etc/new" });
    });
  }
  return shelf;
}

const openTree = async (environments: Source, names: string[]) =>
  (await openSystem({ environments, gunzip, installedPlace }, { with: names })).tree;

test("any range of a file reads back from a folder, with no waiting", async () => {
  const tree = await openTree(await shelved(), []);
  expect(tree.stat("usr/lib/large")).toEqual({ kind: "file", mode: 0o755, sizeBytes: LARGE.length, mtimeMs: 5000 });
  const place = fc.nat(LARGE.length + 10);
  const readsBack = (offset: number, length: number) =>
    LARGE.subarray(offset, offset + length).equals(tree.read("usr/lib/large", offset, length) as Uint8Array);
  fc.assert(fc.property(place, place, readsBack), { seed: 1 });
});

test("environments combine in any order, and merge the files that they all add to", async () => {
  const tree = await openTree(await shelved(), ["two", "one"]);
  const namesIn = (folder: string) => tree.list(folder).map(({ name }) => name);
  expect(namesIn("usr/lib").sort()).toEqual(["large", "one", "shared", "two"]);
  expect(await textOf(tree, "etc/passwd")).toBe("root:x:0\none:x:1\ntwo:x:1\n");
  expect(tree.stat("etc/passwd")?.sizeBytes).toBe(25);
  expect([namesIn("etc").sort(), await textOf(tree, "etc/new")]).toEqual([["new", "passwd"], "old"]);
  expect([tree.stat("lib/shared"), tree.stat("constructor/name")]).toEqual([undefined, undefined]);
});

test("removing an environment frees only the chunks that no other uses", async () => {
  const shelf = await shelved();
  const before = chunksIn(shelf.location).length;
  await removeEnvironment(shelf, "one");
  expect(chunksIn(shelf.location).length).toBe(before - 1);
  expect(await textOf(await openTree(shelf, ["two"]), "usr/lib/shared")).toBe("shared");
});

async function exported() {
  const bothy = bothyIn();
  const env = { BOTHY_ENVIRONMENTS: (await shelved()).location, BOTHY_MIRROR: scratchFolder() };
  expect((await bothy.run(["env", "export", "site", "one"], { env })).status).toBe(0);
  const folder = join(bothy.folder, "site");
  return { folder, ...(await serveFolder(folder)) };
}

test("an export is read from a URL one chunk at a time, and a chunk that was altered is refused", async () => {
  const { folder, url, asked } = await exported();
  const { tree } = await openNodeSystem({ with: ["one"], environments: url });
  expect(await textOf(tree, "usr/lib/one")).toBe("one");
  expect(asked.filter((path) => path.startsWith("/chunks"))).toHaveLength(1);
  const [[digest = ""] = []] = (await readManifest(folderShelf(folder), "base")).chunks;
  writeFileSync(join(folder, chunkFile(digest)), "altered");
  await expect(textOf(tree, "etc/old")).rejects.toThrow("does not match its digest");
  await expect(openNodeSystem({ with: ["two"], environments: url })).rejects.toThrow("no environment named two");
  await expect(openNodeSystem({ with: ["../x"], environments: folder })).rejects.toThrow("cannot name");
});

test("a cancelled download resumes, and what is kept then works with the site gone", async () => {
  const { url, asked, close } = await exported();
  const device = folderShelf(scratchFolder());
  const offline = new OfflineEnvironments(siteSource(url), device);
  const canceller = new AbortController();
  const onProgress = () => canceller.abort();
  await expect(offline.keep(["one"], { signal: canceller.signal, onProgress })).rejects.toThrow();
  expect(existsSync(join(device.location, "manifests/one.json"))).toBe(false);
  await offline.keep(["one"]);
  expect(asked.filter((path) => path.startsWith("/chunks"))).toHaveLength(chunksIn(device.location).length);
  close();
  expect(await offline.list()).toMatchObject([
    { name: "base", kept: true },
    { name: "one", kept: true },
  ]);
  const tree = await openTree(readThrough(siteSource(url), device), ["one"]);
  expect(await textOf(tree, "usr/lib/one")).toBe("one");
});
