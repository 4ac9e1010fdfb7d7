// Puts a commit's files into a real folder, so that a crash or someone's save at any moment loses nothing.
//
// New contents are staged beside their places before the commit, so a full disk stops it whole. After the commit each
// old file is moved aside, the new one takes its name, and the old one is hashed to see whether a save slipped in.

import { randomHex } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Operation } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { rowOf } from "../ledger/records.ts";
import type { Folder } from "../ports/folder.ts";
import type { OnProgress } from "../ports/progress.ts";
import type { Row } from "../ports/store.ts";
import type { Contents } from "./contents.ts";
import { type Engine, OUTSIDE } from "./engine.ts";
import { type Edit, type FileState, OWNER_READS, pathOfElement, sameContent } from "./file-state.ts";
import { unlessRefused } from "./files.ts";
import { joinPath, parentOf, STAGING_PREFIX } from "./paths.ts";
import { proposalRows } from "./proposals.ts";

/** Syncing each file of a larger change set would take minutes. Their contents are safe in the store. */
const MAX_SYNCED_FILES = 32;
const OWNER_ACCESS = 0o700;

/** What to land: a commit, or operations that only bring the folder into line with the ledger. */
interface Work {
  readonly commit?: number;
  readonly operations?: readonly Operation[];
}

/** Its work is set in the commit's own transaction. Until then, recovery only clears up. */
interface Journal extends Work {
  readonly token: string;
  /** Where files are staged. */
  readonly folders: readonly string[];
}

interface Step {
  readonly path: string;
  readonly before?: FileState;
  readonly after?: FileState;
  /** Where the new file waits, and where the old one goes. */
  readonly staged: string;
  readonly displaced: string;
}

/** Operations come sorted by path. */
function stepsOf(operations: readonly Operation[], token: string): Step[] {
  const unusable = new Set<string>();
  return (operations as unknown as readonly Operation<FileState>[]).flatMap(({ element, before, after }, index) => {
    const path = pathOfElement(element);
    if (path === undefined) return [];
    const staysOpen = before?.kind === "folder" && after?.kind === "folder" && isOpen(before) && isOpen(after);
    if (!staysOpen) unusable.add(path);
    let folder = parentOf(path);
    while (unusable.has(folder)) folder = parentOf(folder);
    const name = joinPath(folder, `${STAGING_PREFIX}${token}-${index}`);
    return [{ path, before, after, staged: `${name}.new`, displaced: `${name}.old` }];
  });
}

function isOpen({ mode }: FileState): boolean {
  return (mode & OWNER_ACCESS) === OWNER_ACCESS;
}

function needsStaging({ before, after }: Step): boolean {
  return after?.kind === "file" && !sameContent(before, after);
}

export class FolderLanding {
  readonly #engine: Engine;
  readonly #folder: Folder;
  readonly #contents: Contents;
  readonly #steps: readonly Step[];
  readonly #journal: Journal;
  readonly #skipped = new Set<Step>();
  readonly #displaced = new Set<Step>();
  #firstFailure: BothyError | undefined;

  constructor(engine: Engine, contents: Contents, operations: readonly Operation[], token = randomHex(4)) {
    this.#engine = engine;
    this.#folder = engine.host.folder as Folder;
    this.#contents = contents;
    this.#steps = stepsOf(operations, token);
    this.#journal = { token, folders: [...new Set(this.#steps.map(({ staged }) => parentOf(staged)))] };
  }

  /** Finishes, or clears away, a landing that was cut short. The caller holds the workspace's lock. */
  static async recover(engine: Engine, contents: Contents): Promise<void> {
    const journal = engine.host.folder && (await engine.records.get<Journal>(KEY.landing));
    if (!journal) return;
    const commit = journal.commit === undefined ? undefined : await engine.ledger.commit(journal.commit);
    const landing = new FolderLanding(engine, contents, (commit ?? journal).operations ?? [], journal.token);
    await landing.#removeStaged(journal.folders);
    await landing.#resume();
    await landing.#swap();
  }

  /** Before the commit. Gives the row that the commit must write. */
  async stage(work: Work, onProgress?: OnProgress): Promise<Row> {
    await this.#engine.records.store.write([rowOf(KEY.landing, this.#journal)], { relaxed: true });
    for (const [done, step] of this.#steps.entries()) {
      onProgress?.(done / this.#steps.length);
      // A folder that cannot be written to must refuse the change now, not after the commit.
      await this.#folder.checkWritable(step.path, parentOf(step.staged), step.after?.target);
      if (needsStaging(step)) await this.#stageFile(step);
    }
    return rowOf(KEY.landing, { ...this.#journal, ...work });
  }

  /** After the commit. */
  async finish(): Promise<void> {
    await this.#swap();
    if (!this.#firstFailure) return;
    const message = `The change is in the history, but not all of it reached the folder. ${this.#firstFailure.message}`;
    throw new BothyError("unknown-outcome", message, { cause: this.#firstFailure });
  }

  #stageFile({ path, after, staged }: Step): Promise<void> {
    const state = after as FileState;
    const durable = this.#steps.length <= MAX_SYNCED_FILES;
    const file = { mode: state.mode, mtimeMs: state.mtimeMs, replaces: path, durable };
    return this.#folder.createFile(staged, this.#contents.chunks(state), file);
  }

  async #removeStaged(folders: readonly string[]): Promise<void> {
    for (const folder of folders) {
      for (const { name } of (await unlessRefused(() => this.#folder.list(folder))) ?? []) {
        const isStaged = name.startsWith(STAGING_PREFIX + this.#journal.token) && name.endsWith(".new");
        if (isStaged) await unlessRefused(() => this.#folder.remove(joinPath(folder, name)));
      }
    }
  }

  /** Works out what is left to do. A path that is as neither the commit found it nor left it is not touched. */
  async #resume(): Promise<void> {
    await this.#each(this.#steps, async (step) => {
      const { path, before, after } = step;
      if (await this.#folder.stat(step.displaced)) this.#displaced.add(step);
      const now = await this.#contents.capture(path, await this.#folder.stat(path));
      const isCleared = !now && (this.#displaced.has(step) || before?.kind === "folder");
      const isUntouched = sameContent(now, before) && !this.#displaced.has(step);
      if (isCleared || isUntouched) {
        if (needsStaging(step)) await this.#stageFile(step);
      } else {
        // A new folder gets its mode last of all.
        if (now?.kind === "folder" && after?.kind === "folder") await this.#folder.setAttributes(path, after.mode);
        this.#skipped.add(step);
      }
    });
  }

  async #swap(): Promise<void> {
    const folder = this.#folder;
    const innerFirst = this.#steps.toReversed();
    await this.#each(this.#steps, async ({ path, before }) => {
      if (before?.kind === "folder" && !isOpen(before)) await folder.setAttributes(path, before.mode | OWNER_ACCESS);
    });
    await this.#each(innerFirst, async (step) => {
      if (step.before && step.before.kind !== step.after?.kind) await this.#clear(step);
    });
    await this.#each(this.#steps, (step) => this.#put(step));
    await this.#each(innerFirst, async ({ path, before, after }) => {
      if (after?.kind === "folder" && after.mode !== before?.mode) await folder.setAttributes(path, after.mode);
    });
    await this.#keepSlippedSaves();
    for (const { displaced } of this.#displaced) await unlessRefused(() => folder.remove(displaced));
    if (this.#skipped.size > 0) await this.#removeStaged(this.#journal.folders);
    await this.#engine.records.store.write([[KEY.landing, undefined]], { relaxed: true });
  }

  /** A step that the host refuses is given up, with its old file put back. The difference is then an outside edit. */
  async #each(steps: readonly Step[], act: (step: Step) => Promise<void>): Promise<void> {
    for (const step of steps) {
      try {
        if (!this.#skipped.has(step)) await act(step);
      } catch (error) {
        if (!(error instanceof BothyError && error.code === "file-refused")) throw error;
        this.#firstFailure ??= error;
        this.#skipped.add(step);
        const isBack =
          this.#displaced.has(step) && (await unlessRefused(() => this.#folder.place(step.displaced, step.path)));
        if (isBack) this.#displaced.delete(step);
      }
    }
  }

  async #clear(step: Step): Promise<void> {
    if (step.before?.kind === "folder") {
      if ((await this.#folder.stat(step.path))?.kind === "folder") await this.#folder.remove(step.path);
    } else if (!this.#displaced.has(step) && (await this.#folder.displace(step.path, step.displaced))) {
      this.#displaced.add(step);
    }
  }

  async #put(step: Step): Promise<void> {
    const { path, before, after } = step;
    if (!after) return;
    if (sameContent(before, after)) {
      if (after.kind === "file") await this.#folder.setAttributes(path, after.mode, after.mtimeMs);
      return;
    }
    if (before?.kind === after.kind) await this.#clear(step);
    let isPlaced: boolean;
    if (after.kind === "folder") isPlaced = await this.#folder.createFolder(path);
    else if (after.target !== undefined) isPlaced = await this.#folder.createLink(path, after.target);
    else isPlaced = await this.#folder.place(step.staged, path);
    // Someone has just saved there. Theirs stays, and follows this commit as an outside edit.
    if (!isPlaced) this.#skipped.add(step);
  }

  async #keepSlippedSaves(): Promise<void> {
    const edits: Edit[] = [];
    for (const step of this.#displaced) {
      const { path, before, displaced } = step;
      const probe = await this.#folder.stat(displaced);
      if (probe && !(probe.mode & OWNER_READS))
        await unlessRefused(() => this.#folder.setAttributes(displaced, OWNER_READS));
      const saved = await unlessRefused(() => this.#contents.capture(path, probe, displaced));
      // What cannot be checked is not thrown away.
      if (probe && !saved) this.#displaced.delete(step);
      if (saved && !sameContent(saved, before)) edits.push({ path, before, after: saved });
    }
    if (edits.length === 0) return;
    await this.#contents.keep(edits.map(({ after }) => after));
    const rows = proposalRows({
      id: `p${this.#journal.token}`,
      timeMs: this.#engine.host.clock.nowMs(),
      author: OUTSIDE,
      reason: "Saved while another change was landing",
      why: "conflict",
      message: `${edits[0]?.path} was saved at the moment that another change replaced it.`,
      edits,
    });
    await this.#engine.records.store.write(rows);
  }
}
