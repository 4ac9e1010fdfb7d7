// Folds one layer into the one below it.

import { CHUNK_BYTES, type Row } from "../environments/format.ts";
import type { Layer } from "../environments/layered-tree.ts";
import { foldRecords } from "../environments/records.ts";
import { joinPath } from "../workspace/paths.ts";

function chunksOf(row: Row): number[] {
  if (row[1] !== "file" || row[4] === 0) return [];
  const first = Math.floor(row[5] / CHUNK_BYTES);
  return Array.from({ length: Math.ceil((row[5] + row[4]) / CHUNK_BYTES) - first }, (_, index) => first + index);
}

function relocate(position: number, moved: readonly number[]): number {
  return (moved[Math.floor(position / CHUNK_BYTES)] ?? 0) * CHUNK_BYTES + (position % CHUNK_BYTES);
}

/**
 * The later one's rows replace the earlier one's, and only the chunks that some file still needs are listed. A removal
 * is remembered where `isBelow` says that there may be something to hide.
 */
export function mergeLayers(earlier: Layer, later: Layer, isBelow: (path: string) => boolean): Layer {
  const records = { ...earlier.records };
  const removedRecords = { ...earlier.removedRecords };
  // Records change one by one, so that two sandboxes that each install a package keep both.
  for (const path of Object.keys(later.records)) {
    records[path] = foldRecords(path, [earlier, later]);
    removedRecords[path] = [...new Set([...(removedRecords[path] ?? []), ...(later.removedRecords?.[path] ?? [])])];
  }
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
      if (layer === later && row[1] === "removed" && !isBelow(path)) continue;
      const placed = row[1] === "file" ? (row.with(5, relocate(row[5], moved)) as unknown as Row) : row;
      if (!folders.get(folder)?.push(placed)) folders.set(folder, [placed]);
    }
  }
  return { chunks, folders: Object.fromEntries(folders), records, removedRecords };
}
