// Finds where to split a region: at a long run of shared tokens that are rare in the old text.

import { Buffer } from "../bytes/buffer";
import { Region } from "./regions";
import { ids, interner } from "./tokens";

/** A token more common than this anchors nothing. */
const MAX_OCCURRENCES = 63;
const NONE = -1;

export const enum Anchor {
  Found,
  NothingShared,
  OnlyCommonTokens,
}

// By token number: how often it occurs in the region's old side, and where first. By position: where next.
const occurrences = new Buffer();
const firstAt = new Buffer();
const nextAt = new Buffer();

export function prepareHistogram(): void {
  occurrences.fillInts(interner.count, 0);
  firstAt.reset(occurrences.size);
  nextAt.reset(ids.size);
}

export function findAnchor(oldFrom: i32, oldTo: i32, newFrom: i32, newTo: i32, anchor: Region): Anchor {
  for (let at = oldTo - 1; at >= oldFrom; at--) {
    const id = ids.int(at);
    nextAt.setInt(at, occurrences.int(id) ? firstAt.int(id) : NONE);
    firstAt.setInt(id, at);
    occurrences.setInt(id, occurrences.int(id) + 1);
  }

  let result = Anchor.NothingShared;
  let bestRarity = MAX_OCCURRENCES;
  let bestScore: i64 = -1;
  for (let position = newFrom; position < newTo; ) {
    const id = ids.int(position);
    const count = occurrences.int(id);
    let following = position + 1;
    if (count && result === Anchor.NothingShared) result = Anchor.OnlyCommonTokens;
    for (let at = count && count <= bestRarity ? firstAt.int(id) : NONE; at !== NONE; at = nextAt.int(at)) {
      const shift = position - at;
      let rarity = count;
      let from = at;
      let to = at + 1;
      while (from > oldFrom && from + shift > newFrom && ids.int(from - 1) === ids.int(from - 1 + shift)) {
        rarity = min(rarity, occurrences.int(ids.int(--from)));
      }
      while (to < oldTo && to + shift < newTo && ids.int(to) === ids.int(to + shift)) {
        rarity = min(rarity, occurrences.int(ids.int(to++)));
      }
      following = max(following, to + shift);
      // Of equal runs take the most central, or evenly spaced edits would cost their number squared.
      const score = ((<i64>(to - from)) << 32) - abs(from + to - oldFrom - oldTo);
      if (rarity < bestRarity || (rarity === bestRarity && score > bestScore)) {
        bestRarity = rarity;
        bestScore = score;
        anchor.set(from, to, from + shift, to + shift);
        result = Anchor.Found;
      }
    }
    position = following;
  }

  for (let at = oldFrom; at < oldTo; at++) occurrences.setInt(ids.int(at), 0);
  return result;
}
