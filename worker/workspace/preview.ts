// The diff that a person is shown. It compares the whole of both sides, and always says what it leaves out.

import { toText } from "../core/bytes.ts";
import { MAX_TEXT_BYTES } from "../core/core.ts";
import { hunkHeader, hunksOf, type Line, NEWLINE } from "../diff/hunks.ts";
import { isSecretState } from "./contents.ts";
import { type Edit, type FileState, notable, sameContent } from "./file-state.ts";
import type { PartChange } from "./format.ts";
import { groupOf, isProtected, type Rebased, type Workings } from "./operations.ts";
import { MANY_PARTS } from "./part-operations.ts";
import { relativeTo } from "./paths.ts";
import { isBinary } from "./rebase.ts";
import { hasParts, Versions } from "./versions.ts";

export interface DiffLine {
  readonly sign: Line["sign"];
  /** Without its line feed. A carriage return stays. */
  readonly text: string;
  /** How many bytes were cut from its end. */
  readonly omittedBytes?: number;
  /** It ends the file, and has no line feed. */
  readonly unterminated?: true;
}

export interface DiffHunk {
  /** As in `@@ -1,3 +1,4 @@`. */
  readonly header: string;
  /** Of the hunk's first line, from 1. */
  readonly oldLine: number;
  readonly newLine: number;
  readonly lines: readonly DiffLine[];
}

export type ChangeKind = "added" | "removed" | "changed" | "renamed";

export interface FileDiff {
  readonly path: string;
  readonly from?: string;
  readonly change: ChangeKind;
  readonly kind: FileState["kind"];
  readonly addedLines: number;
  readonly removedLines: number;
  readonly hunks: readonly DiffHunk[];
  /** How many of the added and removed lines are not in the hunks. */
  readonly omittedLines: number;
  /** Short phrases for what hunks cannot show, such as a new mode or a binary file. */
  readonly notes: readonly string[];
  /** For a sheet, the cells that change, and how many more there are. */
  readonly parts?: readonly PartChange[];
  readonly omittedParts?: number;
  readonly protected?: true;
  readonly merged?: true;
  /** Why it cannot be applied. The hunks then show what overwriting would do. */
  readonly conflict?: string;
}

export interface Diff {
  readonly files: readonly FileDiff[];
  /** Changes in Git-ignored folders and `.git`, counted by folder. */
  readonly groups: readonly { readonly folder: string; readonly count: number }[];
}

export interface DiffLimits {
  readonly maxLinesPerFile: number;
  readonly maxLines: number;
  readonly maxLineBytes: number;
}

export const DEFAULT_LIMITS: DiffLimits = { maxLinesPerFile: 2_000, maxLines: 20_000, maxLineBytes: 2_000 };
export const NO_LIMITS: DiffLimits = { maxLinesPerFile: Infinity, maxLines: Infinity, maxLineBytes: Infinity };
const EMPTY = new Uint8Array();

export function changeKindOf({ before, after, from }: Edit): ChangeKind {
  if (from !== undefined) return "renamed";
  if (!before) return "added";
  return after ? "changed" : "removed";
}

function shownLine({ sign, bytes }: Line, maxBytes: number): DiffLine {
  const unterminated = bytes.at(-1) !== NEWLINE || undefined;
  const length = bytes.length - (unterminated ? 0 : 1);
  let end = Math.min(length, maxBytes);
  // Back up to the start of a character, which is at most three bytes away.
  while (end < length && end > maxBytes - 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return { sign, text: toText(bytes.subarray(0, end)), omittedBytes: length - end || undefined, unterminated };
}

function notesOn(before: FileState | undefined, after: FileState | undefined): string[] {
  const notes: string[] = [];
  if (before?.target !== undefined) notes.push(`was a link to ${before.target}`);
  if (after?.target !== undefined) notes.push(`link to ${after.target}`);
  if (before && after && before.kind !== after.kind && before.kind !== "link") notes.push(`was a ${before.kind}`);
  if (before && after?.kind === before.kind && before.mode !== after.mode) {
    notes.push(`mode ${before.mode.toString(8)} → ${after.mode.toString(8)}`);
  } else if (before?.kind !== "file" && after?.kind === "file" && after.mode & 0o111) notes.push("executable");
  return notes;
}

type Comparison = Pick<FileDiff, "addedLines" | "removedLines" | "hunks" | "omittedLines">;

/** Gives a note in place of a comparison where lines would mean nothing, or may not be shown. */
async function compare(
  { engine, contents }: Workings,
  sides: readonly (FileState | undefined)[],
  limits: DiffLimits,
): Promise<Comparison | string> {
  const files = sides.map((state) => (state?.kind === "file" ? state : undefined));
  const sizes = `${files.flatMap((state) => state?.sizeBytes.toLocaleString("en") ?? []).join(" → ")} bytes`;
  if (files.some(isSecretState)) return "secret, not shown";
  if (files.some((state) => (state?.sizeBytes ?? 0) > MAX_TEXT_BYTES)) return `too large to compare, ${sizes}`;
  for (const state of files) if (state && !(await contents.has(state))) return "content no longer kept";
  const [before = EMPTY, after = EMPTY] = await Promise.all(files.map((state) => state && contents.bytes(state)));
  if (isBinary(before) || isBinary(after)) return `binary, ${sizes}`;

  const edits = engine.core.diffLines(before, after);
  const addedLines = edits.reduce((sum, { newCount }) => sum + newCount, 0);
  const removedLines = edits.reduce((sum, { oldCount }) => sum + oldCount, 0);
  const hunks: DiffHunk[] = [];
  let room = Math.min(limits.maxLines, limits.maxLinesPerFile);
  let omittedLines = addedLines + removedLines;
  for (const hunk of hunksOf(before, after, edits)) {
    if (room <= 0) break;
    const lines: DiffLine[] = [];
    for (const line of hunk.lines()) {
      if (room-- <= 0) break;
      lines.push(shownLine(line, limits.maxLineBytes));
      if (line.sign !== " ") omittedLines--;
    }
    hunks.push({ header: hunkHeader(hunk), oldLine: hunk.oldLine + 1, newLine: hunk.newLine + 1, lines });
  }
  return { addedLines, removedLines, hunks, omittedLines };
}

/** A new or removed CSV file reads better as its lines. */
async function compareParts(
  workings: Workings,
  edit: Rebased,
  maxParts: number,
): Promise<Pick<FileDiff, "parts" | "omittedParts"> | undefined> {
  const { path, before, after, evidence, clashes = [] } = edit;
  if (!hasParts(path) || !after || sameContent(before, after) || (!before && !evidence && /\.[ct]sv$/i.test(path)))
    return undefined;
  const versions = await Versions.of(workings, path);
  const [old, fresh] = await versions.openAll(before, after);
  if (!fresh || (before && !old)) return undefined;
  const clashing = new Set(clashes.map(({ part }) => part));
  const parts: PartChange[] = [];
  let omittedParts = 0;
  for (const change of versions.format.changes(old, fresh)) {
    const conflict = clashing.has(change.part) || undefined;
    // Nothing that needs a closer look may be left out while there is room for it.
    if (parts.length >= maxParts * (conflict || change.protected ? 2 : 1)) omittedParts++;
    else parts.push({ ...change, conflict, evidence: evidence?.[change.part] ?? evidence?.[MANY_PARTS] });
  }
  return { parts, omittedParts };
}

export async function previewOf(workings: Workings, edits: readonly Rebased[], limits = DEFAULT_LIMITS): Promise<Diff> {
  const { engine } = workings;
  const befores = new Map(edits.map(({ path, before }) => [path, before]));
  const renamed = new Set(edits.map(({ from }) => from));
  const groups = new Map<string, number>();
  const shown: (Rebased & Pick<FileDiff, "protected">)[] = [];
  for (const edit of notable(edits)) {
    const { path, after, conflict } = edit;
    if (!after && renamed.has(path) && !conflict) continue;
    const guarded = isProtected(engine, edit) || undefined;
    const group = await groupOf(workings, edit);
    // Nothing that needs a closer look may hide in a summary.
    if (group !== undefined && group !== path && !guarded && !conflict && limits !== NO_LIMITS) {
      groups.set(group, (groups.get(group) ?? 0) + 1);
    } else {
      shown.push({ ...edit, protected: guarded });
    }
  }

  const beforeOf = ({ before, from }: Edit): FileState | undefined =>
    before ?? (from === undefined ? undefined : befores.get(from));
  const rewritten = shown.filter((edit) => !sameContent(beforeOf(edit), edit.after));
  await workings.contents.readAhead(rewritten.flatMap((edit) => [beforeOf(edit), edit.after]));
  const files: FileDiff[] = [];
  let { maxLines } = limits;
  for (const edit of shown) {
    const { path, after, from, merged, conflict } = edit;
    const before = beforeOf(edit);
    const notes = notesOn(before, after);
    const compared = sameContent(before, after)
      ? undefined
      : await compare(workings, [before, after], { ...limits, maxLines });
    const cells = await compareParts(workings, { ...edit, before }, limits.maxLinesPerFile);
    if (typeof compared === "string" && !cells?.parts?.length) notes.push(compared);
    if (from !== undefined && edit.before) notes.push("replaces what was there");
    if (!compared && from === undefined && notes.length === 0) notes.push("touched");
    const lines =
      typeof compared === "object" ? compared : { addedLines: 0, removedLines: 0, hunks: [], omittedLines: 0 };
    for (const hunk of lines.hunks) maxLines -= hunk.lines.length;
    files.push({
      path: relativeTo(engine.scope, path),
      from: from && relativeTo(engine.scope, from),
      change: changeKindOf(edit),
      kind: ((after ?? before) as FileState).kind,
      ...lines,
      ...(cells?.parts?.length && cells),
      notes,
      protected: edit.protected,
      merged,
      conflict,
    });
  }
  return {
    files,
    groups: Array.from(groups, ([folder, count]) => ({ folder: relativeTo(engine.scope, folder), count })),
  };
}
