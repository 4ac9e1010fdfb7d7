// A real folder, through Node's file system. Calls are synchronous: each is far quicker than a turn of the event loop.

import * as fs from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { randomHex, toText } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Chunks } from "../../../worker/ledger/blobs.ts";
import type { Folder, FolderEntry, NewFile } from "../../../worker/ports/folder.ts";
import { hasEscapes, nameFromBytes, nameToBytes } from "../../../worker/ports/names.ts";
import type { Entry, ListedEntry } from "../../../worker/ports/tree.ts";
import { gitFolderOf } from "../../../worker/workspace/path-kinds.ts";
import {
  isWithin,
  joinPath,
  leavesTree,
  nameOf,
  parentOf,
  relativeTo,
  STAGING_PREFIX,
} from "../../../worker/workspace/paths.ts";
import { kindOf } from "../entry-kind.ts";
import { isHeldOpen, isWindows, renamePatiently, windowsRefuses } from "../windows.ts";
import type { BorrowedGit } from "./borrowed-git.ts";
import { entriesOf, lstatOf, onDisk, realPathOf, targetOf } from "./byte-names.ts";
import { NOT_THERE, succeeds, UNSUPPORTED, unless, worded } from "./disk-failures.ts";
import { Spelling } from "./spelling.ts";

const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0, W_OK } = fs.constants;
const MAX_NAME_BYTES = 255;
/** What may be a script, where the disk has no bit to say so. */
const SCRIPT_NAME = /^[^.]+(?:\.sh)?$/;

export interface HostFolderOptions {
  /** A real path that is never shown or written: Bothy's own state, should it lie inside. */
  readonly hidden: string;
  readonly git?: BorrowedGit;
  /** The opened folder, whose `.git` is the borrowed one. */
  readonly scope: string;
}

const isRealFolder = (place: string): boolean => unless(NOT_THERE, () => realPathOf(place)) === place;

function fill(bytes: Uint8Array, file: number, offsetBytes: number): number {
  let filled = 0;
  for (let count = 1; count > 0 && filled < bytes.length; filled += count) {
    count = fs.readSync(file, bytes, filled, bytes.length - filled, offsetBytes + filled);
  }
  return filled;
}

export class HostFolder implements Folder {
  readonly #root: string;
  readonly #options: HostFolderOptions;
  readonly #gitPath: string;
  readonly #spelling: Spelling;
  #hasLinked = false;
  readonly lacksModes = isWindows();

  /** `root` is a real path. */
  constructor(root: string, options: HostFolderOptions) {
    this.#root = root;
    this.#options = options;
    this.#spelling = new Spelling(root);
    this.#gitPath = joinPath(options.scope, ".git");
  }

  get location(): string {
    return this.#root;
  }

  stat(path: string): FolderEntry | undefined {
    return this.#stat(path, isRealFolder);
  }

  /** Checking the way to a file costs three times as much as the look at it, so files of one folder share that. */
  statAll(paths: readonly string[]): (FolderEntry | undefined)[] {
    const checked = new Map<string, boolean>();
    const isReal = (folder: string): boolean => {
      if (!checked.has(folder)) checked.set(folder, isRealFolder(folder));
      return checked.get(folder) as boolean;
    };
    return paths.map((path) => this.#stat(path, isReal));
  }

  list(path: string): ListedEntry[] {
    return this.#attempt(path, () => {
      const { git, scope, hidden } = this.#options;
      const place = this.#place(path);
      if (place === undefined || !isRealFolder(place)) return [];
      if (git && isWithin(this.#gitPath, path)) {
        const inner = git.folders.map((folder) => join(folder, relativeTo(this.#gitPath, path)));
        const names = new Set(inner.flatMap((folder) => unless(NOT_THERE, () => fs.readdirSync(folder)) ?? []));
        return [...names].flatMap((name) => {
          const kind = this.stat(joinPath(path, name))?.kind;
          return kind ? [{ name, kind }] : [];
        });
      }
      const hiddenName = dirname(hidden) === place ? basename(hidden) : undefined;
      return (unless(NOT_THERE, () => entriesOf(place)) ?? []).flatMap(([name, entry]) => {
        const kind = git && path === scope && name === ".git" ? "folder" : kindOf(entry);
        return kind && name !== hiddenName ? [{ name, kind }] : [];
      });
    });
  }

  read(path: string, offsetBytes: number, lengthBytes: number): Uint8Array {
    const config = this.#borrowedConfig(path);
    if (config) return new Uint8Array(config.subarray(offsetBytes, offsetBytes + lengthBytes));
    return this.#withFile(path, (file) => {
      const stats = fs.fstatSync(file);
      if (!stats.isFile()) throw new BothyError("file-refused", `${this.#shown(path)} is not a file.`);
      const bytes = new Uint8Array(Math.max(0, Math.min(lengthBytes, stats.size - offsetBytes)));
      const filled = fill(bytes, file, offsetBytes);
      return filled < bytes.length ? bytes.slice(0, filled) : bytes;
    });
  }

  readInto(path: string, offsetBytes: number, into: Uint8Array): number | undefined {
    if (this.#borrowedConfig(path)) return undefined;
    return this.#withFile(path, (file) => (fs.fstatSync(file).isFile() ? fill(into, file, offsetBytes) : undefined));
  }

  foldsNames(): boolean {
    return this.#spelling.folds();
  }

  checkWritable(path: string, folderAbove: string, linkTarget?: string): void {
    const refuse = (why: string): never => {
      throw new BothyError("bad-path", `${this.#shown(path)} ${why}.`);
    };
    const { git } = this.#options;
    if (nameToBytes(nameOf(path)).length > MAX_NAME_BYTES) refuse("has too long a name");
    if (
      git &&
      isWithin(this.#gitPath, path) &&
      (git.isSubfolder || path === this.#gitPath || this.#borrowedConfig(path))
    ) {
      refuse("belongs to a repository outside the workspace, so it can only be read");
    }
    if (isWindows() && windowsRefuses(path)) refuse("is a name that Windows does not allow");
    const place = this.#place(path) ?? refuse("is a name that cannot be used here");
    this.#attempt(path, () => {
      const stats = parentOf(path) === folderAbove ? lstatOf(place) : undefined;
      if (stats && !kindOf(stats)) refuse("is a pipe, a socket or a device");
      fs.accessSync(this.#require(folderAbove), W_OK);
      if (isWindows() && stats?.isFile() && isHeldOpen(place))
        throw new BothyError("file-in-use", `${this.#shown(path)} is open in another program.`);
      if (linkTarget !== undefined && !this.#canLink(folderAbove, linkTarget))
        throw new BothyError("no-links", `${this.#shown(path)} is a link that this computer cannot make.`);
    });
  }

  async createFile(path: string, chunks: Chunks, { mode, mtimeMs, replaces, durable }: NewFile): Promise<void> {
    const file = this.#attempt(replaces, () => fs.openSync(this.#require(path), "wx", 0o600));
    try {
      for await (const chunk of chunks) this.#attempt(replaces, () => fs.writeFileSync(file, chunk));
      this.#attempt(replaces, () => {
        // Only root can give a file away, and only root's new files would otherwise lock their owner out.
        if (process.getuid?.() === 0) {
          const places = [this.#place(replaces) as string, dirname(this.#place(path) as string)];
          const model = places.map((place) => unless(NOT_THERE, () => lstatOf(place))).find(Boolean);
          if (model?.uid) unless(["EPERM", "EINVAL"], () => fs.fchownSync(file, model.uid, model.gid));
        }
        unless(UNSUPPORTED, () => fs.fchmodSync(file, mode));
        fs.futimesSync(file, new Date(), secondsOf(mtimeMs));
        if (durable) fs.fsyncSync(file);
      });
    } finally {
      fs.closeSync(file);
    }
  }

  createFolder(path: string): boolean {
    return this.#unlessTaken(path, (place) => fs.mkdirSync(place));
  }

  createLink(path: string, target: string): boolean {
    return this.#unlessTaken(path, (place) => fs.symlinkSync(onDisk(target), place));
  }

  /** Unlike a rename, a hard link fails when the name is taken. */
  place(from: string, path: string): boolean {
    return this.#unlessTaken(path, (place) => {
      const source = this.#require(from);
      if (succeeds(UNSUPPORTED, () => fs.linkSync(source, place))) fs.unlinkSync(source);
      else if (fs.lstatSync(place, { throwIfNoEntry: false }))
        throw Object.assign(new Error("taken"), { code: "EEXIST" });
      else renamePatiently(source, place);
    });
  }

  displace(path: string, to: string): boolean {
    if ((this.stat(path)?.kind ?? "folder") === "folder") return false;
    const move = (): void => renamePatiently(this.#require(path), this.#require(to));
    return this.#attempt(path, () => succeeds(["ENOENT"], move));
  }

  remove(path: string): void {
    const kind = this.stat(path)?.kind;
    if (!kind) return;
    const remove = kind === "folder" ? fs.rmdirSync : fs.unlinkSync;
    this.#attempt(path, () => unless(["ENOENT", "ENOTEMPTY", "EEXIST"], () => remove(this.#require(path))));
  }

  setAttributes(path: string, mode: number, mtimeMs?: number): void {
    const now = this.stat(path);
    if (!now || now.kind === "link") return;
    this.#attempt(path, () => {
      const place = this.#require(path);
      if (now.mode !== mode) fs.chmodSync(place, mode);
      if (mtimeMs !== undefined && mtimeMs !== now.mtimeMs) fs.lutimesSync(place, new Date(), secondsOf(mtimeMs));
    });
  }

  #stat(path: string, isReal: typeof isRealFolder): FolderEntry | undefined {
    return this.#attempt(path, () => {
      const place = this.#locate(path, isReal);
      const stats = place === undefined ? undefined : unless(NOT_THERE, () => lstatOf(place));
      const kind = stats && kindOf(stats);
      if (!place || !stats || !kind) return undefined;
      if (!this.#spelling.isOwn(place, kind === "link")) return undefined;
      const sizeBytes = kind === "folder" ? 0 : (this.#borrowedConfig(path)?.length ?? stats.size);
      const entry = {
        kind,
        mode: this.#modeOf(path, kind, stats) & (this.#borrowedConfig(path) ? 0o444 : 0o777),
        sizeBytes,
        mtimeMs: stats.mtimeMs,
        inode: stats.ino,
        ...(kind === "file" && stats.nlink > 1 && { hasOtherNames: true }),
        changedMs: stats.ctimeMs,
      };
      return kind === "link" ? { ...entry, target: targetOf(place) } : entry;
    });
  }

  /** Windows knows only whether a file is read-only. */
  #modeOf(path: string, kind: Entry["kind"], { mode }: fs.Stats): number {
    if (!this.lacksModes) return mode;
    if (kind !== "file") return kind === "link" ? 0o777 : 0o755;
    const mayBeScript = SCRIPT_NAME.test(nameOf(path)) && gitFolderOf(path) === undefined;
    return (mode & 0o644) | (mayBeScript && this.#startsAsScript(path) ? 0o111 : 0);
  }

  #startsAsScript(path: string): boolean {
    try {
      return toText(this.read(path, 0, 2)) === "#!";
    } catch {
      return false;
    }
  }

  /** It takes a privilege on Windows, and some disks have no links. Only trying tells. */
  #canLink(folder: string, target: string): boolean {
    // Windows would put a drive's letter before it, or read its backslashes as separators.
    if (isWindows() && /^\/|\\/.test(target)) return false;
    if (this.#hasLinked) return true;
    const trial = this.#require(joinPath(folder, `${STAGING_PREFIX}${randomHex(4)}`));
    this.#hasLinked = succeeds(UNSUPPORTED, () => fs.symlinkSync("nowhere", trial));
    if (this.#hasLinked) fs.unlinkSync(trial);
    return this.#hasLinked;
  }

  #borrowedConfig(path: string): Buffer | undefined {
    const { git } = this.#options;
    return git && path === `${this.#gitPath}/config` ? git.config : undefined;
  }

  /** Where the path would be on the host, unless it may not be used. */
  #place(path: string): string | undefined {
    const { git, hidden } = this.#options;
    if (leavesTree(path) || (isWindows() && windowsRefuses(path))) return undefined;
    // Escapes that spell whole characters would be a second name for one file.
    if (hasEscapes(path) && nameFromBytes(nameToBytes(path)) !== path) return undefined;
    const place =
      git && isWithin(this.#gitPath, path) ? git.locate(relativeTo(this.#gitPath, path)) : join(this.#root, path);
    return place === hidden || place?.startsWith(hidden + sep) ? undefined : place;
  }

  /** The same, and only if every folder on the way is there and is no link. */
  #locate(path: string, isReal = isRealFolder): string | undefined {
    const place = this.#place(path);
    return place && isReal(dirname(place)) ? place : undefined;
  }

  #require(path: string): fs.PathLike {
    const place = this.#locate(path);
    if (place === undefined)
      throw new BothyError("file-refused", `${this.#shown(path)} is not in a folder of the workspace.`);
    return onDisk(place);
  }

  #withFile<T>(path: string, work: (file: number) => T): T {
    return this.#attempt(path, () => {
      const file = fs.openSync(this.#require(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      try {
        return work(file);
      } finally {
        fs.closeSync(file);
      }
    });
  }

  #unlessTaken(path: string, create: (place: fs.PathLike) => void): boolean {
    return this.#attempt(path, () => succeeds(["EEXIST"], () => create(this.#require(path))));
  }

  #shown(path: string): string {
    return relativeTo(this.#options.scope, path) || "The workspace";
  }

  #attempt<T>(path: string, work: () => T): T {
    try {
      return work();
    } catch (cause) {
      throw worded(cause, this.#shown(path));
    }
  }
}

/**
 * As a string, since Node takes a negative number to mean now.
 * The extra half microsecond survives its rounding down.
 */
function secondsOf(timeMs: number): string {
  return String(timeMs / 1000 + (timeMs % 1000 === 0 ? 0 : 5e-7));
}
