// What a hub and a replica of one of its workspaces say to each other.

import type { Json } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Edit, FileState } from "../workspace/file-state.ts";
import { cacheFolderOf, gitFolderOf, isSecret, runsCode } from "../workspace/path-kinds.ts";
import { nameOf, STAGING_PREFIX } from "../workspace/paths.ts";
import type { Recipe } from "../workspace/recipes.ts";

/** What the hub has at a path. A later entry for that path has a version at least as high. */
export interface SyncEntry {
  readonly path: string;
  readonly version: number;
  readonly state?: FileState;
  /** For a sheet, how to make it from what a replica most likely has. */
  readonly recipes?: readonly Recipe[];
}

/** How far a replica has read. Versions of different generations cannot be compared. */
export interface Cursor {
  readonly generation: string;
  readonly head: number;
}

/** By digest. */
export type InlineContents = Record<string, Uint8Array>;

export interface News extends Cursor {
  /** It has each path that changed after this head. Left out, it is a snapshot of every path. */
  readonly from?: number;
  readonly entries: readonly SyncEntry[];
  readonly contents?: InlineContents;
  /** Given when it is one commit. */
  readonly author?: Author;
  readonly reason?: string;
}

export interface QueuedEdit extends Pick<Edit, "path" | "before" | "after" | "from" | "asOf" | "evidence"> {
  /** The change set that left `before`, if the hub had not answered it when this one was made. */
  readonly follows?: string;
  /** The sender has the content of `before`, should a merge need it. */
  readonly hasBase?: boolean;
  /** For a sheet, the edits that made `after` from `before`. */
  readonly steps?: Json;
}

export interface QueuedChange {
  readonly id: string;
  readonly reason: string;
  readonly edits: readonly QueuedEdit[];
}

export interface Push {
  readonly changes: readonly QueuedChange[];
  readonly contents: InlineContents;
}

export type PushAnswer =
  /** When nothing was left to do, `commit` is the head at the time. */
  | { readonly outcome: "committed" | "merged" | "unchanged"; readonly commit: number }
  | { readonly outcome: "proposed"; readonly proposal: string; readonly message: string };

export interface Pushed {
  readonly generation: string;
  /** For the first change sets, in order. The next one needs the `missing` contents uploaded. */
  readonly answers: readonly PushAnswer[];
  readonly missing: readonly string[];
  /** What the answered paths hold now. */
  readonly entries: readonly SyncEntry[];
}

export interface ContentRange {
  readonly digest: string;
  readonly sizeBytes: number;
  readonly offsetBytes: number;
}

/** The hub's end, as one member reaches it. Any call may be lost or repeated. */
export interface Upstream {
  pull(cursor?: Cursor): Promise<News>;
  push(push: Push): Promise<Pushed>;
  /** Up to PART_BYTES of each, or undefined where the hub does not have it. */
  download(ranges: readonly ContentRange[]): Promise<(Uint8Array | undefined)[]>;
  /** Parts go in order. The last one completes the content. */
  upload(range: ContentRange, bytes: Uint8Array): Promise<void>;
}

/** A sheet up to this size is sent beside its recipe, in case that comes out differently. */
export const SMALL_SHEET_BYTES = 4096;
export const PART_BYTES = 4 * 2 ** 20;
export const MAX_SYNCED_BYTES = 256 * 2 ** 20;
export const MAX_PUSHED_CHANGES = 256;

/** Secrets stay on their device, and nothing that a member writes may make another's computer run code. */
export function isSyncable(path: string, kind?: FileState["kind"]): boolean {
  if (path === "" || nameOf(path).startsWith(STAGING_PREFIX) || runsCode(path)) return false;
  return (kind === "folder" || !isSecret(path)) && (gitFolderOf(path) ?? cacheFolderOf(path)) === undefined;
}

/** A real folder will not have it: the name is too long there, say, or the place may not be written to. */
export const isHostsRefusal = (error: unknown): error is BothyError =>
  error instanceof BothyError && ["file-refused", "file-in-use", "no-links", "bad-path"].includes(error.code);

/** A file's id means something only to the ledger that gave it. */
export function portable(state: FileState | undefined): FileState | undefined {
  return state?.id === undefined ? state : { ...state, id: undefined };
}
