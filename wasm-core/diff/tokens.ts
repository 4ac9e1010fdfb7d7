// Cuts the texts in the input into lines or words, and numbers them so that equal tokens compare as integers.

import { Buffer } from "../bytes/buffer";
import { sharedPrefix, sharedSuffix } from "../bytes/compare";
import { input } from "../bytes/exchange";
import { Interner } from "../bytes/interner";

export const NEWLINE: u8 = 0x0a;

export const interner = new Interner(input);
/** For every token of every text, in turn: its number, and its offset in the input. */
export const ids = new Buffer();
const offsets = new Buffer();

/** One text of the input. Its tokens are `first` up to `last`, and leave out the lines that all texts share. */
export class Text {
  start: usize = 0;
  end: usize = 0;
  first: i32 = 0;
  last: i32 = 0;
}

export const texts: StaticArray<Text> = [new Text(), new Text(), new Text()];

/** Where a token starts. A text's `last` is where its last token ends. */
export function startOf(token: i32): usize {
  return input.start + offsets.int(token);
}

function newlinesAt(at: usize, end: usize): i32 {
  const found = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(NEWLINE)));
  return end - at < 16 ? found & ((1 << (<i32>(end - at))) - 1) : found;
}

export function countNewlines(start: usize, end: usize): i32 {
  let count = 0;
  for (let at = start; at < end; at += 16) count += popcnt(inline.always(newlinesAt(at, end)));
  return count;
}

function cutLines(start: usize, end: usize): void {
  for (let at = start; at < end; at += 16) {
    for (let found = inline.always(newlinesAt(at, end)); found; found &= found - 1) {
      offsets.push<i32>(<i32>(at - input.start) + ctz(found) + 1);
    }
  }
  if (end > start && load<u8>(end - 1) !== NEWLINE) offsets.push<i32>(<i32>(end - input.start));
}

/**
 * Letters of two bytes (Latin, Greek, Cyrillic, Arabic) join words.
 * Longer characters, such as Chinese, stand alone.
 */
function isWordByte(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26 || byte - 0x30 < 10 || byte === 0x5f || byte - 0x80 < 0x60;
}

function cutWords(start: usize, end: usize): void {
  let at = start;
  while (at < end) {
    const lead = load<u8>(at++);
    if (isWordByte(lead)) while (at < end && isWordByte(load<u8>(at))) at++;
    else if (lead === 0x20) while (at < end && load<u8>(at) === lead) at++;
    else if (lead >= 0xe0) while (at < end && (load<u8>(at) & 0xc0) === 0x80) at++;
    offsets.push<i32>(<i32>(at - input.start));
  }
}

/** Takes two or three texts that lie end to end in the input. */
export function tokenize(count: i32, firstBytes: usize, secondBytes: usize, byWord: bool): void {
  const base = texts[0];
  base.start = input.start;
  base.end = texts[1].start = base.start + firstBytes;
  texts[1].end = texts[2].start = base.end + secondBytes;
  texts[2].end = input.end;

  // Most edits leave most of a file alone, and comparing bytes is far quicker than numbering lines.
  let shortest = firstBytes;
  for (let index = 1; index < count; index++) shortest = min(shortest, texts[index].end - texts[index].start);
  let head = shortest;
  for (let index = 1; index < count; index++) head = sharedPrefix(base.start, texts[index].start, head);
  while (head && load<u8>(base.start + head - 1) !== NEWLINE) head--;
  let tail = shortest - head;
  for (let index = 1; index < count; index++) tail = sharedSuffix(base.end, texts[index].end, tail);
  while (tail && load<u8>(base.end - tail--) !== NEWLINE);

  offsets.size = 0;
  for (let index = 0; index < count; index++) {
    const text = texts[index];
    text.first = <i32>(offsets.size >> 2);
    offsets.push<i32>(<i32>(text.start + head - input.start));
    if (byWord) cutWords(text.start + head, text.end - tail);
    else cutLines(text.start + head, text.end - tail);
    text.last = <i32>(offsets.size >> 2) - 1;
  }
  ids.reset(offsets.size);
  interner.clear(base.last);
  for (let index = 0; index < count; index++) {
    for (let token = texts[index].first, last = texts[index].last; token < last; token++) {
      ids.setInt(token, interner.intern(offsets.int(token), offsets.int(token + 1) - offsets.int(token)));
    }
  }
}
