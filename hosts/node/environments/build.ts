// Builds environments from Debian's packages: resolve, download, unpack, set up, and write the manifest.

import { createHash } from "node:crypto";
import { toBytes } from "../../../worker/core/bytes.ts";
import { BASE, BUN, PRESETS } from "../../../worker/environments/catalog.ts";
import { chunkReader } from "../../../worker/environments/chunks.ts";
import { FORMAT, type Manifest, manifestFile } from "../../../worker/environments/format.ts";
import { inParallel } from "../../../worker/environments/in-parallel.ts";
import { LayerWriter } from "../../../worker/environments/layer-writer.ts";
import { type Layer, LayeredTree } from "../../../worker/environments/layered-tree.ts";
import { readManifest, type Shelf, type TransferOptions, writeManifest } from "../../../worker/environments/shelf.ts";
import { startMachine } from "../../../worker/sandbox/machine.ts";
import { compileCore } from "../core.ts";
import { BUN_ARCHIVE, chooseRegistry, unpackBun } from "./bun.ts";
import { chooseMirror } from "./debian/choose-mirror.ts";
import { checkNoOlder } from "./debian/dates.ts";
import { type Package, PackageIndex } from "./debian/package-index.ts";
import { readIndex, readRelease } from "./debian/release.ts";
import { resolvePackages } from "./debian/resolve.ts";
import { BASE_FILES, type StartMachine, setUp } from "./debian/set-up.ts";
import { Unpacker } from "./debian/unpack.ts";
import { gunzip } from "./folder-shelf.ts";
import { type Listed, Mirror } from "./mirror.ts";
import { takeTurn } from "./take-turn.ts";

const PARALLEL_DOWNLOADS = 6;
/** It holds the links, such as /lib, that other packages' paths pass through. */
const FIRST_PACKAGE = "base-files";

interface Build extends TransferOptions {
  readonly shelf: Shelf;
  readonly mirror: Mirror;
  readonly index: PackageIndex;
  readonly release: string;
  readonly start: StartMachine;
}

const startHere: StartMachine = async (system) => startMachine(await compileCore(), system);

/** `base`, if it is among the names, must come first. One process builds at a time, and the others use its work. */
export function buildEnvironments(
  shelf: Shelf,
  names: readonly string[],
  options: TransferOptions,
  start = startHere,
): Promise<void> {
  return takeTurn(shelf.location, options, async () => {
    const missing = names.filter((name) => !shelf.has(manifestFile(name)));
    const debians = missing.filter((name) => name !== BUN);
    if (debians.length > 0) await buildFromDebian(shelf, debians, options, start);
    if (missing.includes(BUN)) await buildBun(shelf, options);
  });
}

async function buildFromDebian(
  shelf: Shelf,
  names: readonly string[],
  options: TransferOptions,
  start: StartMachine,
): Promise<void> {
  const mirror = new Mirror(chooseMirror(), shelf.location, options.signal);
  const described = await readRelease(mirror);
  await checkNoOlder(shelf, mirror.address, described.madeMs);
  const { version: release, indexFile } = described;
  const index = await readIndex(mirror, described, options);
  // A misspelt name fails now, not after `base` was built.
  for (const name of names) resolvePackages(wantedBy(name, index), index, new PackageIndex(""));
  for (const name of names) await build(name, { ...options, shelf, mirror, index, release, start });
  await mirror.discard(indexFile);
}

async function buildBun(shelf: Shelf, { onProgress, signal }: TransferOptions): Promise<void> {
  const mirror = new Mirror(await chooseRegistry(), shelf.location, signal, "npm");
  await download(BUN, [BUN_ARCHIVE], { mirror, onProgress });
  onProgress?.({ message: `Unpacking ${BUN}` });
  const base = await readManifest(shelf, BASE);
  const writer = new LayerWriter(shelf, new LayeredTree([base], chunkReader(shelf, gunzip)));
  await unpackBun(await mirror.download(BUN_ARCHIVE), writer);
  await writeManifest(shelf, describe(await writer.layer(), BUN, base.release, 1));
  await mirror.discard(BUN_ARCHIVE);
}

function wantedBy(name: string, index: PackageIndex): string[] {
  return [...(name === BASE ? [FIRST_PACKAGE, ...index.essential] : []), ...(PRESETS.get(name)?.packages ?? [name])];
}

function archiveOf({ fields }: Package): Listed {
  const [path = "", sha256 = "", size] = ["filename", "sha256", "size"].map((field) => fields.get(field));
  return { path, sha256, sizeBytes: Number(size) };
}

async function download(
  name: string,
  archives: readonly Listed[],
  { mirror, onProgress }: Pick<Build, "mirror" | "onProgress">,
): Promise<void> {
  const total = archives.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  let done = 0;
  await inParallel(archives, PARALLEL_DOWNLOADS, async (archive) => {
    let counted = 0;
    const count = (receivedBytes: number): void => {
      done += receivedBytes - counted;
      counted = receivedBytes;
      onProgress?.({ message: `Downloading ${name} (${Math.ceil(total / 1e6)} MB)`, done, total });
    };
    await mirror.download(archive, count);
    count(archive.sizeBytes);
  });
}

async function build(name: string, context: Build): Promise<void> {
  const { shelf, mirror, index, onProgress, signal } = context;
  const readChunk = chunkReader(shelf, gunzip);
  const lower = name === BASE ? [] : [await readManifest(shelf, BASE)];
  const below = new LayeredTree(lower, readChunk);
  const installed = new PackageIndex(lower[0]?.records["var/lib/dpkg/status"]?.join("") ?? "");
  const archives = resolvePackages(wantedBy(name, index), index, installed).map(archiveOf);
  await download(name, archives, context);

  const writer = new LayerWriter(shelf, below);
  const unpacker = new Unpacker(writer, lower[0]?.records["var/lib/dpkg/triggers/File"] ?? []);
  for (const [done, archive] of archives.entries()) {
    signal?.throwIfAborted();
    onProgress?.({ message: `Unpacking ${name}`, done, total: archives.length });
    await unpacker.unpack(await mirror.download(archive));
  }
  await unpacker.finish(below);
  for (const [path, content, mode] of name === BASE ? BASE_FILES : []) {
    await writer.file(path, toBytes(content), { mode });
  }

  const machine = await context.start(new LayeredTree([...lower, await writer.layer()], readChunk));
  try {
    const work = { name, packages: unpacker.packages, onProgress, signal };
    for (const change of await setUp(machine, work)) await writer.apply(change);
  } finally {
    await machine.close();
  }
  await writeManifest(shelf, describe(await writer.layer(), name, context.release, archives.length));
  await inParallel(archives, PARALLEL_DOWNLOADS, (archive) => mirror.discard(archive));
}

function describe(layer: Layer, name: string, release: string, packages: number): Manifest {
  const rows = Object.values(layer.folders).flat();
  return {
    format: FORMAT,
    name,
    id: createHash("sha256").update(JSON.stringify(layer)).digest("hex"),
    release,
    packages,
    sizeBytes: rows.reduce((sum, row) => sum + (row[1] === "file" ? row[4] : 0), 0),
    compressedBytes: layer.chunks.reduce((sum, [, compressedBytes]) => sum + compressedBytes, 0),
    ...layer,
  };
}
