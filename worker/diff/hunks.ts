// Groups a diff's edits into hunks: changed lines with the lines around them.

import type { LineEdit } from "../core/core.ts";

export const NEWLINE = 0x0a;
const CONTEXT_LINES = 3;

export interface Line {
  readonly sign: " " | "-" | "+";
  /** With its line end, if it has one. */
  readonly bytes: Uint8Array;
}

/** Lines count from 0. */
export interface Hunk {
  readonly oldLine: number;
  readonly oldCount: number;
  readonly newLine: number;
  readonly newCount: number;
  /** Made as they are asked for, so that a reader who stops early pays for no more. */
  lines(): Generator<Line>;
}

export function* linesOf(text: Uint8Array, start = 0, end = text.length): Generator<Uint8Array> {
  for (let at = start; at < end; ) {
    const next = text.indexOf(NEWLINE, at) + 1 || text.length;
    yield text.subarray(at, next);
    at = next;
  }
}

function* signed(sign: Line["sign"], text: Uint8Array, start: number, end: number): Generator<Line> {
  for (const bytes of linesOf(text, start, end)) yield { sign, bytes };
}

function hunkOf(before: Uint8Array, after: Uint8Array, edits: readonly LineEdit[]): Hunk {
  const first = edits[0] as LineEdit;
  const last = edits.at(-1) as LineEdit;
  const leading = Math.min(CONTEXT_LINES, first.oldLine);
  let start = first.oldStart;
  for (let left = leading; left > 0; left--) start = start < 2 ? 0 : before.lastIndexOf(NEWLINE, start - 2) + 1;
  let trailing = 0;
  let end = last.oldEnd;
  for (; trailing < CONTEXT_LINES && end < before.length; trailing++) {
    end = before.indexOf(NEWLINE, end) + 1 || before.length;
  }
  return {
    oldLine: first.oldLine - leading,
    oldCount: leading + last.oldLine + last.oldCount - first.oldLine + trailing,
    newLine: first.newLine - leading,
    newCount: leading + last.newLine + last.newCount - first.newLine + trailing,
    *lines(): Generator<Line> {
      let at = start;
      for (const edit of edits) {
        yield* signed(" ", before, at, edit.oldStart);
        yield* signed("-", before, edit.oldStart, edit.oldEnd);
        yield* signed("+", after, edit.newStart, edit.newEnd);
        at = edit.oldEnd;
      }
      yield* signed(" ", before, at, end);
    },
  };
}

export function hunksOf(before: Uint8Array, after: Uint8Array, edits: readonly LineEdit[]): Hunk[] {
  const hunks: Hunk[] = [];
  let first = 0;
  edits.forEach((edit, index) => {
    const next = edits[index + 1];
    if (next && next.oldLine - edit.oldLine - edit.oldCount <= 2 * CONTEXT_LINES) return;
    hunks.push(hunkOf(before, after, edits.slice(first, index + 1)));
    first = index + 1;
  });
  return hunks;
}

/** As in `@@ -1,3 +1,4 @@`. An empty range names the line before it. */
export function hunkHeader({ oldLine, oldCount, newLine, newCount }: Hunk): string {
  const range = (line: number, count: number): string =>
    count === 1 ? `${line + 1}` : `${count === 0 ? line : line + 1},${count}`;
  return `@@ -${range(oldLine, oldCount)} +${range(newLine, newCount)} @@`;
}
