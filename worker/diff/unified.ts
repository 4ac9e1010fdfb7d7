// Writes and applies unified diffs, byte for byte, whatever the line ends and encoding.

import { joinBytes, sameBytes, toBytes, toText } from "../core/bytes.ts";
import type { Core } from "../core/core.ts";
import { hunkHeader, hunksOf, linesOf, NEWLINE } from "./hunks.ts";

const NO_NEWLINE = toBytes("\n\\ No newline at end of file\n");
const SIGNS = { " ": toBytes(" "), "-": toBytes("-"), "+": toBytes("+") };
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const EMPTY = new Uint8Array();

/** Git reads a name with spaces, quotes or control characters only as a C string. */
function quote(name: string): string {
  const escaped = name.replace(/[^ -~\u0080-\uffff]|["\\]/g, (character) => {
    return `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  });
  return escaped === name && !name.includes(" ") ? name : `"${escaped}"`;
}

/** One file's patch, as `git apply` takes it. A side that is undefined does not exist. Empty if nothing differs. */
export function unifiedDiff(core: Core, path: string, before?: Uint8Array, after?: Uint8Array): Uint8Array {
  const hunks = hunksOf(before ?? EMPTY, after ?? EMPTY, core.diffLines(before ?? EMPTY, after ?? EMPTY));
  if (hunks.length === 0 && !before === !after) return EMPTY;
  const oldName = quote(`a/${path}`);
  const newName = quote(`b/${path}`);
  let header = `diff --git ${oldName} ${newName}\n`;
  if (!before) header += "new file mode 100644\n";
  if (!after) header += "deleted file mode 100644\n";
  if (hunks.length > 0) header += `--- ${before ? oldName : "/dev/null"}\n+++ ${after ? newName : "/dev/null"}\n`;
  const parts: Uint8Array[] = [toBytes(header)];
  for (const hunk of hunks) {
    parts.push(toBytes(`${hunkHeader(hunk)}\n`));
    for (const { sign, bytes } of hunk.lines()) {
      parts.push(SIGNS[sign], bytes);
      if (bytes.at(-1) !== NEWLINE) parts.push(NO_NEWLINE);
    }
  }
  return joinBytes(parts);
}

export type Patched =
  | { readonly ok: true; readonly patched: Uint8Array }
  /** `line` is the line of the patch, from 1, that is malformed or does not match the text. */
  | { readonly ok: false; readonly reason: "malformed" | "mismatch"; readonly line: number };

/** Applies one file's patch exactly where its hunks say, with no fuzz. */
export function applyPatch(text: Uint8Array, patch: Uint8Array): Patched {
  const source = [...linesOf(text)];
  const lines = [...linesOf(patch)];
  const parts: Uint8Array[] = [];
  let used = 0;
  let at = lines.findIndex((line) => line[0] === 0x40);
  const refuse = (reason: "malformed" | "mismatch"): Patched => ({ ok: false, reason, line: at + 1 });
  const copyUpTo = (line: number): void => {
    while (used < line) parts.push(source[used++] as Uint8Array);
  };
  if (at < 0) {
    at = 0;
    const isEmptyPatch = patch.length === 0 || toText(patch).startsWith("diff --git ");
    return isEmptyPatch ? { ok: true, patched: text } : refuse("malformed");
  }
  while (at < lines.length) {
    const header = HUNK_HEADER.exec(toText(lines[at] as Uint8Array));
    if (!header) return refuse("malformed");
    let oldLeft = Number(header[2] ?? 1);
    let newLeft = Number(header[3] ?? 1);
    const start = Number(header[1]) - (oldLeft > 0 ? 1 : 0);
    if (start < used || start > source.length) return refuse("mismatch");
    copyUpTo(start);
    for (at++; oldLeft > 0 || newLeft > 0; ) {
      const line = lines[at] ?? EMPTY;
      // Editors strip the space from an empty line of context.
      const sign = line[0] === NEWLINE ? " " : String.fromCharCode(line[0] ?? 0);
      const isCut = lines[at + 1]?.[0] === 0x5c;
      const bytes = line.subarray(line[0] === NEWLINE ? 0 : 1, isCut ? -1 : undefined);
      if (!(sign in SIGNS) || (sign !== "+" && oldLeft-- === 0) || (sign !== "-" && newLeft-- === 0)) {
        return refuse("malformed");
      }
      if (sign !== "+" && !sameBytes(source[used++], bytes)) return refuse("mismatch");
      if (sign !== "-") parts.push(bytes);
      at += isCut ? 2 : 1;
    }
  }
  copyUpTo(source.length);
  return { ok: true, patched: joinBytes(parts) };
}
