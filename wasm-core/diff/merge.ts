// Three-way merge of lines. It gives a result only where there is one reasonable answer.

import { Buffer } from "../bytes/buffer";
import { output } from "../bytes/exchange";
import { findEdits } from "./edits";
import { Region, Regions } from "./regions";
import { ids, interner, NEWLINE, startOf, texts, tokenize } from "./tokens";

const ours = new Regions();
const theirs = new Regions();
/** By token number, the latest place where an edit added it. */
const addedAt = new Buffer();

function isSameEdit(a: Region, b: Region): bool {
  if (a.oldFrom !== b.oldFrom || a.oldTo !== b.oldTo || a.newTo - a.newFrom !== b.newTo - b.newFrom) return false;
  for (let at = a.newFrom; at < a.newTo; at++) if (ids.int(at) !== ids.int(at - a.newFrom + b.newFrom)) return false;
  return true;
}

/** Whether two edits, the first no later than the second, cannot both be applied. */
function clash(first: Region, second: Region): bool {
  if (first.oldTo !== second.oldFrom) return first.oldTo > second.oldFrom;
  // Two insertions at one place have no order.
  if (first.oldFrom === second.oldTo) return true;
  // Neighbours that add the same line may be one change seen twice.
  for (let at = first.newFrom; at < first.newTo; at++) addedAt.setInt(ids.int(at), first.newTo);
  for (let at = second.newFrom; at < second.newTo; at++) if (addedAt.int(ids.int(at)) === first.newTo) return true;
  return false;
}

/** False when the bytes would be joined to a last line that has no line end. */
function emit(start: usize, end: usize): bool {
  if (end > start && output.size && load<u8>(output.end - 1) !== NEWLINE) return false;
  output.append(start, end - start);
  return true;
}

/** The input holds the base, ours and theirs. Outputs the merged text, or returns false on a conflict. */
export function mergeTexts(baseBytes: usize, ourBytes: usize): bool {
  tokenize(3, baseBytes, ourBytes, false);
  findEdits(texts[0], texts[1], ours);
  findEdits(texts[0], texts[2], theirs);
  addedAt.fillInts(interner.count, 0);
  output.size = 0;
  let copied = texts[0].start;
  let previous: Region | null = null;
  for (let our = 0, their = 0; our < ours.count || their < theirs.count; ) {
    const a = ours.at(our);
    const b = theirs.at(their);
    const hasBoth = our < ours.count && their < theirs.count;
    const isOurs = hasBoth ? a.oldFrom + a.oldTo <= b.oldFrom + b.oldTo : our < ours.count;
    if (!isOurs || (hasBoth && isSameEdit(a, b))) their++;
    if (isOurs) our++;
    const edit = isOurs ? a : b;
    if (previous && clash(previous, edit)) return false;
    if (!emit(copied, startOf(edit.oldFrom)) || !emit(startOf(edit.newFrom), startOf(edit.newTo))) return false;
    copied = startOf(edit.oldTo);
    previous = edit;
  }
  return emit(copied, texts[0].end);
}
