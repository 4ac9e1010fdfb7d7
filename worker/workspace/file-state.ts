// What the ledger keeps of a file, and how files and their parts are named as elements.

import { nameToBytes } from "../ports/names.ts";
import type { Entry } from "../ports/tree.ts";
import { parentOf } from "./paths.ts";

export interface FileState extends Entry {
  /** Of a file's content. */
  readonly digest?: string;
  /** Left out, it is the path. A rename keeps it; a file made where another once was gets a new one. */
  readonly id?: string;
}

/** One author's change to one path. */
export interface Edit {
  readonly path: string;
  /** What the author started from and wants. Each is left out where nothing is at the path. */
  readonly before?: FileState;
  readonly after?: FileState;
  /** The path that it was renamed from. */
  readonly from?: string;
  /** The ledger's head when `before` was read. */
  readonly asOf?: number;
  /** The file has changed, and what the author started from is not known. */
  readonly unknownBase?: true;
  /** The file is secret or makes the host run code, though its name does not say so. */
  readonly guarded?: true;
  /** A remote's ref, as Bothy's own Git heard it from that remote. */
  readonly fetched?: true;
  /** Set when it was made part by part. By part, what its author gave as the source of the value. */
  readonly evidence?: Readonly<Record<string, string>>;
}

export const FILE_MODE = 0o644;
const FOLDER_MODE = 0o755;
export const OWNER_READS = 0o400;
/** Set-user-id and its like never reach the host. */
export const MODE_BITS = 0o777;

export function folderState(mode = FOLDER_MODE): FileState {
  return { kind: "folder", mode: mode & MODE_BITS, sizeBytes: 0, mtimeMs: 0 };
}

export function linkState(target: string, mtimeMs: number): FileState {
  return { kind: "link", mode: MODE_BITS, sizeBytes: nameToBytes(target).length, mtimeMs, target };
}

export function sameContent(a: FileState | undefined, b: FileState | undefined): boolean {
  return a?.kind === b?.kind && a?.digest === b?.digest && a?.target === b?.target;
}

/** Times are left out: touching a file is no edit to defend. */
export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return sameContent(a, b) && a?.mode === b?.mode;
}

export function fileElement(path: string): string {
  return `/${path}`;
}

/** No path has two slashes together. */
export function partElement(fileId: string, part: string): string {
  return `#${fileId}//${part}`;
}

/** Undefined for an element that is not a file. */
export function pathOfElement(element: string): string | undefined {
  return element.startsWith("/") ? element.slice(1) : undefined;
}

export function partOfElement(element: string): { fileId: string; part: string } | undefined {
  const split = element.indexOf("//");
  return element.startsWith("#") ? { fileId: element.slice(1, split), part: element.slice(split + 2) } : undefined;
}

/** Leaves out a folder that was made or removed along with something in it. */
export function notable<T extends Edit>(edits: readonly T[]): T[] {
  const parents = new Set(edits.map(({ path }) => parentOf(path)));
  return edits.filter(({ path, before, after }) => !parents.has(path) || (before && after));
}
