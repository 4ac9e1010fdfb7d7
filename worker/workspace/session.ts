// What one view knows: who is looking, the proposal that it sees over the files, and the base of each write.

import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import type { Base } from "./draft.ts";
import type { Engine } from "./engine.ts";
import { type Edit, type FileState, sameContent } from "./file-state.ts";
import { type Files, overlaid, sameProbe } from "./files.ts";
import { type Gathering, gatheringKey, type Proposal } from "./proposals.ts";
import { Reads, type Seen, type Start } from "./reads.ts";
import { type Current, settle, type Transaction } from "./transaction.ts";

/** The files that a secret file is a link to, and the inodes of those that have hard links. */
export interface OtherNames {
  readonly paths: ReadonlySet<string>;
  readonly inodes: ReadonlySet<number>;
}

export interface ViewOptions {
  /** By default, the person at this device. */
  readonly author?: Author;
  /** In review mode changes gather in one proposal, which only this author's views show. By default, automatic. */
  readonly mode?: "automatic" | "review" | "read-only";
  /** The reason on that proposal, such as the run's task. */
  readonly reason?: string;
  /** The secret files that an agent has been granted. */
  readonly readableSecrets?: readonly string[];
  /** An agent may not read these either. */
  readonly otherSecrets?: OtherNames;
  /** Gives the files and folders that make the host run code, besides those whose names say so. */
  readonly hostCode?: () => Promise<readonly string[]>;
  /** The one branch that an agent may commit to without a person. */
  readonly ownBranch?: string;
  /** For Bothy's own Git: what it checks out in dependency folders lands, and what it fetches needs no person. */
  readonly isGit?: boolean;
  /** The name under which what is read is kept, by default the run's. What a sub-run reads, its parent has not seen. */
  readonly reader?: string;
  /** It shows the author's proposal though it is read-only. */
  readonly showsProposal?: boolean;
}

interface Overlay {
  readonly revision?: string;
  readonly proposal?: Proposal;
  readonly edits: ReadonlyMap<string, Edit>;
  readonly files: Files;
}

/** The clock counts whole milliseconds, and a file's time of change does not. */
const CLOCK_STEP_MS = 1;
/** A time of change further ahead than this comes from another machine's clock, and says nothing. */
const MAX_SKEW_MS = 1000;

export class Session {
  readonly engine: Engine;
  readonly options: ViewOptions;
  readonly author: Author;
  /** Set for a command: the session of the view that started it. */
  readonly parent: Session | undefined;
  readonly reads: Reads;
  overlay: Overlay;
  start: Start = { head: 0, timeMs: 0 };
  /** Set for a resumed run, whose commands' earlier reads are forgotten. */
  #firstStart: Start | undefined;
  #startOverlay: Overlay;

  private constructor(engine: Engine, options: ViewOptions, parent?: Session) {
    this.engine = engine;
    this.options = options;
    this.author = options.author ?? engine.person;
    this.parent = parent;
    this.reads = new Reads(engine, parent ? undefined : (options.reader ?? this.author.run));
    this.overlay = parent?.overlay ?? { edits: new Map(), files: engine.files };
    this.#startOverlay = this.overlay;
  }

  static async begin(engine: Engine, options: ViewOptions, parent?: Session): Promise<Session> {
    await settle(engine);
    await parent?.refresh();
    const session = new Session(engine, options, parent);
    session.start = { head: await engine.ledger.head(), timeMs: engine.host.clock.nowMs() };
    session.#firstStart = parent ? parent.#firstStart : await session.reads.resume(session.start);
    if (!parent) await session.refresh();
    return session;
  }

  get inReview(): boolean {
    return this.options.mode === "review" || this.options.showsProposal === true;
  }

  /** Takes up what has been added to the author's proposal, or approved or rejected. */
  async refresh(): Promise<void> {
    if (!this.inReview) return;
    const { records, files, blobs } = this.engine;
    const gathering = await records.get<Gathering>(gatheringKey(this.author));
    if (gathering?.revision === this.overlay.revision) return;
    const proposal = gathering && (await records.get<Proposal>(KEY.proposal(gathering.id)));
    const edits = new Map(proposal?.edits.map((edit) => [edit.path, edit]));
    this.overlay = { revision: gathering?.revision, proposal, edits, files: overlaid(files, edits, blobs) };
  }

  /** What is at each path in this view, what a write there is based on, and whether the parent saw the same. */
  async survey(transaction: Transaction, paths: readonly string[]): Promise<Survey> {
    const own = await statesOf(transaction, this.reads, paths);
    const inherited = this.parent ? await statesOf(transaction, this.parent.reads, paths) : own;
    const { edits } = this.overlay;
    const real = paths.filter((path) => !edits.has(path));
    const currents = await transaction.observe(real, (path) => (own.get(path) ?? inherited.get(path))?.state);
    for (const path of paths) if (edits.has(path)) currents.set(path, { version: 0, state: edits.get(path)?.after });
    const currentOf = (path: string): Current => currents.get(path) as Current;
    return {
      currentOf,
      baseOf: (path) => {
        // What is no file cannot be read again, so being told of the conflict is as much as an author can see of it.
        const { state } = currentOf(path);
        if (state?.kind !== "file" && (this.parent ?? this).reads.isStale(path)) return { before: state };
        const seen = own.get(path) ?? inherited.get(path);
        return seen ? baseFrom(seen, currentOf(path)) : this.#unreadBase(path, currentOf(path));
      },
      isInStep: ({ path, before }) => {
        const seen = inherited.get(path);
        const base = seen && baseFrom(seen, currentOf(path));
        return !base || (!base.unknownBase && sameContent(base.before, before));
      },
    };
  }

  #unreadBase(path: string, { version, state, probe }: Current): Base {
    // A person who saves over a file without opening it means to.
    if (!state || state.kind === "folder" || (!this.parent && this.author.kind === "person")) return { before: state };
    if (this.overlay.edits.has(path)) {
      const isSame = !this.parent || sameContent(this.#startOverlay.edits.get(path)?.after, state);
      return isSame ? { before: state } : { unknownBase: true };
    }
    const { head, timeMs } = this.#firstStart ?? this.start;
    const changedMs = probe?.changedMs;
    const latestMs = this.engine.host.clock.nowMs() + MAX_SKEW_MS;
    const hasChanged =
      changedMs === undefined ? version > head : changedMs >= timeMs + CLOCK_STEP_MS && changedMs < latestMs;
    return hasChanged ? { unknownBase: true } : { before: state };
  }
}

export interface Survey {
  currentOf(path: string): Current;
  baseOf(path: string): Base;
  /** Whether the outermost view last saw what this edit started from, or never saw the file. */
  isInStep(edit: Edit): boolean;
}

/** A state is given only if its content can still be had. */
async function statesOf(
  { contents }: Transaction,
  reads: Reads,
  paths: readonly string[],
): Promise<Map<string, Resolved>> {
  const found = new Map<string, Resolved>();
  for (const path of paths) {
    const seen = reads.get(path);
    if (!seen || seen.state?.kind === "folder") continue;
    const known = seen.bytes && seen.probe ? await contents.hold(path, seen.bytes, seen.probe) : seen.state;
    found.set(path, { seen, known, state: known });
  }
  const missing = await contents.missingAmong(Array.from(found.values(), ({ known }) => known));
  for (const [path, { seen, known }] of found) if (missing.has(known)) found.set(path, { seen, known });
  return found;
}

interface Resolved {
  readonly seen: Seen;
  readonly known?: FileState;
  readonly state?: FileState;
}

function baseFrom({ seen, known, state }: Resolved, current: Current): Base {
  const { asOf, probe } = seen;
  if (state || (!known && !probe)) return { before: state, asOf };
  const isUnchanged = known ? sameContent(known, current.state) : sameProbe(probe, current.probe);
  return isUnchanged ? { before: current.state, asOf } : { unknownBase: true };
}
