// A repository as one operation sees it: its settings, refs, index and objects, over a draft.

import * as git from "isomorphic-git";
import { BothyError } from "../errors.ts";
import type { GitCodec, GitHost, GitSettings } from "../ports/git.ts";
import type { FileChange } from "../workspace/file-change.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import { Draft } from "./draft.ts";
import { fileSystemOf } from "./file-system.ts";
import { emptyIndex, type Index, indexBytes, parseIndex } from "./index-file.ts";
import { Objects, type Place } from "./objects.ts";
import { PackedObjects } from "./packed-objects.ts";
import { PackedRefs } from "./packed-refs.ts";

export const HEADS = "refs/heads/";
export const REMOTES = "refs/remotes/";
const MAX_NAMED_PATHS = 5;
/** After git-check-ref-format(1). */
const BAD_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|^[/-]|[/.]$|^(?:@|HEAD|)$/u;
const UNFINISHED = {
  "rebase-merge": "A rebase",
  "rebase-apply": "A rebase",
  CHERRY_PICK_HEAD: "A cherry-pick",
  REVERT_HEAD: "A revert",
} as const;

/**
 * Git refuses a repository with an extension that it does not know.
 * These leave alone what is read and written here.
 */
const HARMLESS_EXTENSION = /^(?:noop|preciousobjects|worktreeconfig|relativeworktrees|objectformat|refstorage)/i;

export interface Identity {
  readonly name: string;
  readonly email: string;
}

export interface Head {
  /** Left out when HEAD is detached. */
  readonly branch?: string;
  /** Left out before the first commit. */
  readonly oid?: string;
}

export const isRefName = (name: string): boolean => !BAD_REF.test(name);
export const refused = (message: string): BothyError => new BothyError("git-refused", message);
export const shortId = (oid: string): string => oid.slice(0, 7);

export function checkName(name: string, what: string): string {
  if (isRefName(name) && !name.includes('"')) return name;
  throw new BothyError("git-name", `${JSON.stringify(name)} cannot be the name of a ${what}.`);
}

export function listed(paths: readonly string[]): string {
  const more = paths.length - MAX_NAMED_PATHS;
  return paths.slice(0, MAX_NAMED_PATHS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export class Repository {
  readonly view: WorkspaceView;
  readonly host: GitHost | undefined;
  readonly draft: Draft;
  readonly place: Place;
  readonly objects: Objects;
  readonly isPersons: boolean;
  readonly packedRefs: PackedRefs;
  #personal: Promise<GitSettings> | undefined;
  #index: Promise<Index> | undefined;

  constructor(view: WorkspaceView, host: GitHost | undefined, codec: GitCodec) {
    this.view = view;
    this.host = host;
    this.isPersons = view.author.kind === "person";
    this.draft = new Draft(view);
    this.packedRefs = new PackedRefs(this.draft);
    const packed = new PackedObjects(this.draft, codec);
    this.place = { fs: fileSystemOf(this.draft, packed, this.packedRefs), gitdir: "/.git", cache: {} };
    this.objects = new Objects(this.place, this.draft, packed, codec);
  }

  /** All that the operation has written. */
  async changes(): Promise<FileChange[]> {
    await this.packedRefs.save();
    return this.draft.changes();
  }

  async exists(): Promise<boolean> {
    return (await this.draft.kindOf("HEAD")) === "file";
  }

  /** Throws unless there is a repository here, of a kind that this code understands. */
  async check(): Promise<void> {
    if (!(await this.exists())) throw new BothyError("git-off", "This workspace has no Git repository.");
    const config = (await this.draft.text("config")) ?? "";
    const extensions = /^\s*\[extensions\]([^[]*)/im.exec(config)?.[1]?.match(/(?<=^\s*)[\w-]+/gm) ?? [];
    const unknown = extensions.find((name) => !HARMLESS_EXTENSION.test(name));
    const unsupported = [
      (await this.own("core.bare")) === "true" && "A bare repository, or a folder below a repository's top,",
      /^\s*objectformat\s*=\s*sha256/im.test(config) && "A SHA-256 repository",
      /^\s*refstorage\s*=\s*reftable/im.test(config) && "A repository with a reftable",
      /^\s*(?:partialclone|promisor)\s*=/im.test(config) && "A partial clone",
      (await this.draft.kindOf("objects/info/alternates")) && "A repository that borrows objects",
      unknown && `A repository with the extension ${unknown}`,
    ].find(Boolean);
    if (unsupported) throw new BothyError("git-unsupported", `${unsupported} is not supported.`);
  }

  /** Throws while Git itself is at work here, or has been left half way. */
  async checkIdle(): Promise<void> {
    if (await this.draft.kindOf("index.lock"))
      throw new BothyError("busy", "Another Git program is at work here, or has left .git/index.lock behind.");
    for (const [name, what] of Object.entries(UNFINISHED))
      if (await this.draft.kindOf(name)) throw new BothyError("git-unsupported", `${what} is under way.`);
  }

  /** A linked worktree's settings are its repository's, and cannot be changed from it. */
  async isLinked(): Promise<boolean> {
    const config = await this.view.stat(".git/config");
    return config !== undefined && (config.mode & 0o200) === 0;
  }

  personal(): Promise<GitSettings> {
    this.#personal ??= this.view.onDisk().then((disk) => this.host?.settings?.(disk?.location) ?? { config: {} });
    return this.#personal;
  }

  async own(path: string): Promise<string | undefined> {
    const value = await git.getConfig({ ...this.place, path });
    return value === undefined ? undefined : String(value);
  }

  /** The repository's own, else the person's. */
  async setting(path: string): Promise<string | undefined> {
    return (await this.own(path)) ?? (await this.personal()).config[path];
  }

  set(path: string, value: string | undefined): Promise<void> {
    return git.setConfig({ ...this.place, path, value });
  }

  async identity(): Promise<Identity | undefined> {
    const name = await this.setting("user.name");
    const email = await this.setting("user.email");
    return name && email ? { name, email } : undefined;
  }

  resolve(ref: string): Promise<string | undefined> {
    return git.resolveRef({ ...this.place, ref }).catch((error: unknown) => {
      if (error instanceof git.Errors.NotFoundError) return undefined;
      throw error;
    });
  }

  async head(): Promise<Head> {
    const branch = /^ref: refs\/heads\/(.+)/.exec((await this.draft.text("HEAD")) ?? "")?.[1];
    return { branch, oid: await this.resolve("HEAD") };
  }

  /** The commit that a branch, a remote's branch, a tag or an id stands for. */
  async commitAt(name: string): Promise<string> {
    const refs =
      name === "HEAD" ? [name] : [HEADS, REMOTES, "refs/tags/"].map((kind) => kind + checkName(name, "branch"));
    let oid: string | undefined;
    for (const ref of refs) oid ??= await this.resolve(ref);
    if (/^[\da-f]{4,40}$/.test(name)) oid ??= await git.expandOid({ ...this.place, oid: name }).catch(() => undefined);
    if (!oid) throw new BothyError("git-name", `There is no branch, tag or commit named ${name}.`);
    return (await git.readCommit({ ...this.place, oid })).oid;
  }

  /** Moves the current branch, or a detached HEAD, and notes that in the reflog. */
  async advance(oid: string, why: string): Promise<void> {
    const { branch, oid: old } = await this.head();
    await this.draft.write(branch ? HEADS + branch : "HEAD", `${oid}\n`);
    for (const ref of branch ? ["HEAD", HEADS + branch] : ["HEAD"]) await this.note(ref, old, oid, why);
  }

  async note(ref: string, old: string | undefined, oid: string, why: string): Promise<void> {
    const { name, email } = (await this.identity()) ?? { name: this.view.author.name, email: "" };
    const line = `${old ?? "0".repeat(oid.length)} ${oid} ${name} <${email}> ${Math.floor(Date.now() / 1000)} +0000\t${why}`;
    await this.draft.write(
      `logs/${ref}`,
      `${(await this.draft.text(`logs/${ref}`)) ?? ""}${line.replaceAll("\n", " ")}\n`,
    );
  }

  /** Change it in place, and then call `saveIndex`. */
  index(): Promise<Index> {
    this.#index ??= (async () => {
      const entry = await this.view.stat(".git/index");
      const bytes = await this.draft.read("index");
      return bytes ? parseIndex(bytes, entry?.mtimeMs ?? 0) : emptyIndex();
    })();
    return this.#index;
  }

  async saveIndex(): Promise<void> {
    await this.draft.write("index", await indexBytes(await this.index()));
  }

  /** The other side of the merge that is under way. */
  async merging(): Promise<string[]> {
    return (await this.draft.text("MERGE_HEAD"))?.match(/\w+/g) ?? [];
  }

  async endMerge(): Promise<void> {
    for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE"])
      if (await this.draft.kindOf(name)) await this.draft.write(name, undefined);
  }
}
