// A folder in memory, of files and folders only, whose every step the simulation can see.

import { joinBytes } from "../../worker/core/bytes.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Folder, FolderEntry } from "../../worker/ports/folder.ts";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";

export class SimulatedFolder implements Folder {
  readonly entries = new Map<string, FolderEntry & { bytes: Uint8Array }>();
  readonly #nowMs: () => number;
  #inodes = 0;

  constructor(nowMs: () => number) {
    this.#nowMs = nowMs;
    this.put("");
  }

  /** Without bytes, a folder. It is also how a person's editor saves. */
  put(path: string, bytes?: Uint8Array, mode = bytes ? 0o644 : 0o755, mtimeMs = this.#nowMs()) {
    if (path !== "" && !this.entries.has(parentOf(path)))
      throw new BothyError("file-refused", `No folder holds ${path}.`);
    const kind = bytes ? "file" : "folder";
    this.entries.set(path, {
      kind,
      mode,
      mtimeMs,
      bytes,
      sizeBytes: bytes?.length ?? 0,
      inode: ++this.#inodes,
      changedMs: this.#nowMs(),
    });
  }

  stat(path: string) {
    const { bytes: _bytes, ...entry } = this.entries.get(path) ?? {};
    return this.entries.has(path) ? (entry as FolderEntry) : undefined;
  }

  list(path: string) {
    return [...this.entries]
      .filter(([each]) => each !== "" && parentOf(each) === path)
      .map(([each, { kind }]) => ({ name: nameOf(each), kind }));
  }

  read(path: string, offsetBytes: number, lengthBytes: number) {
    const bytes = this.entries.get(path)?.bytes;
    if (!bytes) throw new BothyError("file-refused", `There is no file at ${path}.`);
    return bytes.slice(offsetBytes, offsetBytes + lengthBytes);
  }

  foldsNames() {
    return false;
  }

  checkWritable() {}

  async createFile(path: string, chunks, { mode, mtimeMs }) {
    if (this.entries.has(path)) throw new Error(`${path} was staged twice.`);
    this.put(path, new Uint8Array());
    const parts = [];
    for await (const chunk of chunks) parts.push(chunk);
    this.put(path, joinBytes(parts), mode, mtimeMs);
  }

  createFolder(path: string) {
    if (this.entries.has(path)) return false;
    this.put(path);
    return true;
  }

  createLink(): never {
    throw new Error("The simulation makes no links.");
  }

  place(from: string, path: string) {
    return !this.entries.has(path) && this.displace(from, path);
  }

  displace(path: string, to: string) {
    const entry = this.entries.get(path);
    if (entry?.kind !== "file") return false;
    this.put(to, entry.bytes, entry.mode, entry.mtimeMs);
    return this.entries.delete(path);
  }

  remove(path: string) {
    if (this.list(path).length === 0) this.entries.delete(path);
  }

  setAttributes(path: string, mode: number, mtimeMs?: number) {
    const entry = this.entries.get(path);
    if (entry) this.put(path, entry.bytes, mode, mtimeMs ?? entry.mtimeMs);
  }
}
