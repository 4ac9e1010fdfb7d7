// An open workspace: files, with one ledger. This is the engine's front door on every host.

import type { Core } from "../core/core.ts";
import { BothyError } from "../errors.ts";
import { Installed } from "../installed/installed.ts";
import type { Author, ChangeSet } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Grant, Lease } from "../ledger/locks.ts";
import { Logs } from "../ledger/logs.ts";
import type { ChangeNotice, WorkspaceHost } from "../ports/host.ts";
import { type Checkpoint, checkpointOf, type Returned, returnTo } from "./checkpoint.ts";
import { announce, type Engine, mayWrite, type Privacy, startEngine, type WorkspaceOptions } from "./engine.ts";
import { type FileState, fileElement, partElement } from "./file-state.ts";
import { commitsOf, type LogOptions, log, netEdits, noticeOutsideEdits, why } from "./history.ts";
import { whyLine } from "./line-history.ts";
import { retryLocked } from "./lock-retry.ts";
import { checkPath, joinPath } from "./paths.ts";
import { type Diff, type DiffLimits, previewOf } from "./preview.ts";
import { type Receipt, receiptsOf, undoneBy } from "./receipts.ts";
import { Review } from "./review.ts";
import { Session, type ViewOptions } from "./session.ts";
import { settle, Transaction, transact } from "./transaction.ts";
import { type Undone, undo } from "./undo.ts";
import { Upkeep } from "./upkeep/upkeep.ts";
import { type Verification, verify } from "./verify.ts";
import { WorkspaceView } from "./workspace-view.ts";

export interface LockOptions {
  readonly holder?: Author;
  /** Each write to a locked element starts it again. By default, a minute. */
  readonly leaseMs?: number;
  /** An owner may end the leases that are in the way. */
  readonly takeOver?: boolean;
}

const DEFAULT_LEASE_MS = 60_000;

export class Workspace {
  /** Its name on this device, if the host gave one. */
  readonly id: string | undefined;
  /** The opened folder, from the workspace's root. */
  readonly scope: string;
  readonly review: Review;
  /** The trash, storage, archives and erasing. */
  readonly upkeep: Upkeep;
  /** What its commands installed outside its files. */
  readonly installed: Installed;
  /** Run journals and conversations. */
  readonly logs: Logs;
  /** Whoever is at this device. */
  readonly person: Author;
  /** For scanning JSON, hashing and comparing. */
  readonly core: Core;
  readonly #engine: Engine;

  private constructor(engine: Engine) {
    this.#engine = engine;
    this.id = engine.host.id;
    this.scope = engine.scope;
    this.installed = new Installed(engine.host.installed, this.id, this.scope);
    this.review = new Review(engine, this.installed);
    this.upkeep = new Upkeep(engine);
    this.core = engine.core;
    this.logs = engine.logs;
    this.person = engine.person;
  }

  /** Finishes any landing that a crash cut short. Hosts wrap this as `openWorkspace`. */
  static async open(host: WorkspaceHost, options: WorkspaceOptions = {}): Promise<Workspace> {
    try {
      const engine = await startEngine(host, options);
      await settle(engine);
      // A holder may have died. A change that cannot land must not keep the workspace from opening.
      if ((await host.store.has([KEY.locks]))[0]) await retryLocked(engine).catch(() => undefined);
      host.channel?.listen((notice) => {
        for (const listener of engine.listeners) listener(notice);
      });
      return new Workspace(engine);
    } catch (error) {
      await closeHost(host);
      throw error;
    }
  }

  /** For sync, which works below views. */
  static engineOf(workspace: Workspace): Engine {
    return workspace.#engine;
  }

  /** The same open workspace, as one member of a room has it. */
  as(person: Author, privacy: Privacy): Workspace {
    const { records, host } = this.#engine;
    return new Workspace({ ...this.#engine, person, privacy, logs: new Logs(records, host.lock, privacy.space) });
  }

  /** For a run, give `author: { kind: "agent", name, run }`. The same `run` resumes its reads and its proposal. */
  async view(options: ViewOptions = {}): Promise<WorkspaceView> {
    return new WorkspaceView(await Session.begin(this.#engine, options));
  }

  /** Newest first. It first records the edits that were made outside to tracked files. */
  async log(options: LogOptions = {}): Promise<Receipt[]> {
    if (options.before === undefined) await noticeOutsideEdits(this.#engine);
    return log(this.#engine, options);
  }

  /** The commits to one file, to one cell of it such as `Costs!B2`, or to anything in a folder, newest first. */
  why(path: string, cell?: string, limit?: number): Promise<Receipt[]> {
    return why(this.#engine, this.#rooted(path), cell, limit);
  }

  /** The commits that wrote one line of a file, counted from 1, newest first. */
  whyLine(path: string, line: number): Promise<Receipt[]> {
    return whyLine(this.#engine, this.#rooted(path), line);
  }

  /** The receipt of a commit, or those of a run, oldest first. Empty when nothing has landed under that id. */
  async receipts(id: string): Promise<Receipt[]> {
    return receiptsOf(
      this.#engine,
      (await commitsOf(this.#engine, id)).map((commit) => ({ commit })),
    );
  }

  /** What a commit did, or all of a run's commits together, or what a proposal would do. */
  async diff(id: string, limits?: DiffLimits): Promise<Diff> {
    const engine = this.#engine;
    if ((await engine.records.store.has([KEY.proposal(id)]))[0]) return (await this.review.show(id, limits)).diff;
    const all = await commitsOf(engine, id);
    const undos = await Promise.all(all.map(({ number }) => undoneBy(engine, number)));
    // A run that was rewound and went on is what still stands of it.
    const standing = all.filter((_, index) => undos[index] === undefined);
    return previewOf(new Transaction(engine), netEdits(standing.length > 0 ? standing : all), limits);
  }

  /** Reverses a run or a commit; by default the latest by an agent or a command. */
  undo(id?: string, by: Author = this.person): Promise<Undone> {
    return undo(this.#engine, id, by);
  }

  /** For a program on the host that changes these files of a real folder: records what it did under this receipt. */
  attribute(
    paths: readonly string[],
    receipt: Pick<ChangeSet, "author" | "reason" | "approvedBy">,
    change: () => Promise<void>,
  ): Promise<void> {
    const rooted = paths.map((path) => this.#rooted(path));
    return transact(this.#engine, async (transaction) => {
      const before = await transaction.observe(rooted);
      await transaction.contents.keep([...before.values()].map(({ state }) => state));
      await change();
      await transaction.observe(rooted, (path) => before.get(path)?.state ?? null, receipt);
    });
  }

  /** Where a run stands now, as plain data for `returnTo`. */
  checkpoint(run: string): Promise<Checkpoint> {
    return checkpointOf(this.#engine, run);
  }

  /** Undoes the run's commits since then, and puts its proposals back as they were. */
  returnTo(run: string, checkpoint: Checkpoint, by: Author = this.person): Promise<Returned> {
    return returnTo(this.#engine, run, checkpoint, by);
  }

  verify(): Promise<Verification> {
    return this.#engine.host.lock.hold(() => verify(this.#engine));
  }

  /** Locks all of these files or parts, or none. Other writers' changes to them wait as proposals. */
  async lock(targets: readonly { path: string; part?: string }[], options: LockOptions = {}): Promise<Grant> {
    const engine = this.#engine;
    const { holder = this.person, leaseMs = DEFAULT_LEASE_MS, takeOver } = options;
    if (!(leaseMs > 0 && Number.isFinite(leaseMs)))
      throw new BothyError("usage", "leaseMs must be a number above zero.");
    if (!mayWrite(engine, holder) || (takeOver && engine.roleOf(holder) !== "owner")) {
      return { ok: false, reason: "role", held: [] };
    }
    const elements = await Promise.all(
      targets.map(async ({ path, part }) =>
        part === undefined ? fileElement(this.#rooted(path)) : partElement(await this.fileId(path), part),
      ),
    );
    const grant = await engine.locks.acquire(holder, elements, leaseMs, takeOver);
    if (grant.ok) announce(engine, { paths: [] });
    if (grant.ok && takeOver) await retryLocked(engine);
    return grant;
  }

  /** What the elements of a file's parts are named after. A rename keeps it. */
  async fileId(path: string): Promise<string> {
    const rooted = this.#rooted(path);
    return (await this.#engine.ledger.elements<FileState>([fileElement(rooted)]))[0]?.value?.id ?? rooted;
  }

  /** Ends a lease, and tries again the changes that were waiting. */
  async unlock(leaseId: string): Promise<void> {
    await this.#engine.locks.release(leaseId);
    announce(this.#engine, { paths: [] });
    await retryLocked(this.#engine);
  }

  locks(): Promise<Lease[]> {
    return this.#engine.locks.list();
  }

  /** Hears of each change made here or in another tab. Returns the function that stops it. */
  onChange(listener: (notice: ChangeNotice) => void): () => void {
    this.#engine.listeners.add(listener);
    return () => this.#engine.listeners.delete(listener);
  }

  async close(): Promise<void> {
    await this.#engine.lockAlarm.close();
    await closeHost(this.#engine.host);
  }

  #rooted(path: string): string {
    return joinPath(this.#engine.scope, checkPath(path));
  }
}

async function closeHost({ channel, lock, store }: WorkspaceHost): Promise<void> {
  channel?.close();
  await lock.close?.();
  await store.close();
}
