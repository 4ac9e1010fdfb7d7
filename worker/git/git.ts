// Git on a view of a workspace. All that an operation writes, to the files and to `.git`, lands as one change set.

import "./buffer.ts";
import { Errors } from "isomorphic-git";
import { BothyError } from "../errors.ts";
import type { GitHost } from "../ports/git.ts";
import type { Diff } from "../workspace/preview.ts";
import type { Landing } from "../workspace/view.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import { parseAddress } from "./address.ts";
import { type Branches, branchesOf, createBranch, deleteBranch, switchTo, upstreamOf } from "./branches.ts";
import { discard, stage, unstage } from "./changes.ts";
import { PORTABLE_CODEC } from "./codec.ts";
import { checkIdentity, commitStaged } from "./commit.ts";
import { type DiffOptions, diffOf } from "./diff.ts";
import { type GitCommit, latest } from "./graph.ts";
import { abortMerge, type Merged, merge, takeSide } from "./merge.ts";
import { type Fetched, fetchFrom, type Leave, type Pushed, pushTo, setRemote, usualRemote } from "./remotes.ts";
import { checkName, HEADS, type Identity, listed, REMOTES, Repository, refused, shortId } from "./repository.ts";
import { type GitStatus, type Remote, remotesOf, statusOf } from "./status.ts";

const configOf = (hasModes: boolean): string =>
  `[core]\n\trepositoryformatversion = 0\n\tfilemode = ${hasModes}\n\tbare = false\n\tlogallrefupdates = true\n`;
const FOLDERS = ["objects/info", "objects/pack", "refs/heads", "refs/tags"];
const MAX_REASON_CHARACTERS = 500;

export interface GitOptions extends Leave {
  readonly host?: GitHost;
  /** Names the change set. With `view.recall`, whoever is interrupted can tell whether it landed. */
  readonly id?: string;
  /** Sees each outcome first, and may throw. */
  readonly onLanding?: (landing: Landing) => Promise<void>;
}

export type Landed<T = unknown> = T & { readonly landing: Landing };
type Paths = { readonly paths: readonly string[] };

async function create(repository: Repository, branch?: string): Promise<string> {
  const { draft } = repository;
  if (await draft.kindOf("")) throw refused("This workspace is already in a Git repository.");
  const name = checkName(branch ?? (await repository.setting("init.defaultbranch")) ?? "main", "branch");
  for (const folder of FOLDERS) draft.others.push({ op: "folder", path: `.git/${folder}` });
  await draft.write("config", configOf(!repository.view.lacksModes));
  await draft.write("HEAD", `ref: ${HEADS}${name}\n`);
  return name;
}

function explained(cause: unknown): never {
  const { code, message } = Object(cause);
  if (cause instanceof BothyError || !Object.hasOwn(Errors, String(code))) throw cause;
  throw new BothyError(/Parse|Http|Response|Remote/.test(code) ? "git-remote" : "git-damaged", message, { cause });
}

export class Git {
  readonly #view: WorkspaceView;
  readonly #options: GitOptions;

  constructor(view: WorkspaceView, options: GitOptions = {}) {
    this.#view = view;
    this.#options = options;
  }

  async isOn(): Promise<boolean> {
    return (await this.#open()).exists();
  }

  status(): Promise<GitStatus> {
    return this.#read(statusOf);
  }

  diff(options: DiffOptions = {}): Promise<Diff> {
    return this.#read((repository) => diffOf(repository, options));
  }

  /** Newest first. */
  log(limit: number, from?: string): Promise<GitCommit[]> {
    return this.#read(async (repository) => {
      const tip = from === undefined ? (await repository.head()).oid : await repository.commitAt(from);
      return tip ? latest(repository, tip, limit) : [];
    });
  }

  branches(): Promise<Branches> {
    return this.#read(branchesOf);
  }

  remotes(): Promise<Remote[]> {
    return this.#read(remotesOf);
  }

  /** Turns Git on in place. No file is staged. */
  init(branch?: string): Promise<Landed<{ readonly branch: string }>> {
    return this.#land(async (repository) => ["init", { branch: await create(repository, branch) }]);
  }

  /** Files that are already in the workspace stay. It is refused if one of them would be overwritten. */
  clone(
    address: string,
    { branch, depth }: { readonly branch?: string; readonly depth?: number } = {},
  ): Promise<Landed<Paths & { readonly branch: string }>> {
    return this.#land(async (repository) => {
      const { text } = parseAddress(address);
      const unborn = await create(repository, branch);
      await setRemote(repository, "origin", text);
      const { defaultBranch } = await fetchFrom(repository, "origin", this.#options, depth);
      if (defaultBranch === undefined) return [`clone ${text}`, { branch: unborn, paths: [] }];
      const name = branch ?? defaultBranch;
      await repository.draft.write("HEAD", `ref: ${HEADS}${name}-unborn\n`);
      return [`clone ${text}`, { branch: name, paths: await switchTo(repository, name, false) }];
    });
  }

  /** Files or folders; with none, everything. `left` names the new secret files that were passed over. */
  stage(paths: readonly string[] = []): Promise<Landed<Paths & { readonly left: readonly string[] }>> {
    return this.#change(async (repository) => {
      const staged = await stage(repository, paths);
      return [`stage ${listed(staged.paths)}`, staged];
    });
  }

  unstage(given: readonly string[] = []): Promise<Landed<Paths>> {
    return this.#change(async (repository) => {
      const paths = await unstage(repository, given);
      return [`unstage ${listed(paths)}`, { paths }];
    });
  }

  discard(given: readonly string[]): Promise<Landed<Paths>> {
    return this.#change(async (repository) => {
      const paths = await discard(repository, given);
      return [`discard changes to ${listed(paths)}`, { paths }];
    });
  }

  /**
   * With `paths`, those are staged first. The commit's id is in the receipt, which the ledger has before any file is
   * written, and after a crash the ledger finishes writing that same commit.
   */
  commit(
    message: string,
    paths?: readonly string[],
  ): Promise<Landed<Paths & { readonly commit: string; readonly left: readonly string[] }>> {
    return this.#change(async (repository) => {
      const left = paths ? (await stage(repository, paths)).left : [];
      const { subject, ...made } = await commitStaged(repository, message);
      return [`commit ${shortId(made.commit)}: ${subject}`, { ...made, left }];
    });
  }

  branch(name: string, from?: string): Promise<Landed> {
    return this.#change(async (repository) => [`branch ${name}`, await createBranch(repository, name, from)]);
  }

  deleteBranch(name: string): Promise<Landed> {
    return this.#change(async (repository) => [`delete branch ${name}`, await deleteBranch(repository, name)]);
  }

  switch(name: string, isNew = false): Promise<Landed<Paths>> {
    return this.#change(async (repository) => [
      `switch to ${name}`,
      { paths: await switchTo(repository, name, isNew) },
    ]);
  }

  merge(name: string): Promise<Landed<Merged>> {
    return this.#change(async (repository) => [
      `merge ${name}`,
      await merge(repository, await repository.commitAt(name), name),
    ]);
  }

  take(side: "ours" | "theirs", paths: readonly string[]): Promise<Landed> {
    return this.#change(async (repository) => [
      `take ${side} for ${listed(paths)}`,
      await takeSide(repository, paths, side),
    ]);
  }

  abortMerge(): Promise<Landed> {
    return this.#change(async (repository) => ["abort the merge", await abortMerge(repository)]);
  }

  /** With no address, removes it. */
  setRemote(name: string, address: string | undefined): Promise<Landed> {
    const verb = address === undefined ? "remove" : "set";
    return this.#change(async (repository) => [`${verb} remote ${name}`, await setRemote(repository, name, address)]);
  }

  setIdentity(identity: Identity): Promise<Landed> {
    return this.#change(async (repository) => {
      for (const [key, value] of Object.entries(checkIdentity(identity))) await repository.set(`user.${key}`, value);
      return ["set the author", {}];
    });
  }

  fetch(given?: string): Promise<Landed<Fetched>> {
    return this.#change(async (repository) => {
      const remote = given ?? (await usualRemote(repository));
      return [`fetch ${remote}`, await fetchFrom(repository, remote, this.#options)];
    });
  }

  /** Fetches, and merges the current branch's upstream. */
  pull(): Promise<Landed<Merged>> {
    return this.#change(async (repository) => {
      const { branch } = await repository.head();
      if (!branch) throw refused("HEAD is on no branch.");
      const upstream = (await upstreamOf(repository, branch)) ?? { remote: "origin", branch };
      await fetchFrom(repository, upstream.remote, this.#options);
      const name = `${upstream.remote}/${upstream.branch}`;
      const theirs = await repository.resolve(REMOTES + name);
      if (!theirs) throw refused(`${upstream.remote} has no branch named ${upstream.branch}.`);
      return [`pull ${name}`, await merge(repository, theirs, name)];
    });
  }

  push(given?: string): Promise<Landed<Pushed>> {
    return this.#change(async (repository) => {
      const pushed = await pushTo(repository, given ?? (await usualRemote(repository)), this.#options);
      return [`push ${shortId(pushed.commit)} to ${pushed.remote}/${pushed.branch}`, pushed];
    });
  }

  async #open(): Promise<Repository> {
    const { host } = this.#options;
    const codec = (await host?.codec?.()) ?? PORTABLE_CODEC;
    return new Repository(await this.#view.startCommand({ isGit: true }), host, codec);
  }

  async #read<T>(work: (repository: Repository) => Promise<T>): Promise<T> {
    const repository = await this.#open();
    await repository.check();
    return work(repository).catch(explained);
  }

  #change<T>(work: (repository: Repository) => Promise<[what: string, result: T]>): Promise<Landed<T>> {
    return this.#land(async (repository) => {
      await repository.check();
      await repository.checkIdle();
      return work(repository);
    });
  }

  async #land<T>(work: (repository: Repository) => Promise<[what: string, result: T]>): Promise<Landed<T>> {
    const { id, onLanding } = this.#options;
    const repository = await this.#open();
    const [what, result] = await work(repository).catch(explained);
    const reason = `Git ${what}`.slice(0, MAX_REASON_CHARACTERS).toWellFormed();
    const landing = await repository.view.land(await repository.changes(), { reason, id });
    await onLanding?.(landing);
    return { ...result, landing };
  }
}
