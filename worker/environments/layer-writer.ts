// Gathers the files of one environment, and packs their contents into chunks on a shelf as they come.

import { toHex } from "../core/bytes.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { joinPath, nameOf, parentOf } from "../workspace/paths.ts";
import { CHUNK_BYTES, chunkFile, type Row } from "./format.ts";
import type { Layer, LayeredTree } from "./layered-tree.ts";
import { keyOfRecord, splitRecords } from "./records.ts";
import type { Shelf } from "./shelf.ts";

const MAX_LINKS = 40;
const MAX_PENDING_CHUNKS = 16;

interface Attributes {
  readonly mode?: number;
  readonly mtimeMs?: number;
}

async function compress(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function followed(link: string, target: string): string {
  let path = target.startsWith("/") ? "" : parentOf(link);
  for (const name of target.split("/")) if (name !== ".") path = name === ".." ? parentOf(path) : joinPath(path, name);
  return path;
}

export class LayerWriter {
  readonly #shelf: Shelf;
  readonly #below: LayeredTree;
  readonly #rows = new Map<string, Row>();
  readonly #records = new Map<string, string[]>();
  readonly #removedRecords = new Map<string, string[]>();
  readonly #chunks: Promise<[string, number]>[] = [];
  #open = new Uint8Array(CHUNK_BYTES);
  #openBytes = 0;

  /** `below` is what the layer will lie on: `base`, or an empty tree. */
  constructor(shelf: Shelf, below: LayeredTree) {
    this.#shelf = shelf;
    this.#below = below;
  }

  /** Follows links in the folders of a path, so that a package's `lib/x` lands in `usr/lib`. */
  resolve(path: string, linksLeft = MAX_LINKS): string {
    const folder = parentOf(path);
    let parent = folder && this.resolve(folder, linksLeft);
    for (let left = linksLeft, target = this.#target(parent); target; target = this.#target(parent)) {
      if (--left <= 0) throw new Error(`/${path} passes through too many links.`);
      parent = this.resolve(followed(parent, target), left);
    }
    return joinPath(parent, nameOf(path));
  }

  async file(path: string, content: Uint8Array, attributes: Attributes = {}): Promise<void> {
    const position = this.#chunks.length * CHUNK_BYTES + this.#openBytes;
    const records = splitRecords(path, content);
    if (records) {
      const inherited = new Set(splitRecords(path, await this.#readBelow(path)));
      this.#records.set(
        path,
        records.filter((record) => !inherited.has(record)),
      );
      const present = new Set(records.map((record) => keyOfRecord(path, record)));
      const absent = [...inherited].map((record) => keyOfRecord(path, record)).filter((key) => !present.has(key));
      this.#removedRecords.set(path, absent);
    } else await this.#append(content);
    const [mode, mtimeSeconds] = this.#attributes(path, attributes, 0o644);
    this.#set(path, [nameOf(path), "file", mode, mtimeSeconds, content.length, position]);
  }

  /** As in dpkg, a folder does not replace one that is there, or a link to one. */
  folder(path: string, attributes: Attributes = {}): void {
    if (path === "" || this.#kind(path) === "folder" || this.#kind(path) === "link") return;
    this.#set(path, [nameOf(path), "folder", ...this.#attributes(path, attributes, 0o755)]);
  }

  link(path: string, target: string, mtimeMs = Date.now()): void {
    this.#set(path, [nameOf(path), "link", 0o777, Math.floor(mtimeMs / 1000), target]);
  }

  /** A second name for the same bytes. */
  async copy(from: string, to: string): Promise<void> {
    const row = await this.#own(from);
    if (row) this.#set(to, row.with(0, nameOf(to)) as unknown as Row);
  }

  remove(path: string): void {
    this.#records.delete(path);
    if (this.#below.stat(path)) this.#rows.set(path, [nameOf(path), "removed"]);
    else this.#rows.delete(path);
  }

  /** Applies one thing that a guest did. */
  async apply(change: FileChange): Promise<void> {
    const { path } = change;
    if (change.op === "write") return this.file(path, change.content, change);
    if (change.op === "link") return this.link(path, change.target);
    if (change.op === "remove") return this.remove(path);
    if (change.op === "rename") return this.copy(change.from, path).then(() => this.remove(change.from));
    if (change.op === "folder") this.folder(path, change);
    const row = await this.#own(path);
    if (row) this.#set(path, row.toSpliced(2, 2, ...this.#attributes(path, change, 0)) as unknown as Row);
  }

  /** Ending a chunk with each package gives a package the same chunks in every environment that holds it. */
  endChunk(): void {
    if (this.#openBytes === 0) return;
    const stored = compress(this.#open.subarray(0, this.#openBytes)).then(async (compressed) => {
      const digest = toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", compressed)));
      await this.#shelf.put(chunkFile(digest), compressed);
      return [digest, compressed.length] as [string, number];
    });
    // A failure is reported where the chunk is awaited.
    stored.catch(() => {});
    this.#chunks.push(stored);
    this.#open = new Uint8Array(CHUNK_BYTES);
    this.#openBytes = 0;
  }

  /** The keys of the records below that its files of records left out. */
  get removedRecords(): Layer["removedRecords"] {
    return Object.fromEntries(this.#removedRecords);
  }

  /** All that was written so far. */
  async layer(): Promise<Layer> {
    this.endChunk();
    const folders = new Map<string, Row[]>();
    for (const path of [...this.#rows.keys()].sort()) {
      const folder = parentOf(path);
      if (!folders.has(folder)) folders.set(folder, []);
      folders.get(folder)?.push(this.#rows.get(path) as Row);
    }
    const chunks = await Promise.all(this.#chunks);
    return { chunks, folders: Object.fromEntries(folders), records: Object.fromEntries(this.#records) };
  }

  async #append(content: Uint8Array): Promise<void> {
    for (let at = 0; at < content.length; ) {
      const piece = content.subarray(at, at + CHUNK_BYTES - this.#openBytes);
      this.#open.set(piece, this.#openBytes);
      this.#openBytes += piece.length;
      at += piece.length;
      if (this.#openBytes < CHUNK_BYTES) break;
      this.endChunk();
      await this.#chunks.at(-MAX_PENDING_CHUNKS);
    }
  }

  #set(path: string, row: Row): void {
    this.folder(parentOf(path));
    this.#rows.set(path, row);
  }

  #kind(path: string): Row[1] | undefined {
    return this.#rows.get(path)?.[1] ?? this.#below.stat(path)?.kind;
  }

  #target(path: string): string | undefined {
    const row = this.#rows.get(path);
    if (!row) return this.#below.stat(path)?.target;
    return row[1] === "link" ? row[4] : undefined;
  }

  #attributes(path: string, { mode, mtimeMs }: Attributes, defaultMode: number): [number, number] {
    const [, , ownMode, ownMtimeSeconds] = this.#rows.get(path) ?? [];
    return [
      (mode ?? ownMode ?? this.#below.stat(path)?.mode ?? defaultMode) & 0o7777,
      mtimeMs === undefined ? (ownMtimeSeconds ?? Math.floor(Date.now() / 1000)) : Math.floor(mtimeMs / 1000),
    ];
  }

  async #readBelow(path: string): Promise<Uint8Array> {
    const entry = this.#below.stat(path);
    return entry?.kind === "file" ? this.#below.read(path, 0, entry.sizeBytes) : new Uint8Array();
  }

  /** This layer's row for a path, after copying it up from below if need be. */
  async #own(path: string): Promise<Row | undefined> {
    const entry = this.#rows.has(path) || path === "" ? undefined : this.#below.stat(path);
    if (entry?.kind === "file") await this.file(path, await this.#readBelow(path), entry);
    else if (entry?.target) this.link(path, entry.target, entry.mtimeMs);
    else if (entry) this.#rows.set(path, [nameOf(path), "folder", ...this.#attributes(path, entry, 0)]);
    const row = this.#rows.get(path);
    return row?.[1] === "removed" ? undefined : row;
  }
}
