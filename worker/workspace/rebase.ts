// Sets an edit against what is at its path now, merging where it is stale and that is safe.

import { toBytes, toText } from "../core/bytes.ts";
import { MAX_TEXT_BYTES } from "../core/core.ts";
import type { Author, Operation } from "../ledger/change-set.ts";
import { type Edit, type FileState, fileElement, partElement, sameContent, sameState } from "./file-state.ts";
import type { Clash, Version } from "./format.ts";
import { stagesTheSame } from "./git.ts";
import { groupOf, type Rebased, type Workings } from "./operations.ts";
import { isGitIndex, isSecret } from "./path-kinds.ts";
import { relativeTo } from "./paths.ts";
import type { Current } from "./transaction.ts";
import { hasParts, Versions } from "./versions.ts";

/** As Git does, takes a file with a zero byte near its start for binary. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** Whether another author has done such a thing to the element, through the ledger, since the edit's base was read. */
async function happenedSince(
  { engine }: Workings,
  element: string,
  { asOf }: Edit,
  author: Author | undefined,
  isSuch: (operation: Operation) => boolean,
): Promise<boolean> {
  const version = (await engine.ledger.elements([element]))[0]?.version ?? 0;
  if (asOf === undefined || version <= asOf) return false;
  for await (const { commit, operation } of engine.ledger.history(element, version)) {
    // An outside edit may be recorded long after it happened, so only its content can tell.
    const isOwn = author?.run !== undefined && commit.author.run === author.run;
    if (commit.author.kind !== "outside" && !isOwn && isSuch(operation)) return true;
    if (operation.base <= asOf) break;
  }
  return false;
}

/** What a merge gives: a state to land, or clashes. With both, the state takes the edit's side in them. */
interface Merge {
  readonly state?: FileState;
  readonly clashes?: readonly Clash[];
}

/** Parts that someone has changed and then changed back, which comparing values cannot show. */
async function rewritten(
  workings: Workings,
  versions: Versions,
  edit: Edit,
  parts: readonly string[],
  theirs: Version,
  author?: Author,
): Promise<Clash[]> {
  const names = parts.map((part) => partElement(versions.fileId, part));
  const elements = edit.asOf === undefined ? [] : await workings.engine.ledger.elements(names);
  const clashes: Clash[] = [];
  for (const [index, { version }] of elements.entries()) {
    const part = parts[index] as string;
    const now = version > (edit.asOf ?? 0) ? versions.format.partIn(theirs, part) : undefined;
    if (now && (await happenedSince(workings, names[index] as string, edit, author, () => true))) {
      clashes.push({ part, label: now.label, why: "has been changed by someone else", current: now.value });
    }
  }
  return clashes;
}

/** Undefined when one of the three is not in the format. */
async function mergeParts(workings: Workings, edit: Edit, now: FileState, author?: Author): Promise<Merge | undefined> {
  const versions = await Versions.of(workings, edit.path, now.id);
  const [base, ours, theirs] = await versions.openAll(edit.before, edit.after, now);
  if (!base || !ours || !theirs) return undefined;
  const { version, clashes, parts } = sameContent(edit.before, now)
    ? { version: ours, clashes: [], parts: Array.from(versions.format.changes(base, ours), ({ part }) => part) }
    : versions.format.merge(base, ours, theirs);
  const clashing = new Set(clashes.map(({ part }) => part));
  const others = await rewritten(
    workings,
    versions,
    edit,
    parts.filter((part) => !clashing.has(part)),
    theirs,
    author,
  );
  const attributes = { mode: edit.after?.mode ?? now.mode, mtimeMs: workings.engine.host.clock.nowMs() };
  let state: FileState | undefined;
  if (version === ours) state = edit.after;
  else if (version === theirs) state = now;
  else state = version && (await versions.hold(version, attributes));
  if (state?.digest && state !== now && state !== edit.after && edit.before && edit.after)
    workings.engine.recipes.note({ digest: state.digest, base: edit.before, ours: edit.after, theirs: now });
  return { state, clashes: [...clashes, ...others] };
}

/** The three are files. */
async function mergeFiles(workings: Workings, edit: Edit, now: FileState, author?: Author): Promise<Merge> {
  const { engine, contents } = workings;
  const { path, before, after } = edit as Required<Edit>;
  if (!(await contents.has(after))) return {};
  const isMergeable = !isSecret(path) && (await groupOf(workings, edit)) === undefined;
  // An edit made part by part is merged even where the file is ignored.
  const byParts = hasParts(path) && (isMergeable || edit.evidence) && (await mergeParts(workings, edit, now, author));
  if (byParts) return byParts;
  if (sameContent(before, now)) return { state: after };

  const states = [before, after, now];
  if (states.some(({ sizeBytes }) => sizeBytes > MAX_TEXT_BYTES) || !(await contents.has(before))) return {};
  const texts = (await Promise.all(states.map((state) => contents.bytes(state)))) as [
    Uint8Array,
    Uint8Array,
    Uint8Array,
  ];
  if (isGitIndex(path)) return stagesTheSame(texts[0], texts[2]) ? { state: after } : {};
  if (!isMergeable || texts.some(isBinary)) return {};
  const merge = engine.core.merge(...texts);
  const merged = merge.ok ? merge.merged : await mergeAsDocument(path, texts);
  const attributes = { mode: after.mode, mtimeMs: engine.host.clock.nowMs() };
  return merged ? { state: await contents.hold(path, merged, attributes) } : {};
}

const MAX_DOCUMENT_BYTES = 2 ** 19;

async function mergeAsDocument(path: string, versions: readonly Uint8Array[]): Promise<Uint8Array | undefined> {
  if (!/\.(md|markdown)$/i.test(path) || versions.some(({ length }) => length > MAX_DOCUMENT_BYTES)) return undefined;
  const texts = versions.map((bytes) => toText(bytes)) as [string, string, string];
  // A byte that is not UTF-8 would not survive being text.
  if (!texts.some((text) => text.includes("REVIEW(@")) || texts.some((text) => text.includes("\ufffd")))
    return undefined;
  const merged = (await import("../documents/merge.ts")).mergeComments(...texts);
  return merged === undefined ? undefined : toBytes(merged);
}

/** As `git status` leaves it, which must not keep a first commit from being undone. */
async function isRefreshedIndex({ contents }: Workings, { path, before }: Edit, now?: FileState): Promise<boolean> {
  if (!isGitIndex(path) || before?.kind !== "file" || now?.kind !== "file" || !(await contents.has(before)))
    return false;
  return stagesTheSame(await contents.bytes(before), await contents.bytes(now));
}

function clashMessage(path: string, clashes: readonly Clash[]): string {
  const [{ label, why }] = clashes as [Clash];
  const others = clashes.length - 1;
  const first = `${label} in ${path} ${why} since it was read`;
  if (others <= 0) return `${first}.`;
  return `${first}, and ${others} more ${others === 1 ? "is" : "are"} in conflict too.`;
}

/** Undefined when there is nothing left to do. */
export async function rebase(
  workings: Workings,
  edit: Edit,
  current: Current,
  author?: Author,
): Promise<Rebased | undefined> {
  const { path, before, after, from, asOf, evidence } = edit;
  const { version, state: now } = current;
  const conflict = (what: string): Rebased => {
    const message = `${relativeTo(workings.engine.scope, path)} ${what}.`;
    return { path, version, from, before: now, after, conflict: message };
  };
  const hasMoved = asOf !== undefined && version > asOf;
  const keepsContent = !edit.unknownBase && sameContent(before, after) && before?.kind === now?.kind;
  let content = after;

  if (keepsContent || sameContent(after, now)) content = now;
  else if (edit.unknownBase) return conflict("has changed since this work began");
  else if (before && !now) return conflict("has been removed since it was read");
  else if (
    before &&
    hasMoved &&
    (await happenedSince(workings, fileElement(path), edit, author, (past) => !past.after))
  ) {
    return conflict("has been removed and made again since it was read");
  } else if (!after && (await isRefreshedIndex(workings, edit, now))) content = undefined;
  else if (!sameContent(before, now) || (hasMoved && hasParts(path) && before?.digest && after?.digest)) {
    const areFiles = before?.kind === "file" && after?.kind === "file" && now?.kind === "file";
    const { state, clashes = [] } = areFiles ? await mergeFiles(workings, edit, now, author) : {};
    if (clashes.length > 0) {
      const message = clashMessage(relativeTo(workings.engine.scope, path), clashes);
      return { path, version, from, before: now, after: state ?? after, conflict: message, clashes, evidence };
    }
    content = state;
    if (!content) return conflict(before ? "has been changed by someone else since it was read" : "already exists");
  }
  if (!content || !after) return now ? { path, version, before: now } : undefined;

  // Content, mode and time are each taken from the edit only where it changed them.
  const keepsMode = before?.kind === after.kind ? before.mode === after.mode : !before;
  const mode = now?.kind === after.kind && keepsMode ? now.mode : after.mode;
  const isTouch =
    keepsContent && sameContent(before, now) && after.kind === "file" && after.mtimeMs !== before?.mtimeMs;
  const result = { ...content, mode, mtimeMs: isTouch ? after.mtimeMs : content.mtimeMs };
  if (!isTouch && sameState(result, now)) return undefined;
  const merged = (content !== after && content !== now) || undefined;
  return { path, version, from, before: now, after: result, merged, evidence };
}
