// Merges what a merge by line cannot: two replies in one thread, or a comment under a block that the other side
// rewrote.

import { BothyError } from "../errors.ts";
import { type Block, readDocument } from "./blocks.ts";
import { withComment } from "./comments.ts";
import type { Comment } from "./markers.ts";

/** Each is one pass over the document. */
const MAX_REPLAYED = 100;

const isSame = (a: Comment, b: Comment): boolean => a.author === b.author && a.body === b.body;
/** Comments above the first block have none to follow, so those are left to the merge by line. */
const blocksOf = (text: string): Block[] => readDocument(text).blocks.filter(({ line }) => line > 0);

function proseOf(text: string): string {
  const lines: (string | undefined)[] = text.split(/\r?\n/);
  for (const { line, lastLine } of blocksOf(text).flatMap(({ comments }) => comments))
    lines.fill(undefined, line - 1, lastLine);
  return lines.filter((line) => line !== undefined).join("\n");
}

/** Those of a thread that the other lacks, counting repeats. */
function beyond(thread: readonly Comment[], other: readonly Comment[]): Comment[] {
  const unmatched = [...other];
  return thread.filter((comment) => {
    const at = unmatched.findIndex((each) => isSame(each, comment));
    return at < 0 || unmatched.splice(at, 1).length === 0;
  });
}

/** A new comment that stands where one of its author's stood is an edit, and keeps its place above any replies. */
function stepsBetween(before: readonly Comment[], after: readonly Comment[]): { was?: Comment; now?: Comment }[] {
  const removed = beyond(before, after);
  const added = new Set(beyond(after, before));
  const keptAbove = (thread: readonly Comment[], comment: Comment): number =>
    thread.slice(0, thread.indexOf(comment)).filter((each) => !removed.includes(each) && !added.has(each)).length;
  const unpaired = new Set(added);
  const steps = removed.map((was) => {
    const place = keptAbove(before, was);
    const now = [...unpaired].find((each) => each.author === was.author && keptAbove(after, each) === place);
    if (now) unpaired.delete(now);
    return { was, now };
  });
  return [...steps, ...Array.from(unpaired, (now) => ({ now }))];
}

/** A block is known by its text or, once rewritten, by lying between the same two neighbours. */
function placeOf(index: number, before: readonly Block[], after: readonly Block[]): number | undefined {
  const only = (places: number[]): number | undefined => (places.length === 1 ? places[0] : undefined);
  const isAlike = (place: number, step: number): boolean => after[place + step]?.text === before[index + step]?.text;
  const places = [...after.keys()];
  const isUnique = before.filter(({ text }) => text === before[index]?.text).length === 1;
  const isBetween = (place: number): boolean => isAlike(place, -1) && isAlike(place, 1);
  return (isUnique ? only(places.filter((place) => isAlike(place, 0))) : undefined) ?? only(places.filter(isBetween));
}

/** `commented` differs from `base` only in its comments. Makes the same changes to `onto`. */
function replayed(base: string, commented: string, onto: string): string | undefined {
  const before = blocksOf(base);
  const after = blocksOf(commented);
  const others = blocksOf(onto);
  if (before.length !== after.length) return undefined;
  const changes = before.flatMap(({ comments }, index) =>
    stepsBetween(comments, after[index]?.comments ?? []).map((step) => ({ index, ...step })),
  );
  if (changes.length === 0 || changes.length > MAX_REPLAYED) return undefined;
  let text = onto;
  for (const { index, was, now } of changes) {
    const block = blocksOf(text)[placeOf(index, before, others) ?? -1];
    const comment = was && block?.comments.find((each) => isSame(each, was));
    if (comment && now) text = withComment(text, { op: "edit", comment, body: now.body }, now.author);
    else if (comment) text = withComment(text, { op: "delete", comment }, comment.author);
    else if (block && now && !was) text = withComment(text, { op: "add", block, body: now.body }, now.author);
    else return undefined;
  }
  return text;
}

/** Undefined unless one side changed only comments, and each of them still has its place. */
export function mergeComments(base: string, ours: string, theirs: string): string | undefined {
  const prose = proseOf(base);
  try {
    if (proseOf(ours) === prose) return replayed(base, ours, theirs);
    return proseOf(theirs) === prose ? replayed(base, theirs, ours) : undefined;
  } catch (error) {
    // Such as a comment that was written by hand and is too long.
    if (error instanceof BothyError) return undefined;
    throw error;
  }
}
