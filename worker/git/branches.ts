// Branches: listing, making, switching and deleting them.

import * as git from "isomorphic-git";
import { BothyError } from "../errors.ts";
import { isWithin } from "../workspace/paths.ts";
import { moveTo } from "./checkout.ts";
import { diverge } from "./graph.ts";
import { checkNotMerging } from "./merge.ts";
import { checkName, HEADS, REMOTES, type Repository, refused } from "./repository.ts";

export interface Branches {
  readonly current?: string;
  readonly local: readonly string[];
  /** Such as `origin/main`. */
  readonly remote: readonly string[];
}

export interface Upstream {
  readonly remote: string;
  readonly branch: string;
}

const namesUnder = ({ place }: Repository, kind: string): Promise<string[]> =>
  git.listRefs({ ...place, filepath: kind.slice(0, -1) });

export async function branchesOf(repository: Repository): Promise<Branches> {
  return {
    current: (await repository.head()).branch,
    local: await namesUnder(repository, HEADS),
    remote: (await namesUnder(repository, REMOTES)).filter((name) => !name.endsWith("/HEAD")),
  };
}

/** The one that is set; else the branch of the same name on `origin`, or on the only remote. */
export async function upstreamOf(repository: Repository, branch: string): Promise<Upstream | undefined> {
  const names = (await git.listRemotes(repository.place)).map(({ remote }) => remote);
  const remote = await repository.own(`branch.${branch}.remote`);
  const ref = await repository.own(`branch.${branch}.merge`);
  if (remote && names.includes(remote) && ref?.startsWith(HEADS)) return { remote, branch: ref.slice(HEADS.length) };
  const usual = names.length === 1 ? names[0] : names.find((name) => name === "origin");
  return usual === undefined ? undefined : { remote: usual, branch };
}

/** An agent's change to the settings would wait for a person, and `upstreamOf` does without it. */
export async function track(repository: Repository, branch: string, upstream: Upstream): Promise<void> {
  if (!repository.isPersons || (await repository.isLinked()) || (await repository.own(`branch.${branch}.remote`)))
    return;
  await repository.set(`branch.${branch}.remote`, upstream.remote);
  await repository.set(`branch.${branch}.merge`, HEADS + upstream.branch);
}

async function checkNotElsewhere(repository: Repository, name: string): Promise<void> {
  const { draft } = repository;
  if (await repository.isLinked())
    throw new BothyError("git-unsupported", `A linked worktree cannot tell whether another has ${name} checked out.`);
  for (const worktree of await draft.list("worktrees"))
    if ((await draft.text(`worktrees/${worktree}/HEAD`))?.trim() === `ref: ${HEADS}${name}`)
      throw refused(`${name} is checked out in the worktree ${worktree}.`);
}

async function checkFree(repository: Repository, name: string): Promise<void> {
  checkName(name, "branch");
  const taken = (await namesUnder(repository, HEADS)).find((other) => isWithin(other, name) || isWithin(name, other));
  if (taken) throw new BothyError("git-name", `There is already a branch named ${taken}.`);
}

export async function createBranch(repository: Repository, name: string, from = "HEAD"): Promise<void> {
  await checkFree(repository, name);
  await repository.draft.write(HEADS + name, `${await repository.commitAt(from)}\n`);
}

/** A name that only a remote has becomes a branch that follows it. Gives the files that changed. */
export async function switchTo(repository: Repository, name: string, isNew: boolean): Promise<string[]> {
  const { objects, draft } = repository;
  await checkNotMerging(repository);
  const head = await repository.head();
  if (isNew) await (head.oid ? createBranch(repository, name) : checkFree(repository, name));
  else if (head.branch === name) return [];
  else if (await repository.resolve(HEADS + checkName(name, "branch"))) await checkNotElsewhere(repository, name);
  else {
    const found = (await branchesOf(repository)).remote.filter((other) => other.slice(other.indexOf("/") + 1) === name);
    const source = found.length === 1 ? found[0] : found.find((other) => other === `origin/${name}`);
    if (!source) throw new BothyError("git-name", `There is no branch named ${name}.`);
    await checkFree(repository, name);
    await draft.write(HEADS + name, `${await repository.resolve(REMOTES + source)}\n`);
    await track(repository, name, { remote: source.slice(0, source.indexOf("/")), branch: name });
  }
  const oid = await repository.resolve(HEADS + name);
  const paths =
    oid === head.oid ? [] : await moveTo(repository, await objects.snapshotOf(head.oid), await objects.snapshotOf(oid));
  await draft.write("HEAD", `ref: ${HEADS}${name}\n`);
  if (oid) await repository.note("HEAD", head.oid, oid, `checkout: moving from ${head.branch ?? head.oid} to ${name}`);
  return paths;
}

/** Only one whose commits are all on the current branch, or on its upstream. */
export async function deleteBranch(repository: Repository, name: string): Promise<void> {
  const head = await repository.head();
  const oid = await repository.resolve(HEADS + checkName(name, "branch"));
  if (!oid) throw new BothyError("git-name", `There is no branch named ${name}.`);
  if (head.branch === name) throw refused(`${name} is the current branch.`);
  await checkNotElsewhere(repository, name);
  const upstream = await upstreamOf(repository, name);
  const pushed = upstream && (await repository.resolve(`${REMOTES}${upstream.remote}/${upstream.branch}`));
  const holds = async (tip?: string): Promise<boolean> =>
    !!tip && (await diverge(repository, oid, tip)).bases.includes(oid);
  if (!(await holds(head.oid)) && !(await holds(pushed)))
    throw refused(`${name} has commits that are neither merged nor pushed.`);
  await git.deleteBranch({ ...repository.place, ref: name });
  if (await repository.draft.kindOf(`logs/${HEADS}${name}`))
    await repository.draft.write(`logs/${HEADS}${name}`, undefined);
}
