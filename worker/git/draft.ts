// What one Git operation has written to `.git` so far, laid over a view. Nothing is real until the draft lands.

import { sameBytes, toBytes, toText } from "../core/bytes.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { checkPath } from "../workspace/paths.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import { NameTree } from "./name-tree.ts";

const OBJECT_MODE = 0o444;

const isObject = (name: string): boolean => name.startsWith("objects/");

/** Names are relative to `.git`. */
export class Draft {
  /** Changes to the working tree, and new folders. */
  readonly others: FileChange[] = [];
  readonly #view: WorkspaceView;
  /** Undefined stands for a removed file. */
  readonly #written = new Map<string, Uint8Array | undefined>();
  readonly #writtenTree = new NameTree();
  readonly #read = new Map<string, Promise<Uint8Array | undefined>>();

  constructor(view: WorkspaceView) {
    this.#view = view;
  }

  get written(): string[] {
    return [...this.#written.keys()];
  }

  async read(name: string): Promise<Uint8Array | undefined> {
    if (this.#written.has(name)) return this.#written.get(name);
    // An object never changes, so it needs no base. All else is read once, and is the base of what replaces it.
    if (isObject(name)) return this.#load(name, this.#view.peek);
    if (!this.#read.has(name)) this.#read.set(name, this.#load(name, this.#view));
    return this.#read.get(name);
  }

  /** Whether another program has changed it since this operation read it. */
  async hasChanged(name: string): Promise<boolean> {
    return this.#read.has(name) && !sameBytes(await this.#read.get(name), await this.#load(name, this.#view.peek));
  }

  /** Of a pack or its index, which must be there. */
  async readPart(name: string, offsetBytes: number, lengthBytes: number): Promise<Uint8Array> {
    const written = this.#written.get(name)?.subarray(offsetBytes, offsetBytes + lengthBytes);
    return written ?? this.#view.peek.read(`.git/${name}`, offsetBytes, lengthBytes);
  }

  async text(name: string): Promise<string | undefined> {
    const bytes = await this.read(name);
    return bytes && toText(bytes);
  }

  async kindOf(name: string): Promise<"file" | "folder" | "link" | undefined> {
    if (this.#written.has(name)) return this.#written.get(name) && "file";
    const kind = (await this.#view.stat(name ? `.git/${name}` : ".git"))?.kind;
    return kind ?? (this.#writtenTree.namesIn(name).size > 0 ? "folder" : undefined);
  }

  async list(folder: string): Promise<string[]> {
    const isThere = (await this.#view.stat(`.git/${folder}`))?.kind === "folder";
    const names = isThere ? (await this.#view.list(`.git/${folder}`)).map(({ name }) => name) : [];
    const isGone = (path: string): boolean => this.#written.has(path) && !this.#written.get(path);
    return [
      ...new Set([...names.filter((name) => !isGone(`${folder}/${name}`)), ...this.#writtenTree.namesIn(folder)]),
    ];
  }

  /** With no content, removes it. */
  async write(name: string, content: Uint8Array | string | undefined): Promise<void> {
    if (!isObject(checkPath(name))) await this.read(name);
    this.#written.set(name, typeof content === "string" ? toBytes(content) : content);
    if (content === undefined) this.#writtenTree.delete(name);
    else this.#writtenTree.add(name);
  }

  changes(): FileChange[] {
    const own = Array.from(this.#written, ([name, content]): FileChange => {
      const path = `.git/${name}`;
      return content
        ? { op: "write", path, content, ...(isObject(name) && { mode: OBJECT_MODE }) }
        : { op: "remove", path };
    });
    return [...this.others, ...own];
  }

  async #load(name: string, from: Pick<WorkspaceView, "read">): Promise<Uint8Array | undefined> {
    const entry = await this.#view.stat(`.git/${name}`);
    return entry?.kind === "file" ? from.read(`.git/${name}`, 0, entry.sizeBytes + 1) : undefined;
  }
}
