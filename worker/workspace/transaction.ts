// One turn at changing a workspace, under its lock: notice what has changed outside, decide, append, write files.

import { toText } from "../core/bytes.ts";
import type { Standing } from "../core/gates.ts";
import { strictStringify } from "../core/json.ts";
import { BothyError } from "../errors.ts";
import type { Answer, Author, ChangeSet, Refusal } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { type OnProgress, stretchOf } from "../ports/progress.ts";
import type { Row } from "../ports/store.ts";
import { Contents } from "./contents.ts";
import { announce, type Engine, OUTSIDE } from "./engine.ts";
import { type Edit, type FileState, fileElement, OWNER_READS, sameContent, sameState } from "./file-state.ts";
import { looksLike, type Probe } from "./files.ts";
import { ownRefs, refFiles } from "./git.ts";
import { IgnoredFiles } from "./ignored.ts";
import { FolderLanding } from "./landing.ts";
import { operationsOf, type Rebased, type Workings } from "./operations.ts";
import { gitFolderOf, isGitRef } from "./path-kinds.ts";
import { isWithin, relativeTo } from "./paths.ts";
import { rowsToRestore } from "./reverted.ts";
import { freeUnneeded } from "./upkeep/collect.ts";
import { hasParts } from "./versions.ts";

/** What is at a path now. */
export interface Current {
  readonly version: number;
  readonly state?: FileState;
  readonly probe?: Probe;
}

export interface CommitOptions extends Omit<ChangeSet, "operations" | "id"> {
  readonly standing: Standing;
  readonly ownBranch?: string;
  /** Rows to write in the commit's transaction. */
  readonly alongside?: (commit: number) => Promise<readonly Row[]>;
  readonly onProgress?: OnProgress;
}

const MAX_ATTEMPTS = 3;
/** How far a large commit has come when its contents are stored, and when a folder's files are staged. */
const STORED = { withFolder: 0.2, without: 0.5 };
const STAGED = 0.8;

/** Runs the work again if a file changed under it. Nothing but outside edits has been recorded by then. */
export function transact<T>(engine: Engine, work: (transaction: Transaction) => Promise<T>): Promise<T> {
  const begun: Transaction[] = [];
  const outcome = engine.host.lock.hold(async () => {
    for (let attempt = 1; ; attempt++) {
      await FolderLanding.recover(engine, new Contents(engine));
      const transaction = new Transaction(engine);
      begun.push(transaction);
      try {
        return await work(transaction);
      } catch (error) {
        const canRetry = error instanceof BothyError && error.code === "busy" && !transaction.hasLanded;
        if (!canRetry || attempt === MAX_ATTEMPTS) throw error;
      } finally {
        transaction.announce();
      }
    }
  });
  return outcome.catch(async (error: unknown) => {
    // If this fails too, `gc` can still free them, and the first failure is the one to report.
    if (error instanceof BothyError && error.code === "disk-full") await giveBackRoom(engine, begun).catch(() => {});
    throw error;
  });
}

/** A large change stores its contents in several writes. Those that fitted would otherwise keep the disk full. */
async function giveBackRoom(engine: Engine, failed: readonly Transaction[]): Promise<void> {
  const digests = new Set(failed.flatMap(({ contents }) => [...contents.added]));
  if (digests.size > 0) await engine.host.lock.hold(() => freeUnneeded(engine, digests));
}

export function refusalMessage({ reason }: Refusal, { name }: Author): string {
  if (reason === "lock") return "Someone else holds a lock on one of the files.";
  if (reason === "role") return `${name} may not make this change.`;
  return reason === "protection" ? "Only a person can make this change." : "The files have changed meanwhile.";
}

/** Finishes a landing that was cut short, or waits for one that is under way. */
export async function settle(engine: Engine): Promise<void> {
  if (engine.host.folder && (await engine.host.store.has([KEY.landing]))[0])
    await transact(engine, async () => undefined);
}

export class Transaction implements Workings {
  readonly engine: Engine;
  readonly contents: Contents;
  readonly ignored: IgnoredFiles;
  hasLanded = false;
  #changed: string[] | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
    this.contents = new Contents(engine);
    this.ignored = new IgnoredFiles(engine.files);
  }

  /**
   * Looks at each path, and commits as "outside" whatever differs from the ledger. For a path that the ledger does not
   * track yet, `earlier` may know what it held before, or with null that nothing was there.
   */
  async observe(
    paths: Iterable<string>,
    earlier?: (path: string) => FileState | null | undefined,
    receipt: Pick<ChangeSet, "author" | "reason" | "approvedBy"> = { author: OUTSIDE, reason: "Changed outside Bothy" },
  ): Promise<Map<string, Current>> {
    const { ledger, files, host } = this.engine;
    const wanted = [...new Set(paths)];
    const elements = await ledger.elements<FileState>(wanted.map(fileElement));
    const found = new Map<string, Current>();
    const noticed: Rebased[] = [];
    for (const [index, path] of wanted.entries()) {
      const { version, value } = elements[index] ?? { version: 0 };
      if (!host.folder) {
        found.set(path, { version, state: value, probe: value && { ...value, state: value } });
        continue;
      }
      const probe = await files.stat(path);
      // Bothy can make a file unreadable, and must be able to take that back. Landing still hashes what it displaces.
      const isSealed = probe && !(probe.mode & OWNER_READS) && probe.mode === value?.mode && looksLike(probe, value);
      const captured = isSealed ? value : await this.contents.capture(path, probe);
      const state = captured && value?.id !== undefined ? { ...captured, id: value.id } : captured;
      found.set(path, { version, state, probe });
      let before = value;
      if (version === 0) {
        const known = earlier?.(path);
        before = known === null ? undefined : (known ?? state);
      }
      if (!sameState(before, state)) noticed.push({ path, version, before, after: state });
    }
    if (noticed.length === 0) return found;

    const changeSet = { ...receipt, standing: { mayWrite: true } };
    const alongside = async (): Promise<Row[]> => {
      const rows: Row[] = [];
      for (const edit of noticed)
        if (receipt.author === OUTSIDE && hasParts(edit.path) && edit.version > 0)
          rows.push(...(await rowsToRestore(this, edit)));
      return rows;
    };
    if (!(await this.commit(noticed, { ...changeSet, alongside }, false)).ok)
      throw new BothyError("busy", "Another writer got in first.");
    const recorded = await ledger.elements<FileState>(noticed.map(({ path }) => fileElement(path)));
    noticed.forEach(({ path }, index) => {
      found.set(path, { ...found.get(path), version: recorded[index]?.version ?? 0, state: recorded[index]?.value });
    });
    return found;
  }

  /** Puts the edits to the gates. If they pass, they are in the ledger and in the folder when this resolves. */
  async commit(edits: readonly Rebased[], options: CommitOptions, writesFiles = true): Promise<Answer> {
    const { engine, contents } = this;
    const { standing, ownBranch, alongside, onProgress, ...header } = options;
    if (!engine.host.folder) await this.ignored.readAhead(edits.map(({ path }) => path));
    const operations = await operationsOf(this, edits, ownBranch);
    const refs = writesFiles ? await this.#refsAfter(edits) : undefined;
    const landing = writesFiles && engine.host.folder ? new FolderLanding(engine, contents, operations) : undefined;
    const stored = landing ? STORED.withFolder : STORED.without;
    const staged = landing ? STAGED : stored;
    let isStaged = false;
    const prepare = async (commit: number): Promise<Row[]> => {
      // Staging checks what it reads from the store. Without a folder nothing else would.
      // A replica fetches a content when it is first read, and checks it then.
      if (!engine.host.folder && !standing.hasHappened) await this.#checkNewContents(edits);
      const states = edits.flatMap(({ before, after }) => [before, after]);
      await contents.keep(states, stretchOf(onProgress, 0, stored));
      if (isStaged) await FolderLanding.recover(engine, contents);
      isStaged = landing !== undefined;
      const rows = landing ? [await landing.stage({ commit }, stretchOf(onProgress, stored, staged))] : [];
      return [...rows, ...((await alongside?.(commit)) ?? [])];
    };
    let answer: Answer | undefined;
    try {
      answer = await engine.ledger.submit({
        changeSet: { ...header, refs, operations },
        standing,
        alongside: prepare,
        onProgress: stretchOf(onProgress, staged, 1),
      });
    } finally {
      // If clearing up fails too, the next transaction does it, and the first failure is the one to report.
      if (isStaged && !answer?.ok) await FolderLanding.recover(engine, contents).catch(() => undefined);
    }
    if (!answer.ok) return answer;
    this.hasLanded ||= writesFiles;
    this.#changed = [...(this.#changed ?? []), ...edits.map(({ path }) => path)];
    await landing?.finish();
    return answer;
  }

  /** For changes that are no commit, such as to proposals. */
  async write(rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    await this.engine.records.store.write(rows);
    this.#changed ??= [];
  }

  /** A digest of a Git folder's refs, as they would be after the edits. */
  async refsDigest(gitFolder: string, edits: readonly Edit[] = []): Promise<string> {
    const { files, core } = this.engine;
    const states = new Map<string, FileState | undefined>();
    for (const path of await refFiles(files, gitFolder)) {
      states.set(path, await this.contents.capture(path, await files.stat(path)));
    }
    for (const { path, after } of edits) if (gitFolderOf(path) === gitFolder && isGitRef(path)) states.set(path, after);
    const texts = new Map<string, string>();
    for (const [path, state] of states) {
      if (state?.kind === "file") texts.set(relativeTo(gitFolder, path), toText(await this.contents.bytes(state)));
    }
    return core.digestJson("bothy/git-refs", strictStringify(ownRefs(texts)));
  }

  announce(): void {
    const { scope } = this.engine;
    const paths = this.#changed?.filter((path) => isWithin(scope, path)).map((path) => relativeTo(scope, path));
    if (paths) announce(this.engine, { paths });
  }

  async #checkNewContents(edits: readonly Edit[]): Promise<void> {
    const states = edits.flatMap(({ before, after }) => (after && !sameContent(before, after) ? after : []));
    await this.contents.readAhead(states);
    for (const state of states) await this.contents.check(state);
  }

  async #refsAfter(edits: readonly Edit[]): Promise<Record<string, string> | undefined> {
    const refs: Record<string, string> = {};
    for (const { path } of edits) {
      const gitFolder = gitFolderOf(path);
      if (gitFolder !== undefined) refs[gitFolder] ??= await this.refsDigest(gitFolder, edits);
    }
    return Object.keys(refs).length > 0 ? refs : undefined;
  }
}
