// A view's files that have parts: opened, read in part, and changed from the version that the view last saw.

import { BothyError } from "../errors.ts";
import type { Base } from "./draft.ts";
import { FILE_MODE, type FileState, fileElement, sameContent } from "./file-state.ts";
import type { Version } from "./format.ts";
import { landWithin } from "./land.ts";
import { MANY_PARTS, MAX_RECORDED_PARTS } from "./part-operations.ts";
import type { Session } from "./session.ts";
import { type Transaction, transact } from "./transaction.ts";
import { Versions } from "./versions.ts";
import type { Landing, LandOptions } from "./view.ts";

/** A version of a file, as a later change can name it for its base. */
export interface PartedBase {
  readonly state: FileState;
  readonly asOf: number;
}

export interface Opened<V extends Version> extends PartedBase {
  readonly version: V;
}

export interface ChangeOptions extends LandOptions {
  /** By default, what the view last read. */
  readonly base?: PartedBase;
}

export class PartedView<V extends Version> {
  readonly #session: Session;
  readonly #path: string;
  readonly #rooted: string;

  constructor(session: Session, path: string, rooted: string) {
    this.#session = session;
    this.#path = path;
    this.#rooted = rooted;
  }

  /** The file as it is now. That does not count as having read it. */
  async peek(): Promise<Opened<V>> {
    const look = async (transaction: Transaction): Promise<Opened<V>> => (await this.#look(transaction)).now;
    return (await this.#glance()) ?? transact(this.#session.engine, look);
  }

  /** A version that `peek` or `change` gave earlier. */
  at({ state }: PartedBase): Promise<V> {
    return transact(this.#session.engine, async (transaction) => {
      return (await (await Versions.of(transaction, this.#rooted)).open(state)) as V;
    });
  }

  /** The later of two versions, but for one part, which is as in the earlier. */
  without(part: string, earlier: PartedBase, later: PartedBase): Promise<PartedBase> {
    return transact(this.#session.engine, async (transaction) => {
      const versions = await Versions.of(transaction, this.#rooted);
      const then = await versions.open(earlier.state);
      const now = await versions.open(later.state);
      const state = await versions.hold(
        versions.format.pick(then, now, (other) => other !== part),
        later.state,
      );
      await transaction.contents.keep([state]);
      return { state, asOf: earlier.asOf };
    });
  }

  /**
   * Gives what `show` makes of the file as it is now. Only the parts that it says it has shown count as read: a later
   * write to another, which someone has changed meanwhile, is still a conflict.
   */
  read<T>(show: (version: V) => [shown: T, isShown: (part: string) => boolean]): Promise<T> {
    const { engine, reads } = this.#session;
    return transact(engine, async (transaction) => {
      const { now, base, versions } = await this.#look(transaction);
      const [shown, isShown] = show(now.version);
      const [seen] = sameContent(base.before, now.state) ? [] : await versions.openAll(base.before, now.state);
      const isAll = !seen || [...versions.format.changes(seen, now.version)].every(({ part }) => isShown(part));
      const state = isAll
        ? now.state
        : await versions.hold(versions.format.pick(seen, now.version, isShown), now.state);
      await transaction.contents.keep([state]);
      await engine.records.store.write(reads.rowsFor(this.#rooted, { asOf: now.asOf, state }), { relaxed: true });
      reads.set(this.#rooted, { asOf: now.asOf, state });
      return shown;
    });
  }

  /**
   * A file that does not exist is made from an empty one.
   * `made`, in `state`, is the version as its author meant it.
   */
  async change(
    make: (base: V) => { version: V; evidence?: string; steps?: readonly object[] },
    { base: given, ...options }: ChangeOptions,
  ): Promise<{ landing: Landing; base: V; made: V; state: FileState }> {
    const { engine } = this.#session;
    const path = this.#rooted;
    return transact(engine, async (transaction) => {
      const versions = await Versions.of(transaction, path);
      const { base, current } = await this.#survey(transaction);
      const basedOn: Base = given ? { before: given.state, asOf: given.asOf } : base;
      if (basedOn.unknownBase) throw new BothyError("stale-read", `${this.#path} has changed since this work began.`);
      const attributes = { mode: current?.mode ?? FILE_MODE, mtimeMs: engine.host.clock.nowMs() };
      const from = basedOn.before ?? (await transaction.contents.hold(path, new Uint8Array(), attributes));
      if (from.kind !== "file") throw new BothyError("bad-path", `${this.#path} is not a file.`);
      // An older version may be new to the ledger, and must then be matched with the one that it knows.
      const [known] = sameContent(from, current) ? [] : await versions.openAll(from, current);
      const old = (known ?? (await versions.open(from))) as V;
      const { version: made, evidence, steps } = make(old);
      const parts: string[] = [];
      for (const { part } of versions.format.changes(old, made)) if (parts.push(part) > MAX_RECORDED_PARTS) break;
      const state = parts.length === 0 && basedOn.before ? from : await versions.hold(made, attributes);
      // A run's steps under review may be private, and only their sum is approved.
      if (steps && state !== from && !this.#session.inReview)
        engine.recipes.note({ digest: state.digest as string, base: from, steps: JSON.parse(JSON.stringify(steps)) });
      // Where it has to be merged, nothing else keeps it for the author's next change to start from.
      await transaction.contents.keep([basedOn.before, given && !sameContent(from, current) ? state : undefined]);
      const notes = evidence
        ? (parts.length > MAX_RECORDED_PARTS ? [MANY_PARTS] : parts).map((part) => [part, evidence])
        : [];
      const content = await transaction.contents.bytes(state);
      const change = { op: "write", path: this.#path, content, basedOn, evidence: Object.fromEntries(notes) } as const;
      return { base: old, made, state, landing: await landWithin(transaction, this.#session, [change], options, []) };
    });
  }

  /** Where the ledger has every file, a version that is in memory can be given without waiting for the lock. */
  async #glance(): Promise<Opened<V> | undefined> {
    const { engine, inReview } = this.#session;
    if (engine.host.folder || inReview) return undefined;
    const head = await engine.ledger.head();
    const [element] = await engine.ledger.elements<FileState>([fileElement(this.#rooted)]);
    const state = element?.value;
    const version = state && engine.documents.versionOf(this.#rooted, state);
    return version && { version: version as V, state, asOf: Math.max(head, element.version) };
  }

  async #look(transaction: Transaction): Promise<{ now: Opened<V>; base: Base; versions: Versions }> {
    const { base, current: state } = await this.#survey(transaction);
    if (state?.kind !== "file") throw new BothyError("no-file", `There is no file at ${this.#path}.`);
    const versions = await Versions.of(transaction, this.#rooted);
    const version = (await versions.open(state)) as V;
    await transaction.contents.keep([state]);
    return { now: { version, state, asOf: await transaction.engine.ledger.head() }, base, versions };
  }

  async #survey(transaction: Transaction): Promise<{ base: Base; current: FileState | undefined }> {
    const session = this.#session;
    const path = this.#rooted;
    await session.refresh();
    const survey = await session.survey(transaction, [path]);
    const { state: current, version } = survey.currentOf(path);
    const base = survey.baseOf(path);
    if (!base.unknownBase || session.reads.get(path)) return { base, current };
    // It has never been read, and has changed since the run began. The ledger may know what it was then.
    let before: FileState | undefined;
    for await (const { commit, operation } of session.engine.ledger.history(fileElement(path), version)) {
      if (commit.number <= session.start.head) break;
      before = operation.before as FileState | undefined;
    }
    return {
      base: before && (await transaction.contents.has(before)) ? { before, asOf: session.start.head } : base,
      current,
    };
  }
}
