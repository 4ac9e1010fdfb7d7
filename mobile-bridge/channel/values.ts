// Plain data as JSON. What JSON lacks is an object whose one key starts with `$`; a user's own such key gains another.

import { fromBase64, toBase64 } from "./base64.ts";
import { ChannelError, isRecord } from "./frames.ts";

/** A frame holds this many bytes itself, and each chunk that goes ahead of it as many again. */
export const CHUNK_BYTES = 384 * 1024;
const MAX_DEPTH = 256;

function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new ChannelError("bad-value", "A value is nested too deeply to cross the channel.");
}

/** `ahead` holds, by slot, the bytes that must be sent first. */
export function pack(whole: unknown): { readonly json: unknown; readonly ahead: readonly Uint8Array[] } {
  const ahead: Uint8Array[] = [];
  let roomBytes = CHUNK_BYTES;
  const walk = (value: unknown, depth: number): unknown => {
    checkDepth(depth);
    if (value === undefined) return { $undefined: true };
    if (typeof value === "number") return Number.isFinite(value) ? value : { $number: String(value) };
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (value instanceof Uint8Array) {
      if (value.length > roomBytes) return { $bytes: ahead.push(value) - 1 };
      roomBytes -= value.length;
      return { $bytes: toBase64(value) };
    }
    if (Array.isArray(value)) return Array.from(value, (item) => walk(item, depth + 1));
    if (Object.prototype.toString.call(value) !== "[object Object]") {
      throw new ChannelError("bad-value", "Only plain data and Uint8Array can cross the channel.");
    }
    return Object.fromEntries(
      Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => [key.startsWith("$") ? `$${key}` : key, walk(item, depth + 1)]),
    );
  };
  return { json: walk(whole, 0), ahead };
}

function joined(chunks: readonly string[] | undefined): Uint8Array {
  if (!chunks) throw new ChannelError("bad-value", "A value names bytes that were not sent.");
  const pieces = chunks.map(fromBase64);
  const bytes = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

export function unpack(json: unknown, slots: ReadonlyMap<number, readonly string[]>, depth = 0): unknown {
  checkDepth(depth);
  if (Array.isArray(json)) return json.map((item) => unpack(item, slots, depth + 1));
  if (!isRecord(json)) return json;
  if (typeof json.$bytes === "string") return fromBase64(json.$bytes);
  if (typeof json.$bytes === "number") return joined(slots.get(json.$bytes));
  if (json.$undefined) return undefined;
  if (json.$number) return Number(json.$number);
  return Object.fromEntries(
    Object.entries(json).map(([key, item]) => [key.replace(/^\$\$/, "$"), unpack(item, slots, depth + 1)]),
  );
}
