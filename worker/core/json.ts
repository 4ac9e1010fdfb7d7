// The JSON scanner's limits, and the words for what it refuses.

import { BothyError } from "../errors.ts";

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

export interface JsonLimits {
  /** Arrays and objects inside one another; at most 2,000. */
  readonly maxDepth?: number;
  /** Values and keys; at most 50,000,000. */
  readonly maxNodes?: number;
  /** At most 512 MiB. */
  readonly maxSizeBytes?: number;
}

export const DEFAULT_LIMITS = { maxDepth: 512, maxNodes: 20_000_000, maxSizeBytes: 256 * 2 ** 20 } as const;
export const HIGHEST_LIMITS = { maxDepth: 2_000, maxNodes: 50_000_000, maxSizeBytes: 512 * 2 ** 20 } as const;

/** In the order of wasm-core/json/fault.ts, then the one that the engine finds itself. */
const FAULTS = {
  unexpected: "has an unexpected character",
  ended: "ends too soon",
  "trailing-text": "has more text after its value",
  "bad-utf8": "has bytes that are not UTF-8",
  "bad-escape": "has an invalid escape",
  "lone-surrogate": "has half of a surrogate pair",
  "control-character": "has an unescaped control character in a string",
  "bad-number": "has a malformed number",
  "huge-number": "has a number too large for a double",
  "duplicate-key": "repeats a key",
  "too-deep": "is nested more deeply than the limit",
  "too-many-nodes": "has more values than the limit",
  "too-large": "is larger than the limit",
} as const;

export type JsonFault = keyof typeof FAULTS;
export const JSON_FAULTS = Object.keys(FAULTS) as readonly JsonFault[];

export class JsonError extends BothyError {
  readonly fault: JsonFault;
  readonly offsetBytes: number;
  /** Both count from 1. A column is a character, not a byte. */
  readonly line: number;
  readonly column: number;

  constructor(fault: JsonFault, text: Uint8Array, offsetBytes: number) {
    let line = 1;
    let column = 1;
    for (let at = 0; at < offsetBytes; at++) {
      const byte = text[at] as number;
      if (byte === 0x0a) {
        line++;
        column = 1;
      } else if ((byte & 0xc0) !== 0x80) column++;
    }
    super("bad-json", `The JSON ${FAULTS[fault]} at line ${line}, column ${column}.`);
    this.fault = fault;
    this.offsetBytes = offsetBytes;
    this.line = line;
    this.column = column;
  }
}

/** JSON that the scanner accepts: half of a surrogate pair, as cut text may have, becomes U+FFFD. */
export function strictStringify(value: unknown): string {
  const text = JSON.stringify(value);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length === 2 ? found : "\ufffd"));
}
