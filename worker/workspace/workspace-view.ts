// A view of an open workspace, for a person, a run or one command.

import type { Core } from "../core/core.ts";
import { BothyError } from "../errors.ts";
import type { Author } from "../ledger/change-set.ts";
import type { Awaitable, Entry, ListedEntry, Tree } from "../ports/tree.ts";
import { type Compared, comparePairs } from "./compare.ts";
import { setCachesAside } from "./draft.ts";
import type { FileChange } from "./file-change.ts";
import { andThen, type Files } from "./files.ts";
import type { Version } from "./format.ts";
import { answerId, land } from "./land.ts";
import { PartedView } from "./parted-view.ts";
import { isSecret } from "./path-kinds.ts";
import { checkPath, joinPath, resolvePath } from "./paths.ts";
import { planEdits } from "./plan.ts";
import { type Diff, type DiffLimits, previewOf } from "./preview.ts";
import { Session, type ViewOptions } from "./session.ts";
import { transact } from "./transaction.ts";
import type { Landing, LandOptions, View } from "./view.ts";

export class WorkspaceView implements View {
  /**
   * The same files, without noting what is read. It is for reading that the author does not see whole, such as a
   * search: that must not make a stale write look fresh.
   */
  readonly peek: Tree;
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
    this.peek = {
      stat: (path) => this.stat(path),
      list: (path) => this.list(path),
      read: (path, ...range) => andThen(this.#files(), (files) => files.read(this.#readable(path), ...range)),
    };
  }

  get author(): Author {
    return this.#session.author;
  }

  get core(): Core {
    return this.#session.engine.core;
  }

  stat(path: string): Awaitable<Entry | undefined> {
    return andThen(this.#files(), (files) => files.stat(this.#rooted(path)));
  }

  statAll(paths: readonly string[]): Awaitable<(Entry | undefined)[]> {
    const rooted = paths.map((path) => this.#rooted(path));
    return andThen(
      this.#files(),
      (files) => files.statAll?.(rooted) ?? Promise.all(rooted.map((path) => files.stat(path))),
    );
  }

  list(path: string): Awaitable<readonly ListedEntry[]> {
    return andThen(this.#files(), (files) => files.list(this.#rooted(path)));
  }

  /** A command's first read of a file is its base. Elsewhere it is the latest read from the start of the file. */
  read(path: string, offsetBytes: number, lengthBytes: number): Awaitable<Uint8Array> {
    const { reads, parent, start, author, engine } = this.#session;
    const rooted = this.#readable(path);
    return andThen(this.#files(), (files) => {
      if (!reads.isOpenTo(rooted) && (parent || offsetBytes > 0)) return files.read(rooted, offsetBytes, lengthBytes);
      if (!parent)
        return engine.ledger.head().then((head) => reads.read(files, rooted, head, offsetBytes, lengthBytes));
      return andThen(reads.read(files, rooted, start.head, offsetBytes, lengthBytes), (bytes) => {
        // The model may have seen this through `cat`. It may also not have, so it replaces no earlier read.
        const seen = reads.get(rooted);
        if (seen && author.kind === "agent" && parent.reads.isOpenTo(rooted)) parent.reads.set(rooted, seen);
        return bytes;
      });
    });
  }

  /** Only for a command, and once `read` has noted the file. */
  readInto(path: string, offsetBytes: number, into: Uint8Array): number | undefined {
    const { reads, parent, overlay } = this.#session;
    const rooted = this.#readable(path);
    return parent && !reads.isOpenTo(rooted) ? overlay.files.readInto?.(rooted, offsetBytes, into) : undefined;
  }

  /** The workspace path for a path as someone typed it, with links followed. Throws if it leads outside. */
  resolve(path: string): Promise<string> {
    return resolvePath(this, path);
  }

  /** False for a secret file that this view's agent has not been granted. */
  mayRead(path: string): boolean {
    const { author, options, engine } = this.#session;
    const { readableSecrets, otherSecrets } = options;
    if (author.kind !== "agent" || readableSecrets?.includes(path)) return true;
    if (isSecret(this.#rooted(path)) || otherSecrets?.paths.has(path)) return false;
    // A folder that has hard links answers at once.
    const entry = otherSecrets?.inodes.size ? engine.host.folder?.stat(this.#rooted(path)) : undefined;
    return !(entry && "inode" in entry && otherSecrets?.inodes.has(entry.inode));
  }

  async land(changes: readonly FileChange[], options: LandOptions): Promise<Landing> {
    const { rest, caches } = await this.#sortOut(changes);
    return land(this.#session, rest, options, caches);
  }

  /** For a sheet: reading and changing it cell by cell. */
  parted<V extends Version>(path: string): PartedView<V> {
    if (isSecret(this.#rooted(path)))
      throw new BothyError("secret-file", `${path} is secret, so it does not open as a sheet.`);
    return new PartedView(this.#session, path, this.#rooted(path));
  }

  /** What `land` would do with these changes. */
  async preview(changes: readonly FileChange[]): Promise<Diff> {
    const { rest } = await this.#sortOut(changes);
    return transact(this.#session.engine, async (transaction) =>
      previewOf(transaction, (await planEdits(transaction, this.#session, rest)).edits),
    );
  }

  /** The diff of versions that come from elsewhere, such as Git. */
  compare(pairs: AsyncIterable<Compared>, limits?: DiffLimits): Promise<Diff> {
    return comparePairs(this.#session.engine, pairs, limits);
  }

  /** The answer that this author's change set of this id was given, if any. */
  recall(id: string): Promise<Landing | undefined> {
    return this.#session.engine.ledger.recall<Landing>(answerId(this.#session, id)) as Promise<Landing | undefined>;
  }

  /** The id of the proposal in which this view's changes have gathered, if there is one. */
  async proposal(): Promise<string | undefined> {
    await this.#session.refresh();
    return this.#session.overlay.proposal?.id;
  }

  async startCommand(granted?: Pick<ViewOptions, "readableSecrets" | "isGit">): Promise<WorkspaceView> {
    const { engine, options, parent } = this.#session;
    return new WorkspaceView(await Session.begin(engine, { ...options, ...granted }, parent ?? this.#session));
  }

  /** The same files, for the same author, with a memory of its own for what is read. It can only lose rights. */
  async delegate(reader: string, isReadOnly: boolean): Promise<WorkspaceView> {
    const { engine, options, inReview } = this.#session;
    const mode = isReadOnly ? "read-only" : options.mode;
    return new WorkspaceView(await Session.begin(engine, { ...options, reader, mode, showsProposal: inReview }));
  }

  /** Its folder's disk cannot say which files are programs. */
  get lacksModes(): boolean {
    return this.#session.engine.host.folder?.lacksModes ?? false;
  }

  /** Where a host's own threads find these files, and which of them are there as this view shows them. */
  async onDisk(): Promise<{ readonly location: string; has(path: string): boolean } | undefined> {
    await this.#files();
    const { engine, overlay } = this.#session;
    const root = engine.host.folder?.location;
    if (root === undefined) return undefined;
    return {
      location: joinPath(root, engine.scope),
      // A Git folder may be borrowed from elsewhere.
      has: (path) => !overlay.edits.has(joinPath(engine.scope, path)) && !path.startsWith(".git/"),
    };
  }

  async #sortOut(changes: readonly FileChange[]): Promise<{ rest: readonly FileChange[]; caches: string[] }> {
    const { parent, options } = this.#session;
    return parent && !options.isGit ? setCachesAside(this, changes) : { rest: changes, caches: [] };
  }

  /** A command keeps the overlay that it started with, so that its reads never wait. */
  #files(): Awaitable<Files> {
    const session = this.#session;
    return session.inReview && !session.parent
      ? session.refresh().then(() => session.overlay.files)
      : session.overlay.files;
  }

  #rooted(path: string): string {
    return joinPath(this.#session.engine.scope, checkPath(path));
  }

  #readable(path: string): string {
    if (!this.mayRead(path)) throw new BothyError("secret-file", `${path} is secret, so an agent cannot read it.`);
    return this.#rooted(path);
  }
}
