// Adds what a sandbox wrote outside /workspace to its workspace's layer.

import { mkdir, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { CHUNK_BYTES, chunkFile, FORMAT, type Row } from "../../../worker/environments/format.ts";
import type { Layer, LayeredTree } from "../../../worker/environments/layered-tree.ts";
import { splitRecords } from "../../../worker/environments/records.ts";
import type { FileChange } from "../../../worker/workspace/file-change.ts";
import { joinPath } from "../../../worker/workspace/paths.ts";
import { LayerWriter } from "../environments/layer-writer.ts";
import { FileLock } from "../workspace/file-lock.ts";
import { LAYER_FILE } from "./place.ts";
import { type InstalledSystem, readLayer } from "./tree.ts";

/** A sandbox that is still open may read a chunk that the layer has dropped, so it is kept this long. */
const GRACE_MS = 7 * 24 * 60 * 60 * 1000;

/** The later one's rows replace the earlier one's. Only the chunks that some file still needs are listed. */
function merge(earlier: Layer, later: Layer, below: LayeredTree): Layer {
  const records = { ...earlier.records, ...later.records };
  const chunks: Layer["chunks"][number][] = [];
  const folders = new Map<string, Row[]>();
  const taken = new Set<string>();
  for (const layer of [later, earlier]) {
    const rows = Object.entries(layer.folders).flatMap(([folder, inside]) =>
      inside.map((row) => ({ folder, row, path: joinPath(folder, row[0]) })),
    );
    const current = rows.filter(({ path }) => !taken.has(path));
    const needed = new Set(current.flatMap(({ row, path }) => (Object.hasOwn(records, path) ? [] : chunksOf(row))));
    const moved = layer.chunks.map((chunk, index) => (needed.has(index) ? chunks.push(chunk) - 1 : 0));
    for (const { folder, row, path } of current) {
      taken.add(path);
      if (row[1] !== "file") delete records[path];
      if (layer === later && row[1] === "removed" && !below.stat(path)) continue;
      const placed = row[1] === "file" ? (row.with(5, relocate(row[5], moved)) as unknown as Row) : row;
      if (!folders.get(folder)?.push(placed)) folders.set(folder, [placed]);
    }
  }
  return { chunks, folders: Object.fromEntries(folders), records };
}

function chunksOf(row: Row): number[] {
  if (row[1] !== "file" || row[4] === 0) return [];
  const first = Math.floor(row[5] / CHUNK_BYTES);
  return Array.from({ length: Math.ceil((row[5] + row[4]) / CHUNK_BYTES) - first }, (_, index) => first + index);
}

function relocate(position: number, moved: readonly number[]): number {
  return (moved[Math.floor(position / CHUNK_BYTES)] ?? 0) * CHUNK_BYTES + (position % CHUNK_BYTES);
}

async function sweep(folder: string, before: Layer, now: Layer): Promise<void> {
  const pathsOf = ({ chunks }: Layer): Set<string> =>
    new Set(chunks.map(([digest]) => join(folder, chunkFile(digest))));
  const [wasUsed, isUsed] = [pathsOf(before), pathsOf(now)];
  const time = new Date();
  await mkdir(join(folder, "chunks"), { recursive: true });
  for (const entry of await readdir(join(folder, "chunks"), { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isFile() || isUsed.has(path)) continue;
    if (wasUsed.has(path)) await utimes(path, time, time);
    else if (Date.now() - (await stat(path)).mtimeMs > GRACE_MS) await rm(path);
  }
}

async function removedRecords(tree: LayeredTree, path: string, changes: readonly FileChange[]): Promise<Set<string>> {
  const [entry, change] = [tree.stat(path), changes.find((other) => other.path === path)];
  if (entry?.kind !== "file" || change?.op !== "write") return new Set();
  const gone = new Set(splitRecords(path, await tree.read(path, 0, entry.sizeBytes)));
  for (const record of splitRecords(path, change.content) ?? []) gone.delete(record);
  return gone;
}

/** A file of records has no bytes of its own in a layer, so it cannot simply be given another name. */
async function withoutRenames(tree: LayeredTree, changes: readonly FileChange[]): Promise<FileChange[]> {
  const plain: FileChange[] = [];
  for (const change of changes) {
    const entry = change.op === "rename" ? tree.stat(change.from) : undefined;
    if (change.op === "rename" && entry) {
      const content = await tree.read(change.from, 0, entry.sizeBytes);
      plain.push({ ...entry, op: "write", path: change.path, content }, { op: "remove", path: change.from });
    } else plain.push(change);
  }
  return plain;
}

/** Where two sandboxes wrote the same file, the one that is saved last wins. */
export async function saveInstalled(
  { tree, below, shelf }: InstalledSystem,
  made: readonly FileChange[],
): Promise<void> {
  const changes = await withoutRenames(tree, made);
  await mkdir(shelf.location, { recursive: true });
  const lock = new FileLock(join(shelf.location, "lock"));
  try {
    await lock.hold(async () => {
      const writer = new LayerWriter(shelf, tree);
      for (const change of changes) await writer.apply(change);
      const [stored, added] = await Promise.all([readLayer(shelf), writer.layer()]);
      // Records change one by one, so that two sandboxes that each install a package keep both.
      const records: Record<string, readonly string[]> = {};
      for (const path of Object.keys(added.records)) {
        const gone = await removedRecords(tree, path, changes);
        const kept = (stored.records[path] ?? []).filter((record) => !gone.has(record));
        records[path] = [...kept, ...(added.records[path] ?? [])];
      }
      const layer = merge(stored, { ...added, records }, below);
      await shelf.put(LAYER_FILE, new TextEncoder().encode(JSON.stringify({ format: FORMAT, ...layer })));
      await sweep(shelf.location, stored, layer);
    });
  } finally {
    await lock.close();
  }
}
