// Lays out a diff for a terminal.

import type { PartChange } from "../../worker/workspace/format.ts";
import type { Diff, DiffLine, FileDiff } from "../../worker/workspace/preview.ts";
import { counted, oneLine, paint, printable, type Style } from "./output.ts";

type Painter = (style: Style, text: string) => string;

const LINE_STYLES = { "+": "green", "-": "red" } as const;

function heading(file: FileDiff, painted: Painter): string {
  const { path, from, change, kind, addedLines, removedLines, notes } = file;
  const name = oneLine(`${from === undefined ? "" : `${from} → `}${path}${kind === "folder" ? "/" : ""}`);
  const counts = [
    addedLines > 0 && painted("green", `+${addedLines}`),
    removedLines > 0 && painted("red", `-${removedLines}`),
  ];
  const remarks = [...notes, file.merged && "merged with other changes", file.protected && "protected"].filter(Boolean);
  const remark = remarks.length > 0 && painted("yellow", oneLine(`(${remarks.join("; ")})`));
  return [painted("bold", `${change} ${name}`), ...counts, remark].filter(Boolean).join(" ");
}

/** `hidesReturns` is for a file whose every line ends in CRLF, where showing each would only be noise. */
function lineOf({ sign, text, omittedBytes, unterminated }: DiffLine, hidesReturns: boolean, painted: Painter): string {
  const line = sign + printable(hidesReturns ? text.replace(/\r$/, "") : text);
  const cut = omittedBytes ? painted("dim", ` … ${counted(omittedBytes, "more byte")}`) : "";
  const end = unterminated ? painted("dim", "\n\\ No newline at end of file") : "";
  return (sign === " " ? line : painted(LINE_STYLES[sign], line)) + cut + end;
}

export function partLine({ part, label, before, after, evidence, conflict }: PartChange): string {
  const shown = (value: PartChange["before"]): string =>
    typeof value === "string" && value.startsWith("=") ? value : (JSON.stringify(value) ?? "empty");
  // Only a cell has a value. Any other part says what happened to it.
  const change = part.includes("!") ? `${shown(before)} → ${shown(after)}` : after;
  return `${label}: ${change}${conflict ? " (in conflict)" : ""}${evidence ? ` (from: ${evidence})` : ""}`;
}

/** Empty for an empty diff. The stream decides only whether there is colour. */
function formatDiff({ files, groups }: Diff, stream: NodeJS.WriteStream = process.stdout): string {
  const painted: Painter = (style, text) => paint(style, text, stream);
  const lines: string[] = [];
  for (const file of files) {
    lines.push(heading(file, painted));
    if (file.conflict) lines.push(painted("red", `Conflict: ${oneLine(file.conflict)}`));
    for (const part of file.parts ?? []) lines.push(`  ${oneLine(partLine(part))}`);
    if (file.omittedParts) lines.push(painted("dim", `… ${counted(file.omittedParts, "more cell")} not shown`));
    if (file.parts) continue;
    const isCrlf = file.hunks.every((hunk) =>
      hunk.lines.every((line) => line.unterminated || line.text.endsWith("\r")),
    );
    for (const hunk of file.hunks) {
      lines.push(painted("cyan", hunk.header));
      for (const line of hunk.lines) lines.push(lineOf(line, isCrlf, painted));
    }
    if (file.omittedLines > 0)
      lines.push(painted("dim", `… ${counted(file.omittedLines, "more changed line")} not shown`));
  }
  for (const { folder, count } of groups)
    lines.push(painted("bold", `${counted(count, "change")} in ${oneLine(folder)}/`));
  return lines.join("\n");
}

export function printDiff(diff: Diff, stream: NodeJS.WriteStream = process.stdout): void {
  const text = formatDiff(diff, stream);
  if (text) stream.write(`${text}\n`);
}
