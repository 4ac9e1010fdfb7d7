// Looking after a workspace: its trash, the space that its history takes, archives of it, and destroying any of it.

import { BothyError } from "../../errors.ts";
import type { Chunks } from "../../ledger/blobs.ts";
import type { Author } from "../../ledger/change-set.ts";
import type { Engine } from "../engine.ts";
import { noticeOutsideEdits } from "../history.ts";
import { checkPath, joinPath } from "../paths.ts";
import { transact } from "../transaction.ts";
import { type Exported, exportArchive, importArchive } from "./archive.ts";
import { type Collected, collect } from "./collect.ts";
import { type Destruction, type Doomed, planErasure, planPurge } from "./destroy.ts";
import { type Rewound, rewind } from "./rewind.ts";
import { restore, type TrashEntry, trash } from "./trash.ts";

export type { Collected, Doomed, Exported, Rewound, TrashEntry };

/** Each method that destroys something is for owners alone. `by` is the person at this device unless given. */
export class Upkeep {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The removed files whose last content is still kept, newest first. */
  async trash(): Promise<TrashEntry[]> {
    await noticeOutsideEdits(this.#engine);
    return trash(this.#engine);
  }

  /** Brings back a file, or what was last removed from a folder, as a new commit. */
  async restore(path: string, by: Author = this.#engine.person): Promise<{ commit: string; paths: string[] }> {
    await noticeOutsideEdits(this.#engine);
    return transact(this.#engine, (transaction) => restore(transaction, this.#rooted(path), by));
  }

  /**
   * Puts a file or folder back as it was just after a commit, whoever has changed it since. "0" is before the first.
   */
  async restoreAt(commit: string, path = "", by: Author = this.#engine.person): Promise<Rewound> {
    await noticeOutsideEdits(this.#engine);
    return transact(this.#engine, (transaction) => rewind(transaction, commit, this.#rooted(path), by));
  }

  /** Frees the contents that only commits older than the retention need. `keepDays` sets that from now on. */
  async gc(keepDays?: number, by?: Author): Promise<Collected> {
    this.#checkOwner(by);
    if (keepDays !== undefined && !(keepDays >= 0 && Number.isFinite(keepDays))) {
      throw new BothyError("usage", "The days to keep must be a number, and not below zero.");
    }
    await noticeOutsideEdits(this.#engine);
    return transact(this.#engine, () => collect(this.#engine, keepDays));
  }

  /**
   * Destroys the past versions of a file, or of all in a folder. Without `confirm` it only says what that would be;
   * with the code that it gave, it goes ahead if that is still so.
   */
  async purge(path: string, confirm?: string, by: Author = this.#engine.person): Promise<Doomed> {
    this.#checkOwner(by);
    await noticeOutsideEdits(this.#engine);
    return transact(this.#engine, async (transaction) =>
      this.#destroy(await planPurge(transaction, this.#rooted(path), by), confirm),
    );
  }

  /** Destroys all that is stored, confirmed as for `purge`. A real folder keeps its files; a browser's go too. */
  async erase(confirm?: string, by?: Author): Promise<Doomed> {
    this.#checkOwner(by);
    this.#checkWhole("forgotten");
    return transact(this.#engine, async (transaction) => this.#destroy(await planErasure(transaction), confirm));
  }

  /** Writes the files and their history, a chunk at a time. Secret files are left out. */
  async export(write: (chunk: Uint8Array) => Promise<void> | void): Promise<Exported> {
    this.#checkWhole("exported");
    await noticeOutsideEdits(this.#engine);
    return transact(this.#engine, (transaction) => exportArchive(transaction, write));
  }

  /** Fills this workspace, which must be empty, from an archive. A damaged one leaves it empty. */
  async import(archive: Chunks, by: Author = this.#engine.person): Promise<Pick<Exported, "files" | "commits">> {
    this.#checkOwner(by);
    this.#checkWhole("imported into");
    return transact(this.#engine, (transaction) => importArchive(transaction, archive, by));
  }

  async #destroy({ doomed, destroy }: Destruction, confirm: string | undefined): Promise<Doomed> {
    if (confirm === undefined) return doomed;
    if (confirm !== doomed.code) {
      throw new BothyError("unconfirmed", "That code is not for the workspace as it is now, so nothing was destroyed.");
    }
    await destroy();
    await this.#engine.records.store.compact();
    return doomed;
  }

  #checkOwner(by: Author = this.#engine.person): void {
    if (by.kind !== "person" || this.#engine.roleOf(by) !== "owner") {
      throw new BothyError("not-allowed", `${by.name} is not an owner of this workspace.`);
    }
  }

  #checkWhole(verb: string): void {
    if (this.#engine.scope === "") return;
    const top = this.#engine.scope.replace(/[^/]+/g, "..");
    throw new BothyError(
      "no-folder",
      `This folder shares the history of the workspace at ${top}, so it cannot be ${verb} alone.`,
    );
  }

  #rooted(path: string): string {
    return joinPath(this.#engine.scope, checkPath(path));
  }
}
