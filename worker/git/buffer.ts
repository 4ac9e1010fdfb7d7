// isomorphic-git expects Node's Buffer as a global. Where there is none, this is the part of it that it uses.

import { joinBytes, toBytes, toHex, toText } from "../core/bytes.ts";

function encode(text: string, encoding?: string): Uint8Array {
  if (encoding === "hex") return Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return encoding === "base64" ? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)) : toBytes(text);
}

function from(source: string | ArrayBuffer | ArrayLike<number>, at?: string | number, length?: number): SmallBuffer {
  if (typeof source === "string") return new SmallBuffer(encode(source, at as string));
  return source instanceof ArrayBuffer ? new SmallBuffer(source, at as number, length) : new SmallBuffer(source);
}

class SmallBuffer extends Uint8Array {
  /** Unlike an array's, it copies nothing. */
  override slice(start?: number, end?: number): Uint8Array<ArrayBuffer> {
    return this.subarray(start, end);
  }

  override toString(encoding?: string, start?: number, end?: number): string {
    const bytes = this.subarray(start, end);
    if (encoding === "base64") return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    return encoding === "hex" ? toHex(bytes) : toText(bytes);
  }

  write(text: string, at: number, length: number, encoding?: string): number {
    const bytes = encode(text, encoding).subarray(0, Math.min(length, this.length - at));
    this.set(bytes, at);
    return bytes.length;
  }

  copy(into: Uint8Array, at = 0, start?: number, end?: number): number {
    const bytes = this.subarray(start, end).subarray(0, into.length - at);
    into.set(bytes, at);
    return bytes.length;
  }
}

for (const size of [1, 2, 4]) {
  const name = size === 1 ? "UInt8" : `UInt${8 * size}BE`;
  Object.assign(SmallBuffer.prototype, {
    [`read${name}`](this: SmallBuffer, at = 0): number {
      if (at + size > this.length) throw new RangeError("The offset is outside the buffer.");
      let value = 0;
      for (let index = 0; index < size; index++) value = value * 256 + (this[at + index] as number);
      return value;
    },
    [`write${name}`](this: SmallBuffer, value: number, at = 0): number {
      for (let index = 0; index < size; index++) this[at + index] = value >>> (8 * (size - 1 - index));
      return at + size;
    },
  });
}

if (!("Buffer" in globalThis)) {
  const Buffer = Object.assign(SmallBuffer, {
    from,
    alloc: (length: number) => new SmallBuffer(length),
    concat: (parts: readonly Uint8Array[]) => from(joinBytes(parts).buffer),
    isBuffer: (value: unknown) => value instanceof SmallBuffer,
  });
  Object.assign(globalThis, { Buffer });
}
