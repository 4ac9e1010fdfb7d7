// Writes the scanned text in the canonical form of RFC 8785.

import { input, output } from "../bytes/exchange";
import { Decimal, EIGHT_ZEROS } from "./decimal";
import { keyAt, pushSortedKeys, sortedKeys } from "./keys";
import { Power } from "./powers";
import { COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT, TO_CLOSING } from "./scanner";
import { isShortest } from "./shortest";
import { BACKSLASH, ESCAPE_LETTERS, ESCAPED_CHARACTERS, QUOTE } from "./strings";
import { Kind, Node, root } from "./tape";

const ZERO: u8 = 0x30;
const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
/** Digits are written backwards from here, with room after for an append to overrun. */
const DIGITS_END = memory.data(64) + 24;

function put(byte: i32): void {
  output.push<u8>(<u8>byte);
}

function putZeros(count: i32): void {
  for (let left = count; left > 0; left--) put(ZERO);
}

/** Returns where the digits start. */
function spell(value: u64): usize {
  let at = DIGITS_END;
  let rest = value;
  while (true) {
    // Eight digits at once: halve the groups, in lanes of one word, until each holds a digit.
    const above = rest < 100_000_000 ? 0 : Power.multiplyHigh(rest, 0xabcc77118461cefd) >> 26;
    const eight = <u32>(rest - above * 100_000_000);
    const fours = <u64>(eight / 10_000) | ((<u64>(eight % 10_000)) << 32);
    const hundreds = ((fours * 10_486) >> 20) & 0x0000007f0000007f;
    const twos = hundreds | ((fours - hundreds * 100) << 16);
    const tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
    const ones = tens | ((twos - tens * 10) << 8);
    at -= 8;
    store<u64>(at, ones | EIGHT_ZEROS);
    rest = above;
    if (!rest) return at + <usize>(ctz(ones) >> 3);
  }
}

function writeNumber(node: Node): void {
  const sign = <i32>(load<u8>(node.start) === MINUS);
  if (isShortest(node.start + sign, <i32>node.size - sign)) output.append(node.start, node.size);
  else rewriteNumber(node, sign === 1);
}

/** As ECMAScript's Number::toString. */
function rewriteNumber(node: Node, isNegative: bool): void {
  Decimal.readShortest(node.start + <usize>isNegative, node.start + node.size);
  if (!Decimal.digits) {
    put(ZERO);
    return;
  }
  if (isNegative) put(MINUS);
  const digits = spell(Decimal.digits);
  let count = <i32>(DIGITS_END - digits);
  const whole = count + Decimal.power;
  while (load<u8>(digits + count - 1) === ZERO) count--;

  const isPlain = whole > -6 && whole <= 21;
  const beforePoint = isPlain ? max(whole, 0) : 1;
  if (beforePoint) output.append(digits, min(beforePoint, count));
  else put(ZERO);
  if (beforePoint < count) {
    put(POINT);
    if (isPlain) putZeros(-whole);
    output.append(digits + beforePoint, count - beforePoint);
  } else putZeros(beforePoint - count);
  if (isPlain) return;
  put(0x65);
  put(whole > 0 ? 0x2b : MINUS);
  const exponent = spell(abs(whole - 1));
  output.append(exponent, DIGITS_END - exponent);
}

function writeEscaped(node: Node): void {
  put(QUOTE);
  for (let at = node.start, end = at + node.size; at < end; at++) {
    const byte = <i32>load<u8>(at);
    if (byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH) {
      inline.always(put(byte));
      continue;
    }
    put(BACKSLASH);
    let short = ESCAPED_CHARACTERS.length - 1;
    while (short >= 0 && ESCAPED_CHARACTERS.charCodeAt(short) !== byte) short--;
    if (short >= 0) put(ESCAPE_LETTERS.charCodeAt(short));
    else {
      put(0x75);
      putZeros(2);
      put(ZERO + (byte >> 4));
      put("0123456789abcdef".charCodeAt(byte & 15));
    }
  }
  put(QUOTE);
}

function writeContainer(node: Node): void {
  const count = <i32>node.size;
  const bracket = node.kind === Kind.Object ? OPEN_OBJECT : OPEN_ARRAY;
  const firstKey = node.kind === Kind.Object ? pushSortedKeys(node) : 0;
  let value = node.first;
  inline.always(put(bracket));
  for (let index = 0; index < count; index++) {
    if (index) inline.always(put(COMMA));
    if (node.kind === Kind.Object) {
      const key = keyAt(firstKey + index);
      inline.always(write(key));
      inline.always(put(COLON));
      value = key.first;
    }
    inline.always(write(value));
    value = value.next;
  }
  inline.always(put(bracket + TO_CLOSING));
  if (node.kind === Kind.Object) sortedKeys.size = firstKey * 4;
}

function write(node: Node): void {
  if (node.kind === Kind.PlainString) output.append(node.start - 1, node.size + 2);
  else if (node.kind <= Kind.Array) writeContainer(node);
  else if (node.kind === Kind.Number) writeNumber(node);
  else if (node.kind === Kind.DecodedString) writeEscaped(node);
  else output.append(node.start, node.size);
}

/** Outputs the input's last `prefixBytes` bytes, and then the canonical form. */
export function jsonCanonical(prefixBytes: usize): void {
  output.size = 0;
  output.append(input.end - prefixBytes, prefixBytes);
  sortedKeys.size = 0;
  write(root());
}
