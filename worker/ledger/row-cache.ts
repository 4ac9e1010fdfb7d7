// What is known of a store without asking it: small rows, rows that are absent, and the keys under a few short
// prefixes.

import type { Range } from "../ports/store.ts";
import { KEY, numberOfKey, PREFIX } from "./keys.ts";

const MAX_VALUE_BYTES = 256 * 1024;
const MAX_BYTES = 8 * 2 ** 20;
/** What a row costs besides its value. */
const ROW_BYTES = 200;
const MAX_LISTINGS = 16;
const MAX_LISTED_KEYS = 64;
const IS_ASCII = /^[\0-\x7f]*$/;

export type Value = Uint8Array | undefined;

export class RowCache {
  readonly #rows = new Map<string, Value>();
  readonly #listings = new Map<string, Set<string>>();
  #sizeBytes = 0;
  /** Commits have no gaps, so this settles which is the last, and that each later one is absent. */
  #head: number | undefined;

  clear(): void {
    this.#rows.clear();
    this.#listings.clear();
    this.#sizeBytes = 0;
    this.#head = undefined;
  }

  get(key: string): Value {
    return this.#rows.get(key);
  }

  knows(key: string): boolean {
    return (
      this.#rows.has(key) ||
      (this.#head !== undefined && key.startsWith(PREFIX.commit) && numberOfKey(key) > this.#head)
    );
  }

  /** Notes what has been read. */
  note(key: string, value: Value): void {
    if (this.#sizeBytes > MAX_BYTES) {
      this.#rows.clear();
      this.#sizeBytes = 0;
    }
    if ((value?.length ?? 0) > MAX_VALUE_BYTES) return void this.#rows.delete(key);
    this.#rows.set(key, value);
    this.#sizeBytes += ROW_BYTES + (value?.length ?? 0);
  }

  written(key: string, value: Value): void {
    this.note(key, value);
    if (this.#head !== undefined && key.startsWith(PREFIX.commit))
      this.#head = value && Math.max(this.#head, numberOfKey(key));
    for (const [prefix, keys] of this.#listings) {
      if (!key.startsWith(prefix)) continue;
      if (!value) keys.delete(key);
      // Only the store knows how it sorts other keys.
      else if (keys.add(key).size > MAX_LISTED_KEYS || !IS_ASCII.test(key)) this.#listings.delete(prefix);
    }
  }

  /** Undefined when the store must be asked. */
  keysIn(range: Range): string[] | undefined {
    if (asksForHead(range) && this.#head !== undefined) return this.#head > 0 ? [KEY.commit(this.#head)] : [];
    const listed = range.after === undefined && !range.reverse ? this.#listings.get(range.prefix) : undefined;
    return listed && [...listed].sort().slice(0, range.limit);
  }

  noteKeys(range: Range, keys: readonly string[]): void {
    const { prefix, after, reverse, limit = Infinity } = range;
    if (asksForHead(range)) this.#head = keys[0] ? numberOfKey(keys[0]) : 0;
    if (
      after !== undefined ||
      reverse ||
      keys.length >= Math.min(limit, MAX_LISTED_KEYS) ||
      !IS_ASCII.test(keys.join())
    )
      return;
    if (this.#listings.size === MAX_LISTINGS) this.#listings.delete(this.#listings.keys().next().value as string);
    this.#listings.set(prefix, new Set(keys));
  }
}

function asksForHead({ prefix, after, reverse, limit }: Range): boolean {
  return prefix === PREFIX.commit && reverse === true && limit === 1 && after === undefined;
}
