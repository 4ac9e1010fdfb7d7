// A format adapter: it makes the parts of a file, such as a sheet's cells, elements with their own versions.

import type { Json } from "../core/json.ts";

export type Parts = ReadonlyMap<string, Json>;

export interface Format {
  matches(path: string): boolean;
  /** Undefined when the bytes are not in this format. The file is then one part. */
  split(bytes: Uint8Array): Parts | undefined;
  /** Changes only these parts of the file, removing those that are undefined. */
  join(bytes: Uint8Array, changed: ReadonlyMap<string, Json | undefined>): Uint8Array;
  /** Whether an agent needs a person for this change to a part. */
  protects?(before: Json | undefined, after: Json | undefined): boolean;
}

export function samePart(a: Json | undefined, b: Json | undefined): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** The new value of each part that differs. */
export function changedParts(before: Parts, after: Parts): Map<string, Json | undefined> {
  const changed = new Map<string, Json | undefined>();
  for (const [part, value] of after) if (!samePart(before.get(part), value)) changed.set(part, value);
  for (const part of before.keys()) if (!after.has(part)) changed.set(part, undefined);
  return changed;
}
