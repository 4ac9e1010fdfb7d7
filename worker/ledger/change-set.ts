// What the ledger is asked, what it keeps and what it answers.

import type { Json } from "../core/json.ts";

export interface Author {
  readonly kind: "person" | "agent" | "outside";
  readonly name: string;
  /** The run that an agent is working on. */
  readonly run?: string;
}

export interface Operation<Value = Json> {
  readonly element: string;
  /** The version that the author last read; 0 for an element that no commit has touched. */
  readonly base: number;
  /** Each is left out where the element does not exist. */
  readonly before?: Value;
  readonly after?: Value;
  /** An agent needs a person's approval for it. */
  readonly protected?: true;
  /** It was stale, and was merged with what had changed. */
  readonly merged?: true;
  /** The element that this one was renamed from. */
  readonly from?: string;
  /** The folder under which a receipt summarises it. */
  readonly group?: string;
  /** For a part of a file: where it was, and what its author gave as the source of its value. */
  readonly label?: string;
  readonly evidence?: string;
  /** Its values have been destroyed. */
  readonly purged?: true;
}

export interface ChangeSet {
  /** A repeat of an id gets its first answer. */
  readonly id?: string;
  readonly author: Author;
  readonly reason: string;
  /** `sync` is what a replica has taken from its hub. */
  readonly via?: "edit" | "command" | "undo" | "restore" | "import" | "purge" | "sync";
  readonly approvedBy?: Author;
  /** The commits that this one reverses. */
  readonly undoes?: readonly number[];
  /** By Git folder, a digest of its refs once this has landed. */
  readonly refs?: Readonly<Record<string, string>>;
  /** By commit, the digest of the body that a purge left in place of the original. */
  readonly erases?: Readonly<Record<number, string>>;
  readonly operations: readonly Operation[];
}

export interface Commit extends ChangeSet {
  /** From 1. It is also the version of each element that the commit touched. */
  readonly number: number;
  readonly timeMs: number;
}

export interface Element<Value = Json> {
  readonly version: number;
  readonly value?: Value;
}

export type RefusalReason = "malformed" | "id-reused" | "role" | "lock" | "protection" | "review" | "conflict";

export interface Refusal {
  readonly ok: false;
  readonly reason: RefusalReason;
  /** The elements that stood in the way. */
  readonly current: readonly { readonly element: string; readonly version: number; readonly label?: string }[];
}

export type Answer = { readonly ok: true; readonly commit: number } | Refusal;

export function sameAuthor(a: Author, b: Author): boolean {
  return a.kind === b.kind && a.name === b.name && a.run === b.run;
}
