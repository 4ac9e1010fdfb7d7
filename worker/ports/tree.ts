// A read-only tree of files: what a sandbox mounts, and what an agent's tools read.

/** A host that has the answer at hand gives it at once, so that a guest need not wait a turn for it. */
export type Awaitable<T> = T | Promise<T>;

export interface Entry {
  readonly kind: "file" | "folder" | "link";
  /** Permission bits only. */
  readonly mode: number;
  readonly sizeBytes: number;
  readonly mtimeMs: number;
  /** Where a link points, as stored. */
  readonly target?: string;
}

export interface ListedEntry {
  readonly name: string;
  readonly kind: Entry["kind"];
}

/**
 * Paths are relative, separated by `/`, with no `.` or `..`; the root is `""`. A tree never follows a link, in any
 * part of a path: its reader does that.
 */
export interface Tree {
  /** Undefined when nothing is at the path. */
  stat(path: string): Awaitable<Entry | undefined>;
  /** As `stat` for each, where asking at once is quicker. */
  statAll?(paths: readonly string[]): Awaitable<(Entry | undefined)[]>;
  list(path: string): Awaitable<readonly ListedEntry[]>;
  /** Gives fewer bytes than asked for only at the end of the file. Throws when the file may not be read. */
  read(path: string, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array>;
  /** A read that needs no new buffer, and gives the count. Undefined when only `read` can answer. */
  readInto?(path: string, offsetBytes: number, into: Uint8Array): number | undefined;
}
