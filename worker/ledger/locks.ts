// Leased locks on sets of elements. They all live in one row, which every append names as a condition.

import { randomHex } from "../core/bytes.ts";
import type { Clock } from "../ports/host.ts";
import { type Author, type ChangeSet, sameAuthor } from "./change-set.ts";
import { KEY } from "./keys.ts";
import { type Records, rowOf } from "./records.ts";

export interface Lease {
  readonly id: string;
  readonly holder: Author;
  readonly elements: readonly string[];
  readonly leaseMs: number;
  readonly expiresMs: number;
}

export type Grant =
  | { readonly ok: true; readonly lease: Lease }
  | { readonly ok: false; readonly reason: "lock" | "role"; readonly held: readonly Lease[] };

export function lockedAgainst(leases: readonly Lease[], author: Author, nowMs: number): string[] {
  return leases.flatMap((lease) =>
    lease.expiresMs > nowMs && !sameAuthor(lease.holder, author) ? lease.elements : [],
  );
}

/** Writing to a locked element renews its holder's lease. Gives the same array when there is nothing to renew. */
export function renewed(leases: readonly Lease[], { author, operations }: ChangeSet, nowMs: number): readonly Lease[] {
  const own = leases.filter((lease) => lease.expiresMs > nowMs && sameAuthor(lease.holder, author));
  if (own.length === 0) return leases;
  const written = new Set(operations.map(({ element }) => element));
  const isWritten = (lease: Lease): boolean => own.includes(lease) && lease.elements.some((name) => written.has(name));
  return leases.map((lease) => (isWritten(lease) ? { ...lease, expiresMs: nowMs + lease.leaseMs } : lease));
}

export class Locks {
  readonly #records: Records;
  readonly #clock: Clock;

  constructor(records: Records, clock: Clock) {
    this.#records = records;
    this.#clock = clock;
  }

  async list(): Promise<Lease[]> {
    return this.#live(await this.#records.get<Lease[]>(KEY.locks));
  }

  /** Grants all of the elements or none. A takeover ends, whole, every lease that is in the way. */
  acquire(holder: Author, elements: readonly string[], leaseMs: number, takesOver = false): Promise<Grant> {
    const wanted = new Set(elements);
    return this.#update<Grant>((leases) => {
      const held = leases.filter(
        (lease) => !sameAuthor(lease.holder, holder) && lease.elements.some((name) => wanted.has(name)),
      );
      if (held.length > 0 && !takesOver) return [leases, { ok: false, reason: "lock", held }];
      const lease = { id: randomHex(8), holder, elements, leaseMs, expiresMs: this.#clock.nowMs() + leaseMs };
      return [[...leases.filter((other) => !held.includes(other)), lease], { ok: true, lease }];
    });
  }

  release(id: string): Promise<void> {
    return this.#update((leases) => [leases.filter((lease) => lease.id !== id), undefined]);
  }

  #live(leases: readonly Lease[] = []): Lease[] {
    return leases.filter(({ expiresMs }) => expiresMs > this.#clock.nowMs());
  }

  async #update<T>(change: (leases: readonly Lease[]) => [readonly Lease[], T]): Promise<T> {
    const { store } = this.#records;
    for (;;) {
      const [stored] = await store.get([KEY.locks]);
      const [leases, result] = change(this.#live(stored && this.#records.parse<Lease[]>(KEY.locks, stored)));
      if (await store.write([rowOf(KEY.locks, leases)], { expected: [[KEY.locks, stored]] })) return result;
    }
  }
}
