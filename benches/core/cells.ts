// A stream of edits to a sheet of 10,000 cells, each naming the version that it replaces.

import type { ChangeSet } from "../../worker/ledger/change-set.ts";
import type { Ledger } from "../../worker/ledger/ledger.ts";

export const CELLS = Array.from(
  { length: 10_000 },
  (_, index) => `${"ABCDEFGHIJ"[index % 10]}${Math.floor(index / 10) + 1}`,
);
export const CELL_ELEMENTS = CELLS.map((cell) => `#s//${cell}`);
export const AUTHOR = { kind: "person", name: "Ana" } as const;

/** Each call gives the next commit's change set. */
export function cellEdits(cellCount = CELLS.length): (count: number) => ChangeSet {
  const versions = new Int32Array(CELLS.length);
  let commit = 0;
  let edit = 0;
  return (count) => {
    commit++;
    const operations = [];
    for (let left = count; left > 0; left--, edit++) {
      const cell = edit % cellCount;
      operations.push({
        element: CELL_ELEMENTS[cell] as string,
        base: versions[cell] as number,
        before: edit - cellCount,
        after: edit,
      });
      versions[cell] = commit;
    }
    return { author: AUTHOR, reason: "typed", operations };
  };
}

/** Gives each of these cells 100 commits of its own. */
export async function fillHistory(ledger: Ledger, cellCount: number): Promise<void> {
  const next = cellEdits(cellCount);
  const standing = { mayWrite: true };
  for (let round = 0; round < 100; round++) {
    await ledger.submitAll(Array.from({ length: cellCount }, () => ({ changeSet: next(1), standing })));
  }
}
