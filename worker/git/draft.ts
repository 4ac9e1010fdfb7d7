// What one Git operation has written to `.git` so far, laid over a view. Nothing is real until the draft lands.

import type { PromiseFsClient } from "isomorphic-git";
import { toBytes, toText } from "../core/bytes.ts";
import type { FileChange } from "../workspace/file-change.ts";
import { checkPath, isWithin } from "../workspace/paths.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";

const OBJECT_MODE = 0o444;

const isObject = (name: string): boolean => name.startsWith("objects/");
const missing = (): Error => Object.assign(new Error("No such file"), { code: "ENOENT" });

/** Names are relative to `.git`. */
export class Draft {
  /** Changes to the working tree, and new folders. */
  readonly others: FileChange[] = [];
  readonly #view: WorkspaceView;
  /** Undefined stands for a removed file. */
  readonly #written = new Map<string, Uint8Array | undefined>();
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

  async text(name: string): Promise<string | undefined> {
    const bytes = await this.read(name);
    return bytes && toText(bytes);
  }

  async kindOf(name: string): Promise<"file" | "folder" | "link" | undefined> {
    if (this.#written.has(name)) return this.#written.get(name) && "file";
    const kind = (await this.#view.stat(name ? `.git/${name}` : ".git"))?.kind;
    // There may be thousands of new objects, and nothing asks after their folders.
    return kind ?? (!isObject(name) && this.#writtenIn(name).length > 0 ? "folder" : undefined);
  }

  async list(folder: string): Promise<string[]> {
    const isThere = (await this.#view.stat(`.git/${folder}`))?.kind === "folder";
    const names = isThere ? (await this.#view.list(`.git/${folder}`)).map(({ name }) => name) : [];
    const isGone = (path: string): boolean => this.#written.has(path) && !this.#written.get(path);
    return [...new Set([...names.filter((name) => !isGone(`${folder}/${name}`)), ...this.#writtenIn(folder)])];
  }

  /** With no content, removes it. */
  async write(name: string, content: Uint8Array | string | undefined): Promise<void> {
    if (!isObject(checkPath(name))) await this.read(name);
    this.#written.set(name, typeof content === "string" ? toBytes(content) : content);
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

  /** For isomorphic-git, whose Git folder is `/.git`. It reaches nothing outside that. */
  fileSystem(): PromiseFsClient {
    const nameOf = (path: string): string => {
      if (!isWithin("/.git", String(path))) throw missing();
      return path.slice("/.git/".length).replace(/\/$/, "");
    };
    const stat = async (path: string): Promise<object> => {
      const kind = await this.kindOf(nameOf(path));
      if (!kind) throw missing();
      return { isFile: () => kind === "file", isDirectory: () => kind === "folder", isSymbolicLink: () => false };
    };
    const nothing = async (): Promise<void> => {};
    return {
      promises: {
        readFile: async (path: string, options?: string | { encoding?: string }) => {
          const bytes = await this.read(nameOf(path));
          if (!bytes) throw missing();
          return (typeof options === "string" ? options : options?.encoding) === "utf8" ? toText(bytes) : bytes;
        },
        writeFile: async (path: string, content: Uint8Array | string) => this.write(nameOf(path), content),
        unlink: async (path: string) => (await this.read(nameOf(path))) && this.write(nameOf(path), undefined),
        readdir: async (path: string) => this.list(nameOf(path)),
        stat,
        lstat: stat,
        mkdir: nothing,
        rmdir: nothing,
        readlink: nothing,
        symlink: nothing,
      },
    };
  }

  #writtenIn(folder: string): string[] {
    const start = folder && `${folder}/`;
    const below = this.written.filter((name) => name.startsWith(start) && this.#written.get(name));
    return below.map((name) => name.slice(start.length).split("/")[0] as string);
  }

  async #load(name: string, from: Pick<WorkspaceView, "read">): Promise<Uint8Array | undefined> {
    const entry = await this.#view.stat(`.git/${name}`);
    return entry?.kind === "file" ? from.read(`.git/${name}`, 0, entry.sizeBytes + 1) : undefined;
  }
}
