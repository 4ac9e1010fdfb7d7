// Where one workspace's state is kept: ordered keys, and values that are bytes.

import type { OnProgress } from "./progress.ts";

/** A row with no value is absent: it is deleted by a write, and expected to be missing by a condition. */
export type Row = readonly [key: string, value: Uint8Array | undefined];

export interface Range {
  /** Empty, or ending in an ASCII character. */
  readonly prefix: string;
  /** Starts just past this key, in the direction of the scan. */
  readonly after?: string;
  readonly reverse?: boolean;
  readonly limit?: number;
}

export interface WriteOptions {
  /** The write happens only if each of these rows is exactly so. */
  readonly expected?: readonly Row[];
  /** The write survives a crash, but need not survive a power cut until a later write that is not relaxed. */
  readonly relaxed?: boolean;
  /** For a store that is slow to take many rows. Others need not call it. */
  readonly onProgress?: OnProgress;
}

/** ASCII keys sort by character code. Other keys sort in some fixed order. */
export interface Store {
  get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]>;
  has(keys: readonly string[]): Promise<boolean[]>;
  scan(range: Range): Promise<[key: string, value: Uint8Array][]>;
  keys(range: Range): Promise<string[]>;
  /**
   * Writes all the rows, in order, or none. False means that a condition failed. If it throws, the outcome is unknown,
   * and only reading can tell.
   */
  write(rows: readonly Row[], options?: WriteOptions): Promise<boolean>;
  /** Gives back the space of deleted rows and, where the store can, overwrites what they held. */
  compact(): Promise<void>;
  close(): Promise<void>;
}

/** The keys of a range lie from `lower`, or just past it, up to but not including `upper`. */
export function boundsOf({ prefix, after, reverse }: Range): { lower: string; skipsLower: boolean; upper: string } {
  const end = prefix ? prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1) : "\uffff";
  if (after === undefined) return { lower: prefix, skipsLower: false, upper: end };
  return reverse ? { lower: prefix, skipsLower: false, upper: after } : { lower: after, skipsLower: true, upper: end };
}
