// Files held in memory, over an optional tree that is never written.

import type { Awaitable, Entry, ListedEntry, Tree } from "../ports/tree.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { isWithin, joinPath, nameOf, parentOf } from "../workspace/paths.ts";
import { type Touched, toChanges } from "./changes.ts";

interface Held {
  readonly entry: Entry;
  /** A file's bytes, or the path at which the base has them. */
  readonly content?: Uint8Array | string;
}

/** By name. Null hides what the base has. */
type Names = Map<string, Held | null>;

const DEFAULT_MODES = { file: 0o644, folder: 0o755, link: 0o777 } as const;
const ROOT: Entry = { kind: "folder", mode: DEFAULT_MODES.folder, sizeBytes: 0, mtimeMs: 0 };

export class MemoryTree<Base extends Tree = Tree> implements Tree {
  readonly base: Base | undefined;
  readonly #folders = new Map<string, Names>();

  constructor(base?: Base) {
    this.base = base;
  }

  /** An independent tree with the same files. No bytes are copied, since none are ever changed in place. */
  copy(): MemoryTree<Base> {
    const copy = new MemoryTree(this.base);
    for (const [folder, names] of this.#folders) copy.#folders.set(folder, new Map(names));
    return copy;
  }

  /** A tree over another base, which keeps only what this one holds at or under those paths. */
  over(base: Base, kept: readonly string[]): MemoryTree<Base> {
    const tree = new MemoryTree(base);
    for (const [path, held] of this.#all()) if (kept.some((folder) => isWithin(folder, path))) tree.#set(path, held);
    return tree;
  }

  /** What would make the base equal to this tree. */
  async changes(): Promise<FileChange[]> {
    const touched: Touched[] = [];
    for (const [path, held] of this.#all()) {
      const before = await this.base?.stat(path);
      const { kind, mode, mtimeMs, sizeBytes, target } = held?.entry ?? { ...ROOT, kind: undefined };
      const [origin, content] =
        held?.content instanceof Uint8Array ? [undefined, held.content] : [target ?? held?.content];
      const hasNewAttributes = before?.mode !== mode || before.mtimeMs !== mtimeMs;
      touched.push({
        path,
        before: before?.kind,
        now: kind,
        mode,
        mtimeMs,
        sizeBytes,
        hasNewAttributes,
        origin,
        content: content ?? new Uint8Array(),
      });
    }
    return toChanges(touched, this.base ?? this);
  }

  stat(path: string): Awaitable<Entry | undefined> {
    if (path === "") return ROOT;
    const held = this.#held(path);
    return held === undefined ? this.base?.stat(path) : held?.entry;
  }

  async list(path: string): Promise<ListedEntry[]> {
    const names: Names = this.#folders.get(path) ?? new Map();
    const below = (await this.base?.stat(path))?.kind === "folder" ? await this.base?.list(path) : undefined;
    return [
      ...(below ?? []).filter(({ name }) => !names.has(name)),
      ...[...names].flatMap(([name, held]) => (held ? [{ name, kind: held.entry.kind }] : [])),
    ];
  }

  read(path: string, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array> {
    const held = this.#held(path);
    const content = held === undefined ? path : held?.content;
    if (content instanceof Uint8Array) return content.slice(offsetBytes, offsetBytes + lengthBytes);
    if (content === undefined || !this.base) throw new Error(`${path} is not a file.`);
    return this.base.read(content, offsetBytes, lengthBytes);
  }

  readInto(path: string, offsetBytes: number, into: Uint8Array): number | undefined {
    return this.#held(path) === undefined ? this.base?.readInto?.(path, offsetBytes, into) : undefined;
  }

  async apply(changes: readonly FileChange[]): Promise<void> {
    for (const change of changes) {
      const after = await this.#after(change);
      if (change.op === "rename") this.#set(change.from, null);
      this.#set(change.path, after);
    }
  }

  async #after(change: FileChange): Promise<Held | null> {
    if (change.op === "remove") return null;
    if (change.op === "rename") return this.#current(change.from);
    if (change.op === "link") {
      const { target } = change;
      return {
        entry: { kind: "link", mode: DEFAULT_MODES.link, sizeBytes: target.length, mtimeMs: Date.now(), target },
      };
    }
    const before = await this.#current(change.path);
    if (change.op === "attributes") {
      if (!before) return null;
      const { mode = before.entry.mode, mtimeMs = before.entry.mtimeMs } = change;
      return { ...before, entry: { ...before.entry, mode, mtimeMs } };
    }
    const [kind, content] = change.op === "write" ? (["file", change.content] as const) : (["folder"] as const);
    const { mode = before?.entry.kind === kind ? before.entry.mode : DEFAULT_MODES[kind], mtimeMs = Date.now() } =
      change;
    return { entry: { kind, mode, sizeBytes: content?.length ?? 0, mtimeMs }, content };
  }

  async #current(path: string): Promise<Held | null> {
    const held = this.#held(path);
    if (held !== undefined) return held;
    const entry = await this.base?.stat(path);
    return entry ? { entry, content: path } : null;
  }

  *#all(): Generator<[path: string, held: Held | null]> {
    for (const [folder, names] of this.#folders) for (const [name, held] of names) yield [joinPath(folder, name), held];
  }

  #held(path: string): Held | null | undefined {
    const folder = parentOf(path);
    const name = nameOf(path);
    return this.#folders.get(folder)?.get(name);
  }

  #set(path: string, held: Held | null): void {
    const folder = parentOf(path);
    const name = nameOf(path);
    const names: Names = this.#folders.get(folder) ?? new Map();
    if (held || this.base) names.set(name, held);
    else names.delete(name);
    if (names.size > 0) this.#folders.set(folder, names);
    else this.#folders.delete(folder);
  }
}
