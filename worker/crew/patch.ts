// Reads the hunks of one file's patch.

import type { DiffHunk, DiffLine } from "../workspace/preview.ts";

export function hunksIn(patch: string): (DiffHunk & { readonly text: string })[] {
  return patch.split(/^(?=@@ )/m).flatMap((text) => {
    const [header = "", ...rest] = text.split("\n");
    const [, oldLine, newLine] = /^@@ -(\d+)\S* \+(\d+)/.exec(header) ?? [];
    const lines = rest
      .filter((line) => /^[ +-]/.test(line))
      .map((line) => ({ sign: line[0], text: line.slice(1) }) as DiffLine);
    return oldLine ? { header, oldLine: Number(oldLine), newLine: Number(newLine), lines, text } : [];
  });
}
