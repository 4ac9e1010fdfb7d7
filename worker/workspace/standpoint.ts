// Sets a proposal against the files as they are now.

import { strictStringify } from "../core/json.ts";
import { sameState } from "./file-state.ts";
import type { Rebased } from "./operations.ts";
import type { Proposal } from "./proposals.ts";
import { rebase } from "./rebase.ts";
import type { Current, Transaction } from "./transaction.ts";

interface Standpoint {
  readonly edits: readonly Rebased[];
  readonly digest: string;
  /** Some file is no longer as the proposal's author found it. */
  readonly hasMoved: boolean;
}

export async function standpointOf(transaction: Transaction, { edits, author }: Proposal): Promise<Standpoint> {
  const befores = new Map(edits.map(({ path, before }) => [path, before]));
  const currents = await transaction.observe(befores.keys());
  const rebased: Rebased[] = [];
  for (const edit of edits) {
    const result = await rebase(transaction, edit, currents.get(edit.path) as Current, author);
    if (result) rebased.push(result);
  }
  // A merge is named by what went into it: a sheet that shows the time comes out different each time.
  const meant = new Map(edits.map((edit) => [edit.path, edit]));
  const named = rebased.map(({ path, version, before, conflict }) => [
    [path, version, conflict],
    [before, meant.get(path)?.before, meant.get(path)?.after].map((state) => [
      state?.kind,
      state?.digest,
      state?.target,
      state?.mode,
    ]),
  ]);
  return {
    edits: rebased,
    digest: transaction.engine.core.digestJson("bothy/proposal", strictStringify(named)),
    hasMoved: rebased.some(({ path, before }) => !sameState(before, befores.get(path))),
  };
}
