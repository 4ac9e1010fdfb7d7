// The core's ledger, typed: it holds the head and current versions, decides on change sets and seals commits.

import { toBytes, toHex } from "./bytes.ts";
import { Exchange, type ExchangeExports } from "./exchange.ts";
import { instantiateCore } from "./instance.ts";

interface Exports extends ExchangeExports {
  ledgerReset(): void;
  ledgerKnownElements(): number;
  ledgerLearn(): void;
  ledgerLock(): void;
  ledgerRepeat(firstBytes: number): number;
  ledgerDecide(sizeBytes: number, standing: number): number;
  ledgerCommit(timeMs: number, salt0: number, salt1: number, salt2: number, salt3: number): void;
  ledgerCheckNext(): number;
}

/** In the order of wasm-core/ledger/gates.ts. */
const VERDICTS = [
  "accepted",
  "malformed",
  "versions-needed",
  "repeated",
  "id-reused",
  "role",
  "lock",
  "protection",
  "review",
  "conflict",
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** In the order of wasm-core/ledger/chain.ts. */
const DAMAGE = [
  undefined,
  "cannot be read",
  "does not match its own hash",
  "does not follow the commit before it",
  "does not match the digest in its header",
] as const;

export interface Standing {
  readonly mayWrite: boolean;
  /** An agent that no person has approved: it may not touch what is protected. */
  readonly unattended?: boolean;
  readonly inReview?: boolean;
  /** It has already landed on a hub, so no lock here can stop it. */
  readonly hasHappened?: boolean;
}

/** Where each field of a commit's record starts. */
const RECORD = { erased: 2, number: 4, timeMs: 8, hash: 80, salt: 112, body: 128 } as const;
const SALT_WORDS = 4;

export interface CommitRecord {
  readonly number: number;
  readonly timeMs: number;
  readonly hash: string;
  readonly erased: boolean;
  readonly body: Uint8Array;
}

export function openRecord(record: Uint8Array): CommitRecord | undefined {
  if (record.length < RECORD.body) return undefined;
  const fields = new DataView(record.buffer, record.byteOffset);
  return {
    number: fields.getInt32(RECORD.number, true),
    timeMs: fields.getFloat64(RECORD.timeMs, true),
    get hash(): string {
      return toHex(record.subarray(RECORD.hash, RECORD.salt));
    },
    erased: record[RECORD.erased] === 1,
    body: record.subarray(RECORD.body),
  };
}

/** The same link of the chain with another body and no salt, so that nothing can be guessed from its digest. */
export function eraseBody(record: Uint8Array, replacement: Uint8Array): Uint8Array {
  const erased = new Uint8Array(RECORD.body + replacement.length);
  erased.set(record.subarray(0, RECORD.salt));
  erased.set(replacement, RECORD.body);
  erased[RECORD.erased] = 1;
  return erased;
}

/** One instance of the core serves one ledger. */
export class Gates {
  readonly #exchange: Exchange<Exports>;
  readonly #exports: Exports;
  readonly #salts = new Int32Array(1024 * SALT_WORDS);
  #saltsUsed = this.#salts.length;

  private constructor(exchange: Exchange<Exports>) {
    this.#exchange = exchange;
    this.#exports = exchange.exports;
    this.reset();
  }

  static async start(module: WebAssembly.Module): Promise<Gates> {
    return new Gates(new Exchange(await instantiateCore<Exports>(module)));
  }

  get knownElements(): number {
    return this.#exports.ledgerKnownElements();
  }

  /** Forgets every version, and takes this record as the head. */
  reset(head: Uint8Array = new Uint8Array()): void {
    this.#exchange.put(head);
    this.#exports.ledgerReset();
  }

  learn(versions: Iterable<readonly [element: string, version: number]>): void {
    this.#exchange.putJson(Object.fromEntries(versions));
    this.#exports.ledgerLearn();
  }

  /** The first gate, given the digests of what an id asked for the first time and now. */
  repeat(first: string, now: string): "repeated" | "id-reused" {
    const firstBytes = toBytes(first);
    this.#exchange.put(firstBytes, toBytes(now));
    return VERDICTS[this.#exports.ledgerRepeat(firstBytes.length)] as "repeated" | "id-reused";
  }

  /** The other gates. `locked` names the elements whose locks others hold. */
  decide(changeSet: object, standing: Standing, locked: readonly string[] = []): Verdict {
    if (locked.length > 0) {
      this.#exchange.putJson(locked);
      this.#exports.ledgerLock();
    }
    const bits = (standing.mayWrite ? 1 : 0) | (standing.unattended ? 2 : 0) | (standing.inReview ? 4 : 0);
    return VERDICTS[this.#exports.ledgerDecide(this.#exchange.putJson(changeSet), bits)] as Verdict;
  }

  /** The operations that the last verdict is about. */
  stopped(): { index: number; version: number }[] {
    const pairs = this.#exchange.outputIntegers();
    return Array.from({ length: pairs.length / 2 }, (_, at) => ({
      index: pairs[2 * at] as number,
      version: pairs[2 * at + 1] as number,
    }));
  }

  /** Commits the change set that was just accepted. The record is a window, good until the next call. */
  commit(timeMs: number): Uint8Array {
    const salts = this.#salts;
    if (this.#saltsUsed === salts.length) {
      crypto.getRandomValues(salts);
      this.#saltsUsed = 0;
    }
    const at = this.#saltsUsed;
    this.#saltsUsed += SALT_WORDS;
    this.#exports.ledgerCommit(timeMs, salts[at] ?? 0, salts[at + 1] ?? 0, salts[at + 2] ?? 0, salts[at + 3] ?? 0);
    return this.#exchange.output();
  }

  /** Says what is wrong, if anything, with this record as the one after the head, which it then becomes. */
  checkNext(record: Uint8Array): string | undefined {
    this.#exchange.put(record);
    return DAMAGE[this.#exports.ledgerCheckNext()];
  }
}
