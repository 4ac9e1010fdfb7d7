// Plain data as JSON. What JSON lacks is an object whose one key starts with `$`; a user's own such key gains another.

import { fromBase64, toBase64 } from "./base64.ts";
import { ChannelError, isRecord } from "./frames.ts";

export const CHUNK_BYTES = 384 * 1024;
/** A frame holds this many bytes itself. The rest go ahead of it in chunks, which a host need not parse as JSON. */
const INLINE_BYTES = 16 * 1024;
const MAX_DEPTH = 256;

interface Packed {
  readonly json: unknown;
  /** What must be sent first, end to end. */
  readonly ahead: readonly Uint8Array[];
  readonly aheadBytes: number;
}

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new ChannelError("bad-value", "A value is nested too deeply to cross the channel.");
}

/** Apple's JSON parser refuses a whole frame for half of a surrogate pair. Hermes lacks this, and writes to no such parser. */
export const wellFormed = (text: string): string => text.toWellFormed?.() ?? text;

export function pack(whole: unknown): Packed {
  const ahead: Uint8Array[] = [];
  let aheadBytes = 0;
  let roomBytes = INLINE_BYTES;
  const place = (bytes: Uint8Array): string | [start: number, length: number] => {
    if (bytes.length <= roomBytes) {
      roomBytes -= bytes.length;
      return toBase64(bytes);
    }
    ahead.push(bytes);
    aheadBytes += bytes.length;
    return [aheadBytes - bytes.length, bytes.length];
  };
  const walk = (value: unknown, depth: number): unknown => {
    checkDepth(depth);
    if (value === undefined) return { $undefined: true };
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : { $number: String(value) };
    if (typeof value === "string") return wellFormed(value);
    if (value instanceof Uint8Array) return { $bytes: place(value) };
    if (Array.isArray(value)) return Array.from(value, (item) => walk(item, depth + 1));
    if (Object.prototype.toString.call(value) !== "[object Object]") {
      throw new ChannelError("bad-value", "Only plain data and Uint8Array can cross the channel.");
    }
    return Object.fromEntries(
      Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => [wellFormed(key.startsWith("$") ? `$${key}` : key), walk(item, depth + 1)]),
    );
  };
  const json = walk(whole, 0);
  return { json, ahead, aheadBytes };
}

/** A lone piece is not copied. */
export function joined(pieces: readonly Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0] as Uint8Array;
  const bytes = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

function partOf(ahead: Uint8Array, [start, length]: unknown[]): Uint8Array {
  if (start === 0 && length === ahead.length) return ahead;
  const part = typeof start === "number" && start >= 0 && ahead.slice(start, start + Number(length));
  if (part && part.length === length) return part;
  throw new ChannelError("bad-value", "A value names bytes that were not sent.");
}

export function unpack(json: unknown, ahead: Uint8Array, depth = 0): unknown {
  checkDepth(depth);
  if (Array.isArray(json)) return json.map((item) => unpack(item, ahead, depth + 1));
  if (!isRecord(json)) return json;
  if (typeof json.$bytes === "string") return fromBase64(json.$bytes);
  if (Array.isArray(json.$bytes)) return partOf(ahead, json.$bytes);
  if (json.$undefined) return undefined;
  if (json.$number) return Number(json.$number);
  return Object.fromEntries(
    Object.entries(json).map(([key, item]) => [key.replace(/^\$\$/, "$"), unpack(item, ahead, depth + 1)]),
  );
}
