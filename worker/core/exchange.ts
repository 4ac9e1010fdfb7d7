// Passes bytes to the core's input buffer, and reads its output buffer.

import type { CoreExports, CoreInstance } from "./instance.ts";

export interface ExchangeExports extends CoreExports {
  reserveInput(sizeBytes: number): number;
  outputStart(): number;
  outputSize(): number;
}

const encoder = new TextEncoder();
/** No UTF-16 code unit takes more bytes than this in UTF-8. */
const MAX_BYTES_PER_UNIT = 3;

export class Exchange<Exports extends ExchangeExports> {
  readonly exports: Exports;
  #memory = new Uint8Array();
  #textWindow = new Uint8Array();

  constructor(instance: CoreInstance<Exports>) {
    this.exports = instance.exports;
  }

  /** Growing the memory empties every view of it. */
  get memory(): Uint8Array<ArrayBuffer> {
    if (this.#memory.length === 0) this.#memory = new Uint8Array(this.exports.memory.buffer);
    return this.#memory;
  }

  /** Makes the parts, end to end, the next call's input. */
  put(...parts: readonly Uint8Array[]): void {
    let at = this.exports.reserveInput(parts.reduce((sum, part) => sum + part.length, 0)) >>> 0;
    for (const part of parts) {
      this.memory.set(part, at);
      at += part.length;
    }
  }

  /** Returns the text's size in bytes. */
  putText(text: string): number {
    const roomBytes = text.length * MAX_BYTES_PER_UNIT;
    const at = this.exports.reserveInput(roomBytes) >>> 0;
    if (this.#textWindow.length < roomBytes || this.#textWindow.byteOffset !== at) {
      this.#textWindow = this.memory.subarray(at, at + roomBytes);
    }
    const { written } = encoder.encodeInto(text, this.#textWindow);
    this.exports.reserveInput(written);
    return written;
  }

  /** A window on the last call's output, good until the next call. */
  output(): Uint8Array<ArrayBuffer> {
    const start = this.exports.outputStart() >>> 0;
    return this.memory.subarray(start, start + this.exports.outputSize());
  }

  outputIntegers(): Int32Array {
    return new Int32Array(this.memory.buffer, this.exports.outputStart() >>> 0, this.exports.outputSize() / 4);
  }
}
