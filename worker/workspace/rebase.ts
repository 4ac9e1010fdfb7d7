// Sets an edit against what is at its path now, merging where it is stale and that is safe.

import { MAX_TEXT_BYTES } from "../core/core.ts";
import type { Author, Operation } from "../ledger/change-set.ts";
import { type Edit, type FileState, fileElement, partElement, sameContent, sameState } from "./file-state.ts";
import { changedParts, samePart } from "./format.ts";
import { stagesTheSame } from "./git.ts";
import { groupOf, partsOf, type Rebased, type Workings } from "./operations.ts";
import { isGitIndex, isSecret } from "./path-kinds.ts";
import { relativeTo } from "./paths.ts";
import type { Current } from "./transaction.ts";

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

/** Undefined when one of the three is not in the format. */
async function mergeParts(
  workings: Workings,
  edit: Edit,
  now: FileState,
  author?: Author,
): Promise<Uint8Array | "conflict" | undefined> {
  const { path } = edit;
  const [base, ours, theirs] = await Promise.all(
    [edit.before, edit.after, now].map((state) => partsOf(workings, path, state)),
  );
  if (!base || !ours || !theirs) return undefined;
  const changed = changedParts(base, ours);
  for (const [part, value] of changed) {
    if (samePart(theirs.get(part), value)) continue;
    if (!samePart(theirs.get(part), base.get(part))) return "conflict";
    if (await happenedSince(workings, partElement(now.id ?? path, part), edit, author, () => true)) return "conflict";
  }
  return workings.engine.formatOf(path)?.join(await workings.contents.bytes(now), changed);
}

/** The three are files. Gives the state to land, or undefined on a conflict. */
async function mergeFiles(
  workings: Workings,
  edit: Edit,
  now: FileState,
  author?: Author,
): Promise<FileState | undefined> {
  const { engine, contents } = workings;
  const { path, before, after } = edit as Required<Edit>;
  const hold = (bytes: Uint8Array): Promise<FileState> =>
    contents.hold(path, bytes, { mode: after.mode, mtimeMs: engine.host.clock.nowMs() });
  const isFresh = sameContent(before, now);
  if (!(await contents.has(after))) return undefined;
  const isMergeable = !isSecret(path) && (await groupOf(workings, edit)) === undefined;
  const parts = isMergeable ? await mergeParts(workings, edit, now, author) : undefined;
  if (parts === "conflict") return undefined;
  if (isFresh) return after;
  if (parts) return hold(parts);

  const states = [before, after, now];
  if (states.some(({ sizeBytes }) => sizeBytes > MAX_TEXT_BYTES) || !(await contents.has(before))) return undefined;
  const texts = (await Promise.all(states.map((state) => contents.bytes(state)))) as [
    Uint8Array,
    Uint8Array,
    Uint8Array,
  ];
  if (isGitIndex(path)) return stagesTheSame(texts[0], texts[2]) ? after : undefined;
  if (!isMergeable || texts.some(isBinary)) return undefined;
  const merge = engine.core.merge(...texts);
  return merge.ok ? hold(merge.merged) : undefined;
}

/** Undefined when there is nothing left to do. */
export async function rebase(
  workings: Workings,
  edit: Edit,
  current: Current,
  author?: Author,
): Promise<Rebased | undefined> {
  const { path, before, after, from, asOf } = edit;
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
  } else if (
    !sameContent(before, now) ||
    (hasMoved && workings.engine.formatOf(path) && before?.digest && after?.digest)
  ) {
    const areFiles = before?.kind === "file" && after?.kind === "file" && now?.kind === "file";
    content = areFiles ? await mergeFiles(workings, edit, now, author) : undefined;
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
  return { path, version, from, before: now, after: result, merged };
}
