// The edits that turn one text into another: split at what they share until only differences are left.

import { output } from "../bytes/exchange";
import { Anchor, findAnchor, prepareHistogram } from "./histogram";
import { bisect } from "./myers";
import { Region, Regions } from "./regions";
import { countNewlines, ids, startOf, Text, texts, tokenize } from "./tokens";

// The cost cap, in steps. Past half of it only Myers runs; past all of it, what is left is replaced whole.
const FREE_STEPS: i64 = 20_000_000;
const STEPS_PER_TOKEN: i64 = 200;

const pending = new Regions();
const split = changetype<Region>(memory.data(offsetof<Region>()));

/** Adds an edit. One that only adds or only removes first slides down as far as it can, so equal edits line up. */
function add(edits: Regions, oldFrom: i32, oldTo: i32, newFrom: i32, newTo: i32): void {
  if (edits.count) {
    const last = edits.at(edits.count - 1);
    slide(last, oldFrom);
    if (last.oldTo === oldFrom) {
      last.set(last.oldFrom, oldTo, last.newFrom, newTo);
      return;
    }
  }
  edits.push(oldFrom, oldTo, newFrom, newTo);
}

function slide(edit: Region, oldLimit: i32): void {
  const onlyAdds = edit.oldFrom === edit.oldTo;
  if (!onlyAdds && edit.newFrom !== edit.newTo) return;
  const from = onlyAdds ? edit.newFrom : edit.oldFrom;
  const to = onlyAdds ? edit.newTo : edit.oldTo;
  let by = 0;
  while (edit.oldTo + by < oldLimit && ids.int(from + by) === ids.int(to + by)) by++;
  edit.set(edit.oldFrom + by, edit.oldTo + by, edit.newFrom + by, edit.newTo + by);
}

export function findEdits(before: Text, after: Text, edits: Regions): void {
  const allowed = FREE_STEPS + STEPS_PER_TOKEN * (before.last - before.first + after.last - after.first);
  let spent: i64 = 0;
  prepareHistogram();
  edits.count = pending.count = 0;
  pending.push(before.first, before.last, after.first, after.last);
  while (pending.count) {
    const region = pending.at(--pending.count);
    let oldFrom = region.oldFrom;
    let oldTo = region.oldTo;
    let newFrom = region.newFrom;
    let newTo = region.newTo;
    for (; oldFrom < oldTo && newFrom < newTo && ids.int(oldFrom) === ids.int(newFrom); oldFrom++) newFrom++;
    for (; oldFrom < oldTo && newFrom < newTo && ids.int(oldTo - 1) === ids.int(newTo - 1); oldTo--) newTo--;
    const size = oldTo - oldFrom + newTo - newFrom;
    if (!size) continue;

    let anchor = Anchor.NothingShared;
    if (oldFrom < oldTo && newFrom < newTo && size > 2 && spent < allowed) {
      anchor = Anchor.OnlyCommonTokens;
      if (spent < allowed / 2) {
        anchor = findAnchor(oldFrom, oldTo, newFrom, newTo, split);
        spent += size;
      }
      if (anchor === Anchor.OnlyCommonTokens) spent += bisect(oldFrom, oldTo, newFrom, newTo, split);
    }
    if (anchor === Anchor.NothingShared) add(edits, oldFrom, oldTo, newFrom, newTo);
    else {
      pending.push(split.oldTo, oldTo, split.newTo, newTo);
      pending.push(oldFrom, split.oldFrom, newFrom, split.newFrom);
    }
  }
  if (edits.count) slide(edits.at(edits.count - 1), before.last);
}

const found = new Regions();

function report(text: Text, skipped: i32, from: i32, to: i32): void {
  output.push<i32>(skipped + from - text.first);
  output.push<i32>(to - from);
  output.push<i32>(<i32>(startOf(from) - text.start));
  output.push<i32>(<i32>(startOf(to) - text.start));
}

/**
 * Outputs eight integers an edit: first line, count of tokens, start and end in bytes, for the old text then the new.
 */
export function diffTexts(oldBytes: usize, newBytes: usize, byWord: bool): void {
  tokenize(2, oldBytes, newBytes, byWord);
  findEdits(texts[0], texts[1], found);
  const skipped = countNewlines(texts[0].start, startOf(0));
  output.size = 0;
  for (let index = 0; index < found.count; index++) {
    const edit = found.at(index);
    report(texts[0], skipped, edit.oldFrom, edit.oldTo);
    report(texts[1], skipped, edit.newFrom, edit.newTo);
  }
}
