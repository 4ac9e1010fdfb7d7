// A store that lasts as long as its object: for a workspace that need not be kept, and for checking an archive.

import { sameBytes } from "../core/bytes.ts";
import { boundsOf, type Range, type Row, type Store, type WriteOptions } from "../ports/store.ts";

export class MemoryStore implements Store {
  readonly #values = new Map<string, Uint8Array>();
  /** Sorted when a scan needs it. */
  #keys: string[] = [];
  #isSorted = true;

  async get(keys: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    return keys.map((key) => this.#values.get(key));
  }

  async has(keys: readonly string[]): Promise<boolean[]> {
    return keys.map((key) => this.#values.has(key));
  }

  async scan(range: Range): Promise<[string, Uint8Array][]> {
    return this.#select(range).map((key) => [key, this.#values.get(key) as Uint8Array]);
  }

  async keys(range: Range): Promise<string[]> {
    return this.#select(range);
  }

  async write(rows: readonly Row[], { expected = [] }: WriteOptions = {}): Promise<boolean> {
    if (!expected.every(([key, value]) => sameBytes(this.#values.get(key), value))) return false;
    const copies = rows.map(([key, value]): Row => [key, value && Uint8Array.prototype.slice.call(value)]);
    for (const [key, value] of copies) {
      if (this.#values.has(key) === !value) this.#isSorted = false;
      if (value && !this.#values.has(key)) this.#keys.push(key);
      if (value) this.#values.set(key, value);
      else this.#values.delete(key);
    }
    return true;
  }

  async compact(): Promise<void> {}

  async close(): Promise<void> {}

  #select(range: Range): string[] {
    if (!this.#isSorted) this.#keys = [...new Set(this.#keys)].filter((key) => this.#values.has(key)).sort();
    this.#isSorted = true;
    const { lower, skipsLower, upper } = boundsOf(range);
    const from = this.#countBelow(skipsLower ? `${lower}\0` : lower);
    const to = this.#countBelow(upper);
    const count = Math.min(Math.max(0, to - from), range.limit ?? Infinity);
    return range.reverse ? this.#keys.slice(to - count, to).reverse() : this.#keys.slice(from, from + count);
  }

  #countBelow(bound: string): number {
    let low = 0;
    let high = this.#keys.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#keys[middle] as string) < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
