// A format adapter: it makes the parts of a file, such as a sheet's cells, elements with their own versions.

import type { Json } from "../core/json.ts";

/** One version of a file, opened. Its identities tell which of its parts are which, and are kept beside it. */
export interface Version {
  readonly document: unknown;
  readonly identities: Json;
}

/** As it would be typed. It is left out where the part is empty. */
export type PartValue = string | number | boolean;

export interface PartChange {
  /** Stays the same when the part moves. */
  readonly part: string;
  /** Where it was at the time, such as `Costs!B2`. */
  readonly label: string;
  readonly before?: PartValue;
  readonly after?: PartValue;
  /** What its author gave as the source of the value. */
  readonly evidence?: string;
  /** An agent needs a person for it. */
  readonly protected?: true;
  /** In a proposal: someone else has changed it too. */
  readonly conflict?: true;
}

export interface Clash {
  readonly part: string;
  readonly label: string;
  /** Ends a sentence that starts with the label. */
  readonly why: string;
  readonly base?: PartValue;
  readonly current?: PartValue;
  readonly proposed?: PartValue;
}

export interface Merged<V> {
  /** With our side taken where they clash. There is none if they cannot be put together at all. */
  readonly version?: V;
  readonly clashes: readonly Clash[];
  /** Those that our side changes. */
  readonly parts: readonly string[];
}

export interface Format<V extends Version = Version> {
  /** Throws a BothyError if the bytes are not in this format. The file is then one part. */
  open(bytes: Uint8Array, path: string): V["document"];
  save(document: V["document"]): Uint8Array;
  /** Identities for a version that another program wrote, from one that is known, or for a file's first. */
  identify(document: V["document"], known?: V): V["identities"];
  changes(before: V | undefined, after: V | undefined): Iterable<PartChange>;
  /** Takes the steps that a change gave as its recipe. */
  replay(base: V, steps: Json): V;
  merge(base: V, ours: V, theirs: V): Merged<V>;
  /** `base` with only some of the changes that made `ours`. */
  pick(base: V, ours: V, isWanted: (part: string) => boolean): V;
  /** The part at a label. Throws if there can be none. */
  partNamed(version: V, label: string): string;
  /** Undefined if this version has no place for the part. */
  partIn(version: V, part: string): { label: string; value?: PartValue } | undefined;
}
