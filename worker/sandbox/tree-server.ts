// Answers the guest's questions about a tree: inside its call when the tree answers at once, else when it asks again.

import { nameToBytes } from "../ports/names.ts";
import type { Awaitable, Entry, ListedEntry, Tree } from "../ports/tree.ts";
import { type Guest, KINDS, readText } from "./guest.ts";

const PENDING = -1;
const FAILED = -2;
const MAX_TARGET_BYTES = 4095;
const STAT_FIELDS = 4;

type Answer<T> = { readonly value: T } | typeof PENDING | typeof FAILED;

interface Listener {
  /** A promised answer has come. */
  onAnswer(): void;
  onFailure(error: unknown): void;
}

export class TreeServer {
  /** Promised answers by question, each kept until the guest has asked again. */
  readonly #answers = new Map<string, Answer<unknown>>();
  readonly #tree: Tree;
  readonly #listener: Listener;

  constructor(tree: Tree, listener: Listener) {
    this.#tree = tree;
    this.#listener = listener;
  }

  /** Writes mode, size, time and the length of a link's target as doubles, then that target. Returns the kind. */
  stat(guest: Guest, pathPointer: number, pathBytes: number, out: number): number {
    const path = readText(guest, pathPointer, pathBytes);
    const answer = this.#ask<Entry | undefined>(`stat ${path}`, () => this.#tree.stat(path));
    if (typeof answer === "number") return answer;
    const entry = answer.value;
    if (!entry) return 0;
    const target = guest.view(out + STAT_FIELDS * Float64Array.BYTES_PER_ELEMENT, MAX_TARGET_BYTES);
    const spelled = nameToBytes(entry.target ?? "").subarray(0, MAX_TARGET_BYTES);
    target.set(spelled);
    new Float64Array(target.buffer, out >>> 0, STAT_FIELDS).set([
      entry.mode,
      entry.sizeBytes,
      entry.mtimeMs,
      spelled.length,
    ]);
    return KINDS.indexOf(entry.kind);
  }

  /** Stores at `out` a pointer, for the guest to free, to each entry's kind, name and a NUL. Returns their length. */
  list(guest: Guest, pathPointer: number, pathBytes: number, out: number): number {
    const path = readText(guest, pathPointer, pathBytes);
    const answer = this.#ask<readonly ListedEntry[]>(`list ${path}`, () => this.#tree.list(path));
    if (typeof answer === "number") return answer;
    const bytes = nameToBytes(answer.value.map(({ name, kind }) => `${KINDS.indexOf(kind)}${name}\0`).join(""));
    const pointer = guest.copyIn(bytes);
    new DataView(guest.exports.memory.buffer).setUint32(out >>> 0, pointer, true);
    return bytes.length;
  }

  read(guest: Guest, pathPointer: number, pathBytes: number, offset: number, length: number, out: number): number {
    const path = readText(guest, pathPointer, pathBytes);
    const answer = this.#ask<Uint8Array | number>(
      `read ${offset} ${length} ${path}`,
      () => this.#tree.readInto?.(path, offset, guest.view(out, length)) ?? this.#tree.read(path, offset, length),
    );
    if (typeof answer === "number") return answer;
    if (typeof answer.value === "number") return answer.value;
    guest.view(out, length).set(answer.value);
    return answer.value.length;
  }

  #ask<T>(question: string, ask: () => Awaitable<T>): Answer<T> {
    const known = this.#answers.get(question);
    if (known !== undefined) {
      if (known !== PENDING) this.#answers.delete(question);
      return known as Answer<T>;
    }
    try {
      const value = ask();
      if (!(value instanceof Promise)) return { value };
      const settle = (answer: Answer<T>): void => {
        this.#answers.set(question, answer);
        this.#listener.onAnswer();
      };
      this.#answers.set(question, PENDING);
      value.then(
        (promised) => settle({ value: promised }),
        (error) => settle(this.#failed(error)),
      );
      return PENDING;
    } catch (error) {
      return this.#failed(error);
    }
  }

  #failed(error: unknown): typeof FAILED {
    this.#listener.onFailure(error);
    return FAILED;
  }
}
