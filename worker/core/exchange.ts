// Passes bytes to the core's input buffer, and reads its output buffer.

import type { CoreExports, CoreInstance } from "./instance.ts";
import { strictStringify } from "./json.ts";
import { SMALL_JSON_BYTES, writeSmallJson } from "./small-json.ts";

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
  #inputWindow = new Uint8Array();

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

  /** Makes the value, as JSON that the scanner accepts, the next call's input. Returns its size in bytes. */
  putJson(value: unknown): number {
    const sizeBytes = writeSmallJson(value, this.#room(SMALL_JSON_BYTES)) ?? this.#encode(strictStringify(value));
    this.exports.reserveInput(sizeBytes);
    return sizeBytes;
  }

  /** A window on the last call's output, good until the next call. */
  output(): Uint8Array<ArrayBuffer> {
    const start = this.exports.outputStart() >>> 0;
    return this.memory.subarray(start, start + this.exports.outputSize());
  }

  outputIntegers(): Int32Array {
    return new Int32Array(this.memory.buffer, this.exports.outputStart() >>> 0, this.exports.outputSize() / 4);
  }

  #encode(text: string): number {
    return encoder.encodeInto(text, this.#room(text.length * MAX_BYTES_PER_UNIT)).written;
  }

  #room(sizeBytes: number): Uint8Array {
    const at = this.exports.reserveInput(sizeBytes) >>> 0;
    if (this.#inputWindow.length < sizeBytes || this.#inputWindow.byteOffset !== at) {
      this.#inputWindow = this.memory.subarray(at, at + sizeBytes);
    }
    return this.#inputWindow;
  }
}
