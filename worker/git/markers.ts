// Text with both sides of each conflict in it, between Git's markers.

import { joinBytes, sameBytes, toBytes, toText } from "../core/bytes.ts";
import type { Core, LineEdit } from "../core/core.ts";
import { NEWLINE } from "../diff/hunks.ts";

export const hasMarkers = (text: Uint8Array): boolean => /^<{7} [\s\S]*?^>{7} /m.test(toText(text));

/** `name` is that of the side that is being merged in. */
export function withMarkers(
  core: Core,
  [base, ...sides]: readonly [Uint8Array, Uint8Array, Uint8Array],
  name: string,
): Uint8Array {
  const edits = sides
    .flatMap((text, side) => core.diffLines(base, text).map((edit) => ({ ...edit, side })))
    .sort((a, b) => a.oldStart - b.oldStart);
  const groups: { start: number; end: number; edits: (LineEdit & { side: number })[] }[] = [];
  for (const edit of edits) {
    const last = groups.at(-1);
    if (last && edit.oldStart <= last.end) {
      last.end = Math.max(last.end, edit.oldEnd);
      last.edits.push(edit);
    } else groups.push({ start: edit.oldStart, end: edit.oldEnd, edits: [edit] });
  }
  const ending = sides[0][sides[0].indexOf(NEWLINE) - 1] === 0x0d ? "\r\n" : "\n";
  const line = (text: string): Uint8Array => toBytes(text + ending);
  const ended = (text: Uint8Array): Uint8Array[] => ((text.at(-1) ?? NEWLINE) === NEWLINE ? [text] : [text, line("")]);
  const parts: Uint8Array[] = [];
  let at = 0;
  for (const { start, end, edits } of groups) {
    const [ours, theirs] = sides.map((text, side) => {
      const own = edits.filter((edit) => edit.side === side);
      const first = own[0];
      const last = own.at(-1);
      return first && last && text.subarray(first.newStart - (first.oldStart - start), last.newEnd + end - last.oldEnd);
    });
    parts.push(base.subarray(at, start));
    if (ours && theirs && !sameBytes(ours, theirs))
      parts.push(line("<<<<<<< HEAD"), ...ended(ours), line("======="), ...ended(theirs), line(`>>>>>>> ${name}`));
    else parts.push((ours ?? theirs) as Uint8Array);
    at = end;
  }
  return joinBytes([...parts, base.subarray(at)]);
}
