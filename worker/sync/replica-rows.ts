// What a replica keeps in its workspace's store, beside the ledger.

import { PREFIX, padded } from "../ledger/keys.ts";
import type { FileState } from "../workspace/file-state.ts";

export const SYNC = {
  progress: `${PREFIX.sync}progress`,
  /** For a real folder, the room that it follows. */
  room: `${PREFIX.sync}room`,
  cursor: `${PREFIX.sync}cursor`,
  /** When every file was last compared. */
  scanned: `${PREFIX.sync}scanned`,
  keepsAll: `${PREFIX.sync}keeps-all`,
  /** QueuedChange, oldest first. */
  queue: `${PREFIX.sync}queue/`,
  /** Tracked, by path. */
  path: `${PREFIX.sync}path/`,
  /** SyncEntry, by path: news that waits for this device's own changes there to be answered. */
  waiting: `${PREFIX.sync}waiting/`,
  /** SyncEntry, by path: news that something here was in the way of. It is tried again with all other news. */
  blocked: `${PREFIX.sync}blocked/`,
  /** By id, the digest of a room's proposal as the command line last showed it. */
  shown: `${PREFIX.sync}shown/`,
  /** The last answers to some of the app's questions, for when the hub is away. */
  answer: `${PREFIX.sync}answer/`,
} as const;

export const queueKey = (number: number): string => SYNC.queue + padded(number);

export interface Progress {
  /** Makes this device's change sets' ids its own. */
  readonly replica: string;
  /** The last commit of this ledger that has been looked at. */
  readonly collected: number;
  /** The number of the last change set that was queued. */
  readonly queued: number;
}

export interface Tracked {
  /** What is here, as far as the hub has been told or will be. */
  readonly state?: FileState;
  /** Of the last entry that was taken. */
  readonly version: number;
  /** The last queued change set that touches it. */
  readonly pending?: string;
}
