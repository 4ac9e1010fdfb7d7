// Environments laid over one another, as one read-only tree. A folder is merged only when it is first looked at.

import { joinBytes, toBytes } from "../core/bytes.ts";
import type { Awaitable, Entry, ListedEntry, Tree } from "../ports/tree.ts";
import { andThen } from "../workspace/files.ts";
import { nameOf, parentOf } from "../workspace/paths.ts";
import type { ReadChunk } from "./chunks.ts";
import { CHUNK_BYTES, damaged, type Manifest, type Row } from "./format.ts";
import { foldRecords, type Records } from "./records.ts";

export type Layer = Pick<Manifest, "chunks" | "folders"> & Records;

interface Found {
  readonly layer: Layer;
  readonly row: Exclude<Row, readonly [string, "removed"]>;
}

const ROOT: Entry = { kind: "folder", mode: 0o755, sizeBytes: 0, mtimeMs: 0 };

const own = <T>(table: Readonly<Record<string, readonly T[]>>, key: string): readonly T[] =>
  (Object.hasOwn(table, key) && table[key]) || [];

export class LayeredTree implements Tree {
  readonly #layers: readonly Layer[];
  readonly #readChunk: ReadChunk;
  readonly #folders = new Map<string, Map<string, Found>>();
  readonly #merged = new Map<string, Uint8Array>();

  /** Later layers lie on top. */
  constructor(layers: readonly Layer[], readChunk: ReadChunk) {
    this.#layers = layers;
    this.#readChunk = readChunk;
  }

  stat(path: string): Entry | undefined {
    if (path === "") return ROOT;
    const found = this.#find(path);
    if (!found) return undefined;
    const { row } = found;
    const [, kind, mode, mtimeSeconds] = row;
    const mtimeMs = mtimeSeconds * 1000;
    if (row[1] === "link") return { kind, mode, mtimeMs, sizeBytes: row[4].length, target: row[4] };
    const sizeBytes = row[1] === "file" ? (this.#records(path, found)?.length ?? row[4]) : 0;
    return { kind, mode, mtimeMs, sizeBytes };
  }

  list(path: string): ListedEntry[] {
    return Array.from(this.#folder(path) ?? [], ([name, { row }]) => ({ name, kind: row[1] }));
  }

  /** The result may be a window on a cached chunk, so a reader copies it before changing it. */
  read(path: string, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array> {
    const found = this.#find(path);
    if (found?.row[1] !== "file") throw new Error(`/${path} is not a file.`);
    const records = this.#records(path, found);
    if (records) return records.subarray(offsetBytes, offsetBytes + lengthBytes);

    const [, , , , sizeBytes, position] = found.row;
    const start = position + offsetBytes;
    const end = position + Math.min(sizeBytes, offsetBytes + lengthBytes);
    const pieces: Awaitable<Uint8Array>[] = [];
    for (let at = start; at < end; at += CHUNK_BYTES - (at % CHUNK_BYTES)) {
      const from = at % CHUNK_BYTES;
      const digest = found.layer.chunks[Math.floor(at / CHUNK_BYTES)]?.[0];
      if (!digest) throw damaged(`/${path} lies outside the chunks of its environment.`);
      pieces.push(andThen(this.#readChunk(digest), (chunk) => chunk.subarray(from, from + end - at)));
    }
    if (pieces.length === 1 && pieces[0]) return pieces[0];
    return pieces.some((piece) => piece instanceof Promise)
      ? Promise.all(pieces).then(joinBytes)
      : joinBytes(pieces as Uint8Array[]);
  }

  #find(path: string): Found | undefined {
    return this.#folder(parentOf(path))?.get(nameOf(path));
  }

  #folder(path: string): Map<string, Found> | undefined {
    let entries = this.#folders.get(path);
    if (entries || (path !== "" && this.#find(path)?.row[1] !== "folder")) return entries;
    entries = new Map();
    for (const layer of this.#layers) {
      for (const row of own(layer.folders, path)) {
        if (row[1] === "removed") entries.delete(row[0]);
        else entries.set(row[0], { layer, row });
      }
    }
    this.#folders.set(path, entries);
    return entries;
  }

  #records(path: string, { layer }: Found): Uint8Array | undefined {
    if (!Object.hasOwn(layer.records, path)) return undefined;
    const content = this.#merged.get(path) ?? toBytes(foldRecords(path, this.#layers).join(""));
    this.#merged.set(path, content);
    return content;
  }
}
