// A real folder, which people also edit with their own tools. No operation follows a link.

import type { Awaitable, Entry, Tree } from "./tree.ts";

export interface FolderEntry extends Entry {
  readonly inode: number;
  /** It has hard links. */
  readonly hasOtherNames?: boolean;
  /** When the host last saw the entry change in any way. Unlike `mtimeMs`, no program can set it. */
  readonly changedMs: number;
}

export interface NewFile {
  readonly mode: number;
  readonly mtimeMs: number;
  /** The file whose owner it takes, where the host allows that. */
  readonly replaces: string;
  /** Its bytes must be on the disk before the call returns. */
  readonly durable: boolean;
}

/** A failure is a BothyError: `disk-full`, or `file-refused` when trying again would not help. */
export interface Folder extends Tree {
  /** Where the host's own threads find it. It is never shown to anyone. */
  readonly location?: string;
  /** It cannot keep a mode, so the ledger's stands for each path that the ledger tracks. */
  readonly lacksModes?: boolean;
  stat(path: string): Awaitable<FolderEntry | undefined>;
  /** Whether names that differ only in case or Unicode form are one name. */
  foldsNames(): Awaitable<boolean>;
  /** Throws when the host could not change this path or make this link, or may not write in the folder above it. */
  checkWritable(path: string, folderAbove: string, linkTarget?: string): Awaitable<void>;
  createFile(path: string, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, file: NewFile): Promise<void>;
  /** These three replace nothing, and return false when the path is taken. */
  createFolder(path: string): Awaitable<boolean>;
  createLink(path: string, target: string): Awaitable<boolean>;
  place(from: string, path: string): Awaitable<boolean>;
  /** Moves a file or link, in one step, to a name that nobody else uses. False when there is nothing to move. */
  displace(path: string, to: string): Awaitable<boolean>;
  /** Removes a file, a link or an empty folder. A folder that is not empty stays. */
  remove(path: string): Awaitable<void>;
  setAttributes(path: string, mode: number, mtimeMs?: number): Awaitable<void>;
}
