// The two encodings inside a pack, after gitformat-pack(5): an entry's header, and a delta. Each throws on bad bytes.

import { BothyError } from "../errors.ts";
import { MAX_OBJECT_BYTES, type ObjectType, OID_BYTES } from "./oids.ts";
import { MORE_FOLLOWS, TYPE_CODES } from "./pack-format.ts";

export const MAX_HEADER_BYTES = 10 + OID_BYTES;
const DELTA_BY_OFFSET = 6;
const DELTA_BY_ID = 7;
const COPIES = 0x80;
const LONGEST_COPY_BYTES = 0x10000;
const TYPES = new Map<number, ObjectType>(Object.entries(TYPE_CODES).map(([type, code]) => [code, type as ObjectType]));

export interface EntryHeader {
  readonly lengthBytes: number;
  /** Of what follows, once that is inflated. */
  readonly sizeBytes: number;
  /** A whole object's type. For a delta, how many bytes back its base starts, or its base's id. */
  readonly form: ObjectType | number | Uint8Array;
}

class Cursor {
  at = 0;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  byte(): number {
    const byte = this.#bytes[this.at++];
    if (byte === undefined) throw new RangeError("It is cut short.");
    return byte;
  }

  take(count: number): Uint8Array {
    this.at += count;
    return this.#bytes.subarray(this.at - count, this.at);
  }

  /** Lowest bits first. */
  size(): number {
    let size = 0;
    for (let byte = MORE_FOLLOWS, weight = 1; byte & MORE_FOLLOWS; weight *= 128) {
      byte = this.byte();
      size += (byte & 0x7f) * weight;
    }
    return size;
  }

  /** Highest bits first, and each further byte adds one, so that no number has two spellings. */
  distance(): number {
    let distance = -1;
    for (let byte = MORE_FOLLOWS; byte & MORE_FOLLOWS; ) {
      byte = this.byte();
      distance = (distance + 1) * 128 + (byte & 0x7f);
    }
    return distance;
  }

  /** Lowest byte first. Only those whose bits are set in `present` are written, and the others are zero. */
  sparse(present: number): number {
    let value = 0;
    for (let rest = present, weight = 1; rest > 0; rest >>= 1, weight *= 256)
      if (rest & 1) value += this.byte() * weight;
    return value;
  }
}

export function checkSize(sizeBytes: number): number {
  if (sizeBytes <= MAX_OBJECT_BYTES) return sizeBytes;
  throw new BothyError(
    "git-unsupported",
    "A file in the history is over 256 MiB, which is more than Bothy's Git takes.",
  );
}

export function parseEntryHeader(bytes: Uint8Array): EntryHeader {
  const cursor = new Cursor(bytes);
  const first = cursor.byte();
  const code = (first >> 4) & 7;
  const sizeBytes = (first & 0xf) + (first & MORE_FOLLOWS ? 16 * cursor.size() : 0);
  let form: EntryHeader["form"] | undefined = TYPES.get(code);
  if (code === DELTA_BY_OFFSET) form = cursor.distance();
  if (code === DELTA_BY_ID) form = cursor.take(OID_BYTES);
  if (form === undefined) throw new RangeError(`No object has the type ${code}.`);
  return { lengthBytes: cursor.at, sizeBytes, form };
}

/** It follows the size of the base. */
export function sizeAfter(delta: Uint8Array): number {
  const cursor = new Cursor(delta);
  cursor.size();
  return cursor.size();
}

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  const cursor = new Cursor(delta);
  if (cursor.size() !== base.length) throw new RangeError("A delta is of another base.");
  const result = new Uint8Array(checkSize(cursor.size()));
  const copy = (order: number): Uint8Array => {
    const start = cursor.sparse(order & 0xf);
    return base.subarray(start, start + (cursor.sparse((order >> 4) & 7) || LONGEST_COPY_BYTES));
  };
  for (let filled = 0; cursor.at < delta.length; ) {
    const order = cursor.byte();
    const part = order & COPIES ? copy(order) : cursor.take(order);
    result.set(part, filled);
    filled += part.length;
  }
  return result;
}
