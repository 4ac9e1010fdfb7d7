// Splits a proposal's change to one file into the parts that a person has chosen, and the rest.

import { BothyError } from "../errors.ts";
import { type Edit, type FileState, sameContent } from "./file-state.ts";
import type { Version } from "./format.ts";
import type { Rebased } from "./operations.ts";
import { rebase } from "./rebase.ts";
import type { Current, Transaction } from "./transaction.ts";
import { Versions } from "./versions.ts";

export interface PartChoice {
  readonly path: string;
  /** As a diff names them. */
  readonly parts: readonly string[];
}

export interface Split {
  /** The chosen parts, on the file as it is now. There is none if they are already so. */
  readonly chosen?: Rebased;
  /** What goes on waiting once they have landed, or once they have been dropped. */
  readonly ifLanded?: Edit;
  readonly ifDropped?: Edit;
}

export async function splitByParts(
  transaction: Transaction,
  edit: Edit | undefined,
  { path, parts }: PartChoice,
): Promise<Split> {
  const versions = await Versions.of(transaction, edit?.path ?? path);
  const [base, ours] = await versions.openAll(edit?.before, edit?.after);
  if (!edit || !base || !ours || edit.from !== undefined)
    throw new BothyError("no-proposal", `The change to ${path} can only be taken whole.`);
  const { format } = versions;
  const current = (await transaction.observe([edit.path])).get(edit.path) as Current;
  const all = Array.from(format.changes(base, ours), ({ part }) => part);
  const named = new Set(parts);
  // A row that was added has moved down if someone has added another there, and is then shown as other parts.
  if (!parts.every((part) => all.includes(part)))
    throw new BothyError("no-proposal", `Those cells of ${path} can only be taken with the rest.`);
  const hold = (version: Version): Promise<FileState> => versions.hold(version, edit.after as FileState);
  const picked = format.pick(base, ours, (part) => named.has(part));
  const taken = await hold(picked);
  const others = await hold(format.pick(base, ours, (part) => !named.has(part)));
  await transaction.contents.keep([taken, others]);
  const isAll = all.every((part) => named.has(part)) || sameContent(taken, edit.after);
  return {
    chosen: await rebase(transaction, isAll ? edit : { ...edit, after: taken }, current),
    ifLanded: isAll ? undefined : { ...edit, before: taken },
    ifDropped: isAll ? undefined : { ...edit, after: others },
  };
}
