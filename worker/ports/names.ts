// A file's name is bytes, and crosses the ports as a string. Bytes that are not UTF-8 make the trip unharmed.

import { joinBytes, toBytes, toText } from "../core/bytes.ts";

/** Such a byte is spelled as this private-use character plus its value. */
const ESCAPE_BASE = 0x10fe00;
const ESCAPE = /([\u{10fe80}-\u{10feff}])/u;
const MAX_CHARACTER_BYTES = 4;

export function hasEscapes(name: string): boolean {
  return ESCAPE.test(name);
}

/** Whether decoding may have lost something, or given what looks like an escape. */
export function isDoubtful(decoded: string): boolean {
  return decoded.includes("\ufffd") || hasEscapes(decoded);
}

export function nameFromBytes(bytes: Uint8Array): string {
  const decoded = toText(bytes);
  if (!isDoubtful(decoded)) return decoded;
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const [character = ""] = toText(bytes.subarray(at, at + MAX_CHARACTER_BYTES));
    const spelled = toBytes(character);
    const isWhole = !hasEscapes(character) && spelled.every((byte, index) => byte === bytes[at + index]);
    name += isWhole ? character : String.fromCodePoint(ESCAPE_BASE + (bytes[at] as number));
    at += isWhole ? spelled.length : 1;
  }
  return name;
}

export function nameToBytes(name: string): Uint8Array {
  if (!hasEscapes(name)) return toBytes(name);
  const byteOf = (escaped: string): Uint8Array => Uint8Array.of((escaped.codePointAt(0) as number) - ESCAPE_BASE);
  return joinBytes(name.split(ESCAPE).map((piece, index) => (index % 2 ? byteOf(piece) : toBytes(piece))));
}
