// Small conversions of bytes that every host lacks or spells differently.

const encoder = new TextEncoder();
// A byte-order mark is content: it must show in a diff.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const HEX_DIGITS = encoder.encode("0123456789abcdef");

export function toBytes(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

export function toText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Decoded at once, since a string made by adding is a chain of pieces that is slow to keep and to compare. */
export function toHex(bytes: Uint8Array): string {
  const digits = new Uint8Array(2 * bytes.length);
  let at = 0;
  for (const byte of bytes) {
    digits[at++] = HEX_DIGITS[byte >> 4] as number;
    digits[at++] = HEX_DIGITS[byte & 15] as number;
  }
  return toText(digits);
}

export function randomHex(sizeBytes: number): string {
  return toHex(crypto.getRandomValues(new Uint8Array(sizeBytes)));
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? a.length === b.length && a.every((byte, index) => byte === b[index]) : a === b;
}
