// The core's pure functions, typed: hashing, JSON, diff and merge. Bytes go in and bytes come out.

import { BothyError } from "../errors.ts";
import type { Hasher } from "../ports/host.ts";
import { toBytes, toHex, toText } from "./bytes.ts";
import { Exchange, type ExchangeExports } from "./exchange.ts";
import { instantiateCore } from "./instance.ts";
import { DEFAULT_LIMITS, HIGHEST_LIMITS, JSON_FAULTS, type Json, JsonError, type JsonLimits } from "./json.ts";

interface Exports extends ExchangeExports {
  sha256State(): number;
  sha256Begin(): void;
  sha256Update(): void;
  sha256OfOutput(): void;
  sha256Finish(): void;
  jsonScan(sizeBytes: number, maxDepth: number, maxNodes: number): number;
  jsonFaultOffset(): number;
  jsonCanonical(prefixBytes: number): void;
  diffTexts(oldBytes: number, newBytes: number, byWord: boolean): void;
  mergeTexts(baseBytes: number, ourBytes: number): number;
}

/** Text is taken as UTF-8. */
export type Data = Uint8Array | string;

/** The bytes from `oldStart` up to `oldEnd` give way to the new text's, from `newStart` up to `newEnd`. */
export interface ByteEdit {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** Lines count from 0. */
export interface LineEdit extends ByteEdit {
  readonly oldLine: number;
  readonly oldCount: number;
  readonly newLine: number;
  readonly newCount: number;
}

export type Merge = { readonly ok: true; readonly merged: Uint8Array } | { readonly ok: false; reason: "conflict" };

/** For each side of a diff or merge. */
export const MAX_TEXT_BYTES = 32 * 2 ** 20;
const SHA256_STATE_BYTES = 112;
const DIGEST_BYTES = 32;
/** Small enough to stay in the processor's cache between being copied in and being hashed. */
const HASH_STEP_BYTES = 64 * 1024;
/** From here up, the host's hashing repays the cost of calling it. */
const BULK_BYTES = 64;
const MAX_KEPT_DOMAINS = 64;
const INTEGERS_PER_EDIT = 8;

function bytesOf(data: Data): Uint8Array {
  if (typeof data === "string") return toBytes(data);
  if (ArrayBuffer.isView(data)) return data;
  throw new TypeError("The core takes a Uint8Array or a string.");
}

export class Core {
  readonly #exchange: Exchange<Exports>;
  readonly #exports: Exports;

  readonly #createHostSha256: (() => Hasher) | undefined;
  readonly #domainSuffixes = new Map<string, Uint8Array>();

  private constructor(exchange: Exchange<Exports>, createHostSha256: (() => Hasher) | undefined) {
    this.#createHostSha256 = createHostSha256;
    this.#exchange = exchange;
    this.#exports = exchange.exports;
  }

  /** Given the host's own SHA-256, it leaves bulk hashing to that. */
  static async start(module: WebAssembly.Module, createHostSha256?: () => Hasher): Promise<Core> {
    return new Core(new Exchange(await instantiateCore<Exports>(module)), createHostSha256);
  }

  /** In hexadecimal, as are all digests. */
  sha256(data: Data): string {
    const bytes = bytesOf(data);
    if (this.#createHostSha256 && bytes.length >= BULK_BYTES) return this.#createHostSha256().digest(bytes);
    this.#exports.sha256Begin();
    this.#absorb(bytes);
    return this.#finish();
  }

  /** Any number of these may be in progress at once. */
  createSha256(): Hasher {
    if (this.#createHostSha256) return this.#createHostSha256();
    this.#exports.sha256Begin();
    const saved = this.#hashState().slice();
    return {
      update: (bytes) => {
        this.#hashState().set(saved);
        this.#absorb(bytes);
        saved.set(this.#hashState());
      },
      digest: (last) => {
        this.#hashState().set(saved);
        if (last) this.#absorb(last);
        return this.#finish();
      },
    };
  }

  /** Throws a JsonError, with the position, unless the text is one strict JSON value within the limits. */
  scanJson(json: Data, limits?: JsonLimits): void {
    const bytes = this.#sized(json, limits);
    this.#exchange.put(bytes);
    this.#scan(bytes, limits);
  }

  parseJson(json: Data, limits?: JsonLimits): Json {
    this.scanJson(json, limits);
    return JSON.parse(typeof json === "string" ? json : toText(json));
  }

  /** The form of RFC 8785. Throws on what the scanner refuses. */
  canonicalJson(json: Data, limits?: JsonLimits): Uint8Array {
    this.scanJson(json, limits);
    this.#exports.jsonCanonical(0);
    return this.#exchange.output().slice();
  }

  /** SHA-256 of the domain, a zero byte and the canonical form, so that equal values of two kinds never match. */
  digestJson(domain: string, json: Data, limits?: JsonLimits): string {
    const bytes = this.#sized(json, limits);
    const suffix = this.#suffixFor(domain);
    this.#exchange.put(bytes, suffix);
    this.#scan(bytes, limits);
    this.#exports.jsonCanonical(suffix.length - 1);
    if (this.#createHostSha256) return this.#createHostSha256().digest(this.#exchange.output());
    this.#exports.sha256OfOutput();
    return this.#finish();
  }

  /** A line ends after a line feed, and is compared with its line end, byte for byte. */
  diffLines(before: Data, after: Data): LineEdit[] {
    return this.#diff(before, after, false);
  }

  diffWords(before: Data, after: Data): ByteEdit[] {
    const edits = this.#diff(before, after, true);
    return edits.map(({ oldStart, oldEnd, newStart, newEnd }) => ({ oldStart, oldEnd, newStart, newEnd }));
  }

  /** Applies both sides' edits to the base, unless they overlap. */
  merge(base: Data, ours: Data, theirs: Data): Merge {
    const [baseBytes, ourBytes] = this.#putTexts(base, ours, theirs);
    if (!this.#exports.mergeTexts(baseBytes, ourBytes)) return { ok: false, reason: "conflict" };
    return { ok: true, merged: this.#exchange.output().slice() };
  }

  /** Room for the mark that the scanner puts after a text, and then what goes before the canonical form. */
  #suffixFor(domain: string): Uint8Array {
    const suffix = this.#domainSuffixes.get(domain) ?? toBytes(`\0${domain}\0`);
    if (this.#domainSuffixes.size < MAX_KEPT_DOMAINS) this.#domainSuffixes.set(domain, suffix);
    return suffix;
  }

  #hashState(): Uint8Array {
    const start = this.#exports.sha256State();
    return this.#exchange.memory.subarray(start, start + SHA256_STATE_BYTES);
  }

  #absorb(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += HASH_STEP_BYTES) {
      this.#exchange.put(bytes.length > HASH_STEP_BYTES ? bytes.subarray(at, at + HASH_STEP_BYTES) : bytes);
      this.#exports.sha256Update();
    }
  }

  #finish(): string {
    this.#exports.sha256Finish();
    return toHex(this.#hashState().subarray(0, DIGEST_BYTES));
  }

  #sized(json: Data, limits: JsonLimits | undefined): Uint8Array {
    const bytes = bytesOf(json);
    if (bytes.length > limitOf("maxSizeBytes", limits)) throw new JsonError("too-large", bytes, 0);
    return bytes;
  }

  #scan(bytes: Uint8Array, limits: JsonLimits | undefined): void {
    const code = this.#exports.jsonScan(bytes.length, limitOf("maxDepth", limits), limitOf("maxNodes", limits));
    const fault = code === 0 ? undefined : JSON_FAULTS[code - 1];
    if (fault) throw new JsonError(fault, bytes, Math.min(this.#exports.jsonFaultOffset(), bytes.length));
  }

  #putTexts(...texts: readonly Data[]): [number, number] {
    const parts = texts.map(bytesOf);
    if (parts.some((part) => part.length > MAX_TEXT_BYTES)) {
      throw new BothyError("too-large", "A text of over 32 MiB cannot be compared.");
    }
    this.#exchange.put(...parts);
    return parts.map((part) => part.length) as [number, number];
  }

  #diff(before: Data, after: Data, byWord: boolean): LineEdit[] {
    this.#exports.diffTexts(...this.#putTexts(before, after), byWord);
    const integers = this.#exchange.outputIntegers();
    const edits: LineEdit[] = [];
    for (let at = 0; at < integers.length; at += INTEGERS_PER_EDIT) {
      edits.push({
        oldLine: integers[at] as number,
        oldCount: integers[at + 1] as number,
        oldStart: integers[at + 2] as number,
        oldEnd: integers[at + 3] as number,
        newLine: integers[at + 4] as number,
        newCount: integers[at + 5] as number,
        newStart: integers[at + 6] as number,
        newEnd: integers[at + 7] as number,
      });
    }
    return edits;
  }
}

function limitOf(name: keyof JsonLimits, limits: JsonLimits | undefined): number {
  const limit = limits?.[name] ?? DEFAULT_LIMITS[name];
  if (limit >= 0 && limit <= HIGHEST_LIMITS[name]) return limit;
  throw new RangeError(`${name} must be from 0 to ${HIGHEST_LIMITS[name]}.`);
}
