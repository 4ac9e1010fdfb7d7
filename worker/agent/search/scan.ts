// Matches one pattern against a batch of files. It runs on a thread of its own, and never waits.

import { toBytes, toText } from "../../core/bytes.ts";
import { SECRET_CHARACTERS } from "../secrets.ts";
import { requiredText } from "./required-text.ts";

export const MAX_SCANNED_BYTES = 32 * 2 ** 20;
const MAX_LINE_CHARACTERS = 240;
/** As in Git, a zero this near the start makes a file binary. */
const SNIFFED_BYTES = 8000;

export interface Batch {
  readonly expression: RegExp;
  readonly isFilesOnly: boolean;
  readonly maxMatches: number;
  readonly paths: readonly string[];
  /** The contents of those that the thread cannot read for itself. */
  readonly given: ReadonlyMap<string, Uint8Array>;
  /** Where the others are, as the host's folder named it. */
  readonly location?: string;
}

/** What is to be shown lies between `start` and `end`. The text around it tells whether that is part of a secret. */
export interface Match {
  readonly before: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly after: string;
}

export interface Findings {
  readonly matches: Match[];
  readonly unread: string[];
}

/** A host's own way to a real folder. */
export interface Disk {
  /** The bytes last until the next read. Undefined for a file that cannot be read. */
  read(location: string, path: string): Uint8Array | undefined;
  /** Far quicker than a typed array's own, and finds a string of bytes too. */
  indexOf(bytes: Uint8Array, part: Uint8Array | number): number;
  /** No folder on the way has become a link since it was listed. Only a file that matched is worth asking about. */
  isInside(location: string, path: string): boolean;
}

/** Of a long line, the part around the match. */
function around(place: string, text: string, lineStart: number, length: number, at: number): Match {
  const skipped = length > MAX_LINE_CHARACTERS ? Math.max(at - MAX_LINE_CHARACTERS / 4, 0) : 0;
  const shown = Math.min(length - skipped, MAX_LINE_CHARACTERS);
  const from = Math.max(lineStart + skipped - SECRET_CHARACTERS, 0);
  const start = lineStart + skipped - from;
  return {
    before: skipped > 0 ? `${place}…` : place,
    text: text.slice(from, from + start + shown + SECRET_CHARACTERS),
    start,
    end: start + shown,
    after: skipped + shown < length ? "…" : "",
  };
}

export function scan(batch: Batch, disk?: Disk): Findings {
  const { expression, isFilesOnly, maxMatches, paths, given, location = "" } = batch;
  const required = toBytes(requiredText(expression));
  const { matches, unread }: Findings = { matches: [], unread: [] };
  for (const path of paths) {
    const bytes = given.get(path) ?? disk?.read(location, path);
    const zeroAt = bytes && (disk?.indexOf(bytes, 0) ?? bytes.indexOf(0));
    if (!bytes || (zeroAt !== -1 && (zeroAt as number) < SNIFFED_BYTES)) {
      unread.push(path);
      continue;
    }
    if (bytes.length === MAX_SCANNED_BYTES) unread.push(`the end of ${path}`);
    if (bytes.length === 0 || disk?.indexOf(bytes, required) === -1) continue;
    const text = toText(bytes).replace(/^\ufeff/, "");
    if (!expression.test(text) || !(given.has(path) || disk?.isInside(location, path))) continue;
    let nextStart = 0;
    for (const [index, ended] of text.replace(/\n$/, "").split("\n").entries()) {
      const lineStart = nextStart;
      nextStart += ended.length + 1;
      const line = ended.endsWith("\r") ? ended.slice(0, -1) : ended;
      const at = line.search(expression);
      if (at < 0) continue;
      const match = isFilesOnly
        ? around(path, "", 0, 0, 0)
        : around(`${path}:${index + 1}:`, text, lineStart, line.length, at);
      if (matches.push(match) === maxMatches) return { matches, unread };
      if (isFilesOnly) break;
    }
  }
  return { matches, unread };
}
