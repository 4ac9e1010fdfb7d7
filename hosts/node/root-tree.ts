// An unpacked Linux tree on this machine, as `--root` shows it: its programs and its public settings, and no more.

import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { join, relative, resolve } from "node:path";
import { BothyError } from "../../worker/errors.ts";
import type { Entry, ListedEntry, Tree } from "../../worker/ports/tree.ts";
import { kindOf } from "./entry-kind.ts";

const SHOWN = /^(usr|bin|sbin|lib[^/]*|etc)(\/|$)/;
const SETTINGS = /^etc(\/|$)/;

/** Folders that programs expect, which start empty. With their modes. */
const EMPTY_FOLDERS = new Map([
  ["home", 0o755],
  ["opt", 0o755],
  ["root", 0o700],
  ["run", 0o755],
  ["var", 0o755],
  ["var/cache", 0o755],
  ["var/lib", 0o755],
  ["var/log", 0o755],
  ["var/tmp", 0o1777],
]);

function realPath(path: string): string {
  return statSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : resolve(path);
}

export class RootTree implements Tree {
  readonly #root: string;
  readonly #hidden: readonly string[];

  constructor(root: string, hidden: readonly string[] = []) {
    if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
      throw new BothyError("root-missing", `${root} is not a folder.`);
    }
    this.#root = realpathSync(root);
    this.#hidden = hidden.map((folder) => `${relative(this.#root, realPath(folder))}/`);
  }

  stat(path: string): Entry | undefined {
    const emptyMode = path === "" ? 0o755 : EMPTY_FOLDERS.get(path);
    if (emptyMode) return { kind: "folder", mode: emptyMode, sizeBytes: 0, mtimeMs: 0 };
    if (!this.#isShown(path)) return undefined;
    const onHost = join(this.#root, path);
    const info = lstatSync(onHost, { throwIfNoEntry: false });
    if (!info) return undefined;
    const attributes = { mode: info.mode & 0o7777, sizeBytes: info.size, mtimeMs: info.mtimeMs };
    if (info.isSymbolicLink()) return { kind: "link", ...attributes, target: readlinkSync(onHost) };
    const needed = info.isDirectory() ? constants.S_IROTH | constants.S_IXOTH : constants.S_IROTH;
    if (SETTINGS.test(path) && (info.mode & needed) !== needed) return undefined;
    if (info.isDirectory()) return { kind: "folder", ...attributes };
    return info.isFile() ? { kind: "file", ...attributes } : undefined;
  }

  list(path: string): ListedEntry[] {
    const prefix = path === "" ? "" : `${path}/`;
    const empty = [...EMPTY_FOLDERS.keys()]
      .filter((folder) => folder.startsWith(prefix) && !folder.includes("/", prefix.length))
      .map((folder): ListedEntry => ({ name: folder.slice(prefix.length), kind: "folder" }));
    if (EMPTY_FOLDERS.has(path)) return empty;
    const isSettings = SETTINGS.test(path);
    const found = readdirSync(join(this.#root, path), { withFileTypes: true }).flatMap((entry): ListedEntry[] => {
      const { name } = entry;
      const kind = kindOf(entry);
      return kind && (isSettings ? this.stat(prefix + name) : this.#isShown(prefix + name)) ? [{ name, kind }] : [];
    });
    return [...empty, ...found];
  }

  read(path: string, offsetBytes: number, lengthBytes: number): Uint8Array {
    const bytes = Buffer.allocUnsafeSlow(lengthBytes);
    return bytes.subarray(0, this.readInto(path, offsetBytes, bytes));
  }

  readInto(path: string, offsetBytes: number, into: Uint8Array): number {
    if (SETTINGS.test(path) ? !this.stat(path) : !this.#isShown(path)) throw new Error(`${path} is not shown.`);
    const descriptor = openSync(join(this.#root, path), constants.O_RDONLY | constants.O_NOFOLLOW);
    try {
      return readSync(descriptor, into, 0, into.length, offsetBytes);
    } finally {
      closeSync(descriptor);
    }
  }

  #isShown(path: string): boolean {
    return SHOWN.test(path) && !this.#hidden.some((folder) => `${path}/`.startsWith(folder));
  }
}
