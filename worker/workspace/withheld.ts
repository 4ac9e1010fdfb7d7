// In a room, a content that was stored for one member's own work is withheld from the others until a commit has it.

import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { Row } from "../ports/store.ts";
import type { Engine } from "./engine.ts";

const PAGE_COMMITS = 500;

/** Call it before they are stored. Each is marked with the head, so that a commit has nothing to undo. */
export async function withhold({ records, ledger }: Engine, digests: readonly string[]): Promise<void> {
  if (digests.length === 0) return;
  const head = await ledger.head();
  await records.store.write(
    digests.map((digest) => rowOf(KEY.withheld(digest), head)),
    { relaxed: true },
  );
}

export async function release({ records }: Engine, digests: readonly string[]): Promise<void> {
  const rows = digests.map((digest): Row => [KEY.withheld(digest), undefined]);
  if (rows.length > 0) await records.store.write(rows, { relaxed: true });
}

/** Those of the digests that are still withheld. */
export async function withheldAmong(engine: Engine, digests: readonly string[]): Promise<Set<string>> {
  const { records, ledger } = engine;
  if (digests.length === 0) return new Set();
  const marks = await records.getAll<number>(digests.map(KEY.withheld));
  const withheld = new Set(digests.filter((_, at) => marks[at] !== undefined));
  if (withheld.size === 0) return withheld;
  const head = await ledger.head();
  const committed: string[] = [];
  let next = Math.min(...marks.map((mark) => mark ?? head)) + 1;
  while (next <= head && withheld.size > 0) {
    const keys = Array.from({ length: Math.min(PAGE_COMMITS, head + 1 - next) }, () => KEY.commit(next++));
    for (const [at, bytes] of (await records.store.get(keys)).entries()) {
      const { operations } = ledger.parseCommit(keys[at] as string, bytes as Uint8Array);
      for (const { after } of operations) {
        const { digest } = Object(after);
        if (withheld.delete(digest)) committed.push(digest);
      }
    }
  }
  await release(engine, committed);
  return withheld;
}
