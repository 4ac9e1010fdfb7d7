// Scans, checks and decodes one JSON string.

import { Buffer } from "../bytes/buffer";
import { Fault, refuse } from "./fault";
import { Kind, Node } from "./tape";

export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;

/** Values of strings that had escapes. The scanner reserves it up front, since nodes point into it. */
export const decoded = new Buffer();

/** The first quote, backslash, control or non-ASCII byte from here on. The text ends in a zero byte. */
function nextSpecial(from: usize): usize {
  let at = from;
  while (true) {
    const bytes = v128.load(at);
    const marks = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>QUOTE)), i8x16.eq(bytes, i8x16.splat(<i8>BACKSLASH)));
    // As signed bytes, the non-ASCII are below the space too.
    const found = i8x16.bitmask(v128.or(marks, i8x16.lt_s(bytes, i8x16.splat(0x20))));
    if (found) return at + ctz(found);
    at += 16;
  }
}

/** Passes a run of non-ASCII characters, refusing overlong forms, surrogates and anything past U+10FFFF. */
function passUtf8(from: usize): usize {
  let at = from;
  do {
    const word = bswap(load<u32>(at));
    if ((word & 0xe0c00000) === 0xc0800000 && word >= 0xc2000000) at += 2;
    else if ((word & 0xf0c0c000) === 0xe0808000 && word >= 0xe0a00000 && word >> 21 !== 0xeda0 >> 5) at += 3;
    else if ((word & 0xf8c0c0c0) === 0xf0808080 && word >= 0xf0900000 && word < 0xf4900000) at += 4;
    else return refuse(Fault.BadUtf8, at);
  } while (load<i8>(at) < 0);
  return at;
}

/** The code unit of `\uXXXX`, or -1. */
function readUnit(at: usize): i32 {
  if (load<u8>(at) !== BACKSLASH || load<u8>(at, 1) !== 0x75) return -1;
  let unit = 0;
  for (let index: usize = 2; index < 6; index++) {
    const byte = <u32>load<u8>(at + index);
    if (byte - 0x30 < 10) unit = unit * 16 + <i32>(byte - 0x30);
    else if ((byte | 0x20) - 0x61 < 6) unit = unit * 16 + <i32>((byte | 0x20) - 0x61) + 10;
    else return -1;
  }
  return unit;
}

function pushCharacter(code: i32): void {
  const following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const lead = following ? 0xff80 >> following : 0;
  decoded.push<u8>(<u8>(lead | (code >> (6 * following))));
  for (let shift = 6 * (following - 1); shift >= 0; shift -= 6) decoded.push<u8>(<u8>(0x80 | ((code >> shift) & 63)));
}

/** Each short escape's letter, and the character that it stands for. */
export const ESCAPE_LETTERS = 'n"\\t/rbf';
export const ESCAPED_CHARACTERS = '\n"\\\t/\r\b\f';

function decodeEscape(at: usize): usize {
  const letter = <i32>load<u8>(at, 1);
  if (letter !== 0x75) {
    for (let index = 0; index < ESCAPE_LETTERS.length; index++) {
      if (ESCAPE_LETTERS.charCodeAt(index) !== letter) continue;
      decoded.push<u8>(<u8>ESCAPED_CHARACTERS.charCodeAt(index));
      return at + 2;
    }
    return refuse(Fault.BadEscape, at);
  }
  const unit = readUnit(at);
  if (unit < 0) return refuse(Fault.BadEscape, at);
  if ((unit & 0xf800) !== 0xd800) {
    pushCharacter(unit);
    return at + 6;
  }
  const low = readUnit(at + 6);
  if (unit >= 0xdc00 || (low & ~0x3ff) !== 0xdc00) return refuse(Fault.LoneSurrogate, at);
  pushCharacter(0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff));
  return at + 12;
}

/** The rest of a string that is not plain ASCII, from its first special byte. */
function scanSpecial(node: Node, from: usize): usize {
  const copy = decoded.end;
  let uncopied = node.start;
  let at = from;
  for (let byte = <i32>load<i8>(at); byte !== QUOTE; byte = <i32>load<i8>(at)) {
    if (byte < 0) at = passUtf8(at);
    else if (byte === BACKSLASH) {
      decoded.append(uncopied, at - uncopied);
      uncopied = at = decodeEscape(at);
    } else return refuse(Fault.ControlCharacter, at);
    if (!at) return 0;
    at = inline.always(nextSpecial(at));
  }
  node.size = at - node.start;
  if (uncopied !== node.start) {
    decoded.append(uncopied, at - uncopied);
    node.kind = Kind.DecodedString;
    node.start = copy;
    node.size = decoded.end - copy;
  }
  return at + 1;
}

/** Fills the node from the string whose opening quote is here. Returns the position after it, or 0. */
export function scanString(node: Node, quote: usize): usize {
  const stop = inline.always(nextSpecial(quote + 1));
  node.kind = Kind.PlainString;
  node.start = quote + 1;
  node.size = stop - quote - 1;
  node.link = quote;
  return load<u8>(stop) === QUOTE ? stop + 1 : scanSpecial(node, stop);
}
